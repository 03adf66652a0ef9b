"""Analyses on disk, by model and text. SQLite lets several processes share the file."""

import json
import os
import sqlite3
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from stk.parsing.analysis import Analysis
from stk.parsing.back_end import files_fingerprint
from stk.parsing.locking import import_late, lock
from stk.parsing.texts import Text

LARGEST_SIZE = 200 * 2**20  # bytes
_LOCK_SECONDS = 0.5
_PACKAGE = Path(__file__).parents[1]

_found_locked: set[Path] = set()  # this process never waits for these again


def default_folder() -> Path:
    """The folder in STK_CACHE_DIR, or else the user's cache folder."""
    return Path(os.environ.get("STK_CACHE_DIR") or import_late("platformdirs").user_cache_dir("stk"))


def _code_fingerprint() -> str:
    """Changes with the code that turns a model's output into analyses."""
    return files_fingerprint([*(_PACKAGE / "parsing").rglob("*.py"), *(_PACKAGE / "trees").glob("*.py")])


def _key(text: Text) -> str:
    return json.dumps(text)


class ParseCache:
    """The analyses of one model. A cache that cannot be used costs time only, and parsing goes on.

    Only its owner can read the file. When it grows beyond `LARGEST_SIZE`, the older half of it is deleted.
    """

    def __init__(self, folder: Path, model_fingerprint: str) -> None:
        self._path = folder / "parses.sqlite"
        self._model = f"{model_fingerprint} {_code_fingerprint()}"

    @contextmanager
    def _failing_softly(self) -> Iterator[None]:
        try:
            with lock:
                yield
        except (OSError, ValueError, sqlite3.Error) as error:
            if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                _found_locked.add(self._path)
                return
            warnings.warn(
                f"the parse cache {self._path} cannot be used ({error}); delete it, or set STK_CACHE_DIR to a "
                "writable folder",
                stacklevel=1,
            )

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._path, timeout=0 if self._path in _found_locked else _LOCK_SECONDS)
        connection.execute("PRAGMA temp_store = MEMORY")  # or a large query would put its texts in a file
        return connection

    def get(self, texts: Iterable[Text]) -> dict[Text, Analysis]:
        """The analyses that are stored for any of these texts. This writes nothing."""
        by_key = {_key(text): text for text in texts}
        found = {}
        query = "SELECT text, analysis FROM parses WHERE model = ? AND text IN (SELECT value FROM json_each(?))"
        with self._failing_softly():
            if self._path.exists() and self._path.stat().st_size:
                with closing(self._connect()) as connection:
                    rows = connection.execute(query, (self._model, json.dumps(list(by_key)))).fetchall()
                found = {by_key[key]: Analysis.from_json(json.loads(stored)) for key, stored in rows}
        return found

    def put(self, analyses: Mapping[Text, Analysis]) -> None:
        """Store the analyses."""
        rows = [(self._model, _key(text), json.dumps(analysis.as_json())) for text, analysis in analyses.items()]
        with self._failing_softly():
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            if not self._path.exists():
                self._path.touch(mode=0o600)
            self._path.chmod(0o600)  # SQLite gives its journal the same mode
            with closing(self._connect()) as connection:
                connection.execute(
                    "CREATE TABLE IF NOT EXISTS parses (model, text, analysis, PRIMARY KEY (model, text))"
                )
                with connection:
                    connection.executemany("INSERT OR REPLACE INTO parses VALUES (?, ?, ?)", rows)
                self._shrink(connection)

    def _shrink(self, connection: sqlite3.Connection) -> None:
        while self._path.stat().st_size > LARGEST_SIZE:
            with connection:
                middle = "SELECT (min(rowid) + max(rowid)) / 2 FROM parses"
                deleted = connection.execute(f"DELETE FROM parses WHERE rowid <= ({middle})").rowcount
            connection.execute("VACUUM")
            if not deleted:
                return
