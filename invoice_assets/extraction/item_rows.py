"""Which rows are the invoice's lines, and which column holds their amounts: those that add up to a printed sum."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from invoice_assets.extraction.captions import CHARGES, SUMS, TOTALS
from invoice_assets.extraction.figures import Figure
from invoice_assets.extraction.geometry import overlap
from invoice_assets.extraction.layout import Number, Sheet
from invoice_assets.extraction.row_arithmetic import ONE, products
from invoice_assets.extraction.table_body import Entry
from invoice_assets.model.totals import TOLERANCE, ZERO

Span = tuple[float, float]
NOT_AMOUNTS = frozenset({"tax", "quantity", "discount", "position", "code"})
SAMPLE_ROWS = 8
MOST_COLUMNS = 5
MOST_TABLES = 3
MOST_HEADLESS_STARTS = 8
MOST_SUMS = 40


@dataclass(frozen=True)
class Item:
    entry: Entry
    amount: Number


@dataclass(frozen=True)
class ItemRows:
    items: tuple[Item, ...] = ()
    total: Decimal = ZERO
    adds_up: bool = False
    is_closed: bool = False
    """A sum follows the last item, and every row shaped like an item before it gave one."""
    other_totals: tuple[Decimal, ...] = ()
    """Of the table's other columns of amounts, such as the gross beside the net."""
    score: float = 0.0


class PrintedSums:
    """What the lines may add up to: a printed sum, or the net that a total, its tax and its charges imply."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.figures = [
            figure
            for entry in entries
            for figure in entry.figures
            if figure.roles and entry.kind not in ("product", "carried")
            if figure.row_roles or entry.kind == "sum" or not entry.is_worded or entry.header is None
        ][-MOST_SUMS:]

    def has(self, total: Decimal, first_row: int, last_row: int, count: int) -> bool:
        outside = [figure for figure in self.figures if not first_row <= figure.row <= last_row]
        after = [figure for figure in outside if figure.row > last_row]
        taxes = [abs(figure.value) for figure in after if "tax" in figure.roles]
        charges = sum((_charge(figure) for figure in after if figure.roles & CHARGES), ZERO)
        additions = {tax + charge for tax in (ZERO, sum(taxes, ZERO), *taxes) for charge in (ZERO, charges)}
        slack = TOLERANCE / 2 + Decimal("0.005") * min(count, 20)
        return bool(total) and any(
            abs(abs(total) + addition - abs(figure.value)) < slack
            for figure in outside
            if figure.roles & SUMS or "base" in figure.roles
            for addition in (additions if figure.roles & TOTALS else {ZERO, charges})
        )


def _charge(figure: Figure) -> Decimal:
    return -abs(figure.value) if "discount" in figure.roles else abs(figure.value)


def find_item_rows(sheet: Sheet, entries: Sequence[Entry]) -> ItemRows:
    sums = PrintedSums(entries)
    body = [entry for entry in entries if entry.header and entry.numbers]
    starts = [index for index, entry in enumerate(body) if index == 0 or _starts_table(entry, body[index - 1])]
    choices = [choice for start in starts[:MOST_TABLES] for choice in _choices(sheet, body[start:], sums)]
    if not any(choice.adds_up for choice in choices):
        choices += _headless_choices(sheet, entries, sums)
    if not any(choice.adds_up for choice in choices):
        for rows in _without_parts(body or [entry for entry in entries if entry.numbers]):
            choices += [choice for choice in _choices(sheet, rows, sums) if choice.adds_up]
    best = max(choices, key=lambda choice: choice.score, default=ItemRows())
    beside = [c.total for c in choices if c.adds_up and c.total != best.total and len(c.items) == len(best.items)]
    return replace(best, other_totals=tuple(dict.fromkeys(beside)))


def _without_parts(body: Sequence[Entry]) -> Iterator[list[Entry]]:
    """Where a table also shows its sections' sums or its items' parts, the items are the products or the outdented."""
    if any(entry.kind == "product" for entry in body):
        yield [entry for entry in body if entry.kind in ("product", "sum")]
    worded = [entry for entry in body if entry.kind in ("product", "plain") and entry.numbers[-1].is_money]
    if worded:
        yield [entry for entry in body if entry.kind == "sum" or _lines_up(entry, worded[0])]


def _starts_table(entry: Entry, before: Entry) -> bool:
    """A header that is merely repeated on the next page starts none."""
    if entry.header is before.header or not (entry.header and before.header):
        return False
    return [heading.kind for heading in entry.header.headings] != [heading.kind for heading in before.header.headings]


def _headless_choices(sheet: Sheet, entries: Sequence[Entry], sums: PrintedSums) -> Iterator[ItemRows]:
    """Without a header, rows are lines only if they add up to a sum or all multiply out. They may start anywhere."""
    body = [
        entry
        for entry in entries
        if entry.header is None and (entry.kind == "product" or any(number.is_money for number in entry.numbers))
    ]
    starts = [i for i, entry in enumerate(body) if entry.kind != "sum" and (i < 4 or body[i - 1].kind == "sum")]
    for start in starts[:MOST_HEADLESS_STARTS]:
        for choice in _choices(sheet, body[start:], sums):
            if not any(item.entry.is_worded or item.entry.kind == "product" for item in choice.items):
                continue
            if choice.adds_up or (choice.is_closed and all(item.entry.kind == "product" for item in choice.items)):
                yield replace(choice, score=choice.score - 1)


def _choices(sheet: Sheet, body: Sequence[Entry], sums: PrintedSums) -> Iterator[ItemRows]:
    """For each column, the items down to the first sum, and down to each place where they add up."""
    opening = next((index for index, entry in enumerate(body) if entry.kind == "sum" and index), len(body))
    expected = sum(entry.kind == "product" for entry in body[:opening])
    for span in _amount_columns(body[:opening]):
        has_closed = False
        for items, total, end in _runs(sheet, body, span):
            is_bare_sum = end is not None and len(items) > 1 and _is_bare_sum(end, span, total)
            is_closed = is_bare_sum or (end is not None and end.kind == "sum")
            adds_up = is_bare_sum or sums.has(total, items[0].entry.row.index, items[-1].entry.row.index, len(items))
            if adds_up or (not has_closed and (is_closed or end is None)):
                missed = max(expected - sum(item.entry.kind == "product" for item in items), 0)
                rows = ItemRows(tuple(items), total, adds_up, (is_closed or adds_up) and not missed)
                yield replace(rows, score=_score(rows) - 12 * missed / max(expected, 1) - _ends_in_charge(items, end))
            has_closed |= is_closed
            if is_bare_sum:
                break


def _ends_in_charge(items: Sequence[Item], end: Entry | None) -> bool:
    """Freight without a quantity, after items that have one, is a line only if a subtotal takes it in."""
    is_subtotalled = end is not None and any(figure.roles & {"subtotal", "net"} for figure in end.figures)
    is_charge = items[-1].entry.kind == "charge" and items[0].entry.kind == "product"
    return is_charge and not (is_subtotalled and items[-1].amount.value)


def _amount_columns(entries: Sequence[Entry]) -> list[Span]:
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


def _number_in(entry: Entry, span: Span) -> Number | None:
    amounts = (n for n in reversed(entry.numbers) if n.is_money or not (n.is_percent or n.cell.letters > 2))
    return next((number for number in amounts if overlap(*span, number.left, number.right) > -2), None)


def _is_bare_sum(entry: Entry, span: Span, total: Decimal) -> bool:
    """Whatever its caption, a row that is no product and holds the sum of those above ends them."""
    number = _number_in(entry, span)
    return entry.kind == "plain" and number is not None and number.value == total != 0 and not entry.is_worded


def _runs(sheet: Sheet, body: Sequence[Entry], span: Span) -> Iterator[tuple[list[Item], Decimal, Entry | None]]:
    """The items and their total at each row that might end the table, with that row."""
    items: list[Item] = []
    total = closed_total = ZERO
    is_open, is_new = True, False
    for entry in body:
        amount = _number_in(entry, span)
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


def _may_be_item(entry: Entry) -> bool:
    """A spreadsheet's unused rows show nothing but zeros."""
    return entry.kind != "carried" and (entry.is_worded or any(number.value for number in entry.numbers))


