"""Exports well-known architectures, with random weights, through the Keras converter in its four modes."""

import argparse
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ["TF_USE_LEGACY_KERAS"] = "1"

import numpy as np
import tensorflow as tf
import tf_keras as keras
from tf_keras import layers

from engines import Arrays
from recordings import IMAGE_SIZES, SEQUENCE_LENGTHS, record, tolerances

IMAGE = (None, None, 3)
MODES = ("float", "hybrid", "int8", "16x8")


def conv(x: Any, width: int, size: int = 1, stride: int = 1, activation: Any = "swish") -> Any:
    x = layers.Conv2D(width, size, stride, "same", use_bias=False)(x)
    return layers.Activation(activation)(layers.BatchNormalization()(x))


def classifier(features: Any) -> Any:
    return layers.Dense(1000)(layers.GlobalAveragePooling2D()(features))


def mobilenet_v3(x: Any) -> Any:
    return classifier(
        keras.applications.MobileNetV3Large(
            input_tensor=x, weights=None, include_top=False, include_preprocessing=False
        ).output
    )


def resnet50(x: Any) -> Any:
    return classifier(keras.applications.ResNet50(input_tensor=x, weights=None, include_top=False).output)


def efficientnet_lite(x: Any) -> Any:
    x = conv(x, 32, 3, 2, tf.nn.relu6)
    stages = [
        (1, 16, 1, 1, 3),
        (6, 24, 2, 2, 3),
        (6, 40, 2, 2, 5),
        (6, 80, 3, 2, 3),
        (6, 112, 3, 1, 5),
        (6, 192, 4, 2, 5),
        (6, 320, 1, 1, 3),
    ]
    for growth, width, repeats, stride, size in stages:
        for repeat in range(repeats):
            y = conv(x, x.shape[-1] * growth, activation=tf.nn.relu6) if growth > 1 else x
            y = layers.DepthwiseConv2D(size, 1 if repeat else stride, "same", use_bias=False)(y)
            y = conv(layers.ReLU(6)(layers.BatchNormalization()(y)), width, activation=None)
            x = x + y if repeat else y
    return classifier(conv(x, 1280, activation=tf.nn.relu6))


def unet(x: Any) -> Any:
    def block(y: Any, width: int) -> Any:
        return conv(conv(y, width, 3, activation="relu"), width, 3, activation="relu")

    skips = []
    for width in (16, 32, 64):
        skips.append(block(x, width))
        x = layers.MaxPooling2D()(skips[-1])
    x = block(x, 128)
    for skip in reversed(skips):
        x = block(
            layers.Concatenate()([layers.Conv2DTranspose(skip.shape[-1], 2, 2)(x), skip]), skip.shape[-1]
        )
    return layers.Conv2D(3, 1)(x)


