"""The `footfall` command."""

import argparse
import os
import signal
import sys
from contextlib import nullcontext
from typing import Any, NoReturn

from ..base.cores import check_named_cores
from ..base.errors import FootfallError
from ..base.files import protecting
from ..base.tuning import tune_process
from ..base.worker import report_refusal
from . import batch, capture, export, gait, learn
from .console import showing_the_log
from .inputs import expand_wildcards, input_files

_USAGE_ERROR = 2  # an exit status
_KILLED_BY = 128  # the shell's exit status is this plus the signal's number


class _Parser(argparse.ArgumentParser):
    """Of the program, and of each of its commands."""

    def __init__(self, **details: Any) -> None:
        super().__init__(**details)
        purpose = "show what Footfall does and why, on standard error"
        self.add_argument("--verbose", action="store_true", default=argparse.SUPPRESS, help=purpose)

    def error(self, message: str) -> NoReturn:
        self.exit(_USAGE_ERROR, f"footfall: {message} (see {self.prog} --help)\n")


def run() -> NoReturn:
    """`main` as a process of its own. It skips the interpreter's slow shutdown."""
    tune_process()
    status = main()
    sys.stdout.flush()
    os._exit(status)


def main(arguments: list[str] | None = None) -> int:
    """Returns the exit status."""
    parser = _Parser(prog="footfall", description="Motion capture from ordinary video.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (capture, export, batch, gait, learn):
        module.add_commands(commands)
    args = parser.parse_args(arguments)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(_KILLED_BY + number))  # so that scratch files are removed
    with showing_the_log() if "verbose" in args else nullcontext():
        return _run_command(args)


def _run_command(args: argparse.Namespace) -> int:
    try:
        check_named_cores()
        expand_wildcards(args)
        with protecting(input_files(args)):
            args.run(args)
    except FootfallError as error:
        return report_refusal(error)
    except OSError as error:  # such as no room for scratch files
        return _refuse(f"{error.filename or 'a file'}: {error.strerror or error}", error)
    except MemoryError as error:
        return _refuse("there is not enough memory; close other programs, or cut the clip", error)
    except KeyboardInterrupt:
        return _KILLED_BY + signal.SIGINT
    return 0


def _refuse(line: str, cause: BaseException) -> int:
    refusal = FootfallError(line)
    refusal.__cause__ = cause
    return report_refusal(refusal)
