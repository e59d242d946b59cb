"""What the tools' command lines share."""

import argparse
import sys
from collections.abc import Callable

from footfall.core.base.errors import FootfallError


def parser_for(docstring: str | None) -> argparse.ArgumentParser:
    """One whose help is the tool's docstring."""
    return argparse.ArgumentParser(description=docstring, formatter_class=argparse.RawDescriptionHelpFormatter)


def run(main: Callable[[], None]) -> None:
    """Bad input ends the tool with one line, and no traceback."""
    try:
        main()
    except FootfallError as error:
        sys.exit(f"error: {error}")
