"""The lock around importing a library, loading a model, running spaCy or stanza, and using the cache.

A fork waits for it. The child would otherwise inherit that work half done, with locks that nothing will release.
"""

import importlib
import os
import threading
from typing import Any

lock = threading.RLock()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)


def import_late(name: str) -> Any:
    """Import a library that is slow to import, or that the light install lacks, when it is first needed."""
    with lock:
        return importlib.import_module(name)
