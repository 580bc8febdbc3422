"""What the text of a QR code says, if it is a Swiss QR-bill, an EPC code (GiroCode) or India's signed GST code."""

import base64
import json
import re
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from invoice_assets.values.accounts import compact

# The EPC prescribes a point, but some programs write a comma.
AMOUNT = re.compile(r"\d{1,14}(?:[.,]\d{0,8})?", re.ASCII)
CURRENCY = re.compile(r"[A-Z]{3}")
SIGNED_TOKEN = re.compile(r"[\w=-]+\.([\w=-]+)\.[\w=-]+", re.ASCII)


@dataclass(frozen=True)
class Transfer:
    account: str
    amount: Decimal | None
    """None where the payer fills it in."""
    currency: str | None


@dataclass(frozen=True)
class Registration:
    """What India's invoice registration portal recorded. Its signature is not checked."""

    seller_gstin: str
    number: str
    day: date
    total: Decimal | None
    """In rupees."""
    is_credit_note: bool


def parse_code(text: str) -> Transfer | Registration | None:
    # A name may hold characters that `splitlines` breaks at. Empty lines at the end may be left out.
    lines = [line.strip() for line in re.split(r"\r\n|\r|\n", text.lstrip("\ufeff \r\n"))] + [""] * 20
    if lines[0] == "SPC" and lines[1].startswith("02"):
        return _transfer(lines[3], lines[18], lines[19])
    if lines[0] == "BCD" and lines[3] in ("SCT", "INST"):
        return _transfer(lines[6], lines[7][3:], lines[7][:3])
    token = SIGNED_TOKEN.fullmatch(text.strip())
    return _registration(token[1]) if token else None


def _transfer(account: str, amount: str, currency: str) -> Transfer | None:
    if not compact(account):
        return None
    if not CURRENCY.fullmatch(currency):
        return Transfer(compact(account), None, None)
    return Transfer(compact(account), _amount(amount) or None, currency)


def _amount(text: str) -> Decimal | None:
    return Decimal(text.strip().replace(",", ".")) if AMOUNT.fullmatch(text.strip()) else None


def _registration(claims: str) -> Registration | None:
    """The token's `data` is JSON within a JSON string."""
    try:
        data = json.loads(json.loads(base64.urlsafe_b64decode(f"{claims}=="))["data"], parse_float=str)
        day = datetime.strptime(data["DocDt"], "%d/%m/%Y").date()
        total = _amount(str(data["TotInvVal"]))
        return Registration(compact(data["SellerGstin"]), str(data["DocNo"]), day, total, data["DocTyp"] == "CRN")
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
