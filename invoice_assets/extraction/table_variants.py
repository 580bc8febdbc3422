"""Other ways to take a table's rows, for when they do not add up as they stand."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from invoice_assets.extraction.captions import SUMS
from invoice_assets.extraction.item_runs import lines_up
from invoice_assets.extraction.table_body import Entry

SETTLING = frozenset({"paid", "previous", "withholding"})
LONGEST_SECTION = 40


def variants(body: Sequence[Entry]) -> Iterator[list[Entry]]:
    """A table may also show its sections' sums or its items' parts, or leave its amounts to be worked out."""
    if any(entry.kind == "product" for entry in body):
        yield [entry for entry in body if entry.kind in ("product", "sum")]
    worded = [entry for entry in body if entry.kind in ("product", "plain") and entry.numbers[-1].is_money]
    if worded:
        yield [entry for entry in body if entry.kind == "sum" or lines_up(entry, worded[0])]
    for variant in (_with_miscalled_items(body), _without_opening_sums(body), list(map(_multiplied_out, body))):
        if list(map(id, variant)) != list(map(id, body)):
            yield variant


def outdented(body: Sequence[Entry]) -> list[Entry]:
    """Where the rows after the first are set in, as its parts, those that line up with it."""
    if len(body) < 2 or body[1].row.box.left - body[0].row.box.left < 4:
        return []
    return [entry for entry in body if lines_up(entry, body[0])]


def _with_miscalled_items(body: Sequence[Entry]) -> list[Entry]:
    """An item may be named like a tax, as "Sales tax filing" is."""

    def is_miscalled(entry: Entry) -> bool:
        is_described = any(cell.letters > 5 and cell.label_share < 0.8 for cell in entry.row.cells)
        is_settlement = any(figure.row_roles & (SUMS | SETTLING) for figure in entry.figures)
        return entry.kind == "sum" and is_described and not is_settlement

    return [replace(entry, kind="plain") if is_miscalled(entry) else entry for entry in body]


def _without_opening_sums(body: Sequence[Entry]) -> list[Entry]:
    """A section's heading may hold the sum of the rows under it."""

    def opens_section(index: int) -> bool:
        amount = body[index].numbers[-1]
        below = body[index + 1 : index + LONGEST_SECTION]
        sums = accumulate(entry.numbers[-1].value for entry in below if entry.kind != "sum")
        return body[index].kind not in ("product", "sum") and amount.is_money and amount.value in sums

    return [entry for index, entry in enumerate(body) if not opens_section(index)]


def _multiplied_out(entry: Entry) -> Entry:
    """Where a row has a quantity and a price but no legible amount, it is given their product."""
    header = entry.header
    if header is None or entry.kind != "plain":
        return entry
    by_kind = {header.over(number.left, number.right).kind: number for number in entry.numbers}
    quantity, price, printed = by_kind.get("quantity"), by_kind.get("price"), by_kind.get("amount")
    if not (quantity and price) or (printed and printed.is_money):
        return entry
    column = next(iter(header.of_kind("amount")), price)
    amount = replace(price, value=quantity.value * price.value, left=column.left + 1, right=column.right)
    return replace(entry, numbers=[*(n for n in entry.numbers if n is not printed), amount], kind="product")
