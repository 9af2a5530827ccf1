"""Writes docs/operator-table.md.

The rows are the readers' tables of converters. The cells come from compiling the models that the tests made.
"""

import collections
import contextlib
import re
from pathlib import Path

import numpy as np
import onnx
from tensorflow.lite.python import schema_py_generated as schema

import gannet

FORMATS = Path(__file__).parents[2] / "src/formats"
TYPES = "float32 float16 float64 hybrid int8 uint8 int16 uint16 int32 uint32 int64 uint64 bool".split()  # noqa: SIM905
HEAD = """# Operator table

`scripts/test --operator-table=docs/operator-table.md` writes this page from the readers and the backends.

The types are those of the operator's data in the test suite's models; others may work too. "Hybrid" is float
data with 8-bit weights. `CpuRef` runs them all. `CpuAcc` may leave an unusual form to it: `gannet inspect`
says so, and why. ONNX layers are surveyed with constant weights, as exporters write them.
"""
LAYERS = re.compile(r"Conv|Gemm|MatMul|LSTM|GRU|RNN")
models = set()


def note(model):
    models.add(bytes(model))


def names_of(enumeration):
    return {code: name for name, code in vars(enumeration).items() if name.isupper()}


def tflite_operators(content):
    """Yields the number, name and type of each operator. Those of nested subgraphs have no number."""
    model, builtins, types = (
        schema.ModelT.InitFromPackedBuf(content),
        names_of(schema.BuiltinOperator),
        names_of(schema.TensorType),
    )
    for graph in model.subgraphs:
        for number, operator in enumerate(graph.operators or []):
            code = model.operatorCodes[operator.opcodeIndex]
            name = builtins[max(code.builtinCode, code.deprecatedBuiltinCode)]
            inputs, outputs = (
                [types[graph.tensors[index].type].lower() for index in side if index >= 0]
                for side in (operator.inputs, operator.outputs)
            )
            # The data is the first input that is not a condition, a shape or an axis.
            kind = next((kind for kind in inputs + outputs if kind in outputs), None)
            kind = inputs[0] if inputs and kind not in inputs else kind
            if kind == "float32" and {"int8", "uint8", "int4"} & set(inputs[1:]):
                kind = "hybrid"
            name = code.customCode.decode() if name == "CUSTOM" else name
            yield number if graph is model.subgraphs[0] else None, name, kind


def onnx_operators(content):
    graph = onnx.shape_inference.infer_shapes(onnx.load_from_string(content)).graph
    types = {v.name: v.type.tensor_type.elem_type for v in (*graph.input, *graph.value_info, *graph.output)}
    types |= {tensor.name: tensor.data_type for tensor in graph.initializer}
    for number, node in enumerate(graph.node):
        code = types.get([*node.input, *node.output][node.op_type == "Where"])
        name = f"{node.domain}.{node.op_type}".removeprefix(".")
        yield number, name, code and np.dtype(onnx.helper.tensor_dtype_to_np_dtype(code)).name


def in_other_types(content):
    """The node tests are mostly in float32. Yields a one-operator model in each type that ONNX allows."""
    for code in onnx.helper.get_all_tensor_dtypes():
        model = onnx.load_from_string(content)
        if len(model.graph.node) != 1:
            return
        for value in (*model.graph.input, *model.graph.output):
            if value.type.tensor_type.elem_type == onnx.TensorProto.FLOAT:
                value.type.tensor_type.elem_type = code
        with contextlib.suppress(onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
            onnx.checker.check_model(model, full_check=True)
            yield model.SerializeToString()


def with_constant_weights(content):
    """The node tests feed a layer's weights as inputs, which `CpuAcc` cannot pack ahead of a run."""
    model = onnx.load_from_string(content)
    graph = model.graph
    if len(graph.node) != 1 or not LAYERS.search(graph.node[0].op_type):
        return content
    for value in graph.input[1:]:
        kind = value.type.tensor_type
        shape = [size.dim_value for size in kind.shape.dim]
        if all(shape):
            ones = np.ones(shape, onnx.helper.tensor_dtype_to_np_dtype(kind.elem_type))
            graph.initializer.append(onnx.numpy_helper.from_array(ones, value.name))
            graph.input.remove(value)
    return model.SerializeToString()


def survey(contents, operators_of):
    """For each operator and type, whether CpuAcc ran it in each model."""
    found = collections.defaultdict(lambda: collections.defaultdict(list))
    for content in contents:
        with contextlib.suppress(gannet.Error):
            nodes = [node for node in gannet.compile(content).placements if node.depth == 0]
            tuned, plain = ({n.number for n in nodes if n.backend == name} for name in ("CpuAcc", "CpuRef"))
            for number, name, kind in operators_of(content):
                found[name][kind].append(number in tuned - plain)
    return found


def section(title, pattern, found):
    sources = "".join(path.read_text() for path in (FORMATS / title.lower()).glob("convert_*.cpp"))
    rows = collections.defaultdict(list)
    names = sorted(set(re.findall(pattern, sources, re.MULTILINE)) - {"CUSTOM"})
    for name in names:
        kinds = [kind for kind in TYPES if kind in found[name]]
        tuned = [kind for kind in kinds if np.mean(found[name][kind]) >= 0.5]
        cells = (
            ", ".join(kinds) or "not surveyed",
            "the same" if tuned and tuned == kinds else ", ".join(tuned),
        )
        rows[cells].append(f"`{name}`")
    lines = [f"| {', '.join(group)} | {' | '.join(cells)} |\n" for cells, group in rows.items()]
    head = "| Operators | Types | On `CpuAcc` |\n|---|---|---|\n"
    return f"\n## {title}: {len(names)} operators\n\n{head}{''.join(lines)}"


def page():
    tflite = {model for model in models if model[4:8] == b"TFL3"}
    others = models - tflite | {other for model in models - tflite for other in in_other_types(model)}
    return (
        HEAD
        + section("TFLite", r"^    \{Builtin::(\w+),", survey(tflite, tflite_operators))
        + section("ONNX", r'^    \{"([\w.]+)",', survey(map(with_constant_weights, others), onnx_operators))
    )
