"""The invoice's own number, and the orders, deliveries and invoices that it refers to."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from invoice_assets.extraction.labelled_values import Found, Place, is_qualified, places_for, printed_label
from invoice_assets.extraction.layout import Cell, Sheet
from invoice_assets.extraction.vocabulary import Label, squeezed

CODE = re.compile(r"(?:[A-Z]{1,5}[ .-]{1,3})?(?=[\w./-]*\d)[^\W_](?:[\w./\\-]*[^\W_])?")
# Further groups of the same code, as in "2024 / 017" or "RE 24 0017".
MORE_CODE = re.compile(r"(?: ?[/-] ?[A-Z\d][A-Z\d./-]*)+(?= |$)|(?: [A-Z]{0,3}\d[\dA-Z/-]*)+(?: [A-Z])?$| [A-Z]$")
LIST_SEPARATOR = re.compile(r"\s*(?:[,;&+]|and|und|et)\s*")
INVOICE_PREFIX = re.compile(r"[A-Z]{0,4}INV", re.IGNORECASE)
ORDER_CODE = re.compile(r"\bP\.?O[-#/ ]?\d[\w/-]{2,}")
PHONE_OR_POSTCODE = re.compile(r"(?:\d{3}[-. ])?\d{3}[-. ]\d{4}|0\d{2,4} \d{3,4} ?\d{3,4}|[A-Z]{1,2}\d\w? \d[A-Z]{2}")
ORDER_SHAPE = re.compile(r"P-?\d{4,}|45\d{8}")
INVOICE_WEIGHTS = {"invoice_number": 10, "invoice_title": 8, "document_number": 7.5, "number": 5, "reference": 3}
CREDIT_WEIGHTS = INVOICE_WEIGHTS | {"credit_number": 12, "credit_title": 11.5, "invoice_title": 4, "invoice_number": 7}
ORDER_WEIGHTS = {"order_number": 10, "any_order_number": 6, "buyer_reference": 5}
TRUSTED_SCORE = 5
LEAST_SCORE = 1.5
SURE_CONFIDENCE = 0.9
LEAST_CONFIDENCE = 0.6
NAMES_NUMBER = frozenset({"invoice_number", "credit_number", "document_number"})


@dataclass(frozen=True)
class Candidate:
    value: str
    cell: Cell
    start: int
    score: float
    label: str

    def found(self, doubt: str | None = None) -> Found[str]:
        evidence = self.cell.evidence(f"Labelled {self.label}", self.start, self.start + len(self.value))
        return Found(self.value, evidence, doubt)


def number_candidates(sheet: Sheet, is_credit: bool) -> list[Candidate]:
    """The likeliest first."""
    candidates = list(_candidates(sheet, CREDIT_WEIGHTS if is_credit else INVOICE_WEIGHTS))
    return sorted((c for c in candidates if c.score >= LEAST_SCORE), key=lambda c: (-c.score, c.cell.row))


def find_invoice_id(sheet: Sheet, is_credit: bool) -> Found[str] | None:
    candidates = number_candidates(sheet, is_credit)
    return candidates[0].found(_doubt(sheet, candidates[0], candidates[1:])) if candidates else None


def _doubt(sheet: Sheet, best: Candidate, others: list[Candidate]) -> str | None:
    if best.score < TRUSTED_SCORE:
        return f"{best.value} is labelled only {best.label}, which may not be the invoice's number"
    for other in others:
        if other.score > best.score - 0.75 and squeezed(other.value) != squeezed(best.value):
            return f"Both {best.value} and {other.value} are given as the number"
    below = sheet.under(best.cell, lines=1.5)
    if below and _heads_list(sheet, best, below):
        return f"The page lists several invoices, such as {best.value} and {below.text}"
    if not best.cell.is_ocr or any(best.value in cell.text for cell in sheet.cells if cell is not best.cell):
        return None
    return _misreading(best)


def _heads_list(sheet: Sheet, number: Candidate, below: Cell) -> bool:
    """The next row has a number of the same shape, and each has its own amount."""
    shapes = {re.sub(r"\d", "0", text) for text in (number.value, below.text)}
    rows = (sheet.rows[cell.row] for cell in (number.cell, below))
    return len(shapes) == 1 and below.text != number.value and all(any(n.is_money for n in row.numbers) for row in rows)


def _misreading(number: Candidate) -> str | None:
    """A line's confidence is that of its weakest character, which may be in the label rather than the number."""
    line = number.cell.line
    if number.cell.is_cut_off:
        return "The number runs off the edge of the image"
    for reading in line.alternatives:
        if squeezed(number.value) not in squeezed(reading):
            return f'The number may also be read as "{reading}"'
    is_weak_elsewhere = bool(line.alternatives) and len(line.text) > len(number.value) + 3
    least = LEAST_CONFIDENCE if is_weak_elsewhere else SURE_CONFIDENCE
    return "The number is hard to read" if line.confidence < least else None


