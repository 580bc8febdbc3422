"""Which rows are the invoice's lines, and which column holds their amounts: those that add up to a printed sum."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from invoice_assets.extraction.item_runs import SAMPLE_ROWS, Item, Span, amount_columns, item_runs, number_in
from invoice_assets.extraction.layout import Sheet
from invoice_assets.extraction.printed_sums import PrintedSums
from invoice_assets.extraction.row_arithmetic import ONE, products
from invoice_assets.extraction.table_body import Entry
from invoice_assets.extraction.table_variants import outdented, variants
from invoice_assets.model.totals import ZERO

NOT_AMOUNTS = frozenset({"tax", "quantity", "discount", "position", "code"})
MOST_TABLES = 3
MOST_HEADLESS_STARTS = 8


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


def find_item_rows(sheet: Sheet, entries: Sequence[Entry]) -> ItemRows:
    sums = PrintedSums(entries)
    body = [entry for entry in entries if entry.header and entry.numbers]
    starts = [index for index, entry in enumerate(body) if index == 0 or _starts_table(entry, body[index - 1])]
    choices = [choice for start in starts[:MOST_TABLES] for choice in _choices(sheet, body[start:], sums)]
    if not any(choice.adds_up for choice in choices):
        choices += _headless_choices(sheet, entries, sums)
    if not any(choice.adds_up for choice in choices):
        for rows in variants(body or [entry for entry in entries if any(number.is_money for number in entry.numbers)]):
            choices += [choice for choice in _choices(sheet, rows, sums) if choice.adds_up]
    best = max(choices, key=lambda choice: choice.score, default=ItemRows())
    beside = [c.total for c in choices if c.adds_up and c.total != best.total and len(c.items) == len(best.items)]
    return replace(best, other_totals=tuple(dict.fromkeys(beside)))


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
        for choice in _choices(sheet, outdented(body[start:]), sums):
            if choice.adds_up and len(choice.items) > 1 and all(item.entry.is_worded for item in choice.items):
                yield replace(choice, score=choice.score - 1)


def _choices(sheet: Sheet, body: Sequence[Entry], sums: PrintedSums) -> Iterator[ItemRows]:
    """For each column, the items down to the first sum, and down to each place where they add up."""
    opening = next((index for index, entry in enumerate(body) if entry.kind == "sum" and index), len(body))
    expected = sum(entry.kind == "product" for entry in body[:opening])
    for span in amount_columns(body[:opening]):
        has_closed, section_score = False, 0.0
        for items, total, end in item_runs(sheet, body, span):
            is_unnamed_sum = _is_unnamed_sum(end, items, span, total)
            is_bare_sum = is_unnamed_sum and len(items) > 1 and end is not None and not end.is_worded
            is_closed = is_bare_sum or (end is not None and end.kind == "sum")
            rows_spanned = items[0].entry.row.index, items[-1].entry.row.index
            adds_up = is_unnamed_sum or sums.has(total, *rows_spanned, len(items))
            if adds_up or (not has_closed and (is_closed or end is None)):
                missed = max(expected - sum(item.entry.kind == "product" for item in items), 0)
                rows = ItemRows(tuple(items), total, adds_up, (is_closed or adds_up) and not missed)
                score = _score(rows) + 0.3 * sums.is_repeated(total) - 0.4 * _stops_short(end, span, total)
                score -= 12 * missed / max(expected, 1) + _ends_in_charge(items, end)
                if adds_up and is_closed and items[-1].entry.kind == "product":
                    score = section_score = max(score, section_score + 0.01)  # it takes in the sections before
                yield replace(rows, score=score)
            has_closed |= is_closed
            if is_bare_sum:
                break


def _stops_short(end: Entry | None, span: Span, total: Decimal) -> bool:
    """What follows looks like one more item."""
    number = number_in(end, span) if end and end.kind == "plain" else None
    return number is not None and number.value != total


def _ends_in_charge(items: Sequence[Item], end: Entry | None) -> bool:
    """Freight without a quantity, after items that have one, is a line only if a subtotal takes it in."""
    is_subtotalled = end is not None and any(figure.roles & {"subtotal", "net"} for figure in end.figures)
    is_charge = items[-1].entry.kind == "charge" and items[0].entry.kind == "product"
    return is_charge and not (is_subtotalled and items[-1].amount.value)


def _is_unnamed_sum(end: Entry | None, items: Sequence[Item], span: Span, total: Decimal) -> bool:
    """Whatever its words, a row that is no product and holds the sum of those above may end them."""
    if end is None or (number := number_in(end, span)) is None:
        return False
    if end.kind != "plain" and (end.kind != "sum" or not end.is_worded or any(f.roles for f in end.figures)):
        return False
    is_headed = any(figure.roles & {"due", "gross"} for figure in end.figures)
    return number.value == total != 0 and (len(items) > 1 or is_headed)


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
    return score + 0.5 * rows.adds_up * sum(1 if item.amount.value else 0.5 for item in rows.items) ** 0.5
