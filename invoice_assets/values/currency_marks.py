"""Currency codes and signs, and what each may mean."""

import re
from functools import cache

from invoice_assets.model.money import currency_digits

DOLLARS = (
    "USD CAD AUD NZD SGD HKD MXN NAD ARS CLP COP TWD UYU DOP JMD TTD BBD BSD BZD BMD FJD XCD KYD GYD BND LRD SBD SRD"
)
CROWNS = "SEK NOK DKK ISK"
RUPEES = "INR PKR LKR NPR MUR SCR"
SIGNS = {
    "$": DOLLARS, "kr": CROWNS, "Kr": CROWNS, "KR": CROWNS, "Rs": RUPEES, "RS": RUPEES, "₨": RUPEES, "¥": "JPY CNY",
    "￥": "JPY CNY", "K": "ZMW MWK PGK MMK", "P": "BWP PHP", "€": "EUR", "Euro": "EUR", "EURO": "EUR", "euro": "EUR",
    "euros": "EUR", "Euros": "EUR", "Eur": "EUR", "eur": "EUR", "usd": "USD", "£": "GBP", "₹": "INR", "US$": "USD",
    "U$S": "USD", "$US": "USD", "US $": "USD", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "CAN$": "CAD",
    "CDN$": "CAD", "NZ$": "NZD", "S$": "SGD", "SG$": "SGD", "HK$": "HKD", "N$": "NAD", "R$": "BRL", "MX$": "MXN",
    "NT$": "TWD", "RD$": "DOP", "R": "ZAR", "RM": "MYR", "Rp": "IDR", "zł": "PLN", "zl": "PLN", "ZŁ": "PLN",
    "Kč": "CZK", "Kc": "CZK", "KČ": "CZK", "Ft": "HUF", "lei": "RON", "Lei": "RON", "лв": "BGN", "Fr": "CHF",
    "SFr": "CHF", "Dkr": "DKK", "Nkr": "NOK", "Skr": "SEK", "₺": "TRY", "TL": "TRY", "₽": "RUB", "руб": "RUB",
    "₴": "UAH", "грн": "UAH", "₪": "ILS", "NIS": "ILS", "₩": "KRW", "원": "KRW", "円": "JPY", "元": "CNY", "RMB": "CNY",
    "฿": "THB", "₫": "VND", "₱": "PHP", "Php": "PHP", "₦": "NGN", "GH₵": "GHS", "₵": "GHS", "KSh": "KES", "Ksh": "KES",
    "KES": "KES", "TSh": "TZS", "USh": "UGX", "Dhs": "AED", "KD": "KWD", "BD": "BHD", "S/": "PEN", "৳": "BDT",
    "₡": "CRC", "₸": "KZT", "₾": "GEL", "E£": "EGP", "ZK": "ZMW", "FCFA": "XOF XAF", "DT": "TND",
    "£GB": "GBP", "$CA": "CAD",
    "AUS$": "AUD", "Aus $": "AUD", "kn": "HRK", "Kn": "HRK", "DM": "DEM", "FF": "FRF", "öS": "ATS", "hfl": "NLG",
    "Pts": "ESP", "Ptas": "ESP", "ptas": "ESP", "Sk": "SKK", "Lt": "LTL", "Ls": "LVL", "e": "EUR",
}  # fmt: skip
# These are also words, units or initials, so they count only beside an amount with decimals.
WORD_LIKE = frozenset({
    "R", "K", "P", "Fr", "Ft", "TL", "KD", "BD", "ALL", "AMD", "BAM", "BHD", "BOB", "CUP", "CVE", "GEL", "KGS", "MAD",
    "MOP", "PEN", "RON", "SOS", "TOP", "TRY", "DT", "DM", "FF", "kn", "Kn", "Pts", "Sk", "Lt", "Ls", "ATS", "DEM",
    "ESP", "PTE", "SIT", "MTL", "LVL", "LTL", "GRD", "e",
})  # fmt: skip
# After an amount, these are its unit or its tax code.
ONLY_BEFORE = frozenset({"R", "K", "P", "S/", "KGS", "CUP", "Lt", "Ls", "Pts"})
# Units of account, in which nobody is paid. CHE begins a Swiss tax ID.
FUNDS = frozenset({"BOV", "CHE", "CHW", "COU", "MXV", "USN", "UYI", "UYW"})
MARK = r"(?:US|Aus) \$|\$US|\$CA|£GB|U\$S|[A-Z]{0,3}[$£₵]|S/|[^\W\d_]{1,5}|[^\w\s.,:()-]"
BEFORE = re.compile(rf"(?<![^\W\d_])(?:([A-Z]{{3}}) ?[$€£]|({MARK}))\.?\s{{0,2}}$")
AFTER = re.compile(rf"\s?(?:[$€£] ?([A-Z]{{3}})|({MARK}))(?![^\W_])")
# Not as a part of a code, such as INV-USD-17 or RON2041.
ANYWHERE = re.compile(rf"(?<![^\W\d_])(?<!\w[-_])(?<!\d/)(?:{MARK})(?![^\W\d_]|(?<=[A-Z])[-/_]?\d+(?![.,]?\d)|[-_]\w)")
AMOUNT_STARTS = re.compile(r"[-−–(]?\d[\d ,.']*[.,]\d\d")
AMOUNT_ENDS = re.compile(r"(?:[.,]\d\d|[ .]\d{3})$")


@cache
def meanings() -> dict[str, tuple[str, ...]]:
    """By mark, the currencies that it may mean."""
    codes = {code: (code,) for code in currency_digits() if code not in FUNDS}
    return codes | {sign: tuple(listed.split()) for sign, listed in SIGNS.items()}


def mark_before(text: str, start: int) -> tuple[str | None, int]:
    """The mark that ends at `start`, and where it begins."""
    found = BEFORE.search(text, max(0, start - 8), start) if start else None
    if not found:
        return None, start
    if found[1] in meanings():
        return found[1], found.start()
    mark = found[2] or found[0].strip(". ")[-1]
    if mark not in meanings() or (mark in WORD_LIKE and not AMOUNT_STARTS.match(text, start)):
        return None, start
    return mark, text.rindex(mark, 0, start)


def mark_after(text: str, end: int) -> tuple[str | None, int]:
    """The mark that begins at `end`, and where it ends."""
    found = AFTER.match(text, end)
    if not found:
        return None, end
    if found[1] in meanings():
        return found[1], found.end()
    mark = found[2] or found[0].strip()[0]
    if mark not in meanings() or mark in ONLY_BEFORE or (mark in WORD_LIKE and not AMOUNT_ENDS.search(text, 0, end)):
        return None, end
    return mark, text.index(mark, end) + len(mark)


def marks_in(text: str) -> list[str]:
    """The marks that can be nothing else."""
    marks = [mark for mark in ANYWHERE.findall(text) if mark in meanings()]
    # After a label in small letters or in brackets, as in "Amount TRY" or "RATE (KD)", capitals are no word.
    is_tagged = re.search(r"(?:^|[a-z] |\()([A-Z]{2,3})\)?:?$", text)
    return [mark for mark in marks if mark not in WORD_LIKE or (is_tagged and is_tagged[1] == mark)]
