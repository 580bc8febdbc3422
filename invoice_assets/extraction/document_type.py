"""What kind of document it is, from its title."""

from dataclasses import dataclass

from invoice_assets.extraction.labelled_values import Found, is_qualified
from invoice_assets.extraction.layout import Cell, Sheet, count_letters
from invoice_assets.extraction.vocabulary import Label
from invoice_assets.model.invoice import DocumentType, Evidence

TYPES: dict[str, DocumentType] = {
    "credit_title": "credit_note",
    "credit_number": "credit_note",
    "invoice_title": "invoice",
    "invoice_number": "invoice",
    "either_title": "invoice",
    "other_title": "other",
    "receipt_title": "other",
    "proforma_title": "other",
}
# These name a document that an invoice refers to as often as they name the document itself.
REFERENCES = frozenset({"order_number", "any_order_number", "delivery_number"})
TITLE_WORDS = frozenset({*TYPES, "title_filler", "number", "date", "cited_number"})
LEAST_SCORE = 1.0
CLEAR_TITLE = 3.0
# Further down than this, a second title heads a tear-off slip or a section.
HEADING_DEPTH = 150


@dataclass(frozen=True)
class Title:
    type: DocumentType
    cell: Cell
    score: float


def find_titles(sheet: Sheet) -> list[Title]:
    """The likeliest first."""
    titles = [
        Title(kind, cell, _score(sheet, cell, label, concept))
        for concept, kind in TYPES.items()
        for cell, label in sheet.labelled(concept)
    ]
    return sorted((title for title in titles if title.score >= LEAST_SCORE), key=lambda title: -title.score)


def find_document_type(sheet: Sheet) -> Found[DocumentType]:
    titles = find_titles(sheet)
    if disclaimers := sheet.labelled("disclaimer"):
        return Found("other", disclaimers[0][0].evidence("The page says that it is no invoice"))
    if not titles:
        evidence = Evidence(None, None, "", "Assumed: the page has no title")
        return Found("invoice", evidence, "Nothing on the page calls it an invoice")
    best = next(
        (t for t in titles if "proforma_title" in t.cell.concepts and t.score > CLEAR_TITLE and t.type == "other"),
        titles[0],
    )
    if "proforma_title" in best.cell.concepts:
        return Found("other", best.cell.evidence("The title"))
    if "either_title" in best.cell.concepts:
        return Found(
            best.type, best.cell.evidence("The title"), f'"{best.cell.text}" may be a credit note or a sale on credit'
        )
    rivals = [title for title in titles if title.type != best.type and title.score > max(best.score - 1, CLEAR_TITLE)]
    rivals = [title for title in rivals if title.cell.middle < best.cell.middle + HEADING_DEPTH]
    doubt = f'It is headed both "{best.cell.text}" and "{rivals[0].cell.text}"' if rivals else None
    return Found(best.type, best.cell.evidence("The title"), doubt)


def has_heading(sheet: Sheet) -> bool:
    """A title proper, rather than just the label of the invoice's number."""
    return any(
        title.score >= CLEAR_TITLE
        and ("invoice_title" in title.cell.concepts or title.cell.height > 1.2 * sheet.text_height)
        for title in find_titles(sheet)
    )


def _score(sheet: Sheet, cell: Cell, label: Label, concept: str) -> float:
    size = min(cell.height / sheet.text_height, 2.5)
    titled = [other for other in cell.labels if other.concepts & TITLE_WORDS]
    words = " ".join(word for word in cell.text.split() if not any(map(str.isdigit, word)))
    strays = count_letters(words) - sum(count_letters(cell.text[other.start : other.end]) for other in titled)
    is_large = size > 1.25
    if _follows_other_title(cell, label):
        return 0
    is_subject_line = cell.opens_with(label) and strays < 25 and len(sheet.rows[cell.row].cells) == 1
    if (
        strays > 4
        and not is_large
        and not (is_subject_line and cell.box.top < 0.45 * cell.view.height and cell.text[-1] != ".")
    ):
        return 1.2 if concept.endswith("_number") or concept == "invoice_title" else 0
    score = 2 + 2 * size - (strays > 4) - 0.5 * is_qualified(cell, label) - 1.5 * cell.box.top / cell.view.height
    if cell.page != sheet.pages[0].view.number:
        score -= 2.5
    if concept.endswith("_number"):
        score -= 0.3 if is_large else 1.2
    elif concept == "receipt_title":
        score -= 0.8
    elif concept == "other_title" and not is_large and _is_field(sheet, cell, label):
        score -= 2.5
    if concept.startswith(("credit", "proforma")):
        score += 1.1  # the narrower name wins, as in "Invoice (pro forma)"
    elif concept in ("other_title", "receipt_title") and "invoice_title" in cell.concepts and "/" in cell.text:
        score -= 1.5  # "Delivery note / Invoice" is both
    return score


def _is_field(sheet: Sheet, cell: Cell, label: Label) -> bool:
    """It captions a reference, or heads a column, rather than the page."""
    right = sheet.right_of(cell)
    has_value = right is not None and right.box.left - cell.box.right < 150 and any(map(str.isdigit, right.text))
    return (
        bool(label.concepts & REFERENCES)
        or cell.text.endswith(":")
        or has_value
        or (any(map(str.isdigit, cell.text)) and "cited_number" not in cell.concepts)
        or len(sheet.rows[cell.row].cells) > 2
    )


def _follows_other_title(cell: Cell, label: Label) -> bool:
    """In "Reminder for invoice 12" or "Invoice for order 34", the second document is only referred to."""
    first = cell.labels[0]
    is_titled = cell.opens_with(first) and any(concept.endswith("_title") for concept in first.concepts)
    return is_titled and first is not label and count_letters(cell.text[first.end : label.start]) > 1
