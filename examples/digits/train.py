"""Trains the small int8 digit classifier beside this file, and saves a held-out digit as a picture.

The data is scikit-learn's copy of "Optical Recognition of Handwritten Digits" (E. Alpaydin and C. Kaynak,
UCI Machine Learning Repository, CC BY 4.0).
"""

from pathlib import Path

import numpy as np
import tensorflow as tf
import tf_keras as keras
from PIL import Image
from sklearn.datasets import load_digits

HERE = Path(__file__).parent
NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
HELD_OUT = 300


def main() -> None:
    keras.utils.set_random_seed(1)
    digits = load_digits()
    # Dark ink on white paper, from 0 to 1.
    images = (1 - digits.images[..., None] / 16).astype(np.float32)
    model = keras.Sequential(
        [
            keras.Input((8, 8, 1), batch_size=1, name="picture"),
            keras.layers.Conv2D(16, 3, padding="same", activation="relu"),
            keras.layers.SeparableConv2D(16, 3, strides=2, padding="same", activation="relu"),
            keras.layers.Flatten(),
            keras.layers.Dense(len(NAMES), activation="softmax"),
        ]
    )
    model.compile(keras.optimizers.Adam(0.005), "sparse_categorical_crossentropy", metrics=["accuracy"])
    model.fit(images[HELD_OUT:], digits.target[HELD_OUT:], batch_size=32, epochs=30, verbose=0)
    print(
        f"held-out accuracy: {model.evaluate(images[:HELD_OUT], digits.target[:HELD_OUT], verbose=0)[1]:.3f}"
    )

    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([image[None]] for image in images[HELD_OUT:])
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    (HERE / "digits_int8.tflite").write_bytes(converter.convert())
    (HERE / "labels.txt").write_text("\n".join(NAMES) + "\n")

    seven = images[np.flatnonzero(digits.target[:HELD_OUT] == 7)[0], ..., 0]
    picture = Image.fromarray(np.round(seven * 255).astype(np.uint8))
    picture.resize((64, 64), Image.Resampling.NEAREST).save(HERE / "seven.png")


if __name__ == "__main__":
    main()
