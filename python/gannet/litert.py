"""A stand-in for LiteRT's `Interpreter`: change the import, and a script runs on Gannet.

Only inputs and outputs have tensors. Inner ones exist as a few rows at a time, or not at all.
"""

import enum
import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import gannet

Details = dict[str, Any]


class OpResolverType(enum.Enum):
    """`BUILTIN_REF` runs on CpuRef. Integer results are the same for all."""

    AUTO = 0
    BUILTIN = 1
    BUILTIN_REF = 2
    BUILTIN_WITHOUT_DEFAULT_DELEGATES = 3


def load_delegate(library: str | os.PathLike[str], options: dict[str, Any] | None = None) -> object:
    """A placeholder for `experimental_delegates`. Nothing is loaded, as Gannet runs the whole model."""
    return library, options


def _details(
    name: str, index: int, type: gannet.TensorType, shape: Sequence[int], signature: Sequence[int | None]
) -> Details:
    is_per_tensor = len(type.scales) == 1
    return {
        "name": name,
        "index": index,
        "shape": np.array(shape, np.int32),
        "shape_signature": np.array([-1 if size is None else size for size in signature], np.int32),
        "dtype": type.dtype.type,
        "quantization": (type.scales[0], type.zero_points[0]) if is_per_tensor else (0.0, 0),
        "quantization_parameters": {
            "scales": np.array(type.scales, np.float32),
            "zero_points": np.array(type.zero_points, np.int32),
            "quantized_dimension": type.axis,
            "block_size": 0,
        },
        "sparsity_parameters": {},
    }


class _Variables:
    """A model's state, which its signatures share by name. The Runner that ran last has the newest."""

    def __init__(self) -> None:
        self._holder: gannet.Runner | None = None
        self._values: dict[str, NDArray[Any]] = {}

    def lend_to(self, runner: gannet.Runner) -> None:
        if runner is self._holder:
            return
        if self._holder is not None:
            values = self._holder.save()
            self._values.update({name: values[i] for name, i in _named_states(self._holder).items()})
        state, ports = runner.save(), runner.states
        for name, i in _named_states(runner).items():
            value = self._values.get(name)
            if value is not None and value.dtype == ports[i].dtype and _takes(ports[i].shape, value.shape):
                state[i] = value
        runner.restore(state)
        self._holder = runner

    def forget(self) -> None:
        self._holder = None
        self._values.clear()


def _named_states(runner: gannet.Runner) -> dict[str, int]:
    """The position of each state variable that its name identifies."""
    names = [port.name for port in runner.states]
    counts = Counter(names)
    return {name: i for i, name in enumerate(names) if name and counts[name] == 1}


class _Entry:
    """One way into a model. It is compiled again only for shapes that the last compilation does not take."""

    def __init__(
        self, content: bytes, signature: str, backends: list[str], threads: int, variables: _Variables
    ) -> None:
        self._content, self._signature, self._backends, self._threads = content, signature, backends, threads
        self._variables = variables
        self.declared = gannet.read(content, signature=signature)
        self.runner: gannet.Runner | None = None

    def network_for(self, shapes: Sequence[Sequence[int]]) -> gannet.Network:
        return gannet.read(self._content, signature=self._signature, input_shapes=shapes)

    def runner_for(self, shapes: Sequence[Sequence[int]]) -> gannet.Runner:
        """It holds the model's variables, which start again if it replaces another."""
        runner = previous = self.runner
        if runner is None or not all(map(_takes, [port.shape for port in runner.inputs], shapes)):
            declared = [value.type.shape for _, value in self.declared.inputs]
            network = self.declared if all(map(_takes, declared, shapes)) else self.network_for(shapes)
            runner = self.runner = gannet.load(network, self._backends, self._threads)
        self._variables.lend_to(runner)
        if previous is not None and previous is not runner:
            runner.reset()
        return runner


def _smallest(shape: Sequence[int | None]) -> list[int]:
    return [1 if size is None else size for size in shape]


def _takes(open_shape: Sequence[int | None] | None, shape: Sequence[int]) -> bool:
    return open_shape is None or (
        len(open_shape) == len(shape)
        and all(size in (None, given) for size, given in zip(open_shape, shape, strict=True))
    )


def _require_main(subgraph_index: int) -> None:
    if subgraph_index != 0:
        raise ValueError(f"only subgraph 0 keeps tensors; reach subgraph {subgraph_index} by its signature")


