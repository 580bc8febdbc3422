"""Which of the amounts that stand where earlier invoices had them make this one add up."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import product
from math import prod
from typing import NamedTuple

from invoice_assets.learning.spots import Printing, is_same
from invoice_assets.model.changes import Corrections
from invoice_assets.model.corrections import apply_corrections, sum_of
from invoice_assets.model.invoice import Invoice
from invoice_assets.model.totals import CENT, TOLERANCE, ZERO, check_totals

MOST_TRIALS = 256
# A rate that was worked out from a small bill is only about right.
RATE_SLACK = Decimal("0.005")


class Remainder(NamedTuple):
    """The amount that a supplier does not print as one sum, and its rate of tax."""

    field: str
    rate_pct: Decimal | None


def adding_up(
    invoice: Invoice, offered: Mapping[str, Sequence[Printing]], fixed: Collection[str], unprinted: Remainder | None
) -> tuple[dict[str, Printing], Decimal | None]:
    """The choice that takes most of them, and the remainder; nothing if there is none, or if two differ.

    Fields not `fixed` may stay as read.
    """
    choices = [
        [
            *{each.value: each for each in sorted(own, key=lambda each: each.is_clear)}.values(),
            *[None] * (field not in fixed),
        ]
        for field, own in offered.items()
    ]
    if prod(map(len, choices)) > MOST_TRIALS:
        return {}, None
    trials = (
        {field: each for field, each in zip(offered, chosen, strict=True) if each} for chosen in product(*choices)
    )
    sound = [(trial, made) for trial in trials if (made := _with(invoice, trial, unprinted)) and _adds_up(made, trial)]
    most = max((len(trial) for trial, _ in sound), default=0)
    best = [(trial, made) for trial, made in sound if len(trial) == most]
    if len({(made.gross, made.payable, made.tax or ZERO) for _, made in best}) != 1:
        return {}, None
    trial, made = max(best, key=lambda each: sum(is_same(p.value, getattr(invoice, f)) for f, p in each[0].items()))
    return trial, unprinted and getattr(made, unprinted.field)


def checked_fields(invoice: Invoice) -> tuple[str, ...]:
    is_checked = check_totals(invoice).calculated is not None
    return ("gross", "subtotal", "tax", "shipping", "fees", "discount") if is_checked else ()


def remainder(invoice: Invoice, field: str) -> Decimal | None:
    """The subtotal or the tax that makes the other amounts add up to the total."""
    known = invoice.tax or ZERO if field == "subtotal" else invoice.subtotal
    if field == "tax" and known is None and invoice.has_all_lines:
        known = sum_of(invoice.lines)
    if invoice.gross is None or known is None:
        return None
    added = sum(filter(None, (known, invoice.shipping, invoice.fees, invoice.rounding)), ZERO)
    return invoice.gross - added + sum(filter(None, (invoice.discount, invoice.withholding)), ZERO)


def rate_of(invoice: Invoice) -> Decimal | None:
    """Nothing says which charges are taxed, so a base that gives a round rate is preferred."""
    if not (tax := invoice.tax):
        return None
    rates = {base: 100 * tax / base for base in _bases(invoice) if base}
    rounded = ((base, round(steps * rate) / Decimal(steps)) for steps in (1, 2) for base, rate in rates.items())
    fitting = (rate for base, rate in rounded if abs(tax - base * rate / 100) <= CENT)
    return next(fitting, next((round(rate, 2) for rate in rates.values()), None))


def _bases(invoice: Invoice) -> Iterator[Decimal]:
    charges = (invoice.shipping, invoice.fees, invoice.discount and -invoice.discount)
    net = invoice.subtotal or sum_of(invoice.lines)
    return (sum(chosen, net) for chosen in product(*((each, ZERO) for each in charges if each)))


def _with(invoice: Invoice, trial: Mapping[str, Printing], unprinted: Remainder | None) -> Invoice | None:
    """Any total has a remainder, so the rate must bear it out. The lines can do that for a subtotal."""
    changed = {field: each.value for field, each in trial.items() if not is_same(each.value, getattr(invoice, field))}
    corrected = apply_corrections(invoice, Corrections(**changed))
    if unprinted is None:
        return corrected
    field, rate = unprinted
    if not (left := remainder(corrected, field)) or left * (corrected.gross or 0) < 0:
        return None
    made = apply_corrections(corrected, Corrections.model_validate({field: left}))
    slack = TOLERANCE + abs(tax := made.tax or ZERO) * RATE_SLACK
    is_at_rate = rate and any(abs(tax - base * rate / 100) < slack for base in _bases(made))
    return made if is_at_rate or (field == "subtotal" and made.has_all_lines) else None


def _adds_up(corrected: Invoice, trial: Mapping[str, Printing]) -> bool:
    """Where nothing checks an amount, it must at least be read clearly."""
    checked = checked_fields(corrected)
    is_clear = all(each.is_clear for field, each in trial.items() if field not in checked)
    return (
        check_totals(corrected).mismatch is None and is_clear and (corrected.payable or 0) * (corrected.gross or 0) >= 0
    )
