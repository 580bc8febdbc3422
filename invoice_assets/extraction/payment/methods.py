"""How this invoice is or will be paid, as opposed to the ways that are offered."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from invoice_assets.extraction.layout.phrases import concepts_in, find_phrases
from invoice_assets.extraction.layout.places import Found, Place, places_for
from invoice_assets.extraction.layout.sentences import HEDGES, Prose, Sentence
from invoice_assets.extraction.layout.sheet import Cell
from invoice_assets.model.invoice import PaymentMethod

# Where a page states several, the first of these counts: paying what is also collected pays it twice.
METHODS: tuple[PaymentMethod, ...] = ("direct_debit", "card", "cash", "transfer")
WAYS = frozenset({*METHODS, "other_method"})
CLAUSE = re.compile(r"(?:[^,;–—(]|,(?=\d))+")
MASKED_CARD = re.compile(r"(?:[*•xX]{2,}[ -]?)+\d{4}\b")
LONGEST_HEADING = 60

Stated = tuple[str, Sentence]


def find_payment_method(
    prose: Prose, table_rows: set[int], payments: Mapping[int, bool]
) -> Found[PaymentMethod] | None:
    """`payments` says of each row with one whether it is of the whole invoice. Items and part payments say nothing."""
    paid_rows = {row for row, is_whole in payments.items() if is_whole}
    other_rows = (table_rows | payments.keys()) - paid_rows
    sentences = [s for s in prose.sentences if s.concepts and s.cell.row not in other_rows]
    stated = [(way, s) for s in sentences for way in _stated_ways(s, s.cell.row in paid_rows)]
    for found in ([*_in_fields(prose, other_rows), *stated], list(_unrivalled(prose, sentences))):
        for method in METHODS:
            if sentence := next((sentence for way, sentence in found if way == method), None):
                return Found(method, sentence.evidence("The page says how it is paid"))
    return None


def _ways(concepts: Iterable[str]) -> set[str]:
    """What is debited or collected from an account is a direct debit, unless a card is named."""
    named = set(concepts)
    is_debit = "debited" in named or {"collected", "buyer_account"} <= named
    return (named & WAYS) | ({"direct_debit"} if is_debit and "card" not in named else set())


def _stated_ways(sentence: Sentence, is_payment: bool) -> Iterator[str]:
    if sentence.concepts & {"condition", "earlier", "deposit"}:
        return
    is_stated = is_payment or bool(sentence.concepts & {"stated", "collected", "debited"})
    for clause in CLAUSE.finditer(sentence.text):
        concepts = {c for p in sentence.phrases if clause.start() <= p.start < clause.end() for c in p.concepts}
        ways = _ways(concepts)
        if "offer" in concepts or ("card" in ways and "%" in clause[0]):
            return
        is_charged = "card" in ways and ("card_ending" in concepts or MASKED_CARD.search(clause[0]))
        if len(ways) == 1 and "negation" not in concepts and (is_stated or is_charged):
            yield from ways


def _in_fields(prose: Prose, other_rows: set[int]) -> Iterator[Stated]:
    sheet = prose.sheet
    for sentence, phrase in prose.saying("method_field"):
        is_verb = "stated" in phrase.concepts and (phrase.start > 0 or sentence.cell.row in other_rows)
        if not is_verb and not sentence.before(phrase) & HEDGES:
            yield from _value(prose, sentence.text[phrase.start : phrase.end], prose.places_after(sentence, phrase))
    for cell, label in sheet.labelled("terms"):
        for way, sentence in _value(prose, "", places_for(sheet, cell, label)):
            # As terms of payment, "cash" means only "at once".
            if way != "cash" and len(sentence.text) <= LONGEST_HEADING and not sentence.concepts & HEDGES:
                yield way, sentence


def _value(prose: Prose, caption: str, places: Iterable[Place]) -> Iterator[Stated]:
    """The one way that a field names. Its caption may be all that shows the language."""
    for place in places:
        phrases = find_phrases(f"{caption}: {place.cell.text[place.start :]}", prose.sheet.label_languages)
        concepts = {concept for phrase in phrases if phrase.start > len(caption) for concept in phrase.concepts}
        if ways := _ways(concepts):
            if len(ways) == 1 and not concepts & HEDGES and not _is_choice(prose, place, ways):
                yield ways.pop(), prose.sentence_at(place.cell, place.start)[0]
            return


def _is_choice(prose: Prose, place: Place, ways: set[str]) -> bool:
    """Another way stands next to it, as in a list or a row of tick boxes."""
    sheet = prose.sheet
    neighbours = (sheet.right_of(place.cell), sheet.under(place.cell, lines=1.2) if place.cost >= 1 else None)
    return any(_ways(concepts_in(cell.text, sheet.label_languages)) - ways for cell in neighbours if cell)


def _unrivalled(prose: Prose, sentences: Sequence[Sentence]) -> Iterator[Stated]:
    """A heading, a mandate's number or a request shows the way only where the page speaks of no other."""
    mentions = [(way, s) for s in sentences for way in _ways(s.concepts) if "negation" not in s.concepts]
    if all(way != "transfer" for way, _ in mentions):
        for sentence, phrase in prose.saying("mandate"):
            if not sentence.concepts & HEDGES and any(map(_has_code, prose.places_after(sentence, phrase))):
                yield "direct_debit", sentence
    ways = {way for way, _ in mentions}
    if len(ways) > 1 or any(s.concepts & HEDGES and _ways(s.concepts) & ways for s in sentences):
        return
    for way, sentence in mentions:
        is_named = "payment_by" in sentence.concepts and (
            way == "direct_debit" or len(sentence.text) <= LONGEST_HEADING
        )
        is_heading = way == "direct_debit" and _is_alone(sentence.cell, sentence)
        if "earlier" not in sentence.concepts and (way == "transfer" or is_named or is_heading):
            yield way, sentence


def _has_code(place: Place) -> bool:
    return place.cost < 1.5 and re.match(r"\S*\d", place.cell.text[place.start :]) is not None


def _is_alone(cell: Cell, sentence: Sentence) -> bool:
    """The cell has no other words than the name of the way, or than those of a due date."""
    named = sum(len(phrase.key) for phrase in sentence.saying("direct_debit"))
    return cell.letters <= named + 4 or "due_date" in cell.concepts