class SignatureRunner:
    """Called with arrays by name, it returns a dict of arrays."""

    def __init__(self, entry: _Entry, signature: Any, tensor_names: dict[int, str]) -> None:
        self._entry, self._signature, self._tensor_names = entry, signature, tensor_names
        self._last_shapes: dict[int, tuple[int, ...]] = {}
        self._dtypes = [value.type.dtype for _, value in entry.declared.inputs]
        self._names = [port.name for port in signature.inputs]

    def __call__(self, **inputs: ArrayLike) -> dict[str, NDArray[Any]]:
        if sorted(inputs) != sorted(self._names):
            raise ValueError(f"the signature takes the inputs {self._names}, but got {list(inputs)}")
        arrays = [inputs[name] for name in self._names]
        for name, array, dtype in zip(self._names, arrays, self._dtypes, strict=True):
            if isinstance(array, np.ndarray) and array.dtype.name != dtype.name:
                raise ValueError(f"cannot set input '{name}': got {array.dtype}, but expected {dtype}")
        outputs = self._entry.runner_for([np.shape(array) for array in arrays]).run(*arrays)
        ports = self._signature.inputs + self._signature.outputs
        self._last_shapes = {
            port.tensor: np.shape(array) for port, array in zip(ports, [*arrays, *outputs], strict=True)
        }
        return {port.name: array for port, array in zip(self._signature.outputs, outputs, strict=True)}

    def get_input_details(self) -> dict[str, Details]:
        """By name."""
        return self._by_name(self._signature.inputs, self._entry.declared.inputs)

    def get_output_details(self) -> dict[str, Details]:
        """By name."""
        return self._by_name(self._signature.outputs, self._entry.declared.outputs)

    def _by_name(self, notes: Sequence[Any], ports: Sequence[tuple[str, gannet.Value]]) -> dict[str, Details]:
        details = {}
        for note, (name, value) in zip(notes, ports, strict=True):
            sizes = value.type.shape or ()
            details[name] = _details(
                self._tensor_names.get(note.tensor, name),
                note.tensor,
                value.type,
                self._last_shapes.get(note.tensor, _smallest(sizes)),
                sizes,
            )
        return details


