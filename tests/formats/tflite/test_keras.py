"""Recurrent models as the real converter emits them: as loops, unrolled or fused."""

import keras
import pytest
import tensorflow as tf
import tf_keras

import gannet
from oracle import BUILTIN, REFERENCE, Draw, Oracle, assert_same, every_runner


def convert(library, layer, shape, dtype="float32"):
    library.utils.set_random_seed(1)
    x = library.Input(shape[1:], batch_size=shape[0])
    model = library.Model(x, layer(library.layers)(x))
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    if dtype == "int8":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: ([Draw(seed).array("float32", shape)] for seed in range(5))
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = tf.int8
    return converter.convert()


def check(model, shapes, expected_operator, dtype="float32", kernels=BUILTIN):
    calls = [Draw(seed).array(dtype, shape) for seed, shape in enumerate(shapes)]
    oracle = Oracle(model, kernels)
    expected = [oracle.run(x) for x in calls]
    for label, runner in every_runner(model):
        for x, outputs in zip(calls, expected, strict=True):
            assert_same(runner.run(x), outputs, label)
    assert expected_operator in [node.op for node in gannet.compile(model).placements]


LOOPS = {
    "lstm": lambda layers: layers.LSTM(20, return_sequences=True),
    "gru": lambda layers: layers.GRU(20),
    "bidirectional": lambda layers: layers.Bidirectional(layers.LSTM(9, return_sequences=True)),
    "stateful": lambda layers: layers.GRU(12, stateful=True),
}


@pytest.mark.parametrize("name", LOOPS)
def test_loop(name):
    """The reference set has no WHILE, so the built-in kernels are the oracle."""
    check(convert(keras, LOOPS[name], (2, 30, 5)), [(2, 30, 5)] * 2, "While")


def test_loop_over_any_length():
    model = convert(keras, lambda layers: layers.LSTM(8), (1, None, 5))
    check(model, [(1, steps, 5) for steps in (3, 40, 1)], "While")


@pytest.mark.parametrize("dtype", ["float32", "int8"])
@pytest.mark.parametrize("name", ["lstm", "bidirectional"])
def test_fused(name, dtype):
    """The reference set has no int8 REVERSE_V2. Its LSTM is the built-in one."""
    check(convert(tf_keras, LOOPS[name], (2, 30, 5), dtype), [(2, 30, 5)] * 2, "Lstm", dtype)


@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_unrolled(dtype):
    model = convert(tf_keras, lambda layers: layers.GRU(20, unroll=True), (1, 6, 5), dtype)
    check(model, [(1, 6, 5)], "FullyConnected", dtype, REFERENCE)
