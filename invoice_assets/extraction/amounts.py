"""An invoice's amounts and lines, from its figures. They are positive here even on a credit note."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from itertools import combinations

from invoice_assets.extraction.breakdowns import Adjustment, Breakdown, adjustment_of
from invoice_assets.extraction.captions import CHARGES, SUMS
from invoice_assets.extraction.dual_currency import (
    converted,
    payable_in_other_currency,
    split_by_currency,
    unexplained_total,
)
from invoice_assets.extraction.figures import Figure
from invoice_assets.extraction.item_rows import ItemRows, find_item_rows
from invoice_assets.extraction.layout import Sheet
from invoice_assets.extraction.lines import ReadLine, read_lines
from invoice_assets.extraction.table_body import find_entries
from invoice_assets.extraction.table_headings import Header, find_headers
from invoice_assets.extraction.totals import Totals, choose_totals
from invoice_assets.model.invoice import Doubt, Evidence, Invoice, InvoiceLine, TaxLine
from invoice_assets.model.totals import CENT, TOLERANCE, ZERO, check_totals

FIELDS = {
    "shipping": "shipping",
    "fee": "fees",
    "discount": "discount",
    "rounding": "rounding",
    "withholding": "withholding",
}
MOST_LINES_SEARCHED = 10


@dataclass(frozen=True)
class Amounts:
    invoice: Invoice
    """With only its amounts, lines, and their evidence and doubts."""
    headers: Sequence[Header]
    table: ItemRows
    lines: Sequence[ReadLine]
    gross: Figure | None = None
    adds_up: bool = False
    is_negative: bool = False
    """The total is printed with a minus, in brackets or with CR."""
    is_converted: bool = False

    @cached_property
    def table_rows(self) -> set[int]:
        headers = {row for header in self.headers for row in range(header.first_row, header.last_row + 1)}
        return headers | {row.index for line in self.lines for row in line.rows}

    @property
    def agreement(self) -> float:
        """How much of the arithmetic holds, for comparing two readings of one page."""
        totals = check_totals(self.invoice)
        is_exact = totals.calculated is not None and totals.calculated == self.invoice.gross
        checked = sum(read.is_checked for read in self.lines) / 10
        return 3 * self.adds_up + 2 * self.table.adds_up + is_exact + (not self.invoice.doubts) + checked


def read_amounts(sheet: Sheet) -> Amounts:
    headers = find_headers(sheet)
    entries = find_entries(sheet, headers)
    table = find_item_rows(sheet, entries)
    lines = read_lines(sheet, table)
    if table.total < 0:
        lines = [replace(read, line=negated_line(read.line)) for read in lines]
    invoice = Invoice(
        lines=tuple(read.line for read in lines),
        has_all_lines=table.adds_up or (table.is_closed and _is_regular(lines)),
        evidence={f"lines.{number}": read.evidence for number, read in enumerate(lines, 1)},
    )
    item_rows = {item.entry.row.index for item in table.items}
    outside = [figure for entry in entries if entry.row.index not in item_rows for figure in entry.figures]
    figures, foreign = split_by_currency(outside)
    is_negative = _make_positive(figures)
    line_sums = [abs(total) for total in (table.total, *table.other_totals) if table.adds_up or table.is_closed]
    totals = choose_totals(figures, line_sums, bool(sheet.labelled("prices_include_tax")))
    if totals is None:
        return Amounts(invoice, headers, table, lines)
    invoice = _with_totals(invoice, totals, figures, lines)
    payable = payable_in_other_currency(totals, foreign)
    if payable:
        invoice = converted(sheet, invoice, payable, foreign)
    elif doubt := unexplained_total(sheet, totals, foreign):
        invoice = replace(invoice, doubts=(*invoice.doubts, doubt))
    is_converted = payable is not None and invoice.gross != totals.gross.value
    gross = payable if is_converted else totals.gross
    return Amounts(invoice, headers, table, lines, gross, totals.adds_up, is_negative, is_converted)


def _is_regular(lines: Sequence[ReadLine]) -> bool:
    """Every line multiplies out, or none has a quantity, so there is no sign of a misread table."""
    checked = sum(read.is_checked for read in lines)
    return bool(lines) and (
        checked >= 0.6 * len(lines) or all(read.line.description and read.line.unit_price is None for read in lines)
    )


def _make_positive(figures: list[Figure]) -> bool:
    """Turns a credit note's figures to an invoice's signs, whether all are printed negative or only the total."""
    sums = [figure for figure in figures if figure.roles & SUMS and figure.value]
    totals = [figure for figure in sums if figure.roles & {"gross", "total"}] or sums
    if not totals or max(totals, key=lambda figure: (abs(figure.value), figure.row)).value > 0:
        return False
    is_all_negative = all(figure.value < 0 for figure in sums)
    for figure in figures:
        is_signless = figure.roles & (SUMS | {"tax", "base"}) or not is_all_negative
        figure.number = replace(figure.number, value=abs(figure.value) if is_signless else -figure.value)
    return True


def _with_totals(invoice: Invoice, totals: Totals, figures: Sequence[Figure], lines: Sequence[ReadLine]) -> Invoice:
    values: dict[str, Decimal] = {"gross": totals.gross.value}
    evidence = {"gross": totals.gross.number.evidence(totals.reason)}
    reason = "It adds up to the total" if totals.adds_up else "Labelled as such"
    breakdown = totals.breakdown
    for field, amount, figure in _parts(totals, figures):
        values[field] = values.get(field, ZERO) + amount
        evidence.setdefault(
            field,
            figure.number.evidence(reason)
            if figure
            else Evidence(None, None, str(amount), "Worked out from the other figures"),
        )
    if totals.due:
        values["amount_due"], evidence["amount_due"] = totals.due.value, totals.due.number.evidence("Labelled as such")
    invoice = replace(
        invoice,
        **values,  # type: ignore[arg-type]
        evidence=evidence | invoice.evidence,
        doubts=(Doubt("gross", totals.doubt),) if totals.doubt else (),
        payment_notice=_payment(totals, figures),
    )
    if breakdown is None:
        return invoice
    taxes = tuple(
        TaxLine(tax.rate, tax.base or _taxed_base(tax, breakdown, lines), tax.value) for tax in breakdown.taxes
    )
    return _with_net_amounts(replace(invoice, taxes=taxes), lines)


def _parts(totals: Totals, figures: Sequence[Figure]) -> Iterable[tuple[str, Decimal, Figure | None]]:
    """Each field's amount, in as many pieces as it is printed in."""
    breakdown = totals.breakdown
    adjustments = list(breakdown.adjustments) if breakdown else []
    if breakdown:
        net = breakdown.net - (breakdown.tax if breakdown.is_inclusive else ZERO)
        yield "subtotal", net, None if breakdown.is_inclusive else breakdown.net_figure
        yield from (("tax", tax.value, tax) for tax in breakdown.taxes)
        adjustments += _inside_net(breakdown, figures)
    for adjustment in adjustments:
        field = FIELDS.get(adjustment.kind) or ("fees" if adjustment.amount > 0 else "discount")
        yield (
            field,
            -adjustment.amount if field in ("discount", "withholding") else adjustment.amount,
            adjustment.figure,
        )
    for role, field in (("tax", "tax"), ("shipping", "shipping"), ("discount", "discount")):
        for figure in figures:
            if figure.roles == {role} and not figure.value:
                yield field, figure.value, figure


