"""Money is integer minor units with an ISO 4217 currency."""

from decimal import ROUND_HALF_UP, Decimal
from functools import cache

# Spark's BIGINT sums wrap silently; below this, a thousand totals can still be added.
MAX_MINOR = 9 * 10**15
# Held invoices whose currency is unknown still show an amount.
DEFAULT_DIGITS = 2
# The currencies that the euro replaced. ISO's current list lacks them, but old invoices are in them.
FORMER_DIGITS = dict.fromkeys(("BEF", "ESP", "GRD", "ITL", "LUF", "PTE"), 0) | dict.fromkeys(
    ("ATS", "BGN", "CYP", "DEM", "EEK", "FIM", "FRF", "HRK", "IEP", "LTL", "LVL", "MTL", "NLG", "SIT", "SKK"), 2
)


@cache
def currency_digits() -> dict[str, int]:
    """Digits after the decimal point, for every ISO 4217 code that is money."""
    from iso4217 import Currency  # parses its XML table on import

    return FORMER_DIGITS | {currency.code: currency.exponent for currency in Currency if currency.exponent is not None}


def minor_digits(currency: str | None) -> int:
    return currency_digits().get(currency or "", DEFAULT_DIGITS)


def to_minor(amount: Decimal, currency: str | None) -> int:
    """Rounds half away from zero, so a credit note mirrors its invoice."""
    return int(amount.scaleb(minor_digits(currency)).to_integral_value(ROUND_HALF_UP))


def to_major(minor: int, currency: str | None) -> Decimal:
    return Decimal(minor).scaleb(-minor_digits(currency))


def format_money(minor: int | None, currency: str | None) -> str:
    return "" if minor is None else f"{to_major(minor, currency):,} {currency or ''}".rstrip()