def yolo(x: Any) -> Any:
    def block(y: Any, width: int) -> Any:
        parts = tf.split(conv(y, width), 2, -1)
        parts.append(parts[-1] + conv(conv(parts[-1], width // 2, 3), width // 2, 3))
        return conv(layers.Concatenate()(parts), width)

    x = conv(x, 16, 3, 2)
    levels = []
    for width in (32, 64, 128, 256):
        x = block(conv(x, width, 3, 2), width)
        levels.append(x)
    pyramid = [conv(x, 128)]
    for _ in range(3):
        pyramid.append(layers.MaxPooling2D(5, 1, "same")(pyramid[-1]))
    heads = [conv(layers.Concatenate()(pyramid), 256)]
    for level in levels[2:0:-1]:
        heads.append(block(layers.Concatenate()([layers.UpSampling2D()(heads[-1]), level]), level.shape[-1]))
    boxes = [layers.Reshape((-1, 84))(layers.Conv2D(84, 1)(conv(head, 64, 3))) for head in heads]
    return tf.sigmoid(layers.Concatenate(1)(boxes))


def gru(x: Any) -> Any:
    return layers.Dense(32)(layers.GRU(128, unroll=True)(x))


def transformer(x: Any) -> Any:
    for _ in range(2):
        x = layers.LayerNormalization()(x + layers.MultiHeadAttention(4, 32)(x, x))
        x = layers.LayerNormalization()(x + layers.Dense(128)(layers.Dense(512, "gelu")(x)))
    return x


ARCHITECTURES: list[tuple[Callable[[Any], Any], tuple[int | None, ...], tuple[int, ...]]] = [
    *[(build, IMAGE, IMAGE_SIZES) for build in (mobilenet_v3, efficientnet_lite, resnet50, unet, yolo)],
    (gru, (16, 40), (16,)),
    (transformer, (None, 128), SEQUENCE_LENGTHS),
]


def example(shape: tuple[int | None, ...], size: int, batch: int = 1) -> Any:
    return np.random.default_rng(size).standard_normal([batch, *(s or size for s in shape)], np.float32)


def convert(model: Any, mode: str, calibration: Any) -> bytes:
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    if mode != "float":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if mode in ("int8", "16x8"):
        converter.representative_dataset = lambda: ([x[None]] for x in calibration)
        wide = tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8
        converter.target_spec.supported_ops = [
            tf.lite.OpsSet.TFLITE_BUILTINS,
            *([wide] if mode == "16x8" else []),
        ]
    return bytes(converter.convert())


def answers(path: Path, kernels: str, x: Any) -> Arrays:
    resolver = getattr(tf.lite.experimental.OpResolverType, kernels)
    interpreter = tf.lite.Interpreter(str(path), experimental_op_resolver_type=resolver)
    index = interpreter.get_input_details()[0]["index"]
    interpreter.resize_tensor_input(index, x.shape)
    interpreter.allocate_tensors()
    interpreter.set_tensor(index, x)
    interpreter.invoke()
    return [interpreter.get_tensor(detail["index"]) for detail in interpreter.get_output_details()]


def record_case(path: Path, mode: str, size: int, x: Any) -> None:
    builtin = "BUILTIN_WITHOUT_DEFAULT_DELEGATES"
    expected = answers(path, "BUILTIN_REF" if mode in ("int8", "16x8") else builtin, x)
    allowed = tolerances(expected, None)
    if mode == "hybrid":
        # A last bit can move an input by a whole step, so the oracle's own spread is the measure.
        opinions = answers(path, "AUTO", x), answers(path, builtin, x * np.float32(1 + 1e-6))
        allowed = np.max([tolerances(expected, opinion) for opinion in opinions], axis=0).tolist()
    record(
        path,
        f"keras-{mode}",
        size,
        [x],
        expected,
        [0.0] * len(allowed) if mode in ("int8", "16x8") else allowed,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--filter", default="", help="regular expression on 'architecture_mode'")
    args = parser.parse_args()
    (args.folder / "files").mkdir(parents=True, exist_ok=True)
    for build, shape, sizes in ARCHITECTURES:
        modes = [mode for mode in MODES if re.search(args.filter, f"{build.__name__}_{mode}")]
        # The oracle has no int16 SQUARED_DIFFERENCE for its layer normalization, and aborts.
        if build is transformer and "16x8" in modes:
            modes.remove("16x8")
        if not modes:
            continue
        keras.utils.set_random_seed(1)
        x = keras.Input(shape)
        model = keras.Model(x, build(x))
        # Taking each normalization's statistics from one batch keeps random weights from fading the signal.
        calibration = example(shape, sizes[0], 4)
        for layer in model.layers:
            layer.momentum = 0
        model(calibration, training=True)
        for mode in modes:
            path = args.folder / f"files/{build.__name__}_{mode}.tflite"
            path.write_bytes(convert(model, mode, calibration))
            for size in sizes:
                record_case(path, mode, size, example(shape, size))
            print("wrote", path.name, flush=True)


if __name__ == "__main__":
    main()