def _inside_net(breakdown: Breakdown, figures: Sequence[Figure]) -> list[Adjustment]:
    """Charges and discounts that are printed before the net and are already in it."""
    net = breakdown.net_figure
    if net is None:
        return []
    used = {adjustment.figure for adjustment in breakdown.adjustments}
    before = [f for f in figures[: figures.index(net)] if net.row - f.row < 9 and f not in used and not f.is_prose]
    for index, start in reversed(list(enumerate(before))):
        between = [adjustment_of(f) for f in before[index + 1 :] if f.value and (f.roles & CHARGES or not f.roles)]
        for chosen in (between, [adjustment for adjustment in between if adjustment.kind != "unknown"]):
            adjusted = start.value + sum(adjustment.amount for adjustment in chosen)
            if chosen and (start.roles & SUMS or not start.roles) and abs(adjusted - breakdown.net) < TOLERANCE:
                return chosen
    kinds = CHARGES - {adjustment.kind for adjustment in breakdown.adjustments}
    return [adjustment_of(f) for f in before if f.value and f.roles & kinds and (f.row_roles or f.row == net.row)]


def _taxed_base(tax: Figure, breakdown: Breakdown, lines: Sequence[ReadLine]) -> Decimal | None:
    """Where a tax is not on the whole net, the lines or charges that it is on."""
    if not tax.rate:
        return None
    divisor = 100 + tax.rate if breakdown.is_inclusive else 100
    whole = [breakdown.net, *(adjustment.amount for adjustment in breakdown.adjustments)]
    amounts = [read.line.amount or ZERO for read in lines]
    rated = [read.line.amount or ZERO for read in lines if read.tax_rate == tax.rate]
    choices = [*_subsets(whole), sum(rated, ZERO), *(sum(rated, ZERO) + extra for extra in _subsets(whole[1:]))]
    slack = Decimal("0.02") + CENT * len(lines) / 2
    base = next((base for base in choices if abs(base * tax.rate / divisor - tax.value) < slack), None)
    if base is None and len(amounts) <= MOST_LINES_SEARCHED:
        base = next((base for base in _subsets(amounts) if abs(base * tax.rate / divisor - tax.value) <= CENT), None)
    return base - tax.value if base is not None and breakdown.is_inclusive else base


