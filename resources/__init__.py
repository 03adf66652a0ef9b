"""Word lists, tables and models that ship with stk. Each folder's README gives its sources and terms."""

from pathlib import Path

FOLDER = Path(__file__).parent
