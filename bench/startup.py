"""The time to load a model and get one answer, and the memory that this adds, in a fresh process."""

import json
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import engines
from cases import Case

ENGINES: dict[str, engines.Opener] = {"gannet": engines.open_gannet, "ai-edge-litert": engines.open_litert}
ATTEMPTS = 5


def measure(engine: str, model: Path) -> tuple[float, float] | None:
    """The median milliseconds and megabytes, unless the engine refuses the model."""
    results = []
    for _ in range(ATTEMPTS):
        done = subprocess.run([sys.executable, __file__, engine, model], capture_output=True, text=True)
        if done.returncode != 0:
            return None
        results.append(json.loads(done.stdout))
    times, sizes = zip(*results, strict=True)
    return statistics.median(times), statistics.median(sizes)


def megabytes(field: str) -> float:
    return int(re.findall(field + r":\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


def main(engine: str, model: Path) -> None:
    if engine != "gannet":
        __import__("ai_edge_litert.interpreter")
    inputs, _ = Case(model, "").first_call()
    Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak so far.
    before = megabytes("VmRSS")
    start = time.perf_counter()
    run = ENGINES[engine](model, inputs, 1)
    run(inputs)
    print(json.dumps([(time.perf_counter() - start) * 1e3, megabytes("VmHWM") - before]))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
