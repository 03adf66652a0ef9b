"""The switch that forbids downloads."""

import os


def is_offline() -> bool:
    """Whether the environment variable STK_OFFLINE forbids downloads."""
    return os.environ.get("STK_OFFLINE", "").strip().lower() not in ("", "0", "false", "no")
