"""How rows are shown in the report's lists."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import pyarrow as pa

from invoice_assets.model.holds import STATUSES
from invoice_assets.model.money import to_major
from invoice_assets.model.schema import TableRow
from invoice_assets.publishing.sheets import Worksheet

LONGEST_LIST = 1000
LONGEST_TEXT = 300
DOCUMENT_HEADINGS = ("Document", "Supplier", "Number", "Currency", "Total")

IBAN = re.compile(r"\b[A-Z]{2}\d{2}(?:[A-Z0-9]{11,30}|(?: [A-Z0-9]{4}){2,7}(?: [A-Z0-9]{1,4})?)\b")
SPEAKS_OF_ACCOUNTS = re.compile(r"\biban|\bbank\b|\baccounts?\b", re.IGNORECASE)
LONG_NUMBER = re.compile(r"\w*\d(?:[ -]?\d){4,}\w*")


def without_accounts(sentence: str, file_name: str | None = None) -> str:
    """The report gets e-mailed, and an account in it could be paid into or forged from."""
    pieces = [IBAN.sub("[account]", piece) for piece in (sentence.split(file_name) if file_name else [sentence])]
    if any(map(SPEAKS_OF_ACCOUNTS.search, pieces)):
        pieces = [LONG_NUMBER.sub("[account]", piece) for piece in pieces]
    return (file_name or "").join(pieces)


def listed(
    title: str,
    headings: Sequence[str],
    rows: pa.Table,
    cells: Callable[[TableRow], Sequence[Any]],
    note: str = "",
    most: int | None = None,
) -> Worksheet:
    most = most or LONGEST_LIST
    if len(rows) > most:
        note += f" These are the first {most:,} of {len(rows):,}; `invoice-assets sql` lists them all."
    shown = [[short(cell) for cell in cells(row)] for row in rows[:most].to_pylist()]
    return Worksheet(title, headings, shown, note.strip())


def document_cells(row: TableRow) -> tuple[Any, ...]:
    name = row["document_id"] if row["part"] == 1 else f"{row['document_id']}, part {row['part']}"
    return name, row["supplier_name"], row["invoice_id"], row["currency"], money(row, "gross_minor")


def status_label(row: TableRow) -> str:
    return STATUSES[row["status"]].label + (" (release lapsed)" if row["has_lapsed_release"] else "")


def money(row: TableRow, column: str) -> Decimal | None:
    return None if row[column] is None else to_major(int(row[column]), row["currency"])


def short(cell: Any) -> Any:
    return f"{cell[:LONGEST_TEXT]}…" if isinstance(cell, str) and len(cell) > LONGEST_TEXT else cell
