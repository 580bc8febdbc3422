"""From the chosen equation to an invoice's fields."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from itertools import combinations
from typing import Any

from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.extraction.lines.details import ReadLine
from invoice_assets.extraction.payment.settlement import Settlement
from invoice_assets.extraction.totals.equations import Equation
from invoice_assets.extraction.totals.figures import Figure
from invoice_assets.extraction.totals.taxes import rate_of
from invoice_assets.model.invoice import Evidence, Invoice, TaxLine
from invoice_assets.model.totals import CENT, TOLERANCE, ZERO

MOST_LINES_SEARCHED = 10


def with_totals(
    sheet: Sheet,
    invoice: Invoice,
    equation: Equation,
    due: Figure | None,
    settlement: Settlement,
    figures: Sequence[Figure],
    lines: Sequence[ReadLine],
) -> Invoice:
    gross = equation.gross
    values: dict[str, Any] = {"gross": gross.value}
    captioned = f'Labelled "{gross.caption}"' if gross.caption else "The likeliest, by its place"
    evidence = {"gross": gross.number.evidence("The other figures add up to it" if equation.adds_up else captioned)}
    reason = "It adds up to the total" if equation.adds_up else "Labelled as such"
    for field, amount, figure in _parts(equation, figures):
        values[field] = values.get(field, ZERO) + amount
        worked_out = Evidence(None, None, str(amount), "Worked out from the other figures")
        evidence.setdefault(field, figure.number.evidence(reason) if figure else worked_out)
    for field, (amount, source) in settlement.amounts(gross.value).items():
        values[field], evidence[field] = amount, source
    if due:
        values["amount_due"], evidence["amount_due"] = due.value, due.number.evidence("Labelled as such")
    tax = equation.tax
    rated = [(rate_of(sheet, figure), figure.value) for figure in tax.figures] if len(tax.figures) > 1 else []
    rated = rated or [(tax.rate or next((rate_of(sheet, f) for f in tax.figures), None), tax.amount)] * bool(tax.amount)
    values["taxes"] = tuple(
        TaxLine(rate, _base(rate, amount, equation, figures, lines), amount) for rate, amount in rated
    )
    invoice = replace(invoice, **values, evidence=evidence | invoice.evidence, payment_notice=settlement.notice)
    return _with_net_amounts(invoice, lines)


def _parts(equation: Equation, figures: Sequence[Figure]) -> Iterator[tuple[str, Decimal, Figure | None]]:
    """Each field's amount, in as many pieces as it is printed in."""
    for field in ("subtotal", "tax"):
        amount, figure = equation.term(field)
        yield from [(field, amount, figure)] if amount else []
    nil = (figure for figure in figures if not figure.value and figure.role in ("tax", "shipping", "discount"))
    for figure, kind, amount, _ in (
        *equation.adjustments,
        *equation.inside,
        *((f, f.role or "", f.value, 0) for f in nil),
    ):
        field = (
            "discount" if kind in ("fee", "unknown") and amount < 0 else "fees" if kind in ("fee", "unknown") else kind
        )
        yield field, abs(amount) if field in ("discount", "withholding") else amount, figure


def _base(
    rate: Decimal | None, tax: Decimal, equation: Equation, figures: Sequence[Figure], lines: Sequence[ReadLine]
) -> Decimal | None:
    """What a tax is on: the net, with or without charges; a printed base; or some of the lines."""
    if not rate:
        return None
    slack = 2 * CENT + CENT * len(lines) / 2
    printed = [figure.value for figure in figures if figure.role == "tax_base" or figure.called == "net"]
    if equation.gross.number.mark == "R$":  # Brazil taxes the price with the tax in it
        printed.append(equation.gross.value)
    if (base := next((base for base in printed if abs(base * rate / 100 - tax) <= CENT), None)) is not None:
        return base
    share = rate / (100 + rate if equation.is_inclusive else 100)
    charges = [adjustment.amount for adjustment in equation.adjustments]
    rated = sum((read.line.amount or ZERO for read in lines if read.tax_rate == rate), ZERO)
    net = equation.net.value if equation.net else equation.gross.value - tax * (not equation.is_inclusive)
    likely = [*_sums([net, *charges]), rated, *(rated + charge for charge in _sums(charges))]
    base = next((base for base in likely if abs(base * share - tax) < slack), None)
    if base is None and len(lines) <= MOST_LINES_SEARCHED:
        some_lines = _sums([read.line.amount or ZERO for read in lines])
        base = next((base for base in some_lines if abs(base * share - tax) <= CENT), None)
    return base - tax if base is not None and equation.is_inclusive else base


def _sums(amounts: Sequence[Decimal]) -> Iterator[Decimal]:
    return (sum(chosen, ZERO) for size in range(1, len(amounts) + 1) for chosen in combinations(amounts, size))


def _with_net_amounts(invoice: Invoice, lines: Sequence[ReadLine]) -> Invoice:
    """Where the lines add up to a sum with tax in it, each gets its amount without."""
    total = sum((line.amount or ZERO for line in invoice.lines), ZERO)
    if not (invoice.tax and invoice.subtotal and invoice.gross and total) or abs(total - invoice.subtotal) < TOLERANCE:
        return invoice
    if all(abs(total - gross) >= TOLERANCE for gross in (invoice.gross, invoice.subtotal + invoice.tax)):
        return invoice
    rates = {tax.rate_pct for tax in invoice.taxes}
    only_rate = next(iter(rates)) if len(invoice.taxes) == 1 and invoice.taxes[0].base else None
    average = 1 - invoice.tax / total

    def net_amount(read: ReadLine) -> Decimal:
        rate = read.tax_rate if read.tax_rate is not None and (len(rates) > 1 or only_rate) else None
        share = average if rate is None else 100 / (100 + rate)
        return read.line.net_amount or ((read.line.amount or ZERO) * share).quantize(CENT, ROUND_HALF_UP)

    return replace(invoice, lines=tuple(replace(read.line, net_amount=net_amount(read)) for read in lines))
