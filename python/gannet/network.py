"""Building a model operator by operator."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from gannet._native import Error, NativeNetwork

Sizes = Sequence[int | None] | None


@dataclass(frozen=True, init=False)
class TensorType:
    """An element type, a shape and a quantization: real = scale * (stored - zero point).

    None stands for a size, or a whole shape, that is left open. Several scales run along `axis`.
    """

    dtype: np.dtype[Any]
    shape: tuple[int | None, ...] | None
    scales: tuple[float, ...]
    zero_points: tuple[int, ...]
    axis: int

    def __init__(
        self,
        dtype: DTypeLike,
        shape: Sizes = None,
        scales: ArrayLike = (),
        zero_points: ArrayLike = 0,
        axis: int = 0,
    ) -> None:
        all_scales = np.asarray(scales, np.float32).reshape(-1)
        vars(self).update(
            dtype=np.dtype(dtype),
            shape=None if shape is None else tuple(None if size is None else int(size) for size in shape),
            scales=tuple(all_scales.tolist()),
            zero_points=tuple(np.broadcast_to(np.asarray(zero_points, int), all_scales.shape).tolist()),
            axis=axis,
        )


@dataclass(frozen=True)
class Value:
    """One tensor of a network."""

    network: "Network"
    id: int

    @property
    def type(self) -> TensorType:
        """As declared or inferred."""
        return TensorType(*self.network.native.type(self.id))


class Network:
    """A model under construction, for `gannet.load` or `gannet.compile`.

    Each call checks its arguments, so an error comes from the call that caused it.
    """

    def __init__(self, native: NativeNetwork | None = None) -> None:
        self.native = native or NativeNetwork()

    @property
    def inputs(self) -> list[tuple[str, Value]]:
        """Each one's name and value."""
        return [(name, Value(self, number)) for name, number in self.native.inputs()]

    @property
    def outputs(self) -> list[tuple[str, Value]]:
        """Each one's name and value."""
        return [(name, Value(self, number)) for name, number in self.native.outputs()]

    def input(self, name: str, type: TensorType) -> Value:
        """Adds an input. Each run fixes the sizes that `type` leaves open."""
        return Value(self, self.native.input(name, type))

    def constant(
        self, array: ArrayLike, scales: ArrayLike = (), zero_points: ArrayLike = 0, axis: int = 0
    ) -> Value:
        """Adds a copy of `array`. Python floats become float32."""
        elements = _elements(array)
        return Value(
            self, self.native.constant(elements, TensorType(elements.dtype, None, scales, zero_points, axis))
        )

    def state(
        self, name: str, initial: ArrayLike, scales: ArrayLike = (), zero_points: ArrayLike = 0
    ) -> Value:
        """Adds a state variable, and returns its value at the start of a run."""
        elements = _elements(initial)
        return Value(
            self, self.native.state(name, elements, TensorType(elements.dtype, None, scales, zero_points))
        )

    def update(self, state: Value, following: Value) -> None:
        """Makes `following` the value that `state` has in the next run."""
        self.native.update(self._id(state), self._id(following))

    def add(
        self,
        op: str,
        *inputs: Value | ArrayLike | None,
        result: TensorType | None = None,
        name: str = "",
        **attributes: Any,
    ) -> Value:
        """Adds a node, and returns its first result. See `add_node`."""
        return self.add_node(op, *inputs, results=[result] if result else [], name=name, **attributes)[0]

    def add_node(
        self,
        op: str,
        *inputs: Value | ArrayLike | None,
        results: Sequence[TensorType | None] = (),
        name: str = "",
        **attributes: Any,
    ) -> list[Value]:
        """Adds a node, and returns its results.

        `op` and `attributes` have the names of the C++ structs and their members. An enumerator is a string,
        a struct is a dict, and a subgraph is a Network. An array among the inputs becomes a constant, and
        None is an absent input. Declare `results` where they differ from the first input in element type or
        quantization.
        """
        ids = [-1 if x is None else self._id(x if isinstance(x, Value) else self.constant(x)) for x in inputs]
        return [
            Value(self, number)
            for number in self.native.add(op, _plain(attributes), ids, list(results), name)
        ]

    def output(self, name: str, value: Value) -> None:
        """Adds an output."""
        self.native.output(name, self._id(value))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a .gannet file."""
        self.native.save(path)

    def to_bytes(self) -> bytes:
        """The bytes of a .gannet file."""
        return self.native.to_bytes()

    def __reduce__(self) -> tuple[Any, ...]:
        return read, (self.to_bytes(),)

    def _id(self, value: Value) -> int:
        if value.network is not self:
            raise Error("the value belongs to another network")
        return value.id


ModelFile = str | os.PathLike[str] | bytes | bytearray | memoryview


def read(model: ModelFile, *, signature: str = "", input_shapes: Sequence[Sizes] = ()) -> Network:
    """Reads a model, given as a path or as bytes. `input_shapes` replace those of a TFLite model."""
    shapes = [TensorType(bool, shape).shape for shape in input_shapes]
    if isinstance(model, bytes | bytearray | memoryview):
        return Network(NativeNetwork.from_bytes(bytes(model), signature, shapes))
    return Network(NativeNetwork.from_file(model, signature, shapes))


def _elements(array: ArrayLike) -> Any:
    elements = np.asarray(array)
    return (
        elements.astype(np.float32) if elements.dtype == float and not hasattr(array, "dtype") else elements
    )


def _plain(attribute: Any) -> Any:
    if isinstance(attribute, Network):
        return attribute.native
    if isinstance(attribute, Mapping):
        return {name: _plain(member) for name, member in attribute.items()}
    if isinstance(attribute, np.ndarray | np.generic):
        return attribute.tolist()
    return [_plain(item) for item in attribute] if isinstance(attribute, list | tuple) else attribute
