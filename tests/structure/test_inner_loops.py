"""A tile's sums must stay in registers. A spill halves the speed and changes no result, so nothing else
would notice it, least of all on a processor that lacks the instruction set."""

import platform
import re

import pytest

from disassembly import inner_loops


@pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86-64 code")
@pytest.mark.parametrize("isa", ["avx2", "avx512"])
def test_dense_tiles_do_not_spill(isa):
    loops = [loop for loop in inner_loops(isa, "dense") if "tiles<" in loop[0]]
    assert loops
    for function, code in loops:
        if any(re.match("vpdpbusd|vpmaddwd|vfmadd", text) for text in code):
            assert [text for text in code if re.search(r"%r[sb]p", text) and "mm" in text] == [], function
