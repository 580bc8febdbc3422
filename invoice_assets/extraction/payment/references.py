"""The reference that a payment is to quote."""

import re
from collections.abc import Iterator

from invoice_assets.extraction.layout.places import Found, Place
from invoice_assets.extraction.layout.sentences import Prose, Sentence
from invoice_assets.extraction.payment.ibans import IBAN

# Belgium's structured communication, and the ISO 11649 creditor reference.
STRUCTURED = re.compile(r"([+*]{3}) ?\d{3} ?/ ?\d{4} ?/ ?\d{5} ?\1|\bRF\d\d(?: ?[A-Z\d]{4}){1,5}(?: ?[A-Z\d]{1,3})?\b")
REFERENCE = re.compile(r"(?:[A-Z]{1,5} )?(?=[\w./-]*\d)[^\W_](?:[\w./-]*[^\W_])?(?: \d+\b(?![.,/]\d| [^\W\d]))*")
SHORTEST = 3
BANK_DETAILS_LINES = 4


def find_payment_reference(prose: Prose) -> Found[str] | None:
    for cell in prose.sheet.cells:
        if (found := STRUCTURED.search(cell.text)) and (found[1] or _has_right_check_digits(found[0])):
            return Found(found[0], cell.evidence("Shaped like a payment reference", *found.span()))
    return next(_labelled(prose), None)


def _has_right_check_digits(reference: str) -> bool:
    from stdnum import iso11649

    return iso11649.is_valid(reference)


def _labelled(prose: Prose) -> Iterator[Found[str]]:
    """A plain "Reference" counts only under or beside the bank details."""
    plain = [(sentence, phrase) for sentence, phrase in prose.saying("reference") if _is_with_account(prose, sentence)]
    for sentence, phrase in (*prose.saying("payment_reference"), *plain):
        for place in prose.places_after(sentence, phrase):
            if found := _reference_at(place):
                reason = f'Labelled "{sentence.text[phrase.start : phrase.end]}"'
                yield Found(found[0], place.cell.evidence(reason, *found.span()))


def _is_with_account(prose: Prose, sentence: Sentence) -> bool:
    cells = [sentence.cell]
    while len(cells) <= BANK_DETAILS_LINES and (above := prose.sheet.over(cells[-1], lines=2)):
        cells.append(above)
    has_iban = any(IBAN.search(cell.text) or "IBAN" in cell.text for cell in cells)
    return has_iban or any(s.concepts & {"bank_code", "bank_account"} for c in cells for s in prose.sentences_of(c))


def _reference_at(place: Place) -> re.Match[str] | None:
    cell = place.cell
    found = REFERENCE.match(cell.text, place.start)
    if not found or len(found[0]) < SHORTEST:
        return None
    others = [(d.start, d.end) for d in cell.dates] + [(n.start, n.end) for n in cell.numbers if n.is_money]
    return None if any(start <= found.start() and found.end() <= end for start, end in others) else found
