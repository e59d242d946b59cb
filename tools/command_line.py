"""What the tools' command lines share."""

import argparse
import os
import sys
from collections.abc import Callable

from footfall.core.base.errors import FootfallError


def parser_for(docstring: str | None) -> argparse.ArgumentParser:
    """One whose help is the tool's docstring."""
    return argparse.ArgumentParser(description=docstring, formatter_class=argparse.RawDescriptionHelpFormatter)


def run(main: Callable[[], None]) -> None:
    """Bad input ends the tool with one line. Captures keep and reuse nothing, so their own work is measured."""
    os.environ["FOOTFALL_KEEP_MB"] = "0"
    try:
        main()
    except FootfallError as error:
        sys.exit(f"error: {error}")
