"""The built `gannet` command, and the example that it is tried on."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "build/release"
DIGITS = ROOT / "examples/digits"
MODEL, SEVEN, LABELS = DIGITS / "digits_int8.tflite", DIGITS / "seven.png", DIGITS / "labels.txt"


def shell(*command, code=0, **options):
    """Returns the standard output, or the standard error of a failure."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stderr if code in (1, 2) else done.stdout


def command(*arguments, **options):
    return shell(BUILD / "bin/gannet", *arguments, **options)
