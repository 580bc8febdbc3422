"""What kind of document it is, from its title."""

import re
from dataclasses import dataclass
from itertools import islice

from invoice_assets.extraction.labelled_values import Found, is_qualified, places_for
from invoice_assets.extraction.layout import Cell, Sheet, count_letters
from invoice_assets.extraction.vocabulary import Label
from invoice_assets.model.invoice import DocumentType, Evidence

TYPES: dict[str, DocumentType] = {
    "credit_title": "credit_note",
    "credit_number": "credit_note",
    "credit_word": "credit_note",
    "invoice_title": "invoice",
    "invoice_number": "invoice",
    "either_title": "invoice",
    "other_title": "other",
    "other_title_opening": "other",
    "receipt_title": "other",
    "proforma_title": "other",
}
# These name a document that an invoice refers to as often as they name the document itself.
REFERENCES = frozenset({"order_number", "any_order_number", "delivery_number"})
TITLE_WORDS = frozenset({*TYPES, "title_filler", "number", "date", "cited_number"})
# In EN 16931, FatturaPA and the Mexican CFDI.
CREDIT_CODE = re.compile(r"(?i)(?:381|TD0[48]|(?:E\W+)?Egreso)\b")
LEAST_SCORE = 1.0
MENTIONED = 1.2
CLEAR_TITLE = 3.0
LARGE = 1.25
# Further down than this, a second title heads a tear-off slip or a section.
HEADING_DEPTH = 150


@dataclass(frozen=True)
class Title:
    concept: str
    cell: Cell
    score: float

    @property
    def type(self) -> DocumentType:
        return TYPES[self.concept]


def find_titles(sheet: Sheet) -> list[Title]:
    """The likeliest first."""
    titles = [
        Title(concept, cell, _score(sheet, cell, label, concept))
        for concept in TYPES
        for cell, label in sheet.labelled(concept)
    ]
    return sorted((title for title in titles if title.score >= LEAST_SCORE), key=lambda title: -title.score)


def find_document_type(sheet: Sheet) -> Found[DocumentType]:
    if disclaimers := sheet.labelled("disclaimer"):
        return Found("other", disclaimers[0][0].evidence("The page says that it is no invoice"))
    if stated := _stated_credit(sheet):
        return Found("credit_note", stated.evidence("Given as the type of the document"))
    titles = find_titles(sheet)
    if not titles:
        evidence = Evidence(None, None, "", "Assumed: the page has no title")
        return Found("invoice", evidence, "Nothing on the page calls it an invoice")
    proformas = (title for title in titles if title.concept == "proforma_title" and title.score > CLEAR_TITLE)
    best = next(proformas, titles[0])
    if best.concept == "receipt_title" and any(title.concept == "invoice_number" for title in titles):
        return Found("invoice", best.cell.evidence("The title"), "It is headed as a receipt, but has an invoice number")
    return Found(best.type, best.cell.evidence("The title"), _doubt(sheet, best, titles))


def _stated_credit(sheet: Sheet) -> Cell | None:
    """A printed e-invoice is headed "Invoice" whatever it is, and gives its type in a field."""
    for cell, label in sheet.labelled("type_field"):
        for place in islice(places_for(sheet, cell, label), 2):
            labels = [other for other in place.cell.labels if other.start >= place.start]
            is_named = bool(labels) and "credit_title" in labels[0].concepts
            if is_named or CREDIT_CODE.match(place.cell.text, place.start):
                return place.cell
    return None


def _doubt(sheet: Sheet, best: Title, titles: list[Title]) -> str | None:
    if void := next((cell for cell, _ in sheet.labelled("void") if cell.label_share > 0.9), None):
        return f'It is marked "{void.text}"'
    if best.concept == "either_title":
        return f'"{best.cell.text}" may be a credit note or a sale on credit'
    if best.score <= MENTIONED and not best.concept.endswith("_number"):
        return "The page mentions an invoice, but has no such title"
    for title in titles:
        is_rival = title.type != best.type and title.score > max(best.score - 1, CLEAR_TITLE)
        reach = HEADING_DEPTH if title.cell.height > LARGE * sheet.text_height else HEADING_DEPTH / 3
        if is_rival and title.cell.middle < best.cell.middle + reach:
            return f'It is headed both "{best.cell.text}" and "{title.cell.text}"'
    return None


