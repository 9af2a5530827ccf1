"""Gannet behind the standard `onnx.backend` interface. It needs the `onnx` package."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx.backend import base

import gannet


class GannetRep(base.BackendRep):
    """A prepared model."""

    def __init__(self, runner: gannet.Runner) -> None:
        self.runner = runner
        self._outputs = base.namedtupledict("Outputs", [port.name for port in runner.outputs])

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Takes a sequence of arrays, a mapping from names to arrays, or one array."""
        if isinstance(inputs, Mapping):
            return self._outputs(*self.runner.run(**inputs))
        return self._outputs(*self.runner.run(*([inputs] if isinstance(inputs, np.ndarray) else inputs)))


class GannetBackend(base.Backend):
    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> GannetRep:
        """Takes the keywords `backends` and `threads`, as `gannet.load` does."""
        if not cls.supports_device(device):
            raise gannet.Error(f"device '{device}' is not supported; use CPU")
        options = {key: kwargs[key] for key in ("backends", "threads") if key in kwargs}
        return GannetRep(gannet.load(model.SerializeToString(), **options))

    @classmethod
    def is_compatible(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> bool:
        try:
            cls.prepare(model, device, **kwargs)
        except gannet.Error:
            return False
        return True

    @classmethod
    def run_node(
        cls, node: onnx.NodeProto, inputs: Any, device: str = "CPU", outputs_info: Any = None, **kwargs: Any
    ) -> tuple[Any, ...]:
        """Runs one node. The keyword `opset_version` defaults to the installed package's."""
        arrays = dict(
            inputs if isinstance(inputs, Mapping) else zip(filter(None, node.input), inputs, strict=True)
        )
        declared = [
            onnx.helper.make_tensor_value_info(
                name, onnx.helper.np_dtype_to_tensor_dtype(array.dtype), array.shape
            )
            for name, array in arrays.items()
        ]
        results = [onnx.helper.make_empty_tensor_value_info(name) for name in node.output if name]
        opset = onnx.helper.make_opsetid("", kwargs.get("opset_version", onnx.defs.onnx_opset_version()))
        model = onnx.helper.make_model(
            onnx.helper.make_graph([node], "node", declared, results), opset_imports=[opset]
        )
        return cls.prepare(model, device, **kwargs).run(arrays)

    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device.partition(":")[0] == "CPU"


is_compatible = GannetBackend.is_compatible
prepare = GannetBackend.prepare
run_model = GannetBackend.run_model
run_node = GannetBackend.run_node
supports_device = GannetBackend.supports_device
