"""Writes a model for each common operator, type and size, for compare.py. It needs tests/requirements.txt."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

SHAPES = {"small": (1, 8, 8, 16), "large": (1, 64, 64, 96)}


def weights(*shape: int) -> Any:
    return np.random.default_rng(1).standard_normal(shape, np.float32) / 8


def conv(x: Any, size: int) -> Any:
    return tf.nn.conv2d(x, weights(size, size, x.shape[3], x.shape[3]), 1, "SAME")


def doubled(x: Any) -> list[int]:
    return [2 * x.shape[1], 2 * x.shape[2]]


OPERATORS: dict[str, Callable[..., Any]] = {
    "abs": lambda x: tf.abs(x),
    "add": lambda x, y: x + y,
    "add_channels": lambda x: x + weights(x.shape[3]),
    "arg_max": lambda x: tf.argmax(x, 3, tf.int32),
    "average_pool": lambda x: tf.nn.avg_pool2d(x, 3, 2, "SAME"),
    "batch_matmul": lambda x, y: tf.matmul(x, y, transpose_b=True),
    "concat": lambda x, y: tf.concat([x, y], 3),
    "conv_1x1": lambda x: conv(x, 1),
    "conv_3x3": lambda x: conv(x, 3),
    "depth_to_space": lambda x: tf.nn.depth_to_space(x, 2),
    "depthwise": lambda x: tf.nn.depthwise_conv2d(x, weights(3, 3, x.shape[3], 1), [1] * 4, "SAME"),
    "div": lambda x, y: x / y,
    "elu": lambda x: tf.nn.elu(x),
    "exp": lambda x: tf.exp(x),
    "gather": lambda x: tf.gather(x, [3, 1, 5, 0], axis=2),
    "gelu": lambda x: tf.nn.gelu(x),
    "greater": lambda x, y: x > y,
    "hard_swish": lambda x: x * tf.nn.relu6(x + 3) * (1 / 6),
    "l2_normalize": lambda x: tf.math.l2_normalize(x, 3),
    "leaky_relu": lambda x: tf.nn.leaky_relu(x),
    "log_softmax": lambda x: tf.nn.log_softmax(x),
    "logistic": lambda x: tf.sigmoid(x),
    "max_pool": lambda x: tf.nn.max_pool2d(x, 2, 2, "SAME"),
    "maximum": lambda x, y: tf.maximum(x, y),
    "mean_channels": lambda x: tf.reduce_mean(x, 3),
    "mean_pixels": lambda x: tf.reduce_mean(x, [1, 2]),
    "mirror_pad": lambda x: tf.pad(x, [[0, 0], [1, 1], [1, 1], [0, 0]], "REFLECT"),
    "mul": lambda x, y: x * y,
    "pad": lambda x: tf.pad(x, [[0, 0], [1, 1], [1, 1], [0, 0]]),
    "reduce_max": lambda x: tf.reduce_max(x, 3),
    "relu": lambda x: tf.nn.relu(x),
    "resize_bilinear": lambda x: tf.image.resize(x, doubled(x)),
    "resize_nearest": lambda x: tf.image.resize(x, doubled(x), "nearest"),
    "select": lambda x, y: tf.where(x > y, y, x),
    "slice": lambda x: x[:, 1:-1, ::2],
    "softmax": lambda x: tf.nn.softmax(x),
    "split": lambda x: tf.split(x, 2, 3),
    "squared_difference": lambda x, y: tf.math.squared_difference(x, y),
    "tanh": lambda x: tf.tanh(x),
    "transpose": lambda x: tf.transpose(x, [0, 3, 1, 2]),
    "transpose_conv": lambda x: tf.nn.conv2d_transpose(
        x, weights(3, 3, 16, x.shape[3]), [1, *doubled(x), 16], 2
    ),
}


def convert(function: Callable[..., Any], shape: tuple[int, ...], kind: str) -> bytes:
    count = function.__code__.co_argcount
    module = tf.Module()
    module.run = tf.function(function, input_signature=[tf.TensorSpec(shape)] * count, autograph=False)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([module.run.get_concrete_function()], module)
    if kind != "float":
        examples = np.random.default_rng(1).standard_normal((count, *shape), np.float32)
        wide = tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: [list(examples)]
        converter.target_spec.supported_ops = [
            wide if kind == "int16" else tf.lite.OpsSet.TFLITE_BUILTINS_INT8
        ]
        converter.inference_input_type = converter.inference_output_type = getattr(tf, kind)
    return bytes(converter.convert())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, function in OPERATORS.items():
        for kind in "float", "int8", "int16":
            if (name, kind) == ("squared_difference", "int16"):
                continue  # The converter writes it, but the reference kernels cannot run it.
            try:
                for size, shape in SHAPES.items():
                    (folder / f"{name}_{kind}_{size}.tflite").write_bytes(convert(function, shape, kind))
            except Exception:  # The converter has several kinds.
                print(f"the converter has no {kind} {name}")


if __name__ == "__main__":
    main()
