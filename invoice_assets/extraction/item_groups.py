"""The rows of each item. A description may wrap above the row that holds the amount, below it, or both."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from invoice_assets.extraction.descriptions import fragments, own_words
from invoice_assets.extraction.geometry import overlap
from invoice_assets.extraction.item_runs import Item
from invoice_assets.extraction.layout import Row, Sheet

Side = Literal["above", "below"]
ENDS_TABLE = frozenset({"subtotal", "total", "gross", "net", "due", "carried", "title_filler", "pleasantry"})
# In heights of text, between the middles of two rows of one item.
FARTHEST = 2.6
# A gap this many times another is the space between items rather than between lines.
WIDER = 1.2
HEADLESS_ROWS_ABOVE = 2


def rows_of_items(sheet: Sheet, items: Sequence[Item], right_edge: float) -> list[list[Row]]:
    leading = _leading(sheet, items[0], right_edge)
    is_described = bool(own_words(items[0]))
    side: Side = "above" if leading and (not is_described or _runs_into(leading, items[0])) else "below"
    groups = [[item.entry.row] for item in items]
    if side == "above" or (leading and _is_centred(sheet, leading, items[0])):
        groups[0][:0] = leading
    for index, (item, following) in enumerate(pairwise(items)):
        if following.entry.row.index - item.entry.row.index > 1:
            below, above = _share(sheet, item, following, side)
            groups[index] += below
            groups[index + 1][:0] = above
    groups[-1] += _run(sheet, items[-1], 1, len(sheet.rows))
    return groups


def _leading(sheet: Sheet, item: Item, right_edge: float) -> list[Row]:
    """The rows between the header and the first item that keep to the column of descriptions."""
    rows: list[Row] = []
    for row in _run(sheet, item, -1, _floor(item)):
        words = fragments(row, item).words
        is_wide = any(word.right > right_edge + 20 and word.left < right_edge - 100 for word in words)
        if item.entry.header and is_wide and (rows or own_words(item)):
            break
        rows.append(row)
    if rows and rows[0].text.endswith(".") and item.entry.row.middle - rows[0].middle > 1.5 * rows[0].height:
        return []  # a remark that opens the table
    return rows[::-1] if any(fragments(row, item).words for row in rows) else []


def _floor(item: Item) -> int:
    header = item.entry.header
    return header.last_row if header else item.entry.row.index - HEADLESS_ROWS_ABOVE - 1


def _runs_into(leading: list[Row], item: Item) -> bool:
    """The words beside the amount end a sentence that began above."""
    return own_words(item)[0].text[0].islower() and leading[-1].text[-1] not in ".:"


def _is_centred(sheet: Sheet, leading: list[Row], item: Item) -> bool:
    """As many lines follow the amount as come before it, and as closely."""
    row = item.entry.row
    trailing = _run(sheet, item, 1, len(sheet.rows))
    if item.entry.header is None or len(trailing) < len(leading):
        return False
    before, after = row.middle - leading[-1].middle, trailing[0].middle - row.middle
    return abs(before - after) < 0.1 * after and leading[-1].box.right - leading[-1].box.left > 100


def _share(sheet: Sheet, item: Item, following: Item, side: Side) -> tuple[list[Row], list[Row]]:
    """The rows between two items, as those below the first and those above the second."""
    below = _run(sheet, item, 1, following.entry.row.index)
    above = _run(sheet, following, -1, max(item.entry.row.index, _floor(following)))[::-1]
    needs_words = not own_words(following)
    if not below or below != above:
        is_tight = bool(above) and following.entry.row.middle - above[-1].middle < 1.5 * above[-1].height
        is_wanted = side == "above" or (is_tight and (needs_words or _is_centred(sheet, above, following)))
        return below, [row for row in above if row not in below] if is_wanted else []
    gaps = [lower.middle - upper.middle for upper, lower in pairwise([item.entry.row, *below, following.entry.row])]
    cut = max(range(len(gaps)), key=lambda index: gaps[index] + 0.01 * index)
    if gaps[cut] < WIDER * min(gaps) or (side == "below" and gaps[cut] < WIDER * gaps[-1]):
        cut = 0 if side == "above" and (needs_words or _runs_into(above, following)) else len(below)
    return below[:cut], below[cut:]


def _run(sheet: Sheet, item: Item, step: int, stop: int) -> list[Row]:
    """Outwards from the item's row, up to a gap, a caption or another amount."""
    rows: list[Row] = []
    edge, amount = item.entry.row, item.amount
    for index in range(edge.index + step, max(stop, -1), step):
        row = sheet.rows[index]
        is_far = row.page != edge.page or abs(row.middle - edge.middle) > FARTHEST * max(row.height, edge.height)
        is_caption = any(cell.concepts & ENDS_TABLE and cell.label_share > 0.6 for cell in row.cells)
        figures = [number for number in row.numbers if number.is_money and "@" not in number.cell.text]
        has_amount = any(overlap(number.left, number.right, amount.left, amount.right) > 0 for number in figures)
        if is_far or is_caption or has_amount:
            break
        rows.append(row)
        edge = row
    return rows
