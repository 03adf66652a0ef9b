"""The switch that forbids downloads."""

import os


def is_offline() -> bool:
    return os.environ.get("STK_OFFLINE", "").strip().lower() not in ("", "0", "false", "no")
