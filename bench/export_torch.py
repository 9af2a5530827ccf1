"""Exports well-known architectures, with random weights, through torch.onnx and ONNX Runtime's quantizer."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
import torchvision
from onnxruntime import quantization
from torch import nn

from engines import Arrays
from recordings import IMAGE_SIZES, SEQUENCE_LENGTHS, record, tolerances


class Wired(nn.Module):  # type: ignore[misc]
    """Layers, and a function that connects them."""

    def __init__(self, wiring: Callable[..., Any], *parts: Any) -> None:
        super().__init__()
        self.wiring, self.parts = wiring, nn.ModuleList(parts)

    def forward(self, x: Any) -> Any:
        return self.wiring(x, *self.parts)


def conv(
    inputs: int, width: int, size: int = 1, stride: int = 1, activation: Any = nn.SiLU, groups: int = 1
) -> Any:
    return nn.Sequential(
        nn.Conv2d(inputs, width, size, stride, size // 2, groups=groups, bias=False),
        nn.BatchNorm2d(width),
        activation(),
    )


def efficientnet_lite() -> Any:
    parts, inputs = [conv(3, 32, 3, 2, nn.ReLU6)], 32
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
            wide = inputs * growth
            block = nn.Sequential(
                conv(inputs, wide, activation=nn.ReLU6) if growth > 1 else nn.Identity(),
                conv(wide, wide, size, 1 if repeat else stride, nn.ReLU6, wide),
                conv(wide, width, activation=nn.Identity),
            )
            parts.append(Wired(lambda x, inner: x + inner(x), block) if repeat else block)
            inputs = width
    return nn.Sequential(
        *parts,
        conv(320, 1280, activation=nn.ReLU6),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(1280, 1000),
    )


def unet() -> Any:
    def block(inputs: int, width: int) -> Any:
        return nn.Sequential(
            conv(inputs, width, 3, activation=nn.ReLU), conv(width, width, 3, activation=nn.ReLU)
        )

    inner = block(64, 128)
    for inputs, width in ((32, 64), (16, 32), (3, 16)):
        below = nn.Sequential(nn.MaxPool2d(2), inner, nn.ConvTranspose2d(2 * width, width, 2, 2))
        inner = nn.Sequential(
            block(inputs, width),
            Wired(lambda x, path: torch.cat([path(x), x], 1), below),
            block(2 * width, width),
        )
    return nn.Sequential(inner, nn.Conv2d(16, 3, 1))


def yolo() -> Any:
    def split_and_join(x: Any, bottleneck: Any) -> Any:
        a, b = x.chunk(2, 1)
        return torch.cat([a, b, b + bottleneck(b)], 1)

    def block(inputs: int, width: int) -> Any:
        bottleneck = nn.Sequential(conv(width // 2, width // 2, 3), conv(width // 2, width // 2, 3))
        return nn.Sequential(
            conv(inputs, width), Wired(split_and_join, bottleneck), conv(width * 3 // 2, width)
        )

    def pyramid(x: Any, pool: Any) -> Any:
        return torch.cat([x, a := pool(x), b := pool(a), pool(b)], 1)

    def detect(
        x: Any, low: Any, middle: Any, high: Any, up: Any, merge_middle: Any, merge_low: Any, *heads: Any
    ) -> Any:
        levels = [c := high(b := middle(a := low(x)))]
        levels.append(merge_middle(torch.cat([up(c), b], 1)))
        levels.append(merge_low(torch.cat([up(levels[-1]), a], 1)))
        return torch.cat(
            [head(level).flatten(2) for head, level in zip(heads, levels, strict=True)], 2
        ).sigmoid()

    stages = [
        nn.Sequential(conv(width // 2, width, 3, 2), block(width, width)) for width in (32, 64, 128, 256)
    ]
    top = nn.Sequential(stages[3], conv(256, 128), Wired(pyramid, nn.MaxPool2d(5, 1, 2)), conv(512, 256))
    heads = [nn.Sequential(conv(width, 64, 3), nn.Conv2d(64, 84, 1)) for width in (256, 128, 64)]
    low = nn.Sequential(conv(3, 16, 3, 2), *stages[:2])
    return Wired(
        detect, low, stages[2], top, nn.Upsample(scale_factor=2), block(384, 128), block(192, 64), *heads
    )


def gru() -> Any:
    def unrolled(x: Any, cell: Any, dense: Any) -> Any:
        state = x.new_zeros(x.shape[0], 128)
        for step in range(16):
            state = cell(x[:, step], state)
        return dense(state)

    return Wired(unrolled, nn.GRUCell(40, 128), nn.Linear(128, 32))


def transformer() -> Any:
    return nn.Sequential(
        *[nn.TransformerEncoderLayer(128, 4, 512, 0, "gelu", batch_first=True) for _ in range(2)]
    )


IMAGE = (3, None, None)
STATIC, DYNAMIC = ("float", "qdq", "qlinear"), ("float", "qdq", "dynamic")
ARCHITECTURES: list[tuple[Callable[[], Any], tuple[int | None, ...], tuple[int, ...], tuple[str, ...]]] = [
    *[
        (build, IMAGE, IMAGE_SIZES, STATIC)
        for build in (
            torchvision.models.mobilenet_v3_large,
            efficientnet_lite,
            torchvision.models.resnet50,
            unet,
            yolo,
        )
    ],
    (gru, (16, 40), (16,), DYNAMIC),
    (transformer, (None, 128), SEQUENCE_LENGTHS, DYNAMIC),
]


def example(shape: tuple[int | None, ...], size: int, batch: int = 1) -> Any:
    return np.random.default_rng(size).standard_normal([batch, *(s or size for s in shape)], np.float32)


def export(model: Any, shape: tuple[int | None, ...], calibration: Any, path: Path) -> None:
    # Taking each normalization's statistics from one batch keeps random weights from fading the signal.
    for module in model.modules():
        module.momentum = 1
    x = torch.from_numpy(calibration)
    model.train()(x)
    open_axes = {axis: torch.export.Dim.DYNAMIC for axis, size in enumerate((None, *shape)) if size is None}
    torch.onnx.export(
        model.eval(),
        (x,),
        path,
        input_names=["x"],
        dynamic_shapes=(open_axes,),
        external_data=False,
        verbose=False,
    )


def quantize(source: Path, path: Path, mode: str, calibration: Any) -> None:
    if mode == "dynamic":
        quantization.quantize_dynamic(source, path, reduce_range=True)
        return
    feeds = iter([{"x": calibration}])
    reader = type(
        "Reader", (quantization.CalibrationDataReader,), {"get_next": lambda _: next(feeds, None)}
    )()
    form = quantization.QuantFormat.QDQ if mode == "qdq" else quantization.QuantFormat.QOperator
    # With 7-bit weights, ONNX Runtime's AVX2 kernels cannot saturate, and so can serve as the oracle.
    quantization.quantize_static(
        source,
        path,
        reader,
        form,
        per_channel=True,
        reduce_range=True,
        activation_type=quantization.QuantType.QUInt8,
    )


def answers(path: Path, level: Any, x: Any) -> Arrays:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = level
    return list(onnxruntime.InferenceSession(path, options).run(None, {"x": x}))


def record_case(path: Path, mode: str, size: int, x: Any) -> None:
    levels = onnxruntime.GraphOptimizationLevel
    expected = answers(path, levels.ORT_DISABLE_ALL, x)
    # A step that rounds the other way spreads through the layers after it. So does one from a tiny nudge.
    nudged = answers(path, levels.ORT_ENABLE_ALL, x * np.float32(1.002)) if mode != "float" else None
    record(path, f"onnx-{mode}", size, [x], expected, tolerances(expected, nudged))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--filter", default="", help="regular expression on the architecture")
    args = parser.parse_args()
    (args.folder / "files").mkdir(parents=True, exist_ok=True)
    for build, shape, sizes, modes in ARCHITECTURES:
        if not re.search(args.filter, build.__name__):
            continue
        torch.manual_seed(1)
        calibration = example(shape, sizes[0], 4)
        paths = {mode: args.folder / f"files/torch_{build.__name__}_{mode}.onnx" for mode in modes}
        export(build(), shape, calibration, paths["float"])
        for mode, path in paths.items():
            if mode != "float":
                quantize(paths["float"], path, mode, calibration)
            for size in sizes:
                record_case(path, mode, size, example(shape, size))
            print("wrote", path.name, flush=True)


if __name__ == "__main__":
    main()
