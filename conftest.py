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
