"""Turns a table's cells into values. Each distinct cell of a column is read once."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from invoice_assets.intake.tables import cells, numbers
from invoice_assets.intake.tables.body import Body
from invoice_assets.intake.tables.cells import BadCell
from invoice_assets.intake.tables.columns import InputColumn, InputTable, Kind
from invoice_assets.intake.tables.grids import InputCell
from invoice_assets.intake.tables.rows import FOR_EXPORT, Indices, InputRows, replaced, to_mask
from invoice_assets.model.errors import UserError
from invoice_assets.model.schema import DATE, TEXT
from invoice_assets.model.settings import TableSettings

# Words that every reader leaves as they are, unless they show a sign of an export's doing.
TIDY_WORDS = r"^[0-9A-Za-zÀ-ÿ\[](?: ?[!-~À-ÿ])*$"
SIGN_OF_EXPORT = r"\.0$|E\+|Order #|\\"
TIDY_ACCOUNT = r"^(?:[A-Z]{2}\d\d[A-Z\d]+|\d+(?:-\d+)*)$"
# Matching knows an invoice number such as N/A for what it is, and a register is full of them.
KEEPS_PLACEHOLDERS = ("invoice_id",)
# No invoice is cleared wrongly for want of these, so none is held for them.
NEVER_BAD = ("payment_method", "delivery_date", "project", *FOR_EXPORT)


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
    cell: Callable[[str], InputCell]
    texts: pa.Array
    """The distinct cells. Values, faults and currencies go by index in this."""
    indices: Indices
    """Each row's cell."""
    values: pa.Array = None
    faults: dict[int, str] = field(default_factory=dict)
    currencies: dict[int, str] = field(default_factory=dict)

    def shown(self, index: int) -> str:
        text = unicodedata.normalize("NFC", str(self.cell(self.texts[index].as_py()))).strip()
        return f"{self.declared.name} {text[:60]!r}"


def read_values(file: str, table: InputTable, body: Body, settings: TableSettings) -> InputRows:
    """Empties the body as it goes, to free its memory."""
    columns = [_read_column(table.by_name[name], body.texts.pop(name), body.cell) for name in list(body.texts)]
    for convention in CONVENTIONS:
        affected = [column for column in columns if column.declared.kind in convention.kinds]
        _Settler(file, table.name, body.numbers, convention, getattr(settings, convention.setting)).settle(affected)

    types = {column.name: column.type for column in table.stored_as.columns} | {"currency": TEXT}
    types |= {name: column.kind.type for name, column in table.by_name.items()}
    rows = InputRows(
        body.numbers, types, {column.declared.name: column.values.take(column.indices) for column in columns}
    )
    rows.findings.causes.update({number: [cause] for number, cause in body.causes.items()})
    rows.findings.unreadable.update({name: list(body.causes) for name in table.by_name})
    for column in columns:
        _report_faults(rows, column)
        _check_currencies(rows, column, settings.currency)
    return rows


def _read_column(declared: InputColumn, texts: pa.ChunkedArray, as_cell: Callable[[str], InputCell]) -> _Column:
    encoded = texts.dictionary_encode().combine_chunks()
    column = _Column(declared, as_cell, encoded.dictionary, encoded.indices.to_numpy())
    blanks = {""} if declared.name in KEEPS_PLACEHOLDERS else {"", *cells.PLACEHOLDERS}
    tidy = _read_tidy(declared.kind, column.texts, blanks)
    odd = np.flatnonzero(tidy.is_null())
    others = [
        _read_cell(column, index, as_cell(text), blanks)
        for index, text in zip(odd.tolist(), column.texts.take(odd).to_pylist(), strict=True)
    ]
    column.values = replaced(tidy, to_mask(tidy.is_null()), others)
    return column


def _read_tidy(kind: Kind, texts: pa.Array, blanks: set[str]) -> pa.Array:
    """The values of the cells that need no cleaning, at once. Any other gives null."""
    if kind in (Kind.QUANTITY, Kind.MONEY):
        return numbers.read_bare(texts)
    if kind in (Kind.ID, Kind.ORDER_NUMBER, Kind.TEXT, Kind.PATH):
        is_blank = pc.is_in(pc.ascii_lower(texts), pa.array(blanks))
        is_odd = pc.or_(is_blank, pc.match_substring_regex(texts, SIGN_OF_EXPORT))
        return pc.if_else(pc.and_not(pc.match_substring_regex(texts, TIDY_WORDS), is_odd), texts, None)
    if kind is Kind.ACCOUNTS:
        return pc.split_pattern(pc.if_else(pc.match_substring_regex(texts, TIDY_ACCOUNT), texts, None), ";")
    return pa.nulls(len(texts), pa.struct({"first": DATE, "second": DATE}) if kind is Kind.DATE else kind.type)


