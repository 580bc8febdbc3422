"""Which of the amounts that stand where earlier invoices had them make this one add up."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import product
from math import prod

from invoice_assets.learning.lessons import is_same
from invoice_assets.learning.spots import Printing
from invoice_assets.model.changes import Corrections
from invoice_assets.model.corrections import apply_corrections
from invoice_assets.model.invoice import Invoice
from invoice_assets.model.totals import TOLERANCE, check_totals

MOST_TRIALS = 256
# A rate that was worked out from a small bill is only about right.
RATE_SLACK = Decimal("0.005")


def adding_up(
    invoice: Invoice, offered: Mapping[str, Sequence[Printing]], fixed: Collection[str], rate_pct: Decimal | None
) -> tuple[dict[str, Printing], Decimal | None]:
    """The one choice that takes most of them; nothing if there is none, or two. Fields not `fixed` may stay as read.

    With a rate, the supplier prints no one sum for the tax, which is worked out and given too.
    """
    choices = [
        [*{each.value: each for each in printings}.values(), *[None] * (field not in fixed)]
        for field, printings in offered.items()
    ]
    if prod(map(len, choices)) > MOST_TRIALS:
        return {}, None
    trials = (
        {field: each for field, each in zip(offered, chosen, strict=True) if each} for chosen in product(*choices)
    )
    sound = sorted(
        (trial for trial in trials if _adds_up(_with(invoice, trial, rate_pct), trial)), key=len, reverse=True
    )
    if not sound or (len(sound) > 1 and len(sound[0]) == len(sound[1])):
        return {}, None
    return sound[0], rate_pct and _with(invoice, sound[0], rate_pct).tax


def _with(invoice: Invoice, trial: Mapping[str, Printing], rate_pct: Decimal | None) -> Invoice:
    changed = {field: each.value for field, each in trial.items() if not is_same(each.value, getattr(invoice, field))}
    corrected = apply_corrections(invoice, Corrections(**changed))
    if rate_pct and corrected.gross and (totals := check_totals(replace(corrected, tax=None, taxes=()))).calculated:
        tax = corrected.gross - totals.calculated
        if abs(tax - (corrected.subtotal or totals.calculated) * rate_pct / 100) < TOLERANCE + abs(tax) * RATE_SLACK:
            return replace(corrected, tax=tax, taxes=())
    return corrected


def _adds_up(corrected: Invoice, trial: Mapping[str, Printing]) -> bool:
    """Where nothing checks an amount, it must at least be read clearly."""
    totals = check_totals(corrected)
    checked = () if totals.calculated is None else ("gross", "subtotal", "tax", "shipping", "fees", "discount")
    is_clear = all(each.is_clear for field, each in trial.items() if field not in checked)
    return totals.mismatch is None and is_clear and (corrected.payable or 0) * (corrected.gross or 0) >= 0
