"""Where a label's value may stand: after it, to its right, under it or over it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from invoice_assets.extraction.layout.sheet import Cell, Sheet, count_letters
from invoice_assets.extraction.layout.vocabulary import Label
from invoice_assets.model.invoice import Evidence
from invoice_assets.values.names import has_legal_form

Value = TypeVar("Value")
# A label this far into a line ends a sentence that goes on at the start of the next.
WRAPPED_SENTENCE = 40
RULED_LINE = re.compile(r"^__+ ?")
OTHER_SCRIPT = re.compile(r"(?:[ ./]+[^\W\d\x00-\u024f]+)+(?= ?:|$| )")
PUNCTUATION = ' :.#-–—=°º*|/)[№"“…'
# Labels that take a value of their own, and so end the search for another's.
FIELD_CONCEPTS = frozenset({
    "invoice_number", "credit_number", "document_number", "number", "reference", "cited_number", "order_number",
    "any_order_number", "buyer_reference", "delivery_number", "site_number", "other_number", "tax_id", "buyer_tax_id",
    "invoice_date", "date", "tax_point", "due_date", "other_date", "period", "currency", "buyer", "ship_to", "supplier",
    "gross", "total", "due",
})  # fmt: skip


@dataclass(frozen=True)
class Found(Generic[Value]):
    value: Value
    evidence: Evidence


class Place(NamedTuple):
    cell: Cell
    start: int
    cost: float
    """From 0, for the very next words, to about 3 for a loose neighbour."""


def places_for(sheet: Sheet, cell: Cell, label: Label) -> Iterator[Place]:
    start = _skip_punctuation(cell.text, _skip_translation(cell, label))
    following = next((other for other in cell.labels if other.start == start), None)
    if start < len(cell.text):
        yield Place(cell, start, 0.0)
        if any(map(str.isdigit, cell.text[start:])) or (following is None and len(cell.text) - start > 12):
            return
    if start == len(cell.text) and label.start > WRAPPED_SENTENCE and (rest := sheet.under(cell, lines=1)):
        yield Place(rest, 0, 0.5)
    # Words after the label may change its meaning, as in "Date registered".
    doubt = 1.5 * (following is None and count_letters(cell.text[start:]) > 2)
    right = sheet.right_of(cell) if following is None else None
    if right and not is_caption(right):
        gap = (right.box.left - cell.box.right) / cell.view.width
        yield Place(right, _skip_punctuation(right.text, 0), doubt + 0.2 + (1.5 if gap > 0.3 else gap))
    is_translation = len(cell.labels) == 1 and cell.text[: label.start].rstrip().endswith("/")
    left_edge, right_edge = cell.extent(0 if is_translation else label.start, label.end)
    is_grid = sum(map(is_caption, sheet.rows[cell.row].cells)) > 2
    below = sheet.under(cell, (left_edge - 2, right_edge + 2), 4.5 if is_grid else 2.5)
    below = below or _under_heading(sheet, cell, right)
    if below and not is_caption(below) and not _has_own_caption(sheet, below, cell):
        yield Place(below, _skip_punctuation(below.text, _word_under(below, left_edge, cell, label)), doubt + 1.0)
    if below and (rest := _after_second_line(sheet, cell, below, is_grid)):
        yield Place(rest, _skip_punctuation(rest.text, 0), doubt + 0.9)
    if is_grid and ":" not in cell.text and (above := _over_caption(sheet, cell)):
        yield Place(above, 0, doubt + 3.0)


def is_caption(cell: Cell) -> bool:
    """It opens with the label of a field, and is neither a code such as PO-123 nor a name such as Total Tools."""
    if cell.text.endswith(":") and cell.letters:
        return True
    if not cell.labels or not cell.opens_with(cell.labels[0]) or cell.labels[0].concepts.isdisjoint(FIELD_CONCEPTS):
        return False
    rest = cell.text[cell.labels[0].end :]
    if ":" in rest:
        return True
    if any(map(str.isdigit, rest)):
        return rest[0] in " ." and len(cell.labels[0].key) > 3
    return cell.label_share > 0.55 and not has_legal_form(cell.text)


def is_qualified(cell: Cell, label: Label) -> bool:
    """A word stands just before it and may change its meaning, as in "Policy date"."""
    before = cell.text[: label.start].split()
    return bool(before) and before[-1].rstrip(".").isalpha()


def printed_label(cell: Cell, label: Label) -> str:
    return f'"{cell.text[label.start : label.end]}"'


def _skip_punctuation(text: str, start: int) -> int:
    return len(text) - len(RULED_LINE.sub("", text[start:].lstrip(PUNCTUATION)))


def _skip_translation(cell: Cell, label: Label) -> int:
    """The end of "Rechnungsnr. / Invoice no.", given its first half."""
    end = label.end
    if aside := re.match(r" ?\([^()]*\)", cell.text[end:]):
        end += aside.end()
    if foreign := OTHER_SCRIPT.match(cell.text, end):
        end = foreign.end()
    for other in cell.labels:
        is_next = other.start >= end and not cell.text[end : other.start].strip(" ./(|-")
        is_joint = "/" in cell.text[end : other.start] and "invoice_date" in label.concepts  # "Invoice date/Tax point"
        is_code = cell.text[other.end : other.end + 2].lstrip("-/_")[:1].isdigit()
        if is_next and not is_code and (other.concepts & label.concepts or "number" in other.concepts or is_joint):
            end = other.end
    return end


def _under_heading(sheet: Sheet, cell: Cell, right: Cell | None) -> Cell | None:
    """In a grid, a short value may be set at the other side of its box from the heading."""
    if right is None or not is_caption(right):
        return None
    below = sheet.under(cell, (cell.box.left - cell.height, right.box.left - cell.height))
    return below if below and below.box.right < right.box.left else None


def _after_second_line(sheet: Sheet, caption: Cell, below: Cell, is_grid: bool) -> Cell | None:
    """A caption may go on, or be translated, on a second line, and have its value beside or under that."""
    if any(map(str.isdigit, below.text)) or below.box.top - caption.box.bottom > 0.6 * caption.height:
        return None
    if not (below.text.startswith(("/", "(")) or OTHER_SCRIPT.fullmatch(f" {below.text}")):
        return None
    value = sheet.under(below) if is_grid else sheet.right_of(below)
    return value if value and not is_caption(value) else None


def _over_caption(sheet: Sheet, cell: Cell) -> Cell | None:
    """Some designs set each value over its caption."""
    above = sheet.over(cell, lines=1)
    if above is None or any(map(is_caption, sheet.rows[above.row].cells)):
        return None
    return None if (higher := sheet.over(above, lines=1.5)) and is_caption(higher) else above


def _has_own_caption(sheet: Sheet, value: Cell, caption: Cell) -> bool:
    left = sheet.left_of(value)
    if left is None or not is_caption(left) or any(map(str.isdigit, left.text)):
        return False
    return left.box.right > caption.box.left - 2 * caption.height or value.box.left - left.box.right < 4 * left.height


def _word_under(below: Cell, left_edge: float, caption: Cell, label: Label) -> int:
    """Where the value starts, in a cell that runs under several headings."""
    if below.box.left > left_edge - 3 * below.height or (caption.opens_with(label) and len(below.line.words) < 3):
        return 0
    starts = [0, *(index + 1 for index, character in enumerate(below.text) if character == " ")]
    return min(starts, key=lambda start: abs(below.extent(start, start + 1)[0] - left_edge))
