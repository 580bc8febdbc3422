"""Where on the document each value and each hold has its place."""

from collections.abc import Iterable
from functools import cached_property

from invoice_assets.model.invoice import Evidence
from invoice_assets.model.pages import Box, Page
from invoice_assets.model.schema import TableRow
from invoice_assets.model.totals import check_totals
from invoice_assets.review.case import Case
from invoice_assets.review.typed_values import FIELD_LABELS
from invoice_assets.values.text import squeezed

UNCORRECTABLE_FIELDS = ("payable", "amount_due", "bank_accounts", "payee", "payment_reference")
# Read as words alone, with no evidence.
QUOTED_FIELDS = ("payment_notice", "wrong_buyer")
# Of a hold's fields, the first that has a place is marked.
FIELDS_OF_HOLD = {
    "already_paid": ("payment_notice", "payment_method", "prepaid", "amount_due"),
    "wrong_buyer": ("wrong_buyer",),
    "missing_po": ("po_ids",),
    "po_supplier_mismatch": ("po_ids",),
    "line_not_on_po": ("po_ids",),
    "po_overbilled": ("gross",),
    "awaiting_receipt": ("po_ids",),
    "unexpected_charge": ("shipping", "fees", "gross"),
    "amount_mismatch": ("gross",),
}


class Marks:
    def __init__(self, case: Case) -> None:
        self._case = case

    @cached_property
    def evidence(self) -> dict[str, Evidence]:
        """The invoice's own, and the places of the words that its holds quote."""
        case, found = self._case, {}
        wanted = {name for hold in case.holds for name in FIELDS_OF_HOLD.get(hold["hold"], ())}
        for name in wanted.intersection(QUOTED_FIELDS):
            if (text := getattr(case.invoice, name)) and (place := located(text, case.read_pages.values())):
                found[name] = place
        return found | case.invoice.evidence

    @cached_property
    def flagged(self) -> list[str]:
        """The names of the evidence that the holds are about, in their order."""
        return [name for hold in self._case.holds if (name := self.name_of(hold))]

    def name_of(self, hold: TableRow) -> str | None:
        case, field, line = self._case, hold["field"], hold["line"]
        if hold["hold"] == "total_mismatch":
            totals = check_totals(case.published_invoice)
            field, line = totals.field, totals.line
        if line:
            return f"lines.{case.published_line_ids.get(line)}"
        is_shown = field != "lines" and field in (*FIELD_LABELS, *UNCORRECTABLE_FIELDS, *case.invoice.evidence)
        names = [*([field] if is_shown else []), *FIELDS_OF_HOLD.get(hold["hold"], ())]
        return next((name for name in names if self._has_place(name)), next(iter(names), None))

    def _has_place(self, name: str) -> bool:
        """An XML invoice is set out with all its values."""
        if not self._case.pages:
            return bool(getattr(self._case.invoice, name, None))
        return name in self.evidence and self.evidence[name].box is not None


def located(text: str, pages: Iterable[Page]) -> Evidence | None:
    """The row that says most of it, and least besides. A caption and its amount are two lines of one row."""
    wanted, rows = squeezed(text), []
    for page in pages:
        saying = [line for line in page.lines if (said := squeezed(line.text)) and (said in wanted or wanted in said)]
        for line in saying:
            row = [
                other for other in saying if other.box.top <= (line.box.top + line.box.bottom) / 2 <= other.box.bottom
            ]
            rows.append((sum(len(squeezed(each.text)) for each in row), page, row))
    if not (rows := [row for row in rows if row[0] * 2 > len(wanted) > 0]):
        return None
    _, page, row = min(rows, key=lambda row: (row[0] < len(wanted), abs(row[0] - len(wanted))))
    lefts, tops, rights, bottoms = zip(*(line.box for line in row), strict=True)
    box = as_fractions(Box(min(lefts), min(tops), max(rights), max(bottoms)), page)
    return Evidence(page.view.number, box, text, "The words that it is held for")


def as_fractions(box: Box, page: Page) -> Box:
    return Box(
        *(round(edge / size, 4) for edge, size in zip(box, (page.view.width, page.view.height) * 2, strict=True))
    )
