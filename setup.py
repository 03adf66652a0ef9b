"""Builds the extensions. Everything else is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCES = sorted(Path("stk").rglob("*.pyx"))
FLAGS = [] if os.name == "nt" else ["-O3", "-funroll-loops", "-g0"]

setup(
    ext_modules=cythonize(
        [
            Extension(".".join(path.with_suffix("").parts), [str(path)], language="c++", extra_compile_args=FLAGS)
            for path in SOURCES
        ],
        build_dir="build",
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
        },
    )
)
