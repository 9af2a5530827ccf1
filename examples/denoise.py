"""Streams a sound file through a recurrent noise suppressor, 8 ms at a time.

The model takes the magnitudes of one 512-sample frame, shaped [1, 1, 257], and gives a mask for them.
TFLite Micro's DTLN example is one. The Runner carries the model's state from each frame to the next.
"""

import argparse
import wave

import numpy as np
from numpy.typing import NDArray

import gannet

FRAME, HOP, RATE = 512, 128, 16000
FULL_SCALE = 32768


def mask_for(runner: gannet.Runner, magnitudes: NDArray[np.float64]) -> NDArray[np.float64]:
    source, result = runner.inputs[0], runner.outputs[0]
    if source.scales:
        limits = np.iinfo(source.dtype)
        magnitudes = np.clip(
            np.round(magnitudes / source.scales[0]) + source.zero_points[0], limits.min, limits.max
        )
    mask = runner.run(magnitudes.astype(source.dtype).reshape(1, 1, -1))[0].ravel().astype(np.float64)
    return (mask - result.zero_points[0]) * result.scales[0] if result.scales else mask


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "model", "noisy", "clean":
        parser.add_argument(name)
    args = parser.parse_args()
    runner = gannet.load(args.model)
    with wave.open(args.noisy) as noisy:
        if (noisy.getnchannels(), noisy.getsampwidth(), noisy.getframerate()) != (1, 2, RATE):
            parser.error(f"{args.noisy} must be 16-bit mono at {RATE} Hz")
        frame, overlap, chunks = np.zeros(FRAME), np.zeros(FRAME), []
        length, delay = noisy.getnframes(), FRAME - HOP
        for _ in range(0, length + delay, HOP):
            samples = np.frombuffer(noisy.readframes(HOP), np.int16) / FULL_SCALE
            frame = np.concatenate([frame[HOP:], samples, np.zeros(HOP - len(samples))])
            spectrum = np.fft.rfft(frame)
            overlap = np.concatenate([overlap[HOP:], np.zeros(HOP)])
            overlap += np.fft.irfft(spectrum * mask_for(runner, np.abs(spectrum))) * HOP / FRAME
            chunks.append(np.clip(np.round(overlap[:HOP] * FULL_SCALE), -FULL_SCALE, FULL_SCALE - 1))
    with wave.open(args.clean, "wb") as clean:
        clean.setparams((1, 2, RATE, 0, "NONE", ""))
        clean.writeframes(np.concatenate(chunks)[delay : delay + length].astype(np.int16).tobytes())


if __name__ == "__main__":
    main()
