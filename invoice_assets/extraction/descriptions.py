"""An item's code and description, from the words in its rows."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from invoice_assets.extraction.geometry import overlap
from invoice_assets.extraction.item_runs import Item
from invoice_assets.extraction.layout import Cell, Number, Row, count_letters
from invoice_assets.extraction.row_arithmetic import standing_numbers
from invoice_assets.extraction.table_headings import Header, Heading

LEADING_CODE = re.compile(r"\[([^\]]{2,30})\]\s*|(\d{6,14}) (?=[^\W\d])")
NUMBERED_CODE = re.compile(r"(?=\S*\d)[\w./-]{3,}")
NOTE = re.compile(r"^[^:]{2,40}:|\d{6}")
# A line that fills this share of its column was probably cut short by the column's edge.
FULL_LINE = 0.85


@dataclass(frozen=True)
class Fragment:
    text: str
    left: float
    right: float
    cell: Cell


class RowText(NamedTuple):
    codes: list[Fragment]
    words: list[Fragment]


def fragments(row: Row, item: Item) -> RowText:
    """The row's text in the column of codes, and in that of descriptions."""
    header = item.entry.header
    standing = item.entry.numbers if row is item.entry.row else standing_numbers(row, header)
    found = RowText([], [])
    for cell in row.cells:
        for fragment in _split(cell, [number for number in standing if number.cell is cell], header):
            if fragment.left > item.amount.left or (cell.dates and count_letters(fragment.text) < 4):
                continue
            if column := _column(fragment, header):
                (found.codes if column == "code" else found.words).append(fragment)
    if header is None and found.words and found.words[-1].text.endswith(":"):
        return RowText([], found.words[-1:])  # what stands further left belongs to another block
    return found


def own_words(item: Item) -> list[Fragment]:
    """Those on the row of the amount, unless they are only a code."""
    return [word for word in fragments(item.entry.row, item).words if not NUMBERED_CODE.fullmatch(word.text)]


def _split(cell: Cell, numbers: list[Number], header: Header | None) -> list[Fragment]:
    """Without its figures, and cut where a code or a position runs into the description."""
    if numbers and cell.letters <= 3:
        return []
    start = numbers[0].end if numbers and numbers[0].start == 0 else 0
    end = next((number.start for number in numbers if number.start > start), len(cell.text))
    cuts = [start, *_column_start(cell, start, end, header), end]
    pieces = [(cell.text[left:right].strip(), cell.extent(left, right)) for left, right in pairwise(cuts)]
    return [Fragment(text, *extent, cell) for text, extent in pieces if text]


def _column_start(cell: Cell, start: int, end: int, header: Header | None) -> list[int]:
    for heading in _described(header):
        if cell.box.left < heading.left - 8 and cell.box.right > heading.left:
            word_starts = [index + 1 for index in range(start, end) if cell.text[index] == " "][:2]
            for index in word_starts:
                is_after_code = any(map(str.isdigit, cell.text[:index]))
                if is_after_code and abs(cell.extent(index, index + 1)[0] - heading.left) < 2.5:
                    return [index]
    return []


def _described(header: Header | None) -> list[Heading]:
    return (header.of_kind("description") or header.of_kind("item")) if header else []


def _column(fragment: Fragment, header: Header | None) -> str | None:
    is_worded = count_letters(fragment.text) > 1
    is_code = bool(NUMBERED_CODE.fullmatch(fragment.text))
    described = _described(header)
    if header is None or not described:
        return "code" if is_code else "description" if is_worded and len(fragment.text) > 3 else None
    is_under = any(overlap(heading.left, heading.right, fragment.left, fragment.right) > 0 for heading in described)
    if is_under and fragment.left > described[0].left - 12:
        return "description"
    heading = header.over(fragment.left, min(fragment.right, fragment.left + 40))
    if heading.kind in ("code", "item") and heading not in described and (is_code or len(fragment.text) < 14):
        return "code" if is_code or heading.kind == "code" or fragment.text.isupper() else "description"
    return "description" if is_worded and (is_under or heading in described or heading.kind == "item") else None


def describe(item: Item, rows: list[Row], right_edge: float) -> tuple[str | None, str | None]:
    """The item's code and its description. Notes under a description, as opposed to its wrapped end, are left out."""
    codes: list[Fragment] = []
    kept: list[Fragment] = []
    rows_above = rows.index(item.entry.row)
    is_centred = not any(standing_numbers(row, item.entry.header) for row in rows[:rows_above])
    for position, row in enumerate(rows):
        row_codes, words = fragments(row, item)
        codes += row_codes if position <= rows_above else []
        if len(kept) == 1 and words and NUMBERED_CODE.fullmatch(kept[0].text):
            codes.append(kept.pop())
        is_needed = position <= rows_above * (1 + is_centred) or not kept
        if (
            kept
            and words
            and (_is_smaller(words[0], kept[-1]) or not (is_needed or _wraps(kept[-1], words[0], right_edge)))
        ):
            break
        kept += words
    if len(kept) > 1 and NUMBERED_CODE.fullmatch(kept[0].text):
        codes.append(kept.pop(0))
    text = " ".join(fragment.text for fragment in kept)
    if not codes and (leading := LEADING_CODE.match(text)):
        return leading[1] or leading[2], text[leading.end() :]
    code = codes[0].text if codes else None
    return code, text or code or _stray_words(item)


def _stray_words(item: Item) -> str | None:
    """A charge may be named next to its amount, outside the column of descriptions."""
    cells = [cell for cell in item.entry.row.cells if cell.letters > 4 and cell is not item.amount.cell]
    return max(cells, key=lambda cell: cell.letters).text if cells else None


def _is_smaller(after: Fragment, before: Fragment) -> bool:
    return after.cell.height < 0.93 * before.cell.height and not after.cell.is_ocr


def _wraps(before: Fragment, after: Fragment, right_edge: float) -> bool:
    """The next word would not have fitted on the line before, or plainly goes on with its sentence."""
    if NOTE.search(after.text):
        return False
    needed = (after.right - after.left) * (len(after.text.split()[0]) + 1) / len(after.text)
    share = (before.right + needed - before.left) / max(right_edge - before.left, 1)
    is_unfinished = before.text[-1] in ",-&/" or before.text.split()[-1] in ("and", "of", "for", "with", "to")
    return share > FULL_LINE or is_unfinished or (after.text[0].islower() and share > 0.5)
