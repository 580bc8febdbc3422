"""The invoice's own number."""

import re
from dataclasses import replace

from invoice_assets.extraction.candidates.spans import Candidate
from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.extraction.ranking.choice import Choice, caption, first_choice, no_choice
from invoice_assets.extraction.ranking.ranking import NEGLIGIBLE, Ranking
from invoice_assets.values.text import squeezed

LABELS = ("invoice_number", "credit_number", "document_number", "invoice_title", "credit_title", "number")
OTHER_LABELS = ("delivery_number", "order_number", "any_order_number", "other_number", "tax_id")
INVOICE_PREFIX = re.compile(r"(?i)[A-Z]{0,4}INV|FA")
FURTHER_GROUPS = re.compile(r" [A-Z]{1,3} \d{2,}$")
LONE_CODE = re.compile(r"(?=[A-Z/-]*\d)[A-Z\d][A-Z\d/-]{2,}$")
# A guess that is held saves a clerk some typing, even when it is more likely wrong than right.
WORTH_SHOWING = 0.05
CLEAR_CONFIDENCE, CERTAIN_CONFIDENCE = 0.95, 0.97
POOR_PAGE_SHARE = 0.25


def choose_number(ranking: Ranking) -> Choice[str]:
    options = ranking.options("invoice_id", lambda candidate: squeezed(candidate.text))
    if not options or options[0].chance < WORTH_SHOWING:
        return no_choice(options, _text)
    sheet, best = ranking.sheet, options[0].candidate
    before = [label.concepts for label in best.cell.labels if label.end <= best.start]
    if options[0].chance < 0.5 and before and "other_number" in before[-1]:
        return no_choice(options, _text)
    choice = first_choice(ranking, "invoice_id", options, _text, LABELS)
    if best.cell.text[best.end :] in ("-", "/") and (below := sheet.under(best.cell, lines=1)):
        whole = best.cell.text[best.start :] + below.text if LONE_CODE.match(below.text) else best.text
        return replace(choice, value=whole, doubt=f"{best.text} may be only the start of the number")
    if FURTHER_GROUPS.match(best.cell.text, best.end) and all(label.start < best.end for label in best.cell.labels):
        return replace(choice, doubt=f"{best.text} may be only the start of the number")
    again = re.compile(rf"(?<![\w.,/-]){re.escape(best.text)}(?![\w/-]|[.,]\d)")
    printings = [cell for cell in sheet.cells if cell is best.cell or again.search(cell.text)]
    # Two unclear printings may well be misread alike.
    is_repeated = len(best.text) > 3 and len(printings) > 1 and any(cell.is_clear for cell in printings)
    doubt = (
        _next_in_list(sheet, best) or _namesake(ranking, best) or (None if is_repeated else _misreading(sheet, best))
    )
    if not (choice.is_labelled or INVOICE_PREFIX.match(best.text)) and (label := caption(ranking, best, ["reference"])):
        doubt = f'{best.text} is labelled only "{label}", which may not be the invoice\'s number'
    if (
        not choice.is_labelled
        and (label := caption(ranking, best, OTHER_LABELS))
        and (rival := _labelled(ranking, best))
    ):
        doubt = f'{best.text} is labelled "{label}", and the invoice\'s number may be {rival.text}'
    return replace(choice, doubt=doubt, is_repeated=is_repeated)


def _labelled(ranking: Ranking, chosen: Candidate) -> Candidate | None:
    """Another code, under a caption that calls it the invoice's number."""
    others = (c for c in ranking.likely("invoice_id", above=NEGLIGIBLE) if c.is_cell and chosen.text not in c.text)
    return next((other for other in others if caption(ranking, other, ["invoice_number"])), None)


def _next_in_list(sheet: Sheet, number: Candidate) -> str | None:
    """A number of the same shape in the next row, where each row has its own amount."""
    below = sheet.under(number.cell, lines=1.5)
    if below is None or below.text == number.text or _shape(number.text) != _shape(below.text):
        return None
    has_amounts = all(any(n.is_money for n in sheet.rows[cell.row].numbers) for cell in (number.cell, below))
    return f"The page lists several invoices, such as {number.text} and {below.text}" if has_amounts else None


def _namesake(ranking: Ranking, number: Candidate) -> str | None:
    """Another number under the same caption: one beside it, or a second printing that was read differently."""
    from rapidfuzz.distance import Levenshtein  # slow to import

    if not (label := caption(ranking, number, ["invoice_number"])):
        return None
    for other in ranking.candidates:
        if not other.is_code or other.cell is number.cell or squeezed(other.text) == squeezed(number.text):
            continue
        is_beside = other.cell.row == number.cell.row and _shape(other.cell.text) == _shape(number.cell.text)
        is_misread = number.cell.is_ocr and len(number.text) > 4 and Levenshtein.distance(other.text, number.text) == 1
        if (is_beside or is_misread) and caption(ranking, other, ["invoice_number"]) == label:
            return f'Both {number.text} and {other.text} are labelled "{label}"'
    return None


def _shape(code: str) -> str:
    return re.sub(r"\d", "0", code)


def _misreading(sheet: Sheet, number: Candidate) -> str | None:
    """No arithmetic checks a number, so it must be read clearly; and beyond doubt where much else is unclear."""
    cell, text = number.cell, _text(number)
    if cell.is_cut_off and (number.start == 0 or number.end == len(cell.text)):
        return "The number runs off the edge of the image"
    for reading in cell.line.alternatives:
        if squeezed(text) not in squeezed(reading.replace("l", "I") if text.isupper() else reading):
            return f'The number may also be read as "{reading}"'
    least = CERTAIN_CONFIDENCE if sheet.unclear_share > POOR_PAGE_SHARE else CLEAR_CONFIDENCE
    return "The number is hard to read" if cell.line.confidence < least else None


def _text(number: Candidate) -> str:
    """Among capitals, a small L that OCR gives can only be a capital I."""
    capitals = number.text.replace("l", "I")
    return capitals if number.cell.is_ocr and number.text.replace("l", "").isupper() else number.text
