"""What the lines may add up to: a printed sum, or the net that a total, its tax and its charges imply."""

from collections.abc import Sequence
from decimal import Decimal

from invoice_assets.extraction.captions import CHARGES, SUMS, TOTALS
from invoice_assets.extraction.figures import Figure
from invoice_assets.extraction.table_body import Entry
from invoice_assets.model.totals import TOLERANCE, ZERO

MOST_SUMS = 40


class PrintedSums:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.figures = [
            figure
            for entry in entries
            for figure in entry.figures
            if figure.roles and entry.kind not in ("product", "carried")
            if figure.row_roles or entry.kind == "sum" or not entry.is_worded or entry.header is None
        ][-MOST_SUMS:]

    def is_repeated(self, total: Decimal) -> bool:
        return sum(abs(figure.value) == abs(total) for figure in self.figures) > 1

    def has(self, total: Decimal, first_row: int, last_row: int, count: int) -> bool:
        outside = [figure for figure in self.figures if not first_row <= figure.row <= last_row]
        after = [figure for figure in outside if figure.row > last_row]
        taxes = [abs(figure.value) for figure in after if "tax" in figure.roles]
        charges = sum((_charge(figure) for figure in after if figure.roles & CHARGES), ZERO)
        additions = {tax + charge for tax in (ZERO, sum(taxes, ZERO), *taxes) for charge in (ZERO, charges)}
        slack = TOLERANCE / 2 + Decimal("0.005") * min(count, 20)
        return bool(total) and any(
            abs(abs(total) + addition - abs(figure.value)) < slack
            for figure in outside
            if figure.roles & SUMS or "base" in figure.roles
            for addition in (additions if figure.roles & TOTALS else {ZERO, charges})
        )


def _charge(figure: Figure) -> Decimal:
    return -abs(figure.value) if "discount" in figure.roles else abs(figure.value)
