"""The `footfall` command."""

import argparse
import signal
import sys
from typing import NoReturn

from .commands import learn, takes
from .errors import FootfallError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"footfall: {message} (see {self.prog} --help)\n")


def main(arguments: list[str] | None = None) -> int:
    parser = _Parser(prog="footfall", description="Motion capture from one ordinary video.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (takes, learn):
        module.add_commands(commands)
    args = parser.parse_args(arguments)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that scratch files are removed
    try:
        return args.run(args) or 0
    except FootfallError as error:
        print("footfall:", *str(error).splitlines(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
