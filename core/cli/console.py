"""What the commands share: progress and printing."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from ..base.worker import report_progress

Commands: TypeAlias = "argparse._SubParsersAction"


@contextmanager
def progress(what: str, unit: str, as_lines: bool) -> Iterator[Callable[[int, int], None]]:
    if as_lines or not sys.stderr.isatty():
        yield report_progress if as_lines else lambda done, total: None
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
        print(line.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))
