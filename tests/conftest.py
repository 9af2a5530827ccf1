import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_USE_LEGACY_KERAS", "1")
pytest.register_assert_rewrite("oracle")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--draws", type=int, default=12, help="random cases for each generated test")
    parser.addoption("--operator-table", type=Path, help="write the table of operators to this file")
    parser.addoption("--fuzz-seeds", type=Path, help="save the tests' models in this folder")


def pytest_sessionstart(session):
    if session.config.getoption("--fuzz-seeds"):
        import fuzz_seeds

        fuzz_seeds.record_nnapi()


def pytest_runtest_setup(item):
    if item.config.getoption("--fuzz-seeds"):
        import fuzz_seeds

        fuzz_seeds.next_script()


def pytest_sessionfinish(session):
    if folder := session.config.getoption("--fuzz-seeds"):
        import fuzz_seeds

        fuzz_seeds.save(folder)
    if path := session.config.getoption("--operator-table"):
        import operator_table

        path.write_text(operator_table.page())


@pytest.fixture
def draws(request):
    """Seeded sources of random cases: `for draw in draws`."""
    from oracle import Draw

    name = list(request.node.name.encode())
    return [Draw([seed, *name]) for seed in range(request.config.getoption("--draws"))]
