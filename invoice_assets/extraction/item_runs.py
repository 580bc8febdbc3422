"""Walking down one column of a table, to each place where its items might end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from invoice_assets.extraction.geometry import overlap
from invoice_assets.extraction.layout import Number, Sheet
from invoice_assets.extraction.table_body import Entry
from invoice_assets.model.totals import ZERO

Span = tuple[float, float]
SAMPLE_ROWS = 8
MOST_COLUMNS = 5


@dataclass(frozen=True)
class Item:
    entry: Entry
    amount: Number


def amount_columns(entries: Sequence[Entry]) -> list[Span]:
    """The spans that the figures of the first few items line up in."""
    sample = [entry for entry in entries if entry.kind == "product"] or entries
    columns: list[Span] = []
    for number in (number for entry in sample[:SAMPLE_ROWS] for number in entry.numbers if not number.is_percent):
        left, right = number.left, number.right
        if shared := next((span for span in columns if overlap(*span, left, right) > 0), None):
            columns.remove(shared)
            left, right = min(shared[0], left), max(shared[1], right)
        columns.append((left, right))
    return sorted(columns)[-MOST_COLUMNS:]


def number_in(entry: Entry, span: Span) -> Number | None:
    amounts = (n for n in reversed(entry.numbers) if n.is_money or not (n.is_percent or n.cell.letters > 2))
    return next((number for number in amounts if overlap(*span, number.left, number.right) > -2), None)


def item_runs(sheet: Sheet, body: Sequence[Entry], span: Span) -> Iterator[tuple[list[Item], Decimal, Entry | None]]:
    """The items and their total at each row that might end the table, with that row."""
    items: list[Item] = []
    total = closed_total = ZERO
    is_open, is_new = True, False
    for entry in body:
        amount = number_in(entry, span)
        if items and amount is None and _is_tax_of_item(entry, items[-1]):
            continue
        entry = _settled(entry, amount, items[0].entry if items else body[0], (total, total - closed_total))
        if is_new and entry.kind not in ("product", "carried") and (amount or entry.kind == "sum"):
            yield items, total, entry
            is_new = entry.kind != "sum"
        if entry.kind == "sum":
            is_open, closed_total = not items, total
        elif amount and _may_be_item(entry) and (is_open or _resumes(sheet, entry, items[0])):
            if entry.kind == "charge" and total > 0 and any(f.row_roles == {"discount"} for f in entry.figures):
                amount = replace(amount, value=-abs(amount.value))
            items.append(Item(entry, amount))
            total += amount.value
            is_open = is_new = True
            if abs(amount.right - span[1]) < 12:  # the column may drift down a photograph
                span = (min(span[0], amount.left), amount.right)
    if is_new:
        yield items, total, None


def _is_tax_of_item(entry: Entry, item: Item) -> bool:
    """An item with two taxes has the second on a row of its own, which does not end the table."""
    has_tax = any("tax" in cell.concepts for cell in item.entry.row.cells[1:])
    is_tax = {role for figure in entry.figures for role in figure.row_roles} == {"tax"}
    return has_tax and is_tax and entry.row.index - item.entry.row.index <= 2


def _may_be_item(entry: Entry) -> bool:
    """A spreadsheet's unused rows show nothing but zeros."""
    return entry.kind != "carried" and (entry.is_worded or any(number.value for number in entry.numbers))


def _settled(entry: Entry, amount: Number | None, first: Entry, sums: tuple[Decimal, ...]) -> Entry:
    """A row set well in from the items belongs to the totals, if it holds their sum or is a caption and an amount."""
    is_sum = amount is not None and amount.value != 0 and amount.value in sums
    if entry.kind == "unsure":
        return replace(entry, kind="sum" if is_sum or amount is None or not lines_up(entry, first) else "plain")
    is_set_in = entry.row.box.left > first.row.box.left + 0.45 * (first.row.box.right - first.row.box.left)
    is_captioned = entry.header is not None and len(entry.numbers) == 1 and entry.row.cells[0].letters > 4
    if entry.kind == "plain" and (is_sum or is_captioned) and is_set_in and entry.is_worded and first.is_worded:
        return replace(entry, kind="sum")
    return entry


def lines_up(entry: Entry, first: Entry) -> bool:
    return abs(entry.row.box.left - first.row.box.left) < 4


def _resumes(sheet: Sheet, entry: Entry, first: Item) -> bool:
    """After a sum, only a product starts a new section, or a row that lines up with the first under a new heading."""
    if entry.kind == "product":
        return entry.is_worded or entry.header is first.entry.header
    above = sheet.rows[entry.row.index - 1]
    is_aligned = lines_up(entry, first.entry)
    return is_aligned and entry.is_worded and entry.numbers[-1].is_money and not any(n.is_money for n in above.numbers)
