"""The words of each line, which may wrap above and below the row that holds its amount."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from invoice_assets.extraction.item_rows import Item
from invoice_assets.extraction.layout import Cell, Number, Row, Sheet, count_letters, overlap
from invoice_assets.extraction.row_arithmetic import standing_numbers
from invoice_assets.extraction.table_headings import Header

LEADING_CODE = re.compile(r"\[([^\]]{2,30})\]\s*")
ITEM_CODE = re.compile(r"(?=\S*\d)[\w./-]{3,}|[A-Z][A-Z./_-]{2,}")
ENDS_TABLE = frozenset({"subtotal", "total", "gross", "net", "due", "carried", "title_filler", "pleasantry"})
FARTHEST = 2.6
"""In heights of text, between the middles of two rows of one item."""


@dataclass(frozen=True)
class Fragment:
    text: str
    left: float
    right: float
    cell: Cell


def rows_of_items(sheet: Sheet, items: Sequence[Item]) -> list[list[Row]]:
    """Each item's own row, with those around it that belong to it."""
    groups = [[item.row] for item in items]
    leading = _run(sheet, items[0], -1, _floor(items[0]))
    trailing = _run(sheet, items[-1], 1, len(sheet.rows))
    hangs_above = any(not _is_described(item) for item in items)
    groups[0][:0] = leading[::-1] if not _is_described(items[0]) else []
    groups[-1] += trailing
    for index, (item, following) in enumerate(pairwise(items)):
        if following.row.index - item.row.index < 2:
            continue
        below = _run(sheet, item, 1, following.row.index)
        above = _run(sheet, following, -1, max(item.row.index, _floor(following)))[::-1]
        if below and below == above:
            cut = _cut([item.row, *below, following.row], hangs_above, _is_described(following))
            below, above = below[:cut], below[cut:]
        elif _is_described(following) and not (hangs_above or _is_tight(above, following.row)):
            above = []
        groups[index] += below
        groups[index + 1][:0] = [row for row in above if row not in below]
    if (
        leading
        and _is_described(items[0])
        and (_is_tight(leading[::-1], items[0].row) and len(trailing) + len(groups[0]) > 1)
    ):
        groups[0][:0] = leading[::-1] if _continues(leading[0], items[0].row) else []
    return groups


def _floor(item: Item) -> int:
    return item.header.last_row if item.header else item.row.index - 2


def _is_described(item: Item) -> bool:
    return bool(fragments(item.row, item)[1])


def _is_tight(above: list[Row], row: Row) -> bool:
    return bool(above) and row.middle - above[-1].middle < 1.5 * row.height


def _continues(above: Row, row: Row) -> bool:
    return above.box.right - above.box.left > 110 and not any(
        cell.labels and cell.opens_with(cell.labels[0]) for cell in above.cells
    )


def _run(sheet: Sheet, item: Item, step: int, stop: int) -> list[Row]:
    rows: list[Row] = []
    edge = item.row
    for index in range(item.row.index + step, max(stop, -1), step):
        row = sheet.rows[index]
        is_far = row.page != edge.page or abs(row.middle - edge.middle) > FARTHEST * max(row.height, edge.height)
        is_caption = any(cell.concepts & ENDS_TABLE and cell.label_share > 0.6 for cell in row.cells)
        has_amount = any(
            n.is_money and overlap(n.left, n.right, item.amount.left, item.amount.right) > 0 for n in row.numbers
        )
        if is_far or is_caption or has_amount:
            break
        rows.append(row)
        edge = row
    return rows


def _cut(rows: list[Row], hangs_above: bool, is_next_described: bool) -> int:
    """How many of the rows between two items belong to the first: up to the widest gap, or else all."""
    gaps = [below.middle - above.middle for above, below in pairwise(rows)]
    widest = max(range(len(gaps)), key=lambda index: gaps[index] + 0.3 * index)
    if gaps[widest] > 1.12 * min(gaps) and (hangs_above or gaps[-1] < 1.15 * min(gaps)):
        return widest if is_next_described else min(widest, len(gaps) - 2)
    return len(gaps) - 1 if is_next_described else len(gaps) - 2


