"""Invoices that print their figures in two currencies."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from invoice_assets.extraction.header.currency_cues import stated_cues
from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.extraction.totals.equations import Equation
from invoice_assets.extraction.totals.figures import Figure
from invoice_assets.model.invoice import Evidence, Invoice
from invoice_assets.model.signs import SIGNED_FIELDS
from invoice_assets.model.totals import CENT, ZERO
from invoice_assets.values.currency_marks import marks_in, meanings

RATE_PRECISION = Decimal("0.001")


def split_by_currency(sheet: Sheet, figures: list[Figure], table_rows: set[int]) -> tuple[list[Figure], list[Figure]]:
    """Those in the currency of the first sum, or else in the stated one; and the rest."""
    sums = [figure for figure in figures if figure.role in ("gross", "subtotal", "goods")]
    marked = [_currencies(figure) for figure in sums]
    stated = [set(cue.codes) for cue in stated_cues(sheet, table_rows)]
    main = next(filter(None, (*marked[:1], *stated, *marked)), None)
    if not any(not codes or codes & main for codes in marked if main):
        return figures, []
    foreign = [figure for figure in figures if main and (codes := _currencies(figure)) and codes.isdisjoint(main)]
    totals = [figure for figure in sums if figure.role == "gross"]
    if totals and not marked[0] and all(total in foreign and total.called != "due" for total in totals):
        return figures, []  # the only total contradicts what is stated, which holds the invoice
    return [figure for figure in figures if figure not in foreign], foreign


def _currencies(figure: Figure) -> set[str]:
    marks = [figure.number.mark] if figure.number.mark else marks_in(figure.caption)[:1]
    is_unsure = marks and any(marks[0] not in reading for reading in figure.number.cell.line.alternatives)
    return set(meanings()[marks[0]]) if marks and not is_unsure else set()


def payable_in_other_currency(equation: Equation, foreign: Sequence[Figure]) -> Figure | None:
    """An equivalent that is only for information, as for the tax office, is not called the amount to pay."""
    return next(
        (figure for figure in foreign if figure.called == "due" and figure.value and equation.gross.value), None
    )


def converted(sheet: Sheet, invoice: Invoice, payable: Figure, foreign: Sequence[Figure]) -> Invoice | None:
    """None unless a printed rate gives the amount payable. Lines stay as printed, so they no longer add up."""
    gross = abs(payable.value)
    added_tax = ZERO if invoice.tax else sum((abs(f.value) for f in foreign if f.called == "tax"), ZERO)
    rate = (gross - added_tax) / (invoice.gross or gross)
    if not _is_printed(sheet, rate):
        return None
    amounts = {field: amount for field in SIGNED_FIELDS if (amount := getattr(invoice, field)) is not None}
    values = {field: (amount * rate).quantize(CENT, ROUND_HALF_UP) for field, amount in amounts.items()}
    values |= {"tax": added_tax} if added_tax else {}
    evidence = {
        name: Evidence(None, None, str(value), "At the printed exchange rate") for name, value in values.items()
    }
    for field in ("gross", "amount_due"):
        values[field], evidence[field] = gross, payable.number.evidence("The total at the printed exchange rate")
    changes: dict[str, Any] = values | {"taxes": (), "has_all_lines": False, "evidence": invoice.evidence | evidence}
    return replace(invoice, **changes)


def _is_printed(sheet: Sheet, rate: Decimal) -> bool:
    """Either way round."""
    printed = [number.value for cell in sheet.cells for number in cell.numbers if number.decimals > 1 and number.value]
    return any(min(abs(rate / value - 1), abs(rate * value - 1)) < RATE_PRECISION for value in printed)
