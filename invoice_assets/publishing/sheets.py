"""Rows as CSV and XLSX, with numbers and dates as such, and text that stays text."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import Any

from xlsxwriter import Workbook

from invoice_assets.model.wording import decimals_of

FORMULA_STARTS = ("=", "+", "-", "@")
# Where the list separator is a semicolon, Excel starts a cell at these points, whatever the quotes say.
INNER_FORMULA = re.compile(r'(?<=[;\r\n])(?="*[=+@-])')
# XlsxWriter silently drops rows past Excel's limit, so a longer table goes on in another sheet.
MOST_ROWS = 1_000_000
WIDEST_COLUMN = 60
ROWS_MEASURED = 200


@dataclass(frozen=True)
class Bars:
    """One chart: a bar for each of `count` rows from `start`."""

    title: str
    label_column: int
    value_column: int
    start: int
    count: int


@dataclass(frozen=True)
class Worksheet:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Any]]
    note: str = ""
    charts: Sequence[Bars] = ()


def csv_bytes(sheet: Worksheet) -> bytes:
    """With a byte order mark, without which Excel misreads accents."""
    text = io.StringIO()
    csv.writer(text).writerows([_csv_cell(cell) for cell in row] for row in (sheet.headings, *sheet.rows))
    return text.getvalue().encode("utf-8-sig")


def workbook_bytes(sheets: Sequence[Worksheet]) -> bytes:
    content = io.BytesIO()
    # Kept in memory: otherwise the cells pass through the system's shared temporary folder.
    with Workbook(content, {"in_memory": True}) as workbook:
        style = cache(lambda **properties: workbook.add_format(properties))
        for sheet in sheets:
            for piece in _within_row_limit(sheet):
                _add_sheet(workbook, piece, style)
    return content.getvalue()


def _csv_cell(cell: Any) -> Any:
    if isinstance(cell, Decimal):
        return f"{cell:f}"
    if not isinstance(cell, str):
        return cell
    cell = INNER_FORMULA.sub(" ", cell)
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_STARTS) else cell


def _within_row_limit(sheet: Worksheet) -> list[Worksheet]:
    starts = range(0, max(len(sheet.rows), 1), MOST_ROWS)
    titles = [sheet.title, *(f"{sheet.title} {number}" for number in range(2, len(starts) + 1))]
    return [
        replace(sheet, title=title, rows=sheet.rows[start : start + MOST_ROWS])
        for title, start in zip(titles, starts, strict=True)
    ]


def _add_sheet(workbook: Workbook, sheet: Worksheet, style: Callable[..., Any]) -> None:
    page = workbook.add_worksheet(sheet.title)
    top = 2 if sheet.note else 0
    if sheet.note:
        page.write_string(0, 0, sheet.note, style(italic=True, font_color="#555555"))
    for column, heading in enumerate(sheet.headings):
        page.write_string(top, column, heading, style(bold=True, bg_color="#E8EDF4", bottom=1))
        widest = max(len(str(row[column] or "")) for row in (sheet.headings, *sheet.rows[:ROWS_MEASURED]))
        page.set_column(column, column, min(widest + 5, WIDEST_COLUMN))
    for index, row in enumerate(sheet.rows, top + 1):
        for column, cell in enumerate(row):
            if cell is not None:
                _write_cell(page, index, column, cell, style)
    page.freeze_panes(top + 1, 0)
    page.autofilter(top, 0, top + len(sheet.rows), len(sheet.headings) - 1)
    for position, bars in enumerate(sheet.charts):
        page.insert_chart(top + 22 * position, len(sheet.headings) + 1, _chart(workbook, sheet.title, bars, top + 1))


def _write_cell(page: Any, row: int, column: int, cell: Any, style: Callable[..., Any]) -> None:
    if isinstance(cell, str):
        # XlsxWriter takes text of this shape for its own rich-text XML, and would write it unescaped.
        page.write_string(row, column, f"{cell} " if cell.startswith("<r>") and cell.endswith("</r>") else cell)
    elif isinstance(cell, Decimal):
        page.write_number(row, column, float(cell), style(num_format=f"#,##0.{'0' * decimals_of(cell)}".rstrip(".")))
    elif isinstance(cell, datetime):
        page.write_datetime(row, column, cell.replace(tzinfo=None), style(num_format="yyyy-mm-dd hh:mm"))
    elif isinstance(cell, date):
        page.write_datetime(row, column, cell, style(num_format="yyyy-mm-dd"))
    else:
        page.write_number(row, column, cell)


def _chart(workbook: Workbook, sheet_title: str, bars: Bars, first_row: int) -> Any:
    top = first_row + bars.start
    bottom = top + bars.count - 1
    chart = workbook.add_chart({"type": "bar"})
    chart.add_series(
        {
            "categories": [sheet_title, top, bars.label_column, bottom, bars.label_column],
            "values": [sheet_title, top, bars.value_column, bottom, bars.value_column],
            "fill": {"color": "#2F5FB3"},
            "gap": 60,
        }
    )
    chart.set_title({"name": bars.title, "name_font": {"size": 12}})
    chart.set_legend({"none": True})
    chart.set_y_axis({"reverse": True})
    chart.set_size({"width": 640, "height": 420})
    return chart
