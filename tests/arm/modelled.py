"""The aarch64 inner loops, in llvm-mca's models of real cores. `pytest -s` prints the figures."""

import re

import pytest

from command_line import shell
from disassembly import inner_loops


def cycles(core, instructions):
    text = "\n".join(instructions)
    report = shell("llvm-mca-19", "-mtriple=aarch64", f"-mcpu={core}", "-iterations=200", input=text)
    return int(re.search(r"Total Cycles: +(\d+)", report)[1]) / 200


@pytest.mark.parametrize(
    ("isa", "core", "product"),
    [
        ("neon", "cortex-a57", "smlal"),
        ("neon", "cortex-a57", "fmla"),
        ("dotprod", "neoverse-n1", "sdot"),
        ("dotprod", "neoverse-n1", "fmla"),
        ("i8mm", "neoverse-n2", "smmla"),
        ("i8mm", "neoverse-v1", "smmla"),
    ],
)
def test_whole_tiles_stay_in_registers_and_near_the_peak(isa, core, product):
    shares = []
    for name, code in inner_loops(isa, "dense"):
        products = [text for text in code if text.startswith(product)]
        if not products:
            continue
        assert [text for text in code if re.search(r"\b[qdsv]\d+.*\[sp", text)] == [], name
        if ", 8, 3>" in name:
            shares.append(cycles(core, products) / cycles(core, [*code[:-1], "b.ne ."]))
    print(f"\n{isa} {product} on {core}: {min(shares):.0%} of the modelled rate")
    assert min(shares) >= 0.8