def find_orders(sheet: Sheet, invoice_id: str | None) -> list[Candidate]:
    """Those under the most explicit kind of label: a plain "Order no." is often the supplier's own."""
    candidates = [c for c in _candidates(sheet, ORDER_WEIGHTS, lists=True) if c.score > 3 and len(c.value) > 1]
    candidates += [c for c in _candidates(sheet, {"reference": 5}) if ORDER_SHAPE.fullmatch(c.value)]
    for cell in sheet.cells:
        for found in ORDER_CODE.finditer(cell.text):
            if not any(c.cell is cell and c.start < found.end() for c in candidates):
                candidates.append(Candidate(found[0], cell, found.start(), 8, "by its prefix"))
    candidates = [c for c in candidates if c.value != invoice_id]
    best = max((candidate.score for candidate in candidates), default=0)
    return sorted((c for c in candidates if c.score >= best - 2.5), key=lambda c: (c.cell.row, c.start))


def find_cited_invoice(sheet: Sheet, own_id: str | None) -> Found[str] | None:
    weights = {"cited_number": 10, "invoice_number": 8, "invoice_title": 7, "reference": 3}
    cited = [c for c in _candidates(sheet, weights, in_prose=True) if c.value != own_id and c.score >= 2]
    return max(cited, key=lambda candidate: candidate.score).found() if cited else None


def find_deliveries(sheet: Sheet) -> tuple[str, ...]:
    return tuple(dict.fromkeys(c.value for c in _candidates(sheet, {"delivery_number": 10}, lists=True)))


def _candidates(
    sheet: Sheet, weights: Mapping[str, float], lists: bool = False, in_prose: bool = False
) -> Iterator[Candidate]:
    for concept, weight in weights.items():
        for cell, label in sheet.labelled(concept):
            if _is_prefix_of_code(cell, label) or (concept == "number" and not _stands_alone(sheet, cell, label)):
                continue
            coded = [(place, codes) for place in places_for(sheet, cell, label) if (codes := _codes(place, concept))]
            if not coded:
                continue
            place, codes = min(coded, key=lambda pair: pair[0].cost + _leftover(*pair))
            score = weight - place.cost + _context(sheet, concept, cell, place, codes[0][1])
            if place.cell is not cell or (len(codes[0][1]) < 3 and not in_prose):
                score -= _leftover(place, codes)
            if len(codes[0][1]) < 3 and "terms" in place.cell.concepts:
                continue  # "Invoice, 30 days"
            if is_qualified(cell, label) and not in_prose and not (concept.endswith("_title") and _is_heading(cell)):
                score -= 2 if lists else 3.5
            for start, code in codes if lists else codes[:1]:
                yield Candidate(code, place.cell, start, score, printed_label(cell, label))


def _stands_alone(sheet: Sheet, cell: Cell, label: Label) -> bool:
    """A bare "No." is not the end of a longer caption that was read in two pieces."""
    left = sheet.left_of(cell)
    is_joined = left is not None and cell.box.left - left.box.right < cell.height and left.text[-1].isalpha()
    return cell.opens_with(label) and not (is_joined and left and not left.concepts & {"invoice_title", "credit_title"})


def _is_heading(cell: Cell) -> bool:
    return len(cell.text) < 45 and not any(word.islower() for word in cell.text.split()[:3])


