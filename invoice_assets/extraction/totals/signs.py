"""The ways in which a credit note prints its signs."""

from collections.abc import Sequence
from dataclasses import replace

from invoice_assets.extraction.ranking.ranking import Ranking
from invoice_assets.extraction.ranking.roles import SUMS
from invoice_assets.extraction.totals.figures import TOTALS, Figure


def has_negative_total(ranking: Ranking, figures: Sequence[Figure]) -> bool:
    """A total that is printed twice may have its sign only once. Its payment has a minus too, but another caption."""
    sums = (figure for figure in figures if figure.value)
    if (total := max(sums, key=lambda figure: ranking.odds(figure.candidate, "gross"), default=None)) is None:
        return False
    if total.role != "gross" and total.called not in TOTALS:  # none is printed, and this may be the payment
        nets = [figure for figure in figures if figure.role in ("subtotal", "goods") and figure.value]
        return (nets or [total])[0].value < 0
    is_settled = any(figure.role == "paid" and figure.value == total.value for figure in figures)
    if (
        is_settled
        and not ranking.likely("credit_title")
        and all(c.number and c.number.value >= 0 for c in ranking.likely("line_amount"))
    ):
        return False  # the card's slip gives the payment again, as its total
    refunds = {cell.row for cell, _ in ranking.sheet.labelled("credit_total")}
    printings = [f for f in figures if abs(f.value) == abs(total.value) and (f is total or f.role == "gross")]
    called = [figure for figure in printings if figure.called in TOTALS or figure.row in refunds]
    return any(figure.value < 0 for figure in called or [total])


def as_on_an_invoice(figures: Sequence[Figure]) -> list[Figure]:
    """The figures of a credit note that prints them all negative, or only its total."""
    is_all_negative = all(figure.value <= 0 for figure in figures if figure.role in ("subtotal", "goods"))
    return [replace(f, value=-f.value if is_all_negative and f.role not in SUMS else abs(f.value)) for f in figures]