class Interpreter:
    """Takes the arguments of LiteRT's class. Delegates, and options that only tune LiteRT, have no effect."""

    def __init__(
        self,
        model_path: str | os.PathLike[str] | None = None,
        model_content: bytes | None = None,
        experimental_delegates: Any = None,
        num_threads: int | None = None,
        experimental_op_resolver_type: OpResolverType = OpResolverType.AUTO,
        experimental_preserve_all_tensors: bool = False,
        **_tuning: Any,
    ) -> None:
        if bool(model_path) == bool(model_content):
            raise ValueError("give one of `model_path` and `model_content`")
        if experimental_preserve_all_tensors:
            raise ValueError(
                "inner tensors are not kept; `gannet compare MODEL --dump FOLDER` saves them all"
            )
        is_reference = experimental_op_resolver_type.name == "BUILTIN_REF"
        self._backends = ["CpuRef"] if is_reference else ["CpuAcc", "CpuRef"]
        self._threads = max(num_threads or 1, 1)
        self._variables = _Variables()
        try:
            self._content = Path(model_path).read_bytes() if model_path else bytes(model_content or b"")
            self._info = gannet.describe(self._content)
            self._main = _Entry(self._content, "", self._backends, self._threads, self._variables)
        except (OSError, gannet.Error) as error:
            raise ValueError(f"{model_path or 'model_content'}: {error}") from error
        if not self._info.outputs:
            raise ValueError(
                f"{model_path or 'model_content'} is not a TFLite model; open it with gannet.load"
            )
        self._signatures: dict[str, SignatureRunner] = {}
        self._entries = [self._main]
        self._input_indices = [note.tensor for note in self._info.inputs]
        self._output_indices = [note.tensor for note in self._info.outputs]
        self._notes = {note.tensor: note for note in [*self._info.outputs, *self._info.inputs]}
        ports = [*self._main.declared.outputs, *self._main.declared.inputs]
        self._types = {
            index: value.type
            for index, (_, value) in zip(self._output_indices + self._input_indices, ports, strict=True)
        }
        self._tensors = {
            index: np.zeros(note.shape, self._types[index].dtype) for index, note in self._notes.items()
        }
        self._runner: gannet.Runner | None = None
        self._is_resized = False

    def allocate_tensors(self) -> None:
        """Compiles the model for the inputs' shapes."""
        shapes = [self._tensors[index].shape for index in self._input_indices]
        self._runner = self._main.runner_for(shapes)
        network = self._main.network_for(shapes) if self._is_resized else self._main.declared
        if self._is_resized:
            self._runner.reset()
            self._is_resized = False
        # Some files, such as those of detectors, store no shapes for their outputs.
        for index, (_, value) in zip(self._output_indices, network.outputs, strict=True):
            shape = value.type.shape
            if shape is not None and not _takes(shape, self._tensors[index].shape):
                self._tensors[index] = np.zeros(_smallest(shape), value.type.dtype)

    def get_input_details(self) -> list[Details]:
        """The name, index, shape, type and quantization of each input."""
        return [self._describe(index) for index in self._input_indices]

    def get_output_details(self) -> list[Details]:
        """The same for each output."""
        return [self._describe(index) for index in self._output_indices]

    def get_tensor_details(self, subgraph_index: int = 0) -> list[Details]:
        """The same for both."""
        _require_main(subgraph_index)
        return [self._describe(index) for index in sorted(self._tensors)]

    def resize_tensor_input(self, input_index: int, tensor_size: Sequence[int], strict: bool = False) -> None:
        """With `strict`, only sizes that the model leaves open can change. Call `allocate_tensors` next."""
        if input_index not in self._input_indices:
            raise ValueError(f"tensor {input_index} is not an input")
        declared = self._types[input_index]
        if strict and not _takes(declared.shape, tensor_size):
            raise RuntimeError(
                f"input {input_index} has the shape {declared.shape}, so it cannot take {list(tensor_size)}"
            )
        if tuple(tensor_size) != self._tensors[input_index].shape:
            self._tensors[input_index] = np.zeros(tensor_size, declared.dtype)
            self._runner, self._is_resized = None, True

    def set_tensor(self, tensor_index: int, value: ArrayLike) -> None:
        """Copies `value` into an input."""
        tensor, array = self._tensor(tensor_index), np.asarray(value)
        if array.dtype != tensor.dtype or array.shape != tensor.shape:
            raise ValueError(
                f"cannot set tensor {tensor_index}: got {array.dtype}{list(array.shape)}, "
                f"but expected {tensor.dtype}{list(tensor.shape)}"
            )
        tensor[...] = array

    def get_tensor(self, tensor_index: int, subgraph_index: int = 0) -> NDArray[Any]:
        """A copy of an input or output."""
        _require_main(subgraph_index)
        return self._tensor(tensor_index).copy()

    def tensor(self, tensor_index: int) -> Callable[[], NDArray[Any]]:
        """A function that returns an input or output as it is at the moment, without a copy."""
        return lambda: self._tensor(tensor_index)

    def invoke(self) -> None:
        """Runs the model."""
        if self._runner is None:
            raise RuntimeError("call allocate_tensors() before invoke()")
        self._variables.lend_to(self._runner)
        tensors = self._tensors
        tensors.update(
            zip(
                self._output_indices,
                self._runner.run(*[tensors[index] for index in self._input_indices]),
                strict=True,
            )
        )

    def reset_all_variables(self) -> None:
        """Returns recurrent state to what it was before the first run."""
        self._variables.forget()
        for entry in self._entries:
            if entry.runner is not None:
                entry.runner.reset()

    def get_signature_list(self) -> dict[str, dict[str, list[str]]]:
        """The names of the inputs and outputs of each signature."""
        return {
            signature.name: {
                "inputs": sorted(port.name for port in signature.inputs),
                "outputs": sorted(port.name for port in signature.outputs),
            }
            for signature in self._info.signatures
        }

    def get_signature_runner(self, signature_key: str | None = None) -> SignatureRunner:
        """The key may be left out if there is only one."""
        signatures = {signature.name: signature for signature in self._info.signatures}
        key = next(iter(signatures)) if signature_key is None and len(signatures) == 1 else signature_key
        if key is None or key not in signatures:
            raise ValueError(f"there is no signature {key!r}; the model has {list(signatures)}")
        if key not in self._signatures:
            self._entries.append(_Entry(self._content, key, self._backends, self._threads, self._variables))
            # Tensors' names are known for the main subgraph, which is the first signature's.
            is_main = key == next(iter(signatures))
            names = {index: note.name for index, note in self._notes.items() if is_main}
            self._signatures[key] = SignatureRunner(self._entries[-1], signatures[key], names)
        return self._signatures[key]

    def _tensor(self, index: int) -> NDArray[Any]:
        if index not in self._tensors:
            raise ValueError(f"tensor {index} is neither an input nor an output, and only those are kept")
        return self._tensors[index]

    def _describe(self, index: int) -> Details:
        note, declared = self._notes[index], self._types[index]
        signature = note.shape if declared.shape is None else declared.shape
        return _details(note.name, index, declared, self._tensors[index].shape, signature)
