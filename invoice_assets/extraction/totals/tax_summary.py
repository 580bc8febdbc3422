"""Each rate of tax with its base and amount, and each line's rate. Only what arithmetic confirms is taken."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import permutations

from invoice_assets.extraction.layout.sheet import Row, Sheet
from invoice_assets.extraction.lines.details import ReadLine
from invoice_assets.extraction.totals.taxes import HIGHEST_RATE
from invoice_assets.model.invoice import Invoice, TaxLine
from invoice_assets.model.totals import CENT, TOLERANCE, ZERO

MOST_IN_ROW = 10


def with_tax_detail(invoice: Invoice, sheet: Sheet, lines: Sequence[ReadLine], table_rows: set[int]) -> Invoice:
    if _are_rates(invoice, lines):
        rated = zip(invoice.lines, lines, strict=True)
        invoice = replace(invoice, lines=tuple(replace(line, tax_rate_pct=read.tax_rate) for line, read in rated))
    if not invoice.tax:
        return invoice
    rows = [row for row in sheet.rows if row.index not in table_rows and len(row.numbers) <= MOST_IN_ROW]
    taxes = invoice.taxes
    if not taxes or not all(tax.rate_pct and tax.base for tax in taxes):
        summary = tuple(dict.fromkeys(tax for row in rows for tax in _summarised(row)))
        taxes = next((found for found in (summary, _of_lines(invoice)) if _make(found, invoice.tax)), taxes)
    return replace(invoice, taxes=(*taxes, *_untaxed(invoice, taxes, rows)))


def _make(taxes: Sequence[TaxLine], total: Decimal) -> bool:
    return sum((tax.amount or ZERO for tax in taxes), ZERO) == total


def _are_rates(invoice: Invoice, lines: Sequence[ReadLine]) -> bool:
    """Without a per cent sign, the figures of a tax column may be amounts or codes."""
    rated = [
        (line, read.tax_rate) for line, read in zip(invoice.lines, lines, strict=True) if read.tax_rate is not None
    ]
    if all(read.has_percent_sign for read in lines if read.tax_rate is not None):
        return True
    tax = sum(((line.net_amount or line.amount or ZERO) * rate / 100 for line, rate in rated), ZERO)
    is_listed = {rate for _, rate in rated} - {ZERO} == {tax.rate_pct for tax in invoice.taxes}
    return abs(tax - (invoice.tax or ZERO)) <= CENT * len(lines) or (is_listed and bool(invoice.taxes))


def _summarised(row: Row) -> Iterator[TaxLine]:
    """A row of a summary has a rate, an amount, and that rate of the amount."""
    rates = [number for number in row.numbers if 0 < number.value <= HIGHEST_RATE and not number.mark]
    amounts = [number for number in row.numbers if number.is_money and number.value]
    for rate in sorted(rates, key=lambda rate: not rate.is_percent):
        for base, tax in permutations((amount for amount in amounts if amount is not rate), 2):
            if abs(abs(base.value) * rate.value / 100 - abs(tax.value)) <= 2 * CENT:
                yield TaxLine(rate.value, abs(base.value), abs(tax.value))
                return


def _of_lines(invoice: Invoice) -> tuple[TaxLine, ...]:
    bases: dict[Decimal, Decimal] = {}
    for line in invoice.lines if invoice.has_all_lines else ():
        if line.tax_rate_pct:
            bases[line.tax_rate_pct] = bases.get(line.tax_rate_pct, ZERO) + (line.net_amount or line.amount or ZERO)
    taxes = [TaxLine(rate, base, (base * rate / 100).quantize(CENT)) for rate, base in bases.items()]
    gap = (invoice.tax or ZERO) - sum((tax.amount or ZERO for tax in taxes), ZERO)
    if taxes and abs(gap) < TOLERANCE:  # the supplier rounded in another way
        taxes[0] = replace(taxes[0], amount=(taxes[0].amount or ZERO) + gap)
    return tuple(taxes)


def _untaxed(invoice: Invoice, taxes: Sequence[TaxLine], rows: Sequence[Row]) -> Iterator[TaxLine]:
    """What the taxed bases leave of the net, where a summary's row or the lines give it a nil rate."""
    if invoice.gross is None or not taxes or not all(tax.base for tax in taxes):
        return
    net = invoice.gross - (invoice.tax or ZERO) - (invoice.rounding or ZERO) + (invoice.withholding or ZERO)
    rest = net - sum((tax.base or ZERO for tax in taxes), ZERO)
    is_printed = any({ZERO, rest} <= {abs(number.value) for number in row.numbers} for row in rows)
    of_lines = sum((line.amount or ZERO for line in invoice.lines if line.tax_rate_pct == 0), ZERO)
    if rest > 0 and (is_printed or of_lines == rest):
        yield TaxLine(ZERO, rest, ZERO)
