"""An account, or a piece of one, and where it is printed."""

from typing import NamedTuple

from invoice_assets.extraction.layout.sheet import Cell


class PrintedAccount(NamedTuple):
    value: str
    cell: Cell
    start: int
    end: int
    reason: str
