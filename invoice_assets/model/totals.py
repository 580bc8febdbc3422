"""The arithmetic of an invoice, for what was read and what a person corrected alike."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal

from invoice_assets.model.invoice import Invoice, InvoiceLine
from invoice_assets.model.money import minor_digits

TOLERANCE = Decimal("0.05")
ZERO = Decimal(0)
CENT = Decimal("0.01")
# The highest standard VAT is Hungary's 27%; India's GST reaches 40%, but its invoices print the rate.
HIGHEST_UNSTATED_RATE_PCT = 30
HIGHEST_RATE_PCT = 60
# Rounding is to the smallest coin or note in use. Unlisted, that is a unit, or 100 where there are no decimals.
COARSE_ROUNDING = {"HUF": 5, "INR": 10, "PKR": 10, "ARS": 100, "COP": 100, "IDR": 1000, "VND": 1000, "KRW": 1000}


@dataclass(frozen=True, slots=True)
class TotalsCheck:
    calculated: Decimal | None = None
    """The total that the other figures give; None where there are none."""
    mismatch: str | None = None
    """A sentence with the figures that disagree; None where they agree."""
    field: str = "gross"
    line: int | None = None
    """With `field`, the figure to look at first."""


def check_totals(invoice: Invoice) -> TotalsCheck:
    """Shipping, fees and a discount may each be inside the subtotal or outside it, and prices may include tax."""
    net = invoice.subtotal if invoice.subtotal is not None else _net_of_lines(invoice)
    if net is None or invoice.gross is None:
        return _past_ceiling(invoice) or TotalsCheck()
    gross = invoice.gross
    taxed = net + (invoice.tax or ZERO) + (invoice.rounding or ZERO) - (invoice.withholding or ZERO)
    calculated = next((taxed + c for c in _charges(invoice) if abs(taxed + c - gross) < TOLERANCE), None)
    if calculated is None:
        calculated = taxed + _charges(invoice)[0]
        start = "Subtotal" if invoice.subtotal is not None else "Lines"
        if abs(calculated - gross) >= TOLERANCE + _rounding(invoice) * (invoice.subtotal is None):
            return TotalsCheck(calculated, f"{start}, charges and tax come to {calculated}, but the total is {gross}")
    fault = _lines_mismatch(invoice, net) or _tax_mismatch(invoice, net) or _overcharge(invoice)
    return replace(fault or _past_ceiling(invoice) or TotalsCheck(), calculated=calculated)


def _fault(field: str, sentence: str, line: int | None = None) -> TotalsCheck:
    return TotalsCheck(mismatch=sentence, field=field, line=line)


def _past_ceiling(invoice: Invoice) -> TotalsCheck | None:
    """Any sum adds up if it may be called tax or rounding."""
    if invoice.gross is None:
        return None
    rounding = (invoice.rounding or ZERO) + (invoice.final_rounding or ZERO)
    if abs(rounding) > COARSE_ROUNDING.get(invoice.currency or "", 1 if minor_digits(invoice.currency) else 100):
        return _fault("rounding" if invoice.rounding else "final_rounding", f"{rounding} is too much to be rounding")
    tax = invoice.tax or ZERO
    net = invoice.gross - tax + (invoice.withholding or ZERO)
    rated = [each for each in invoice.taxes if each.rate_pct and each.amount]
    if (highest := max((each.rate_pct or ZERO for each in rated), default=ZERO)) > HIGHEST_RATE_PCT:
        return _fault("tax", f"{highest.normalize():f}% is too high for a rate of tax")
    unrated = abs(tax) - abs(sum((each.amount or ZERO for each in rated), ZERO))
    if unrated >= abs(net) * HIGHEST_UNSTATED_RATE_PCT / 100 + TOLERANCE:
        return _fault("tax", f"Tax of {unrated} with no rate is over {HIGHEST_UNSTATED_RATE_PCT}% of the net, {net}")
    if abs(invoice.deductions or ZERO) > abs(invoice.gross):
        return _fault("deductions", f"More is withheld, {invoice.deductions}, than the total, {invoice.gross}")
    return None


def _charges(invoice: Invoice) -> list[Decimal]:
    """What each choice among shipping, fees and discount adds, starting with all of them and ending with none."""
    sums = [ZERO]
    for charge in (invoice.shipping, invoice.fees, invoice.discount and -invoice.discount):
        if charge:
            sums = [earlier + charge for earlier in sums] + sums
    return sums


def _rounding(invoice: Invoice) -> Decimal:
    """The most that rounding each line can move a sum."""
    return Decimal(len(invoice.lines)).scaleb(-minor_digits(invoice.currency)) / 2


def _is_among(amount: Decimal, choices: Iterable[Decimal], slack: Decimal) -> bool:
    return any(abs(amount - choice) < TOLERANCE + slack for choice in choices)


def _sum_of_lines(invoice: Invoice) -> Decimal | None:
    if not invoice.has_all_lines or not invoice.lines:
        return None
    return sum((line.amount or ZERO for line in invoice.lines), ZERO)


def _net_of_lines(invoice: Invoice) -> Decimal | None:
    if _sum_of_lines(invoice) is None:
        return None
    return sum((line.net_amount or line.amount or ZERO for line in invoice.lines), ZERO)


def _lines_mismatch(invoice: Invoice, net: Decimal) -> TotalsCheck | None:
    lines = _sum_of_lines(invoice)
    if lines is None or invoice.subtotal is None:
        return None
    with_tax = (net + (invoice.tax or ZERO), invoice.gross or ZERO)
    targets = [target - charge for target in (net, *with_tax) for charge in _charges(invoice)]
    targets.append(net - (invoice.discount or ZERO))  # the discount may be the sum of those on the lines
    if _is_among(lines, targets, _rounding(invoice)) or _is_among(_net_of_lines(invoice) or ZERO, targets, ZERO):
        return None
    return _fault("subtotal", f"The lines come to {lines}, but the subtotal is {net}")


def _tax_mismatch(invoice: Invoice, net: Decimal) -> TotalsCheck | None:
    taxes = [(tax.rate_pct, tax.base, tax.amount) for tax in invoice.taxes if tax.rate_pct and tax.amount is not None]
    slack = _rounding(invoice) + _whole_units(invoice)
    for rate, base, amount in taxes:
        if base is not None and not _is_among(amount, [base * rate / 100], slack):
            return _wrong_tax(rate, base, amount)
    if not taxes or any(base is not None for _, base, _ in taxes):
        return None
    bases = [net + sign * charge for charge in reversed(_charges(invoice)) for sign in (1, -1)]
    unfit = [
        (rate, amount) for rate, _, amount in taxes if not _is_among(amount, (b * rate / 100 for b in bases), slack)
    ]
    if len(invoice.taxes) == 1:
        return _wrong_tax(unfit[0][0], net, unfit[0][1]) if unfit else None
    # With several taxes and no bases, each may be on a share of the net or on top of another, but on no more than that.
    ceiling = max(map(abs, bases)) + abs(invoice.tax or ZERO)
    excessive = [(rate, amount) for rate, amount in unfit if abs(amount) > ceiling * rate / 100 + TOLERANCE + slack]
    return _wrong_tax(excessive[0][0], net, excessive[0][1]) if excessive else None


def _whole_units(invoice: Invoice) -> Decimal:
    """Where every tax and the total are whole, as is the custom in some countries, the tax was rounded to a unit."""
    amounts = [invoice.gross, *(tax.amount for tax in invoice.taxes)]
    return Decimal("0.5") if all(amount is None or amount % 1 == 0 for amount in amounts) else ZERO


def _wrong_tax(rate: Decimal, base: Decimal, amount: Decimal) -> TotalsCheck:
    return _fault("tax", f"{rate.normalize():f}% of {base} is {base * rate / 100:.2f}, but the tax is {amount}")


def _overcharge(invoice: Invoice) -> TotalsCheck | None:
    """A line for less than quantity times price has a discount, but nothing explains one for more."""
    for number, line in enumerate(invoice.lines if invoice.has_all_lines else (), 1):
        if _is_overcharged(line, Decimal(1).scaleb(-min(minor_digits(invoice.currency), 2))):
            sentence = f"Line {number} is {line.quantity} at {line.unit_price}, but its amount is {line.amount}"
            return _fault("lines", sentence, number)
    return None


def _is_overcharged(line: InvoiceLine, coin: Decimal) -> bool:
    if not (line.quantity and line.unit_price and line.amount):
        return False
    quantity, price = abs(line.quantity), abs(line.unit_price)
    # Both may be printed rounded: the price to a coin, and a fractional quantity, such as hours, to a hundredth.
    most = (quantity + (CENT / 2 if quantity % 1 else ZERO)) * (price + coin / 2)
    return abs(line.net_amount or line.amount) >= most + TOLERANCE
