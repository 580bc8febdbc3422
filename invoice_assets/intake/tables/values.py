"""Turns a table's cells into values. Each distinct cell of a column is read once."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from invoice_assets.intake.tables import cells, dates, numbers
from invoice_assets.intake.tables.body import Body
from invoice_assets.intake.tables.cells import BadCell
from invoice_assets.intake.tables.columns import InputColumn, InputTable, Kind
from invoice_assets.intake.tables.rows import ROW_NUMBER, UNREADABLE, Row, report
from invoice_assets.intake.tables.sheets import Cell
from invoice_assets.model.errors import UserError
from invoice_assets.model.settings import TableSettings

READERS: dict[Kind, Callable[[Cell], Any]] = {
    Kind.ID: cells.read_id,
    Kind.ORDER_NUMBER: cells.read_order_number,
    Kind.LINE: cells.read_line,
    Kind.TEXT: cells.clean,
    Kind.PATH: cells.read_path,
    Kind.NAMES: cells.read_names,
    Kind.ACCOUNTS: cells.read_accounts,
    Kind.CURRENCY: cells.read_currency,
    Kind.QUANTITY: numbers.read_quantity,
    Kind.MONEY: numbers.read_money,
    Kind.DATE: dates.read_date,
    Kind.FLAG: cells.read_flag,
    Kind.BILLING: cells.read_billing,
    Kind.ORDER_STATUS: cells.read_order_status,
    Kind.DELETION_MARK: cells.read_deletion_mark,
}
NEEDS_NO_CLEANING = re.compile(r"[\w-]+(?: [\w-]+)*", re.ASCII)
# Matching knows an invoice number such as N/A for what it is, and a register is full of them.
KEEPS_PLACEHOLDERS = ("invoice_id",)


@dataclass(frozen=True)
class Convention:
    """A choice between two ways of writing, which some values leave open: `1.234`, `01/02/2026`."""

    setting: str
    choices: tuple[str, str]
    """In the order of a cell's readings."""
    kinds: tuple[Kind, ...]


CONVENTIONS = (
    Convention("decimal_mark", (".", ","), (Kind.QUANTITY, Kind.MONEY)),
    Convention("date_order", ("DMY", "MDY"), (Kind.DATE,)),
)


@dataclass
class _Column:
    declared: InputColumn
    cells: Sequence[Cell]
    values: dict[Cell, Any] = field(default_factory=dict)
    faults: dict[Cell, str] = field(default_factory=dict)


def read_values(file: str, table: InputTable, names: list[str], body: Body, settings: TableSettings) -> list[Row]:
    if not body.rows:
        return []
    columns = [
        _read_column(table.by_name[name], column)
        for name, column in zip(names, zip(*body.rows, strict=True), strict=True)
    ]
    for convention in CONVENTIONS:
        affected = [column for column in columns if column.declared.kind in convention.kinds]
        _Settler(file, table.name, body.numbers, convention, getattr(settings, convention.setting)).settle(affected)

    keys = [ROW_NUMBER, *names]
    by_row = zip(body.numbers, *(map(column.values.get, column.cells) for column in columns), strict=True)
    rows = [dict(zip(keys, values, strict=True)) for values in by_row]
    for index, cause in body.causes.items():
        report(rows[index], cause)
        rows[index][UNREADABLE] = tuple(table.by_name)
    for column in columns:
        _report_faults(rows, column)
        if column.declared.kind is Kind.MONEY:
            _check_currencies(rows, column, settings.currency)
    return rows


def _read_column(declared: InputColumn, column_cells: Sequence[Cell]) -> _Column:
    column = _Column(declared, column_cells)
    read = READERS[declared.kind]
    blanks = {""} if declared.name in KEEPS_PLACEHOLDERS else {"", *cells.PLACEHOLDERS}
    is_words = declared.kind in (Kind.ID, Kind.ORDER_NUMBER, Kind.TEXT)
    for cell in dict.fromkeys(column_cells):
        try:
            if is_words and isinstance(cell, str) and NEEDS_NO_CLEANING.fullmatch(cell) and cell.lower() not in blanks:
                column.values[cell] = cell
            elif cells.clean(cell).lower() not in blanks and (value := read(cell)) not in ("", (), None):
                column.values[cell] = value
        except BadCell as fault:
            column.faults[cell] = str(fault)
    return column


def _report_faults(rows: list[Row], column: _Column) -> None:
    if not column.faults:
        return
    name = column.declared.name
    for row, cell in zip(rows, column.cells, strict=True):
        if cell in column.faults:
            report(row, f"{name} {_quoted(cell)} {column.faults[cell]}")
            row[UNREADABLE] = (*row.get(UNREADABLE, ()), name)


def _check_currencies(rows: list[Row], column: _Column, default: str | None) -> None:
    stated = {cell: currency for cell in column.values if (currency := numbers.currency_beside(cell))}
    if not stated:
        return
    for row, cell in zip(rows, column.cells, strict=True):
        currency = row.get("currency") or default
        if currency and stated.get(cell, currency) != currency:
            report(row, f"{column.declared.name} {_quoted(cell)} is not in {currency}")


def _quoted(cell: Cell) -> str:
    return repr(unicodedata.normalize("NFC", str(cell)).strip()[:60])


@dataclass(frozen=True)
class _Settler:
    """Replaces each cell's two readings with one: by the setting, else as its column or its file is written."""

    file: str
    table: str
    row_numbers: list[int]
    convention: Convention
    setting: str | None

    def settle(self, columns: list[_Column]) -> None:
        shown = [_ways_shown(column.values.values()) for column in columns]
        for column, ways in zip(columns, shown, strict=True):
            if self.setting:
                self._follow_setting(column, self.convention.choices.index(self.setting))
            else:
                self._follow_evidence(column, ways or set().union(*shown))

    def _follow_setting(self, column: _Column, way: int) -> None:
        for cell, readings in column.values.items():
            column.values[cell] = readings[way]
            if readings[way] is None:
                column.faults[cell] = f'does not fit {self.convention.setting} = "{self.setting}" in settings.toml'

    def _follow_evidence(self, column: _Column, ways: set[int]) -> None:
        if not ways:
            self._refuse_ambiguity(column)
        for cell, (first, second) in column.values.items():
            if first is None or second is None or first == second:
                column.values[cell] = second if first is None else first
            elif len(ways) == 1:
                column.values[cell] = first if 0 in ways else second
            else:
                column.values[cell] = None
                column.faults[cell] = f"{self._describe(first, second)}, and other rows are written both ways"

    def _refuse_ambiguity(self, column: _Column) -> None:
        ambiguous = {cell for cell, (first, second) in column.values.items() if first != second}
        if not ambiguous:
            return
        index, cell = next((index, cell) for index, cell in enumerate(column.cells) if cell in ambiguous)
        first, second = (f'{self.convention.setting} = "{choice}"' for choice in self.convention.choices)
        raise UserError(
            f"{self.file} row {self.row_numbers[index]}: {column.declared.name} {_quoted(cell)} "
            f"{self._describe(*column.values[cell])}, and no other value settles it. "
            f"Set {first} or {second} under [tables.{self.table}] in settings.toml."
        )

    @staticmethod
    def _describe(*readings: Any) -> str:
        texts = [cells.clean(reading) for reading in readings]
        return "could be " + " or ".join(text.rstrip("0").rstrip(".") if "." in text else text for text in texts)


def _ways_shown(all_readings: Iterable[tuple[Any, Any]]) -> set[int]:
    """The ways of writing that some value can only be in."""
    return {int(first is None) for first, second in all_readings if first is None or second is None}
