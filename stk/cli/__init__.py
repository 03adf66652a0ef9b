"""The `stk` and `stk-train` commands. Libraries load only after the arguments are read, so that --help is quick."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from stk.cli.arguments import build_parser


def main(arguments: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        warnings.formatwarning = lambda message, *_, **__: f"stk {args.command}: note: {message}\n"
        with import_module("stk.utils.cluster").on_cluster(args.scheduler):
            getattr(import_module(f"stk.cli.{args.module}"), args.command.replace("-", "_"))(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `stk predict ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ImportError, MemoryError, OSError, ValueError) as error:
        is_about_file = isinstance(error, OSError) and error.filename
        message = f"{error.filename}: {error.strerror}; check the path" if is_about_file else error  # type: ignore[union-attr]
        print(f"stk {args.command}: error: {message}", file=sys.stderr)
        return 1
    return 0


def train(arguments: Sequence[str] | None = None) -> int:
    return main(["train", *(sys.argv[1:] if arguments is None else arguments)])
