"""The lock around what only one thread may do at a time: loading a model, running spaCy or stanza, and the cache.

A fork waits for it. The child would otherwise inherit that work half done, with locks that nothing will release.
"""

import os
import threading

lock = threading.RLock()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)
