"""Measures speed, share of the peak, threads, start-up, memory and call costs, as Markdown tables."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import compare
import engines
import gannet
import startup
from cases import Case, find_cases
from chart import bar_chart

PEER_NAMES = {"ai-edge-litert": "LiteRT", "openvino": "OpenVINO", "onnxruntime": "ONNX Runtime"}


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(names)
    print("|---|" + "--:|" * (len(names) - 1))


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def share_of_peak(case: Case, microseconds: float, peak: gannet.Peak) -> str:
    runner = gannet.load(case.path)
    runner.start_profile()
    runner.run(*case.first_call()[0])
    seconds = sum(map(peak.seconds_for, runner.profile()))
    return f"{seconds * 1e6 / microseconds:.0%}" if seconds else ""


def report_speed(cases: list[Case], seconds: float) -> list[compare.Result]:
    peak = gannet.cpu_peak()
    print(f"Peak: {peak.real / 1e9:.0f} float and {peak.integer / 1e9:.0f} integer GMAC/s.")
    print_header("Model", "Gannet", *PEER_NAMES.values(), "Ratio", "Share of peak")
    results = []
    for case in cases:
        results.append(result := compare.measure(case, 1, seconds, {"gannet": engines.open_gannet}))
        if "gannet" in result.faults:
            sys.exit(f"{case.path}: {result.faults['gannet']}")
        times = result.microseconds
        print_row(
            [
                f"{result.family}/{result.model}",
                *(
                    figure(times[name]) if name in times else "refused" * (name in result.faults)
                    for name in ["gannet", *PEER_NAMES]
                ),
                f"{result.ratio:.2f}" if result.ratio else "",
                share_of_peak(case, times["gannet"], peak),
            ]
        )
    print_header("Family", "Geometric mean of the ratios")
    for family, ratios in compare.ratios_by_family(results).items():
        print_row([family, f"{statistics.geometric_mean(ratios):.2f}"])
    return results


def report_process(cases: list[Case], seconds: float) -> None:
    print_header(
        "Model",
        "Gain of 2 threads",
        "Time of 2, a core busy",
        "Start-up, ms",
        "LiteRT's",
        "Memory, MB",
        "LiteRT's",
        "Arena, KB",
    )
    for case in cases:
        inputs, _ = case.first_call()
        runs = {
            name: engines.open_gannet(case.path, inputs, threads)
            for name, threads in [("one", 1), ("two", 2)]
        }
        quiet = compare.median_times(runs, inputs, seconds)
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as hog:
            try:
                busy = compare.median_times(runs, inputs, seconds)
            finally:
                hog.kill()
        costs = [startup.measure(engine, case.path) for engine in startup.ENGINES]
        runner = gannet.load(case.path)
        runner.run(*inputs)
        print_row(
            [
                case.path.stem,
                f"{quiet['one'] / quiet['two']:.2f}",
                f"{busy['two'] / busy['one']:.2f}",
                *(figure(cost[column]) if cost else "" for column in (0, 1) for cost in costs),
                f"{runner.arena_bytes / 1e3:,.0f}",
            ]
        )


def product_microseconds(x: NDArray[Any], weights: NDArray[Any], is_constant: bool, seconds: float) -> float:
    scales, result_scales = ([1 / 128], [1.0]) if x.dtype == np.int8 else ([], [])
    kind, network = gannet.TensorType(x.dtype, x.shape, scales), gannet.Network()
    first = network.input("x", kind)
    second = network.constant(weights, scales) if is_constant else network.input("w", kind)
    result = gannet.TensorType(x.dtype, None, result_scales)
    network.output("y", network.add("FullyConnected", first, second, result=result))
    run = gannet.load(network).run
    inputs = [x] if is_constant else [x, weights]
    expected = x.astype(float) @ weights.T.astype(float) * np.prod(scales) ** 2
    if not np.allclose(run(*inputs)[0], expected, atol=0.51):
        sys.exit(f"the product in {x.dtype} is wrong")
    return compare.median_times({"gannet": lambda arrays: run(*arrays)}, inputs, seconds)["gannet"]


def report_products(seconds: float) -> None:
    size, peak = 1024, gannet.cpu_peak()
    print_header(
        f"Product of {size} x {size} matrices", "Share of peak, constant weights", "Run-time weights"
    )
    for dtype, rate in ("float32", peak.real), ("int8", peak.integer):
        x, weights = np.random.default_rng(1).integers(-127, 128, (2, size, size)).astype(dtype)
        times = [product_microseconds(x, weights, is_constant, seconds) for is_constant in (True, False)]
        print_row([dtype, *(f"{size**3 / rate * 1e6 / time:.0%}" for time in times)])


def report_calls() -> None:
    network = gannet.Network()
    network.output(
        "y", network.add("Unary", network.input("x", gannet.TensorType(np.float32, [16])), kind="Neg")
    )
    run, x = gannet.load(network).run, np.ones(16, np.float32)
    python = min(timeit.repeat(lambda: run(x), number=20000, repeat=5)) / 20000 * 1e6
    with tempfile.TemporaryDirectory() as folder:
        network.save(path := Path(folder) / "one.gannet")
        timing = subprocess.check_output(
            [sys.executable, "-m", "gannet", "bench", path, "--json", "--seconds=0.1"]
        )
    native = json.loads(timing)["median_microseconds"]
    print(f"\nA model of one operator takes {native:.2f} µs from C++ and {python:.2f} µs from Python.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds .tflite and .onnx files")
    parser.add_argument("--seconds", type=float, default=0.5, help="for each engine on each model")
    parser.add_argument("--chart", type=Path, help="write the ratios to this SVG file")
    args = parser.parse_args()
    cases = find_cases(args.folder)
    if not cases:
        parser.error(f"{args.folder} holds no model")
    peers = engines.describe([case.path for case in cases])
    print(f"gannet {gannet.__version__} ({gannet.cpu_isa()}), {peers}.")
    results = report_speed(cases, args.seconds)
    if args.chart:
        args.chart.write_text(bar_chart({f"{r.family}/{r.model}": r.ratio for r in results if r.ratio}))
    report_products(args.seconds)
    report_process(cases, args.seconds / 2)
    report_calls()


if __name__ == "__main__":
    main()
