"""What the tests and the docstrings' examples share: no downloads, and no files outside a temporary folder."""

import os

import pytest

os.environ["STK_OFFLINE"] = "1"
os.environ["HF_HUB_OFFLINE"] = "1"


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    for name in ("STK_CACHE_DIR", "NLTK_DATA"):
        os.environ[name] = str(tmp_path_factory.mktemp(name.lower()))


@pytest.fixture(autouse=True)
def examples_run_in_a_temporary_folder(request):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))


def pytest_addoption(parser):
    parser.addoption(
        "--not-passed-before",
        action="store_true",
        help="leave out the tests that passed in the last run, as after installing an extra or setting STK_DATA",
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("--not-passed-before"):
        passed = set(config.cache.get("stk/passed", []))
        config.hook.pytest_deselected(items=[item for item in items if item.nodeid in passed])
        items[:] = [item for item in items if item.nodeid not in passed]


def pytest_terminal_summary(terminalreporter, config):
    if hasattr(config, "cache"):
        config.cache.set("stk/passed", [report.nodeid for report in terminalreporter.stats.get("passed", [])])
