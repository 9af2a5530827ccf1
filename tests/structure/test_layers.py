"""Rules about the shape of the code that the compiler does not enforce."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
GRAPH = {"core", "ops", "graph"}
# What each folder of src/ may include, besides itself and the public headers.
ALLOWED = {
    "core": set(),
    "ops": {"core"},
    "graph": {"core", "ops"},
    "passes": GRAPH,
    "runtime": GRAPH | {"passes"},
    "backends/common": GRAPH,
    "backends/reference": GRAPH | {"backends/common"},
    "backends/cpu": GRAPH | {"backends/common"},
    "backends/opencl": GRAPH | {"backends/common"},
    "formats": GRAPH,
    "adapters/delegate": GRAPH | {"formats", "passes", "runtime"},
    "adapters/c": {"core"},
    "adapters/nnapi": GRAPH,
    "cli": {"core"},
}


def layer_of(path):
    return next((layer for layer in ALLOWED if path.startswith(layer + "/")), None)


def test_includes_point_down_the_layers():
    for layer, allowed in ALLOWED.items():
        sources = [path for path in (ROOT / "src" / layer).rglob("*") if path.suffix in (".h", ".cpp")]
        assert sources
        for source in sources:
            included = {layer_of(path) for path in re.findall(r'#include "(.*)"', source.read_text())}
            assert included <= allowed | {layer, None}, source


def test_kernels_share_no_code_between_instruction_sets():
    """The linker keeps one copy of an inline function. It must not be one that was built for AVX-512."""
    folders = list((ROOT / "build/release/src/CMakeFiles").glob("gannet_kernels_*.dir"))
    assert folders
    for folder in folders:
        isa = folder.stem.removeprefix("gannet_kernels_")
        listing = subprocess.check_output(["nm", "--demangle", *folder.rglob("*.o")], text=True)
        shared = re.findall(r"^\w+ [TW] (.*)", listing, re.MULTILINE)
        assert [name for name in shared if f"::{isa}::" not in name and "hwy::N_" not in name] == []
        assert "_GLOBAL__sub_I" not in listing, "a static initializer would run on every processor"
