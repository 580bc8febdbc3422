"""A credit note's amounts are negative, however it prints them."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from invoice_assets.extraction.captions import SUMS
from invoice_assets.extraction.figures import Figure
from invoice_assets.model.invoice import Invoice, InvoiceLine, TaxLine

AMOUNT_FIELDS = ("subtotal", "shipping", "fees", "discount", "tax", "withholding", "rounding", "gross", "amount_due")


def has_negative_total(figures: Sequence[Figure]) -> bool:
    sums = [figure for figure in figures if figure.roles & SUMS and figure.value]
    totals = [figure for figure in sums if figure.roles & {"gross", "total"}] or sums
    return bool(totals) and max(totals, key=lambda figure: (abs(figure.value), figure.row)).value < 0


def as_on_an_invoice(figures: Sequence[Figure]) -> list[Figure]:
    """The figures of a credit note that prints them all negative, or only its total."""
    is_all_negative = all(figure.value <= 0 for figure in figures if figure.roles & SUMS)

    def value(figure: Figure) -> Decimal:
        return abs(figure.value) if figure.roles & (SUMS | {"tax", "base"}) or not is_all_negative else -figure.value

    return [replace(figure, number=replace(figure.number, value=value(figure))) for figure in figures]


def negated(invoice: Invoice) -> Invoice:
    amounts: dict[str, Any] = {field: _minus(getattr(invoice, field)) for field in AMOUNT_FIELDS}
    taxes = tuple(TaxLine(tax.rate_pct, _minus(tax.base), _minus(tax.amount)) for tax in invoice.taxes)
    return replace(invoice, **amounts, taxes=taxes, lines=tuple(map(negated_line, invoice.lines)))


def negated_line(line: InvoiceLine) -> InvoiceLine:
    return replace(line, quantity=_minus(line.quantity), amount=_minus(line.amount), net_amount=_minus(line.net_amount))


def _minus(amount: Decimal | None) -> Decimal | None:
    return -amount if amount else amount
