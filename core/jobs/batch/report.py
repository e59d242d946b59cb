"""A batch's report, as CSV and as a page. File names stay text in both."""

import csv
from html import escape
from pathlib import Path

from ...base.files import remove_leftovers, replacing
from .clip import Row

_COLUMNS = "clip", "status", "people", "names", "frames", "engine", "confidence", "seconds", "error", "remarks"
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


def write_report(rows: list[Row], folder: Path) -> None:
    for name in ("report.csv", "report.html"):
        remove_leftovers(folder / name)
    with (
        replacing(folder / "report.csv") as scratch,
        scratch.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        csv.writer(file).writerows([_COLUMNS, *(map(_no_formula, _cells(row)) for row in rows)])
    page = _PAGE.format(
        summary=f"{len(rows)} clips, of which {sum(bool(row.error) for row in rows)} failed.",
        head="".join(f"<th>{column.capitalize()}</th>" for column in _COLUMNS),
        rows="\n".join(map(_table_row, rows)),
    )
    with replacing(folder / "report.html") as scratch:
        scratch.write_text(page, "utf-8", "replace")


def _cells(row: Row) -> list[str]:
    return ["" if (value := getattr(row, column)) is None else str(value) for column in _COLUMNS]


def _no_formula(cell: str) -> str:
    """Spreadsheets run a cell that starts like a formula. An apostrophe marks it as text."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r")) else cell


def _table_row(row: Row) -> str:
    picture = f'<img alt="" src="data:image/jpeg;base64,{escape(row.thumbnail)}">' if row.thumbnail else ""
    cells = "".join(f"<td>{escape(cell)}</td>" for cell in _cells(row))
    return f'<tr class="{escape(row.status)}"><td>{picture}</td>{cells}</tr>'
