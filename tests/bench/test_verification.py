"""The benchmark must not time an engine that gives the wrong answer."""

from pathlib import Path

import numpy as np

from cases import Case, peer_fault

ANSWER = np.arange(20, dtype=np.int8).reshape(1, 20)


def test_a_peer_may_round_differently():
    assert peer_fault([ANSWER + (ANSWER % 2)], [ANSWER]) is None


def test_an_empty_or_unrelated_answer_is_a_fault():
    assert peer_fault([ANSWER[:0]], [ANSWER]) == "wrong shapes"
    assert peer_fault([ANSWER * 0], [ANSWER]) == "correlation 0.00"
    assert peer_fault([-ANSWER], [ANSWER]) == "correlation -1.00"


def test_gannet_must_be_exact():
    case = Case(Path("model.tflite"), "int8")
    assert case.gannet_fault([ANSWER], [ANSWER]) is None
    assert case.gannet_fault([ANSWER + (ANSWER == 3)], [ANSWER]) == "output 0 is wrong"
