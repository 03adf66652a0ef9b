"""Parses on disk, by model and text. SQLite lets several processes share the file."""

import json
import os
import sqlite3
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import platformdirs

from stk.parsing.analysis import Analysis


def default_folder() -> Path:
    return Path(os.environ.get("STK_CACHE_DIR") or platformdirs.user_cache_dir("stk"))


class ParseCache:
    """A cache that cannot be used costs time only: it warns, and parsing goes on."""

    def __init__(self, folder: Path, model: str) -> None:
        self._path, self._model = folder / "parses.sqlite", model

    @contextmanager
    def _failing_softly(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, sqlite3.Error) as error:
            warnings.warn(
                f"the parse cache {self._path} cannot be used ({error}); delete it, or set STK_CACHE_DIR to a "
                "writable folder",
                stacklevel=1,
            )

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)  # it holds the user's texts
        connection = sqlite3.connect(self._path, timeout=60)
        connection.execute("CREATE TABLE IF NOT EXISTS parses (model, text, analysis, PRIMARY KEY (model, text))")
        return connection

    def get(self, texts: Iterable[str]) -> dict[str, Analysis]:
        found = {}
        with self._failing_softly(), closing(self._connect()) as connection:
            query = "SELECT text, analysis FROM parses WHERE model = ? AND text IN (SELECT value FROM json_each(?))"
            for text, stored in connection.execute(query, (self._model, json.dumps(list(texts)))):
                found[text] = Analysis.from_json(json.loads(stored))
        return found

    def put(self, analyses: Mapping[str, Analysis]) -> None:
        rows = [(self._model, text, json.dumps(analysis.as_json())) for text, analysis in analyses.items()]
        with self._failing_softly(), closing(self._connect()) as connection, connection:
            connection.executemany("INSERT OR REPLACE INTO parses VALUES (?, ?, ?)", rows)