def _subsets(amounts: Sequence[Decimal]) -> Iterable[Decimal]:
    return (sum(chosen, ZERO) for size in range(1, len(amounts) + 1) for chosen in combinations(amounts, size))


def _with_net_amounts(invoice: Invoice, lines: Sequence[ReadLine]) -> Invoice:
    """Where the lines add up to a sum with tax in it, each gets its amount without."""
    total = sum((line.amount or ZERO for line in invoice.lines), ZERO)
    if not (invoice.tax and invoice.subtotal and invoice.gross and total) or abs(total - invoice.subtotal) < TOLERANCE:
        return invoice
    if all(abs(total - gross) >= TOLERANCE for gross in (invoice.gross, invoice.subtotal + invoice.tax)):
        return invoice
    average = 1 - invoice.tax / total

    def net_amount(read: ReadLine) -> Decimal:
        share = 100 / (100 + read.tax_rate) if read.tax_rate is not None and len(invoice.taxes) > 1 else average
        return read.line.net_amount or ((read.line.amount or ZERO) * share).quantize(CENT, ROUND_HALF_UP)

    return replace(invoice, lines=tuple(replace(read.line, net_amount=net_amount(read)) for read in lines))


def _payment(totals: Totals, figures: Sequence[Figure]) -> str | None:
    """A payment that settles an earlier balance is not against this invoice."""
    due, gross = totals.due, totals.gross.value
    if due and due.value >= gross:
        return None
    earlier = {abs(figure.value) for figure in figures if "previous" in figure.roles}
    payments = [
        payment for payment in totals.payments if abs(payment.value) not in earlier or (due and due.value < gross)
    ]
    if payments:
        return payments[0].text
    is_withheld = due and any(
        abs(gross - abs(f.value) - due.value) < TOLERANCE for f in figures if "withholding" in f.roles
    )
    return due.text if due and not is_withheld and gross - due.value >= 1 else None


def negated_line(line: InvoiceLine) -> InvoiceLine:
    return replace(line, quantity=_minus(line.quantity), amount=_minus(line.amount), net_amount=_minus(line.net_amount))


def negated(invoice: Invoice) -> Invoice:
    fields = ("subtotal", "tax", "gross", "amount_due", *FIELDS.values())
    return replace(
        invoice,
        **{field: _minus(getattr(invoice, field)) for field in fields},  # type: ignore[arg-type]
        taxes=tuple(TaxLine(tax.rate_pct, _minus(tax.base), _minus(tax.amount)) for tax in invoice.taxes),
        lines=tuple(map(negated_line, invoice.lines)),
    )


def _minus(amount: Decimal | None) -> Decimal | None:
    return -amount if amount else amount
