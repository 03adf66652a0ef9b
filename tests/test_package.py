"""What the distribution and the reference must list."""

import re
import tomllib
from pathlib import Path

import stk

ROOT = Path(__file__).parents[1]


def test_the_wheel_gets_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]["packages"]
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in ROOT.glob("stk/**/__init__.py")}
    assert set(listed) == found | {"stk.resources"}


def test_every_public_name_is_in_the_reference_and_has_an_example():
    reference = re.findall(r"^   (\w+)$", (ROOT / "docs/reference.rst").read_text(encoding="utf-8"), re.M)
    assert sorted(reference) == stk.__all__
    assert [name for name in stk.__all__ if ">>>" not in getattr(stk, name).__doc__] == []
