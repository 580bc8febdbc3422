"""The amounts that may stand between an invoice's total and what is to be paid."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from invoice_assets.extraction.layout.phrases import concepts_in
from invoice_assets.extraction.layout.sheet import Sheet, count_letters
from invoice_assets.extraction.layout.vocabulary import find_labels
from invoice_assets.extraction.totals.equations import Equation
from invoice_assets.extraction.totals.figures import BLOCK_ROWS, SUMS, Figure, is_offer
from invoice_assets.model.invoice import Evidence
from invoice_assets.model.totals import CENT, ZERO

Kind = Literal["withheld", "payment", "deposit", "rounding", "earlier", "offer", "unknown"]
NEXT_ROWS = 3


@dataclass(frozen=True)
class Step:
    kind: Kind
    change: Decimal
    """What it adds to the amount due."""
    text: str
    evidence: Evidence
    row: int
    source: Literal["figure", "mention", "rule"] = "rule"
    is_certain: bool = False
    """It counts even where no amount due confirms it."""


def payment_rows(figures: Sequence[Figure], gross: Figure) -> dict[int, bool]:
    """For each row that shows a payment, whether that is of this whole invoice."""
    has_earlier_bill = any(figure.called == "previous" and figure.value for figure in figures)
    payments = (figure for figure in figures if figure.called == "paid" and figure.value and not figure.is_prose)
    return {payment.row: abs(payment.value) >= gross.value and not has_earlier_bill for payment in payments}


def printed_steps(sheet: Sheet, totals: Equation, figures: Sequence[Figure]) -> Iterator[Step]:
    gross, inside = totals.gross, {*totals.tax.figures, *(adjustment.figure for adjustment in totals.adjustments)}
    for figure in sorted(figures, key=lambda figure: abs(figure.row - gross.row)):
        if not figure.value or figure in inside:
            continue
        labelled = _kind(sheet, figure)
        if not (kind := labelled or _guessed_kind(sheet, figure, gross)):
            continue
        rows_after = figure.row - gross.row
        # A payment above the total may be in it already.
        is_placed = 0 <= rows_after <= NEXT_ROWS if kind == "withheld" else rows_after >= 0
        is_plain = labelled is not None and not figure.is_prose
        if kind in ("payment", "deposit") and figure.value > 0:
            concepts = concepts_in(figure.caption, sheet.label_languages)
            is_plain &= "direct_debit" not in concepts  # it is still to be collected
            is_placed &= _is_made(figure.caption, concepts, sheet)
        is_certain = is_plain and (is_placed or (abs(figure.value) == gross.value and rows_after < 0))
        changes = [figure.value] if kind in ("rounding", "earlier") else [-abs(figure.value)]
        changes += [-figure.value] if kind == "rounding" and figure.value > 0 else []  # its sign may be left out
        evidence = figure.number.evidence("It stands between the total and the amount to pay")
        for change in changes:
            yield Step(kind, change, figure.text, evidence, figure.row, "figure" if is_plain else "mention", is_certain)


def _is_made(caption: str, concepts: frozenset[str], sheet: Sheet) -> bool:
    """Other words beside the label, as in "Monthly payment", may make it one that is still to come."""
    labelled = sum(len(label.key) for label in find_labels(caption, sheet.label_languages))
    is_past = bool(concepts & {"stated", "card", "cash"}) or count_letters(caption) <= labelled + 2
    return is_past and "earlier" not in concepts


def _kind(sheet: Sheet, figure: Figure) -> Kind | None:
    called, concepts = figure.called, concepts_in(figure.caption, sheet.label_languages)
    if called in ("previous", "carried"):
        return "earlier"
    if called == "withholding":
        return "withheld"
    if called == "rounding":
        return "rounding"
    if called in SUMS or figure.role == "tax_base" or "freight" in concepts:
        return None
    if is_offer(sheet, figure):
        return "offer"
    if called == "paid" and "obligation" not in concepts:
        return "deposit" if "deposit" in concepts else "payment"
    return None


def _guessed_kind(sheet: Sheet, figure: Figure, gross: Figure) -> Kind | None:
    """For an amount near the total whose caption is no label. It counts only if it makes the amount due."""
    if figure.called is None and figure.role == "previous" and abs(figure.row - gross.row) < 2 * BLOCK_ROWS:
        return "earlier"
    if not 0 < figure.row - gross.row < BLOCK_ROWS or (
        figure.is_beside and figure.called not in (None, "discount", "tax")
    ):
        return None
    left = [cell for cell in sheet.rows[figure.row].cells if cell.box.left <= figure.number.cell.box.left][-3:]
    concepts = {c for cell in left for c in cell.concepts | concepts_in(cell.text, sheet.label_languages)}
    if "deposit" in concepts:
        return "deposit"
    if concepts & {"paid_notice", "paid_stamp", "transfer", "card", "cash", "other_method", "direct_debit"}:
        return "payment"
    return None if figure.called in SUMS else "unknown"


def implied_steps(sheet: Sheet, totals: Equation) -> Iterator[Step]:
    """What is withheld by a rate or by law, with no amount of its own."""
    gross, tax = totals.gross, totals.tax.amount
    if any(adjustment.amount == -tax for adjustment in totals.adjustments):
        tax = ZERO  # the total is already without it
    for cell, _ in sheet.labelled("withholding"):
        numbers = sheet.rows[cell.row].numbers
        for rate in () if any(number.is_money for number in numbers) else (n for n in numbers if n.is_percent):
            for base in {gross.value, gross.value - tax}:
                amount = (base * abs(rate.value) / 100).quantize(CENT)
                yield Step("withheld", -amount, cell.text, cell.evidence("Worked out from the rate"), cell.row)
    # Poland's split payment only divides the transfer between two of the supplier's accounts.
    for cell in sheet.cells if tax and "pl" not in sheet.languages else ():
        concepts = concepts_in(cell.text, sheet.label_languages)
        if concepts & {"split_payment", "buyer_remits_tax"} and not concepts & {"negation", "condition"}:
            is_law = "buyer_remits_tax" in concepts or ("it" in sheet.languages and "split_payment" in concepts)
            yield Step("withheld", -tax, cell.text, cell.evidence("The buyer remits the tax"), -1, "rule", is_law)
            if is_law:
                return
