"""Times Gannet beside the other engines on every model of a folder, arrays in to arrays out."""

import argparse
import json
import re
import statistics
import sys
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

import engines
import gannet
from cases import Case, find_cases, largest_error, peer_fault
from engines import Arrays, Opener, Run

ROUNDS = 10


@dataclass
class Result:
    family: str
    model: str
    microseconds: dict[str, float] = field(default_factory=dict)
    largest_errors: dict[str, float] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    ratio: float | None = None


def median_times(runs: dict[str, Run], inputs: Arrays, seconds: float) -> dict[str, float]:
    """The engines take turns, so that a change in the machine's speed reaches all of them."""
    samples: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(ROUNDS):
        for name, run in runs.items():
            run(inputs)  # Brings its weights back into cache.
            deadline = time.perf_counter() + seconds / ROUNDS
            while (start := time.perf_counter()) < deadline or not samples[name]:
                run(inputs)
                samples[name].append(time.perf_counter() - start)
    return {name: statistics.median(times) * 1e6 for name, times in samples.items()}


def measure(case: Case, threads: int, seconds: float, own: dict[str, Opener]) -> Result:
    result = Result(case.family, case.path.stem)
    try:
        inputs, expected = case.first_call()
    except gannet.Error as error:
        result.faults["gannet"] = f"refused: {error}"
        return result
    runs = {}
    for name, opener in (own | engines.peers_for(case.path)).items():
        try:
            run = opener(case.path, inputs, threads)
            outputs = run(inputs)
        except Exception as error:  # Each engine has its own kinds.
            result.faults[name] = f"refused: {str(error).strip().splitlines()[-1]}"
            continue
        if fault := (case.gannet_fault if name in own else peer_fault)(outputs, expected):
            result.faults[name] = fault
            continue
        result.largest_errors[name] = largest_error(outputs, expected)
        runs[name] = run
    times = result.microseconds = median_times(runs, inputs, seconds)
    if "gannet" in times and (peers := times.keys() - own.keys()):
        result.ratio = min(times[name] for name in peers) / times["gannet"]
    return result


def format_row(result: Result) -> str:
    cells = [
        f"{name} {value:,.1f} us (error {result.largest_errors[name]:.2g})"
        for name, value in result.microseconds.items()
    ]
    cells += [f"{name} {fault[:60]}" for name, fault in result.faults.items()]
    ratio = f"{result.ratio:.2f}x" if result.ratio else "-"
    return f"{result.family + '/' + result.model:34}{ratio:>8}  {'; '.join(cells)}"


def ratios_by_family(results: list[Result]) -> dict[str, list[float]]:
    ratios: dict[str, list[float]] = {}
    for result in results:
        if result.ratio:
            ratios.setdefault(result.family, []).append(result.ratio)
    return ratios | {"all": [ratio for family in ratios.values() for ratio in family]} if ratios else {}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds .tflite and .onnx files")
    parser.add_argument("--filter", default="", help="regular expression on 'family/name'")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=1, help="for each engine on each model")
    parser.add_argument("--delegate", action="store_true", help="also time Gannet as LiteRT's delegate")
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    args = parser.parse_args()

    cases = [
        case for case in find_cases(args.folder) if re.search(args.filter, f"{case.family}/{case.path.stem}")
    ]
    if not cases:
        parser.error(f"no model in {args.folder} matches")
    peers = engines.describe([case.path for case in cases])
    print(f"gannet {gannet.__version__} ({gannet.cpu_isa()}), {peers}; threads: {args.threads}")
    print("Each ratio is the fastest verified peer's median time over Gannet's.\n")
    results = []
    for case in cases:
        own: dict[str, Opener] = {"gannet": engines.open_gannet}
        if args.delegate and case.path.suffix == ".tflite":
            own["delegate"] = engines.open_delegate
        results.append(measure(case, args.threads, args.seconds, own))
        print(format_row(results[-1]), flush=True)
    print()
    for family, ratios in ratios_by_family(results).items():
        print(f"{family:34}{statistics.geometric_mean(ratios):7.2f}x  geometric mean of {len(ratios)}")
    if args.json:
        args.json.write_text(json.dumps([asdict(result) for result in results], indent=2))
    return int(any("gannet" in result.faults for result in results))


if __name__ == "__main__":
    sys.exit(main())
