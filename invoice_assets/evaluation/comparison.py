"""Compares an extracted invoice with its answer key, field by field.

The rules are those of the Invoice Extraction Benchmark, so that figures can be set beside other tools'. They share
no code with extraction or matching: a fault there must not excuse itself here. Only the list of legal forms is shared,
and not for the benchmark's keys, which have its own.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from difflib import SequenceMatcher
from typing import Any

from invoice_assets.evaluation.gold import AnswerKey, ExpectedLine
from invoice_assets.model.invoice import Invoice, InvoiceLine
from invoice_assets.values.accounts import first_iban
from invoice_assets.values.names import LEGAL_FORM

IGNORED_IN_NAMES = {
    "and", "the", "bv", "cc", "co", "company", "corp", "corporation", "gmbh", "inc", "kg", "limited", "llc", "ltd",
    "plc", "pty", "sarl", "sas",
}  # fmt: skip
ZERO_IF_ABSENT = ("tax", "shipping", "discount")
AMOUNTS = ("subtotal", "gross", "amount_due", *ZERO_IF_ABSENT)
LINE_TOLERANCE = Decimal("0.01")


@dataclass(frozen=True)
class WrongField:
    field: str
    expected: str | None
    found: str | None


def wrong_fields(answer: AnswerKey, invoice: Invoice | None) -> list[WrongField]:
    """With no invoice, every field of the answer is wrong."""
    wrong = []
    for field, expected in answer.expected.items():
        found = first_iban(invoice.bank_accounts) if invoice and field == "iban" else getattr(invoice, field, None)
        if invoice is None or not agrees(answer, field, found):
            wrong.append(WrongField(field, shown(expected), shown(found)))
    return wrong


def agrees(answer: AnswerKey, field: str, found: Any) -> bool:
    expected = answer.expected[field]
    if field == "lines":
        return line_f1(answer, found) == 1
    if field == "po_ids":
        wanted, got = set(map(squeezed, expected)), set(map(squeezed, found))
        return wanted <= got if answer.is_benchmark and wanted else wanted == got
    if field in ZERO_IF_ABSENT:
        expected, found = expected or Decimal(0), found or Decimal(0)
    if expected is None or found is None:
        return expected is found
    if field in AMOUNTS:
        return difference(answer, expected, found) == 0
    if field == "supplier_name":
        if not answer.is_benchmark:
            expected, found = LEGAL_FORM.sub("", expected), LEGAL_FORM.sub("", found)
        names = (expected, *answer.supplier_aliases)
        return any(is_similar(bare_name(name), bare_name(found), ratio=0.85, share=0.6) for name in names)
    if field == "invoice_id":
        return squeezed(expected) == squeezed(found)
    if field in ("supplier_tax_id", "iban"):
        return "".join(plain_words(expected)) == "".join(plain_words(found))
    return bool(expected == found)


def line_f1(answer: AnswerKey, found: Sequence[InvoiceLine]) -> float:
    expected = answer.expected["lines"]
    unpaired = list(found)
    for line in expected:
        if partner := next((other for other in unpaired if is_same_line(answer, line, other)), None):
            unpaired.remove(partner)
    paired = len(found) - len(unpaired)
    return 2 * paired / (len(found) + len(expected)) if found or expected else 1


def is_same_line(answer: AnswerKey, expected: ExpectedLine, found: InvoiceLine) -> bool:
    if found.amount is None:
        return False
    if min(difference(answer, amount, found.amount) for amount in (expected.amount, *expected.alt_amounts)) > (
        LINE_TOLERANCE
    ):
        return False
    wanted, got = (" ".join(plain_words(line.description or "")) for line in (expected, found))
    return is_similar(got, wanted, ratio=0.6, share=0.5)


def difference(answer: AnswerKey, expected: Decimal, found: Decimal) -> Decimal:
    if answer.is_benchmark and answer.document_type == "credit_note":
        expected, found = abs(expected), abs(found)
    return abs(expected - found)


def is_similar(one: str, other: str, *, ratio: float, share: float) -> bool:
    """Nearly the same, or one is a large enough `share` of the other."""
    short, long = sorted((one, other), key=len)
    if not short:
        return not long
    is_part = short in long and len(short) / len(long) >= share
    return is_part or SequenceMatcher(None, one, other).ratio() >= ratio


def plain_words(text: str) -> list[str]:
    letters = (letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", "".join(letters).casefold())


def bare_name(name: str) -> str:
    words = plain_words(name)
    return " ".join([word for word in words if word not in IGNORED_IN_NAMES] or words)


def squeezed(identifier: str) -> str:
    return "".join(identifier.replace("#", " ").replace(":", " ").split()).upper()


def shown(value: Any) -> str | None:
    if isinstance(value, tuple):
        return "; ".join(str(shown(item)) for item in value) or None
    if isinstance(value, ExpectedLine | InvoiceLine):
        return f"{value.description} = {value.amount}"
    return None if value is None else str(value)
