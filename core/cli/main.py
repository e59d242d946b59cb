"""The `footfall` command."""

import argparse
import os
import signal
import sys
from typing import NoReturn

from ..base.errors import FootfallError
from ..base.tuning import tune_process
from ..base.worker import report_refusal
from . import batch, gait, learn, takes


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"footfall: {message} (see {self.prog} --help)\n")


def run() -> NoReturn:
    """`main` as a process of its own. It skips the interpreter's slow shutdown."""
    tune_process()
    status = main()
    sys.stdout.flush()
    os._exit(status)


def main(arguments: list[str] | None = None) -> int:
    parser = _Parser(prog="footfall", description="Motion capture from one ordinary video.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (takes, batch, gait, learn):
        module.add_commands(commands)
    args = parser.parse_args(arguments)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that scratch files are removed
    try:
        return args.run(args) or 0
    except FootfallError as error:
        return report_refusal(error)
    except OSError as error:  # such as no room for scratch files
        return report_refusal(FootfallError(f"{error.filename or 'a file'}: {error.strerror or error}"))
    except MemoryError:
        return report_refusal(FootfallError("there is not enough memory; close other programs, or cut the clip"))
    except KeyboardInterrupt:
        return 130