def _read_cell(column: _Column, index: int, cell: InputCell, blanks: set[str]) -> Any:
    try:
        if cells.clean(cell).lower() in blanks or (value := column.declared.kind.read(cell)) in ("", ()):
            return None
    except BadCell as fault:
        if column.declared.name not in NEVER_BAD:
            column.faults[index] = str(fault)
        return None
    if column.declared.kind is Kind.MONEY and (currency := numbers.currency_beside(cell)):
        column.currencies[index] = currency
    return value


def _report_faults(rows: InputRows, column: _Column) -> None:
    causes = {index: f"{column.shown(index)} {fault}" for index, fault in column.faults.items()}
    is_faulty = np.isin(column.indices, list(causes))
    rows.report(is_faulty, (causes[index] for index in column.indices[is_faulty].tolist()))
    rows.findings.unreadable[column.declared.name] += rows.numbers[is_faulty].tolist()


def _check_currencies(rows: InputRows, column: _Column, default: str | None) -> None:
    if not column.currencies:
        return
    stated = pa.array(map(column.currencies.get, range(len(column.texts))), TEXT).take(column.indices)
    expected = rows["currency"].fill_null(pa.scalar(default, TEXT))
    is_other = to_mask(pc.not_equal(stated, expected))
    others = zip(column.indices[is_other].tolist(), expected.filter(is_other).to_pylist(), strict=True)
    rows.report(is_other, (f"{column.shown(index)} is not in {currency}" for index, currency in others))


@dataclass(frozen=True)
class _Settler:
    """Replaces each cell's two readings with one: by the setting, else as its column or its file is written."""

    file: str
    table: str
    row_numbers: Indices
    convention: Convention
    setting: str | None

    def settle(self, columns: list[_Column]) -> None:
        shown = [_ways_shown(*column.values.flatten()) for column in columns]
        for column, ways in zip(columns, shown, strict=True):
            if self.setting:
                self._follow_setting(column, self.convention.choices.index(self.setting))
            else:
                self._follow_evidence(column, ways or set().union(*shown))

    def _follow_setting(self, column: _Column, way: int) -> None:
        chosen = column.values.flatten()[way]
        for index in np.flatnonzero(pc.and_(column.values.is_valid(), chosen.is_null())).tolist():
            column.faults[index] = f'does not fit {self.convention.setting} = "{self.setting}" in settings.toml'
        column.values = chosen

    def _follow_evidence(self, column: _Column, ways: set[int]) -> None:
        first, second = column.values.flatten()
        is_ambiguous = to_mask(pc.not_equal(first, second))
        if not ways and is_ambiguous.any():
            raise self._ambiguity(column, row=int(is_ambiguous[column.indices].argmax()))
        values = pc.coalesce(second, first) if ways == {1} else pc.coalesce(first, second)
        if len(ways) == 2:
            for index in np.flatnonzero(is_ambiguous).tolist():
                column.faults[index] = f"{self._describe(column.values[index])}, and other rows are written both ways"
            values = pc.if_else(is_ambiguous, None, values)
        column.values = values

    def _ambiguity(self, column: _Column, row: int) -> UserError:
        index = column.indices[row]
        first, second = (f'{self.convention.setting} = "{choice}"' for choice in self.convention.choices)
        return UserError(
            f"{self.file} row {self.row_numbers[row]}: {column.shown(index)} "
            f"{self._describe(column.values[index])}, and no other value settles it. "
            f"Set {first} or {second} under [tables.{self.table}] in settings.toml."
        )

    @staticmethod
    def _describe(readings: pa.StructScalar) -> str:
        texts = [cells.clean(reading) for reading in readings.as_py().values()]
        return "could be " + " or ".join(text.rstrip("0").rstrip(".") if "." in text else text for text in texts)


def _ways_shown(first: pa.Array, second: pa.Array) -> set[int]:
    """The ways of writing that some value can only be in."""
    unreadable = pc.coalesce(first, second).null_count
    return {way for way, other in enumerate((second, first)) if other.null_count > unreadable}
