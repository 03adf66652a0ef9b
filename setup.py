"""Builds the extensions. Everything else is in pyproject.toml."""

import os

from Cython.Build import cythonize
from setuptools import Extension, setup

MODULES = [
    "stk._kernel",
    "stk.kernels._nearest",
    "stk.lexicon._words",
    "stk.trees._brackets",
    "stk.trees._forest",
    "stk.trees._table",
    "stk.trees._tile",
]
FLAGS = [] if os.name == "nt" else ["-O3", "-funroll-loops", "-g0"]

setup(
    ext_modules=cythonize(
        [
            Extension(name, [name.replace(".", "/") + ".pyx"], language="c++", extra_compile_args=FLAGS)
            for name in MODULES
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
