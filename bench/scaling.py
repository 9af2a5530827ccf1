"""The time and memory that graphs of growing size take to read, compile and run once."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import gannet
from startup import megabytes


def graph(nodes: int, is_wide: bool) -> gannet.Network:
    network = gannet.Network()
    values = [network.input("x", gannet.TensorType(np.float32, [8, 4]))]
    for number in range(nodes):
        source = values[0 if is_wide else -1]
        if number % 3 == 0:
            values.append(network.add("FullyConnected", source, np.eye(4, dtype=np.float32)))
        else:
            values.append(network.add("Unary", source, kind="Tanh" if number % 3 == 1 else "Atan"))
    network.output("y", network.add("Concat", *values) if is_wide else values[-1])
    return network


def measure(path: str) -> None:
    before, start = megabytes("VmRSS"), time.perf_counter()
    gannet.load(path).run(np.ones((8, 4), np.float32))
    print(f"{time.perf_counter() - start:8.3f} s {megabytes('VmHWM') - before:8.1f} MB")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for is_wide in False, True:
            for nodes in 1000, 10_000, 100_000:
                graph(nodes, is_wide).save(path := Path(folder) / "graph.gannet")
                print(f"{'wide' if is_wide else 'deep'} {nodes:7,} nodes", end="", flush=True)
                subprocess.check_call([sys.executable, __file__, path])


if __name__ == "__main__":
    measure(sys.argv[1]) if sys.argv[1:] else main()
