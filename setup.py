"""Builds the extensions. Everything else is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# No flag names an instruction set: stk/_core/widths.h chooses one at run time.
# -fno-trapping-math lets a loop with a choice in it be vectorised, and changes no value.
FLAGS = [] if os.name == "nt" else ["-std=c++17", "-O3", "-funroll-loops", "-fno-trapping-math", "-fno-wrapv", "-g0"]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
}


def extension(source: Path) -> Extension:
    """The module that a Cython file becomes."""
    name = ".".join(source.with_suffix("").parts)
    return Extension(name, [str(source)], language="c++", include_dirs=["."], extra_compile_args=FLAGS)


extensions = [extension(source) for source in sorted(Path("stk").rglob("*.pyx"))]
setup(
    ext_modules=cythonize(extensions, build_dir="build", compiler_directives=DIRECTIVES),
    options={"build_ext": {"parallel": min(os.cpu_count() or 1, 4)}},
)
