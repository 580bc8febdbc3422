"""Words by which an invoice says that it replaces or revises an earlier one, and that one's number."""

from collections.abc import Iterator, Sequence
from itertools import chain

from invoice_assets.extraction.header.references import codes_at
from invoice_assets.extraction.layout.places import Found, Place
from invoice_assets.extraction.layout.sentences import HEDGES, Prose, Sentence
from invoice_assets.extraction.layout.sheet import Sheet, count_letters
from invoice_assets.extraction.layout.vocabulary import Label
from invoice_assets.model.pages import Box, Line, Page, PageView
from invoice_assets.values.months import month_named
from invoice_assets.values.text import squeezed

# In characters: "replaces our earlier tax invoice", and "invoice of 3 March 2026, number".
FARTHEST_OBJECT = 35
FARTHEST_NUMBER = 40
LONGEST_TITLE = 60
LONGEST_NOTE = 1_000
MOST_NOTES = 20
TOP_SHARE = 0.6


def find_replacement(prose: Prose, own_id: str | None, table_rows: set[int]) -> tuple[Found[str] | None, ...]:
    """The notice and the cited number. Either may be missing."""
    claims = list(_claims(prose, table_rows))
    fields = [(sentence, noun) for sentence, _ in claims for noun in sentence.saying("invoice")]
    fields += [field for field in prose.saying("original_invoice") if not field[0].concepts & HEDGES]
    numbers = (number for claim in chain(claims, fields) for number in _numbers_after(prose, *claim))
    cited = next((number for number in numbers if squeezed(number.value) != squeezed(own_id or "")), None)
    if not claims:
        return None, cited
    sentence = claims[0][0]
    return Found(sentence.text, sentence.evidence("The page says that it replaces an invoice")), cited


def replacement_in_note(notes: Sequence[str]) -> tuple[str | None, str | None]:
    """The same from an e-invoice's notes, set as the lines of a page."""
    lines = [
        Line(note[:LONGEST_NOTE], Box(0, 40 * row, 500, 40 * row + 10), ())
        for row, note in enumerate(notes[:MOST_NOTES])
    ]
    notice, cited = find_replacement(Prose(Sheet([Page(PageView(1, 600, 800), tuple(lines))])), None, set())
    return (notice.value, cited.value if cited else None) if notice else (None, None)


def _claims(prose: Prose, table_rows: set[int]) -> Iterator[tuple[Sentence, Label]]:
    """Each with the phrase after which the earlier invoice's number would stand."""
    for sentence, phrase in prose.saying("replaces", "revised", "revised_mark"):
        before = sentence.before(phrase)
        if before & HEDGES or "condition" in sentence.concepts:
            continue
        if phrase.concepts & {"revised_mark"} and _is_mark(sentence, phrase, table_rows):
            yield sentence, phrase
        elif "revised" in phrase.concepts:
            is_title = len(sentence.text) <= LONGEST_TITLE or "this_document" in before
            if is_title and sentence.cell.row not in table_rows:
                yield sentence, phrase
        elif "replaces" in phrase.concepts:
            following = sentence.saying("invoice", "original_invoice", "other_document", "proforma", "negation")
            thing = next((other for other in following if 0 <= other.start - phrase.end <= FARTHEST_OBJECT), None)
            if thing and thing.concepts & {"invoice", "original_invoice"}:
                yield sentence, thing
            elif thing is None and _is_of_this_invoice(prose, sentence, phrase, table_rows):
                yield sentence, phrase


def _is_mark(sentence: Sentence, phrase: Label, table_rows: set[int]) -> bool:
    """Such as "Revised", alone or beside the title. At the foot of the page it is a form's own revision."""
    cell = sentence.cell
    others = sum(len(other.key) for other in sentence.saying("invoice"))
    is_alone = count_letters(sentence.text) <= len(phrase.key) + others
    return is_alone and cell.row not in table_rows and cell.middle < cell.view.height * TOP_SHARE


def _is_of_this_invoice(prose: Prose, sentence: Sentence, phrase: Label, table_rows: set[int]) -> bool:
    """With no noun after it: "This invoice replaces A-1", or the field "Supersedes: A-1"."""
    before = sentence.before(phrase)
    is_field = phrase.start == 0 and sentence.cell.row not in table_rows and "other_document" not in sentence.concepts
    if "other_document" in before or not (is_field or before & {"invoice", "this_document"}):
        return False
    return "earlier" in sentence.concepts or any(codes_at(p) for p in prose.places_after(sentence, phrase))


def _numbers_after(prose: Prose, sentence: Sentence, phrase: Label) -> Iterator[Found[str]]:
    reach = range(phrase.end, min(phrase.end + FARTHEST_NUMBER, len(sentence.text)))
    places = [Place(*sentence.locate(offset), 0.0) for offset in reach if sentence.text[offset - 1] in " #:.°º("]
    if phrase.concepts.isdisjoint({"revised", "revised_mark"}):  # what stands beside a title is not about it
        places += prose.places_after(sentence, phrase)
    for place in places:
        cell, word_before = place.cell, "".join(place.cell.text[: place.start].split()[-1:])
        is_dated = any(printed.start <= place.start < printed.end for printed in cell.dates)
        is_label = any(label.start == place.start and "number" in label.concepts for label in cell.labels)
        if is_dated or is_label or month_named(word_before, prose.sheet.label_languages):
            continue
        for code in codes_at(place)[:1]:
            yield Found(code.value, place.cell.evidence("The invoice that it replaces", code.start, code.end))
