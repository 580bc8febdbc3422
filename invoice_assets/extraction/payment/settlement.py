"""From an invoice's total to what is to be paid now, by the steps that make the amount due."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations

from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.extraction.payment.steps import Kind, Step, implied_steps, printed_steps
from invoice_assets.extraction.totals.equations import Equation
from invoice_assets.extraction.totals.figures import BLOCK_ROWS, SUMS, TOTALS, Figure, is_offer
from invoice_assets.model.invoice import Evidence
from invoice_assets.model.totals import CENT, TOLERANCE, ZERO

MOST_STEPS = 10


@dataclass(frozen=True)
class Settlement:
    steps: tuple[Step, ...] = ()
    doubt: str | None = None
    notice: str | None = None
    due: Figure | None = None
    """The amount due that the steps lead to, or that is in doubt."""

    def of_kind(self, *kinds: Kind) -> list[Step]:
        return [step for step in self.steps if step.kind in kinds]

    def amounts(self, gross: Decimal) -> dict[str, tuple[Decimal, Evidence]]:
        """By field. A payment goes first to any earlier balance, and cash tendered may be more than the total."""
        withheld, rounded = self.of_kind("withheld"), self.of_kind("rounding")
        paid = self.of_kind("deposit", "payment", "unknown")
        absorbed = min(max(_sum(self.of_kind("earlier")), ZERO), -_sum(self.of_kind("payment")))
        prepaid = min(-_sum(paid) - absorbed, gross + _sum([*withheld, *rounded]))
        fields = {
            "deductions": (-_sum(withheld), withheld),
            "final_rounding": (_sum(rounded), rounded),
            "prepaid": (prepaid, paid),
        }
        return {name: (amount, steps[0].evidence) for name, (amount, steps) in fields.items() if amount and steps}


def settle(
    sheet: Sheet, totals: Equation, due: Figure | None, figures: Sequence[Figure], is_credit: bool
) -> Settlement:
    gross = totals.gross
    steps = [*printed_steps(sheet, totals, figures), *implied_steps(sheet, totals)]
    if due and (is_offer(sheet, due) or (gross.number.is_money and not due.number.is_money and due.value)):
        due = None
    if due and abs(due.value - gross.value) >= CENT:
        return _leading_to(due, gross, steps) or _unexplained(due, gross, steps, is_credit)
    last_row = max(gross.row, due.row if due else 0)
    known = [step for step in steps if step.kind != "unknown"]
    for later in figures:
        is_sum = later.called in (None, *SUMS) and not later.is_prose and 0 < later.row - last_row < BLOCK_ROWS
        if later.called in TOTALS and later.is_beside:
            between = [step for step in known if step.row != later.row]
        else:  # a tax summary's base may be the total less something by chance
            between = [step for step in known if last_row < step.row < later.row]
        if is_sum and later.value != gross.value and (found := _leading_to(later, gross, between, may_round=False)):
            return found
    return _without_amount_due(known, due)


def _sum(steps: Sequence[Step]) -> Decimal:
    return sum((step.change for step in steps), ZERO)


def _leading_to(due: Figure, gross: Figure, steps: Sequence[Step], may_round: bool = True) -> Settlement | None:
    """The fewest and plainest steps that make the amount due."""
    nearest = sorted(steps, key=lambda step: step.kind == "unknown")[:MOST_STEPS]
    choices = (chosen for size in range(len(nearest) + 1) for chosen in combinations(nearest, size))
    gaps = ((chosen, due.value - gross.value - _sum(chosen)) for chosen in choices)
    fitting = [(chosen, gap) for chosen, gap in gaps if not gap or (may_round and _is_rounding(gap, due.value))]
    if not fitting:
        return None
    chosen, gap = min(fitting, key=lambda fit: (sum(step.kind == "unknown" for step in fit[0]), bool(fit[1])))
    if gap and not any(step.kind in ("offer", "earlier") for step in chosen):
        chosen += (Step("rounding", gap, due.text, due.number.evidence("The amount due is rounded"), due.row),)
    found = Settlement(chosen, due=due)
    if unknown := found.of_kind("unknown"):
        return replace(found, doubt=f'"{unknown[0].text}" is taken off the total, and may or may not be a payment')
    # A credit on the account is no part of this invoice, but paying the invoice whole would overlook it.
    is_in_credit = _sum(found.of_kind("earlier", "payment")) < 0
    paid = found.of_kind("deposit") or (found.of_kind("payment") or found.of_kind("earlier") if is_in_credit else [])
    return replace(found, notice=paid[0].text if paid else None)


def _is_rounding(gap: Decimal, due: Decimal) -> bool:
    return abs(gap) < TOLERANCE or (due > 0 and due % 1 == 0 and abs(gap) < 1)


def _unexplained(due: Figure, gross: Figure, steps: Sequence[Step], is_credit: bool) -> Settlement:
    payments = [step for step in steps if step.kind in ("payment", "deposit") and step.source == "figure"]
    if due.value:
        doubt = f'Nothing explains why "{due.text}" differs from the total of {gross.value}'
        return Settlement((), doubt, payments[0].text if payments and due.value < gross.value else None, due)
    if is_credit:  # nothing is due on it because it is owed to us
        return Settlement(due=due)
    paid = Step("payment", -gross.value, due.text, due.number.evidence("Nothing is left to pay"), due.row)
    # One above the total may be the balance of the account before this invoice.
    return Settlement(
        (paid,) if due.row >= gross.row else (), notice=payments[0].text if payments else due.text, due=due
    )


def _without_amount_due(steps: Sequence[Step], due: Figure | None) -> Settlement:
    """Or with one that equals the total, which has then allowed for all that is printed above it."""
    after = [step for step in steps if due is None or step.row > due.row]
    has_earlier_bill = any(step.kind == "earlier" for step in steps)
    payments = [s for s in after if s.kind == "deposit" or (s.kind == "payment" and not has_earlier_bill)]
    withheld = [step for step in after if step.kind == "withheld" and step.is_certain]
    certain = [step for step in (*withheld, *payments) if step.is_certain]
    counted = [s for index, s in enumerate(certain) if not any(_repeats(s, other) for other in certain[:index])]
    unsure = [
        step
        for step in steps
        if step.kind == "withheld" and not withheld
        if (step.source == "rule" and step.is_certain if due else step.source != "rule")
    ]
    doubt = f'The page gives "{unsure[0].text}", but no amount to pay that allows for it' if unsure else None
    notices = [step.text for step in payments if step.source == "figure"]
    return Settlement(tuple(counted), doubt, notices[0] if notices else None)


def _repeats(step: Step, earlier: Step) -> bool:
    """Neighbours of one amount are two, unless the second is a sum, as "Total paid" is under "Deposit"."""
    is_neighbour = abs(step.row - earlier.row) == 1 and (step.kind == "withheld" or step.text == earlier.text)
    return (
        step.change == earlier.change and (step.kind == "withheld") == (earlier.kind == "withheld") and not is_neighbour
    )
