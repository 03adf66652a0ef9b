import hashlib
import os
import threading
import zipfile
from collections import Counter

import nltk
import pytest

from stk.classify import datasets


@pytest.fixture
def nltk_server(tmp_path, monkeypatch):
    """NLTK's real downloader, with an index and a corpus in a local folder."""
    (tmp_path / "home").mkdir()
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path / "home"), str(tmp_path)])
    monkeypatch.setenv("STK_OFFLINE", "0")
    package = tmp_path / "served.zip"
    with zipfile.ZipFile(package, "w") as archive:
        archive.writestr("qc/train.txt", "HUM:ind Who runs the café ?\nLOC:city Where is it ?\n".encode("cp1252"))
        archive.writestr("qc/test.txt", "HUM:ind Who is it ?\n")
        unzipped = sum(member.file_size for member in archive.infolist())
    content = package.read_bytes()
    (tmp_path / "index.xml").write_text(
        f'<nltk_data><packages><package id="qc" name="qc" subdir="corpora" unzip="1" url="{package.as_uri()}" '
        f'size="{len(content)}" unzipped_size="{unzipped}" checksum="{hashlib.md5(content).hexdigest()}" '
        f'sha256_checksum="{hashlib.sha256(content).hexdigest()}"/></packages><collections/></nltk_data>'
    )
    downloader = nltk.downloader.Downloader((tmp_path / "index.xml").as_uri(), os.fspath(tmp_path / "home"))
    monkeypatch.setattr(nltk, "download", downloader.download)
    return package


def test_uiuc_is_downloaded_on_first_use(nltk_server):
    train, test = datasets.default_data()
    assert train.inputs == ["Who runs the café ?", "Where is it ?"] and test.labels == ["HUM:ind"]
    nltk_server.unlink()
    assert datasets.default_data() == (train, test) and "UIUC" in train.name


@pytest.mark.parametrize("cause", ["STK_OFFLINE", "failed", "did not finish"])
def test_without_uiuc_the_examples_are_used_and_the_cause_is_told(nltk_server, monkeypatch, capsys, cause):
    released = threading.Event()
    if cause == "STK_OFFLINE":
        monkeypatch.setenv("STK_OFFLINE", "1")
    elif cause == "failed":
        nltk_server.unlink()
    else:
        monkeypatch.setattr(datasets, "DOWNLOAD_SECONDS", 0.05)
        monkeypatch.setattr(nltk, "download", lambda *_, **__: released.wait())
    train, test = datasets.default_data()
    released.set()
    assert "embedded" in train.name and test is None and cause in capsys.readouterr().err


def test_the_example_set(questions):
    texts, labels = questions
    assert len(set(texts)) == len(texts) >= 600
    assert sorted(Counter(labels)) == ["ABBR", "DESC", "ENTY", "HUM", "LOC", "NUM"]


@pytest.mark.parametrize("is_offline", [False, True])
def test_a_cut_short_corpus_is_fetched_again_or_named(nltk_server, tmp_path, monkeypatch, capsys, is_offline):
    (tmp_path / "home" / "corpora").mkdir()
    (tmp_path / "home" / "corpora" / "qc.zip").write_bytes(nltk_server.read_bytes()[:100])
    monkeypatch.setenv("STK_OFFLINE", str(int(is_offline)))
    train, _ = datasets.default_data()
    assert ("embedded" if is_offline else "UIUC") in train.name
    assert ("delete corpora/qc" in capsys.readouterr().err) == is_offline
