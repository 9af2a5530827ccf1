"""Writes fused LSTMs of several sizes, in float and int8, for compare.py. It needs tests/requirements.txt."""

import argparse
from pathlib import Path

import numpy as np
import tensorflow as tf
import tf_keras as keras

STEPS = 100
UNITS_AND_BATCHES = [(64, 1), (256, 1), (1024, 1), (64, 16), (256, 16)]


def convert(units: int, batch: int, quantize: bool) -> bytes:
    keras.utils.set_random_seed(1)
    x = keras.Input((STEPS, units), batch_size=batch)
    converter = tf.lite.TFLiteConverter.from_keras_model(
        keras.Model(x, keras.layers.LSTM(units, return_sequences=True)(x))
    )
    if quantize:
        examples = np.random.default_rng(1).standard_normal((2, batch, STEPS, units), np.float32)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: ([example] for example in examples)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = tf.int8
    return bytes(converter.convert())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for units, batch in UNITS_AND_BATCHES:
        for name in "float", "int8":
            (folder / f"{name}_units{units}_batch{batch}.tflite").write_bytes(
                convert(units, batch, name == "int8")
            )


if __name__ == "__main__":
    main()
