"""What the commands share: progress, printing and the log."""

import argparse
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from ..base.worker import report_progress

Commands: TypeAlias = "argparse._SubParsersAction"

_LOG_FORMAT = "%(relativeCreated)6d ms %(levelname)s %(name)s: %(message)s"


@contextmanager
def progress(what: str, unit: str, as_lines: bool) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of how many are done, and how many there are. A bar is drawn only on a terminal."""
    if as_lines:
        yield report_progress
        return
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from tqdm import tqdm

    with tqdm(desc=what, unit=f" {unit}", leave=False) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show


def say(*lines: str) -> None:
    """On any console, whatever the names in the text."""
    for line in lines:
        print(line.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding), flush=True)


@contextmanager
def showing_the_log() -> Iterator[None]:
    """All of Footfall's, on standard error."""
    logger = logging.getLogger(__name__.rpartition(".core.")[0])
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter(_LOG_FORMAT))
    level = logger.level
    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler)
    logger.propagate = False  # a worker's log would get each line twice
    try:
        yield
    finally:
        logger.propagate = True
        logger.removeHandler(handler)
        logger.setLevel(level)
