"""The arithmetic of an invoice, for what was read and what a person corrected alike."""

from dataclasses import dataclass
from decimal import Decimal

from invoice_assets.model.invoice import Invoice

TOLERANCE = Decimal("0.05")
ZERO = Decimal(0)


@dataclass(frozen=True, slots=True)
class TotalsCheck:
    calculated: Decimal | None = None
    """The total that the other figures give; None where there are none."""
    mismatch: str | None = None
    """A sentence with the figures that disagree; None where they agree."""


def check_totals(invoice: Invoice) -> TotalsCheck:
    if invoice.subtotal is None or invoice.gross is None:
        return TotalsCheck()
    inside = invoice.subtotal + (invoice.tax or ZERO) + (invoice.rounding or ZERO) - (invoice.withholding or ZERO)
    outside = inside + (invoice.shipping or ZERO) + (invoice.fees or ZERO) - (invoice.discount or ZERO)
    for calculated in (outside, inside):
        if abs(calculated - invoice.gross) < TOLERANCE:
            return TotalsCheck(calculated)
    return TotalsCheck(outside, f"Subtotal, charges and tax come to {outside}, but the total is {invoice.gross}")