def _settled(entry: Entry, amount: Number | None, first: Entry, sums: tuple[Decimal, ...]) -> Entry:
    """Whatever it is called, a row set well in from the items is a sum if it holds theirs."""
    is_sum = amount is not None and amount.value != 0 and amount.value in sums
    if entry.kind == "unsure":
        return replace(entry, kind="sum" if is_sum or amount is None or not _lines_up(entry, first) else "plain")
    is_set_in = entry.row.box.left > first.row.box.left + 0.45 * (first.row.box.right - first.row.box.left)
    if entry.kind == "plain" and is_sum and is_set_in and entry.is_worded and first.is_worded:
        return replace(entry, kind="sum")
    return entry


def _lines_up(entry: Entry, first: Entry) -> bool:
    return abs(entry.row.box.left - first.row.box.left) < 4


def _resumes(sheet: Sheet, entry: Entry, first: Item) -> bool:
    """After a sum, only a product starts a new section, or a row that lines up with the first under a new heading."""
    if entry.kind == "product":
        return entry.is_worded or entry.header is first.entry.header
    above = sheet.rows[entry.row.index - 1]
    is_aligned = _lines_up(entry, first.entry)
    return is_aligned and entry.is_worded and entry.numbers[-1].is_money and not any(n.is_money for n in above.numbers)


def _score(rows: ItemRows) -> float:
    first = rows.items[0]
    sample = [item for item in rows.items[:SAMPLE_ROWS] if item.entry.kind == "product"][:3] or [first]
    header = first.entry.header
    kind = header.over(first.amount.left, first.amount.right).kind if header else None
    found = [next(products(item.entry.numbers, item.amount), None) for item in sample]
    multiplied = sum(3 if product.factor <= ONE else 0.5 for product in found if product) / len(sample)
    money = sum(item.amount.is_money for item in sample) / len(sample)
    score = 10 * rows.adds_up + 1.5 * rows.is_closed + multiplied + 2 * money + first.amount.right / 1000
    score += 1.5 * (kind == "amount") - 6 * (kind in NOT_AMOUNTS)
    # Of the runs that add up, the longest has all the sections.
    return score + 0.5 * rows.adds_up * len(rows.items) ** 0.5
