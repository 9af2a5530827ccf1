"""Classifies a file of examples on Ray Data, with one loaded model in each actor. It needs `ray[data]`."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import ray.data
from numpy.typing import NDArray

import gannet

Batch = dict[str, NDArray[Any]]


class Classifier:
    def __init__(self, program: gannet.Program) -> None:
        # The program came pickled, and was compiled again for this machine. Its integer answers are the same.
        self.runner = gannet.Runner(program)

    def __call__(self, batch: Batch) -> Batch:
        return {
            "id": batch["id"],
            "class": np.array([self.runner.run(x[None])[0].argmax() for x in batch["x"]]),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("examples", type=Path, help="a .npy file with one example along each row")
    parser.add_argument("output", type=Path, help="a .npy file for the classes")
    parser.add_argument("--actors", type=int, default=2)
    parser.add_argument("--address", default="local", help="of a cluster; by default, one is started here")
    args = parser.parse_args()

    ray.init(
        args.address,
        include_dashboard=False,
        **({"num_cpus": args.actors + 1} if args.address == "local" else {}),
    )
    examples = ray.data.from_items([{"id": i, "x": x} for i, x in enumerate(np.load(args.examples))])
    results = examples.map_batches(
        Classifier,
        fn_constructor_args=[gannet.compile(args.model)],
        compute=ray.data.ActorPoolStrategy(size=args.actors),
        batch_size=64,
    )
    np.save(args.output, [row["class"] for row in sorted(results.take_all(), key=lambda row: row["id"])])


if __name__ == "__main__":
    main()