def has_heading(sheet: Sheet) -> bool:
    """A title proper, rather than just the label of the invoice's number."""
    clear = (title for title in find_titles(sheet) if title.score >= CLEAR_TITLE)
    return any(title.concept == "invoice_title" or title.cell.height > LARGE * sheet.text_height for title in clear)


def _score(sheet: Sheet, cell: Cell, label: Label, concept: str) -> float:
    if _follows_other_title(cell, label):
        return 0
    size, depth = min(cell.height / sheet.text_height, 2.5), cell.box.top / cell.view.height
    strays = _stray_letters(cell)
    is_subject_line = cell.opens_with(label) and strays < 25 and len(sheet.rows[cell.row].cells) == 1 and depth < 0.45
    if concept == "credit_word" and (size <= LARGE or len(cell.labels) > 1 or strays):
        return 0
    if size <= LARGE and concept == "other_title_opening":
        return LEAST_SCORE * cell.opens_with(label) * (not label.concepts & REFERENCES)
    ends_letterhead = label.end == len(cell.text) and cell.text[label.start :].isupper() and depth < 0.15
    if size <= LARGE and strays > 4 and not (is_subject_line and cell.text[-1] != ".") and not ends_letterhead:
        return MENTIONED if concept.endswith("_number") or concept == "invoice_title" else 0
    score = 2 + 2 * size - (strays > 4) - 0.5 * is_qualified(cell, label) - 1.5 * depth
    score -= 2.5 * (cell.page != sheet.pages[0].view.number)
    return score + _leaning(sheet, cell, label, concept, size > LARGE)


def _stray_letters(cell: Cell) -> int:
    """Those that are neither in the words of a title nor in a number."""
    words = " ".join(word for word in cell.text.split() if not any(map(str.isdigit, word)))
    titled = (cell.text[label.start : label.end] for label in cell.labels if label.concepts & TITLE_WORDS)
    return count_letters(words) - sum(map(count_letters, titled))


def _leaning(sheet: Sheet, cell: Cell, label: Label, concept: str, is_large: bool) -> float:
    """A title outweighs a label, and the narrower name wins, as in "Invoice (pro forma)"."""
    leaning = 1.1 if concept.startswith(("credit", "proforma")) else 0.0
    if concept.endswith(("_number", "_opening")):
        return leaning - (0.3 if is_large else 1.2)
    row = sheet.rows[cell.row]
    is_tabulated = any(number.is_money for number in row.numbers) or (len(row.cells) > 3 and not cell.numbers)
    if is_tabulated and not is_large and concept != "invoice_title":
        return -2.5  # an item, or the heading of a column
    if concept not in ("other_title", "receipt_title"):
        return leaning
    if "invoice_title" in cell.concepts and "/" in cell.text:
        return -2.5  # "Delivery note / Invoice" is both
    if concept == "receipt_title":
        return -0.8
    return -2.5 if not is_large and _is_field(sheet, cell, label) else 0


def _is_field(sheet: Sheet, cell: Cell, label: Label) -> bool:
    """It captions a reference, or heads a column, rather than the page."""
    right = sheet.right_of(cell)
    has_value = right is not None and right.box.left - cell.box.right < 150 and any(map(str.isdigit, right.text))
    has_number = any(map(str.isdigit, cell.text)) and "cited_number" not in cell.concepts
    is_in_grid = len(sheet.rows[cell.row].cells) > 2
    return bool(label.concepts & REFERENCES) or cell.text.endswith(":") or has_value or has_number or is_in_grid


def _follows_other_title(cell: Cell, label: Label) -> bool:
    """In "Reminder for invoice 12" or "Invoice for order 34", the second document is only referred to."""
    first = cell.labels[0]
    is_titled = cell.opens_with(first) and any(concept.endswith("_title") for concept in first.concepts)
    return is_titled and first is not label and count_letters(cell.text[first.end : label.start]) > 1