def fragments(row: Row, item: Item) -> tuple[list[Fragment], list[Fragment]]:
    """The row's text in the column of codes, and in that of descriptions."""
    standing = standing_numbers(row, item.header)
    codes, words = [], []
    for cell in row.cells:
        for fragment in _split(cell, [number for number in standing if number.cell is cell], item.header):
            kind = _column(fragment, item)
            if kind == "code":
                codes.append(fragment)
            elif kind == "description":
                words.append(fragment)
    return codes, words


def _split(cell: Cell, numbers: list[Number], header: Header | None) -> list[Fragment]:
    """Without its figures, and cut where a code or a position runs into the description."""
    if numbers and cell.letters <= 3:
        return []
    start = numbers[0].end if numbers and numbers[0].start == 0 else 0
    end = next((number.start for number in numbers if number.start > start), len(cell.text))
    cuts = [start, end]
    for heading in header.of_kind("description", "item") if header else ():
        if cell.box.left < heading.left - 8 and cell.box.right > heading.left:
            spaces = (index + 1 for index in range(start, end) if cell.text[index] == " ")
            cuts[1:1] = [
                index
                for index in spaces
                if abs(cell.extent(index, index + 1)[0] - heading.left) < 2.5
                and cell.text[:index].count(" ") < 3
                and any(map(str.isdigit, cell.text[:index]))
            ][:1]
    pieces = [(cell.text[left:right].strip(), cell.extent(left, right)) for left, right in pairwise(sorted(cuts))]
    return [Fragment(text, *extent, cell) for text, extent in pieces if text]


def _column(fragment: Fragment, item: Item) -> str | None:
    header = item.header
    is_worded = count_letters(fragment.text) > 1
    if fragment.left > item.amount.left or (fragment.cell.dates and count_letters(fragment.text) < 4):
        return None
    described = header and (header.of_kind("description") or header.of_kind("item"))
    if header is None or not described:
        is_code = ITEM_CODE.fullmatch(fragment.text) and any(map(str.isdigit, fragment.text))
        return "code" if is_code else "description" if is_worded and len(fragment.text) > 3 else None
    if (
        any(overlap(h.left, h.right, fragment.left, fragment.right) > 0 for h in described)
        and fragment.left > described[0].left - 12
    ):
        return "description"
    heading = header.over(fragment.left, min(fragment.right, fragment.left + 40))
    if heading in described:
        return "description" if is_worded else None
    if heading.kind in ("code", "item") and (ITEM_CODE.fullmatch(fragment.text) or len(fragment.text) < 14):
        return "code"
    is_spanning = fragment.right > described[0].left and fragment.left < described[0].left
    return (
        "description"
        if is_worded and (is_spanning or (heading.kind == "item" and fragment.cell.row == item.row.index))
        else None
    )


def describe(item: Item, rows: list[Row], right_edge: float) -> tuple[str | None, str | None]:
    """The item's code and its description. Notes under a description, as opposed to its wrapped end, are left out."""
    found = [fragments(row, item) for row in rows]
    codes = [
        code
        for row, (row_codes, _) in zip(rows, found, strict=True)
        for code in row_codes
        if row.index <= item.row.index
    ]
    kept: list[Fragment] = []
    for row, (_, words) in zip(rows, found, strict=True):
        is_needed = row.index <= item.row.index or not kept or (len(found) > 1 and rows[0] is not item.row)
        if words and not is_needed and not _wraps(kept[-1], words[0], right_edge):
            break
        kept += words
    text = " ".join(fragment.text for fragment in kept)
    code = codes[0].text if codes else None
    if code is None and (bracketed := LEADING_CODE.match(text)):
        code, text = bracketed[1], text[bracketed.end() :]
    return code, text or None


def _wraps(before: Fragment, after: Fragment, right_edge: float) -> bool:
    """The next word would not have fitted on the line before."""
    if abs(after.cell.height - before.cell.height) > 0.12 * before.cell.height and not after.cell.is_ocr:
        return False
    first_word = after.text.split()[0]
    if first_word.endswith(":"):
        return False
    needed = (after.right - after.left) * (len(first_word) + 1) / len(after.text)
    is_full = before.right + needed > before.left + 0.72 * (right_edge - before.left)
    return is_full or after.text[0].islower() or before.text[-1] in ",-&/"