def _context(sheet: Sheet, concept: str, cell: Cell, place: Place, code: str) -> float:
    """What the surroundings add to a label that says little by itself."""
    row_concepts = {named for other in sheet.rows[cell.row].cells for named in other.concepts}
    if place.cell.row != cell.row and {"description_column", "amount_column"} <= row_concepts:
        return -6  # the heading of a column
    if concept in ("number", "reference") and INVOICE_PREFIX.match(code):
        return 3
    if concept == "number":
        if place.cell.text[place.start + len(code) :].strip(" ,.").istitle():
            return -4  # a house number
        titles = [title for title, _ in sheet.labelled("invoice_title", "credit_title") if len(title.text) < 70]
        is_near_title = any(title.page == cell.page and abs(title.middle - cell.middle) < 70 for title in titles)
        is_near_date = any(abs(date.row - cell.row) <= 1 for date, _ in sheet.labelled("date", "invoice_date"))
        return 1.5 if is_near_title or (titles and is_near_date) else -0.5
    if concept.endswith("_title") and place.cell is not cell:
        is_bare = (
            len(code) > 2 and not _leftover(place, [(place.start, code)]) and not PHONE_OR_POSTCODE.fullmatch(code)
        )
        return -1.5 if is_bare else -6
    if concept.endswith("_title") and any(number.is_money for number in sheet.rows[cell.row].numbers):
        return -2  # another invoice, listed with its amount
    return 0


def _is_prefix_of_code(cell: Cell, label: Label) -> bool:
    """As "PO" is in PO-1234, or "INV NO" in INV-NOV-12."""
    printed, rest = cell.text[label.start : label.end], cell.text[label.end : label.end + 2]
    is_joined = rest[:1].isdigit() or (rest[:1] in "-/_" and rest[1:].isalnum())
    return is_joined and len(printed) <= 3 and printed.isalpha() and label.key not in ("no", "nr")


def _codes(place: Place, concept: str) -> list[tuple[int, str]]:
    """The code that starts at the place, and any listed after it."""
    codes = []
    position = place.start
    # Numbers such as 12/08/2026 are common, so straight after a plain label a code may look like a date.
    may_look_dated = concept in NAMES_NUMBER and place.cost < 1
    while code := _code_at(place.cell, position, may_look_dated):
        codes.append((position, code))
        separator = LIST_SEPARATOR.match(place.cell.text, position + len(code))
        if not separator:
            break
        position = separator.end()
    return [(start, code) for start, code in codes if abs(len(code) - len(codes[0][1])) <= 2]


def _code_at(cell: Cell, start: int, may_look_dated: bool) -> str | None:
    found = CODE.match(cell.text, start)
    if not found or _is_amount(cell, start, found.end()):
        return None
    end = found.end()
    for printed in cell.dates:
        is_date = printed.start <= start and end <= printed.end
        if is_date and not (may_look_dated and "/" in found[0] and end == printed.end):
            return None
    if glued := next((label for label in cell.labels if label.end == end and _is_glued(cell, label)), None):
        return cell.text[start : glued.start]
    more = MORE_CODE.match(cell.text, end)
    if more and not any(end <= printed.start < more.end() for printed in cell.dates):
        end = more.end()
    return cell.text[start:end]


def _is_amount(cell: Cell, start: int, end: int) -> bool:
    number = next((number for number in cell.numbers if number.start <= start < number.end), None)
    if number is None or not (number.decimals or number.is_percent):
        return False
    return number.is_percent or bool(number.mark) or number.end > end or (number.decimals == 2 and end - start < 7)


def _is_glued(cell: Cell, label: Label) -> bool:
    """A word that follows the code without its space, as in "471102vom"."""
    word = cell.text[label.start : label.end]
    return (
        len(word) > 2 and word.isalpha() and word[1:].islower() and cell.text[label.start - 1 : label.start].isdigit()
    )


def _leftover(place: Place, codes: list[tuple[int, str]]) -> float:
    """A code with words after it is more likely the start of an address."""
    start, code = codes[-1]
    end = start + len(code)
    ends = [part.start for part in (*place.cell.labels, *place.cell.dates) if part.start >= end]
    return 2.5 if any(map(str.isalpha, place.cell.text[end : min(ends, default=None)])) else 0
