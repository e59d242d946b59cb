"""Adding what Footfall logs in Blender's own process, from any thread, to the log of the last capture."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from ....core.base.folders import last_log

_logger = logging.getLogger(__name__.rpartition(".addon.")[0])  # an extension's name depends on where it is installed


class _LastLog(logging.Handler):
    """Opens the file for each record, because every capture starts it anew."""

    def __init__(self) -> None:
        super().__init__()
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
        self.users = 0  # operators that are at work
        self.level_before = logging.NOTSET  # the logger's

    def emit(self, record: logging.LogRecord) -> None:
        try:
            last_log().parent.mkdir(parents=True, exist_ok=True)
            with last_log().open("a", encoding="utf-8", errors="backslashreplace") as file:
                print(self.format(record), file=file)
        except OSError:
            self.handleError(record)  # prints it on the console instead


_handler = _LastLog()


@contextmanager
def logged() -> Iterator[None]:
    """The blocks of two operators may overlap in any way."""
    if not _handler.users:
        _handler.level_before = _logger.level
        _logger.addHandler(_handler)
        _logger.setLevel(min(logging.INFO, _logger.getEffectiveLevel()))
    _handler.users += 1
    try:
        yield
    finally:
        _handler.users -= 1
        if not _handler.users:
            _logger.setLevel(_handler.level_before)
            _logger.removeHandler(_handler)
