"""Money as SQL. Each expression reads the row's `currency_digits`."""

from collections import defaultdict

from invoice_assets.matching.expressions import sql_list
from invoice_assets.model.money import DEFAULT_DIGITS, currency_digits

NUMBER = "DECIMAL(24, 6)"
SCALE = "CAST(CASE currency_digits WHEN 2 THEN 100 WHEN 0 THEN 1 WHEN 3 THEN 1000 ELSE 10000 END AS DECIMAL(5, 0))"


def digits_of(currency: str) -> str:
    codes = defaultdict(list)
    for code, digits in currency_digits().items():
        if digits != DEFAULT_DIGITS:
            codes[digits].append(code)
    cases = " ".join(f"WHEN {currency} IN ({sql_list(found)}) THEN {digits}" for digits, found in codes.items())
    return f"CASE {cases} ELSE {DEFAULT_DIGITS} END"


def minor(amount: str) -> str:
    """Rounds half away from zero. Null where the amount is too large to store."""
    return f"try_cast(round(({amount}) * {SCALE}, 0) AS BIGINT)"


def major(amount_minor: str) -> str:
    return f"try_cast(CAST({amount_minor} AS DECIMAL(19, 0)) / {SCALE} AS {NUMBER})"


def factor(number: str) -> str:
    """A quantity or price, or null where it is so large, like a barcode read as one, that a product would overflow."""
    return f"CAST(try_cast({number} AS DECIMAL(18, 6)) AS {NUMBER})"


def product(left: str, right: str) -> str:
    return f"try_cast({left} * {right} AS {NUMBER})"


def ratio(part: str, whole: str) -> str:
    """A proportion, never an amount, so it may be a double. Null where the whole is zero."""
    return f"(double({part}) / nullif(double({whole}), 0))"
