"""Reads the loops of the kernels: those of the release build for x86-64, or of the aarch64 build."""

import re
import subprocess
from pathlib import Path

BUILDS = Path(__file__).parents[2] / "build"


def inner_loops(isa, source):
    """Yields (function, instructions) for each loop that holds no other."""
    build, objdump = ("release", "objdump") if "avx" in isa else ("aarch64", "aarch64-linux-gnu-objdump")
    path = BUILDS / f"{build}/src/CMakeFiles/gannet_kernels_{isa}.dir/backends/cpu/kernels/{source}.cpp.o"
    listing = subprocess.check_output([objdump, "-d", "-C", "--no-show-raw-insn", path], text=True)
    jump = re.compile(r"(?:j\w+|b\.\w+|cbn?z)\s+(?:\w+, )?(\w+) <")
    for name, body in re.findall(r"^\w+ <(.*)>:\n((?:.+\n)+)", listing, re.MULTILINE):
        code = [(int(address, 16), text) for address, text in re.findall(r"(\w+):\t(.*)", body)]
        jumps = [(int(match[1], 16), at) for at, text in code if (match := jump.match(text))]
        loops = [(start, end) for start, end in jumps if code[0][0] <= start <= end]
        for start, end in loops:
            if not any(start <= a and b <= end and (a, b) != (start, end) for a, b in loops):
                yield name, [text for at, text in code if start <= at <= end]
