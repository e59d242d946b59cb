"""A batch's report, as CSV and as a page. File names stay text in both."""

import csv
import io
import logging
import re
from collections.abc import Callable, Iterable, Sequence
from html import escape, unescape
from itertools import count
from pathlib import Path

from ...base.errors import FootfallError
from ...base.files import check_replaceable
from .ledger import Ledger
from .records import Row

_log = logging.getLogger(__name__)

_COLUMNS = "clip", "status", "people", "names", "frames", "engine", "confidence", "seconds", "error", "remarks", "log"
_PAGE = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Footfall batch</title>
<style>
body {{ font: 14px system-ui, sans-serif; margin: 2em }}
table {{ border-collapse: collapse }}
th, td {{ padding: 4px 10px; border-bottom: 1px solid #ccc; text-align: left }}
.failed {{ background: #fdd }}
</style>
<h1>Footfall batch</h1>
<p>{summary}</p>
<table>
<tr><th></th>{head}</tr>
{rows}
</table>
"""


def write_report(rows: list[Row], folder: Path, tell: Callable[[str], object]) -> Path:
    """Returns the page's path. Where a file of the report's name is the user's or is held, it takes another."""
    ledger = Ledger.of_reports(folder)
    _enter_earlier_report(ledger)
    contents = {".csv": _as_csv([_COLUMNS, *map(_cells, rows)]), ".html": _as_page(rows)}
    paths = {ending: _free_name(ledger, ending, tell) for ending in contents}
    for ending, path in paths.items():
        ledger.write(path, contents[ending])
    return paths[".html"]


def _free_name(ledger: Ledger, ending: str, tell: Callable[[str], object]) -> Path:
    usual = ledger.folder / f"report{ending}"
    path = usual
    for number in count(2):
        if _may_replace(path, ledger):
            break
        path = ledger.folder / f"report.{number}{ending}"
    if path != usual:
        tell(f"{usual} is not as the batch wrote it, or is open elsewhere; the report is in {path.name}")
    return path


def _may_replace(path: Path, ledger: Ledger) -> bool:
    try:
        check_replaceable(path)
        ledger.check(path)
    except FootfallError as error:
        _log.info("%s", error)
        return False
    return True


def _enter_earlier_report(ledger: Ledger) -> None:
    """Footfall 0.2.0 kept no ledger. Its page is known by its head, and its CSV by saying the same as the page."""
    page_path = ledger.folder / "report.html"
    csv_path = ledger.folder / "report.csv"
    if not page_path.is_file() or ledger.wrote(page_path):
        return
    try:
        page = page_path.read_bytes()
        text = page.decode("utf-8", "replace").replace("\r\n", "\n")
        if not text.startswith(_PAGE.partition("<style>")[0]) or not text.endswith("</table>\n"):
            return
        ledger.enter(page_path, page)
        head, *lines = re.findall("<tr.*?</tr>", text, re.DOTALL)
        columns = [title.lower() for title in re.findall("<th>(.*?)</th>", head)[1:]]
        cells = [list(map(unescape, re.findall("<td>(.*?)</td>", line, re.DOTALL)[1:])) for line in lines]
        if csv_path.read_bytes() == (table := _as_csv([columns, *cells])):
            ledger.enter(csv_path, table)
    except (OSError, ValueError) as error:
        _log.debug("the report that is there cannot be compared: %r", error)


def _as_csv(table: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_no_formula, cells) for cells in table)
    return text.getvalue().encode("utf-8-sig", "replace")


def _as_page(rows: list[Row]) -> bytes:
    failed = sum(row.status == "failed" for row in rows)
    page = _PAGE.format(
        summary=f"{len(rows)} clips, of which {failed} failed.",
        head="".join(f"<th>{column.capitalize()}</th>" for column in _COLUMNS),
        rows="\n".join(map(_table_row, rows)),
    )
    return page.encode("utf-8", "replace")


def _cells(row: Row) -> list[str]:
    values = (getattr(row, column) for column in _COLUMNS)
    return ["" if value is None else str(value) for value in values]


def _no_formula(cell: str) -> str:
    """Spreadsheets run a cell that starts like a formula. An apostrophe marks it as text."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r")) else cell


def _table_row(row: Row) -> str:
    picture = f'<img alt="" src="data:image/jpeg;base64,{escape(row.thumbnail)}">' if row.thumbnail else ""
    cells = "".join(f"<td>{escape(cell)}</td>" for cell in _cells(row))
    return f'<tr class="{escape(row.status)}"><td>{picture}</td>{cells}</tr>'
