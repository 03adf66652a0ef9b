"""The `stk` and `stk-train` commands."""

import io
import os
import signal
import sys
import threading
import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

from stk.cli.commands import parse_arguments
from stk.utils.errors import naming_options

_SIGNAL_STATUS = 128  # plus the signal's number, as shells report it
_SIGPIPE = 13  # which Windows does not name
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, by default the one on the command line, and return its exit status."""
    args = parse_arguments(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        _run(args)
    except KeyboardInterrupt:
        return _SIGNAL_STATUS + signal.SIGINT
    except BrokenPipeError:  # as in `stk predict ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _SIGNAL_STATUS + _SIGPIPE
    except (ImportError, MemoryError, OSError, ValueError) as error:
        print(f"stk {args.command}: error: {_message(error)}", file=sys.stderr)
        return 1
    return 0


def train(arguments: Sequence[str] | None = None) -> int:
    """Run `stk train`."""
    return main(["train", *(sys.argv[1:] if arguments is None else arguments)])


def _run(args: Namespace) -> None:
    from stk.utils.cluster import on_cluster  # not before the arguments are read, so that --help is quick

    def show_note(message: object, *_: object, **__: object) -> None:
        print(f"stk {args.command}: note: {message}", file=sys.stderr)

    with _cleaning_up_when_stopped(), naming_options(args.option_names), warnings.catch_warnings():
        warnings.showwarning = show_note
        with on_cluster(args.scheduler):
            args.run(args)
    sys.stdout.flush()


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}; check the path"
    return str(error)


def _exit(signal_number: int, _: object) -> NoReturn:
    raise SystemExit(_SIGNAL_STATUS + signal_number)


@contextmanager
def _cleaning_up_when_stopped() -> Iterator[None]:
    """By default these signals end Python at once, and leave its workers and temporary files behind."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    handled = [number for number in _STOP_SIGNALS if is_main_thread and signal.getsignal(number) == signal.SIG_DFL]
    for number in handled:
        signal.signal(number, _exit)
    try:
        yield
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
