"""Which rows are the invoice's lines, and which column holds their amounts: those that add up to a printed sum."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise

from invoice_assets.extraction.figures import CHARGES, SUMS, Figure
from invoice_assets.extraction.layout import Number, Row, Sheet, count_letters, overlap
from invoice_assets.extraction.row_arithmetic import multiplies, standing_numbers
from invoice_assets.extraction.table_headings import Header, find_headers
from invoice_assets.model.totals import TOLERANCE, ZERO

CLOSING = SUMS | {"tax", "base", "paid", "previous", "withholding", "rounding", "not_money", "exchange_rate"}


@dataclass(frozen=True)
class Item:
    row: Row
    amount: Number
    header: Header | None


@dataclass
class Body:
    """A row with figures under a table's header."""

    row: Row
    header: Header | None
    numbers: list[Number]
    kind: str
    """`product` (quantity times price), `plain`, `charge`, `carried` or `sum`."""


@dataclass(frozen=True)
class ItemRows:
    items: tuple[Item, ...] = ()
    adds_up: bool = False
    is_closed: bool = False
    """A sum follows the last item, and every row with figures before it gave an item."""
    other_sums: tuple[Decimal, ...] = ()
    """Of the table's other columns of amounts, such as the gross beside the net."""
    headers: Sequence[Header] = field(default=())

    @property
    def total(self) -> Decimal:
        return sum((item.amount.value for item in self.items), ZERO)


def find_item_rows(sheet: Sheet, figures: Sequence[Figure]) -> ItemRows:
    headers = find_headers(sheet)
    by_row: dict[int, list[Figure]] = {}
    for figure in figures:
        by_row.setdefault(figure.row, []).append(figure)
    choices: list[tuple[float, ItemRows]] = []
    for start in range(min(len(headers), 3)):
        choices += _choices(list(_body(sheet, headers[start:], by_row)), figures, headers)
        if any(rows.adds_up for _, rows in choices):
            break
    else:
        choices += _headless_choices(sheet, by_row, figures)
    if not choices:
        return ItemRows(headers=headers)
    _, best = max(choices, key=lambda choice: choice[0])
    others = [rows.total for _, rows in choices if rows.adds_up and rows.total != best.total]
    return ItemRows(best.items, best.adds_up, best.is_closed, tuple(dict.fromkeys(others)), headers)


def _body(sheet: Sheet, headers: Sequence[Header], by_row: dict[int, list[Figure]]) -> Iterator[Body]:
    for header, following in pairwise([*headers, None]):
        assert header is not None
        end = following.first_row if following else len(sheet.rows)
        for row in sheet.rows[header.last_row + 1 : end]:
            # What stands above a repeated header is the page's own heading.
            is_page_heading = following and row.page == sheet.rows[end].page != sheet.rows[header.last_row].page
            numbers = standing_numbers(row, header)
            if numbers and not (is_page_heading and end - row.index < 25 and not multiplies(numbers)):
                yield Body(row, header, numbers, _kind(row, numbers, by_row.get(row.index, [])))


def _kind(row: Row, numbers: list[Number], figures: list[Figure]) -> str:
    worded = [cell for cell in row.cells if cell.letters > 1]
    captions = [
        cell
        for cell in worded
        if cell.label_share > 0.55
        or (
            cell.labels
            and cell.opens_with(cell.labels[0])
            and cell.labels[0].concepts & {*SUMS, "carried"}
            and cell.label_share > 0.25
        )
    ]
    roles = {role for f in figures for role in f.roles if any(cell.text[:4] in f.caption for cell in worded)}
    if "carried" in roles:
        return "carried"
    if multiplies(numbers) and not (captions and roles & {"subtotal", "gross", "due"}):
        return "product"
    is_captioned = bool(captions) and (worded[-1] in captions or worded[0] in captions)
    if roles & CLOSING and (
        is_captioned or ("tax" in roles and any(n.is_percent for n in row.numbers) and len(numbers) < 3)
    ):
        return "sum"
    return "charge" if roles & CHARGES and len(numbers) < 3 else "plain"


def _choices(body: list[Body], figures: Sequence[Figure], headers: Sequence[Header]) -> list[tuple[float, ItemRows]]:
    choices = []
    for left, right in _amount_columns(body):
        for items, is_closed in _runs(body, left, right):
            rows = ItemRows(items, _adds_up(items, figures), is_closed, (), headers)
            choices.append((_score(rows), rows))
    return choices


def _amount_columns(body: list[Body]) -> list[tuple[float, float]]:
    """The spans that the figures of the first few rows line up in."""
    columns: list[tuple[float, float]] = []
    opening = next((index for index, entry in enumerate(body) if entry.kind == "sum" and index), len(body))
    for entry in body[: min(opening, 12)]:
        for number in entry.numbers:
            if number.is_percent:
                continue
            shared = next((span for span in columns if overlap(*span, number.left, number.right) > 0), None)
            if shared:
                columns.remove(shared)
            columns.append(
                (min(shared[0], number.left), max(shared[1], number.right)) if shared else (number.left, number.right)
            )
    return sorted(columns)[-5:]


def _runs(body: list[Body], left: float, right: float) -> Iterator[tuple[tuple[Item, ...], bool]]:
    """The items up to each place where the table might end. After a sum, only a row shaped like an item resumes it."""
    items: list[Item] = []
    is_open, is_whole, yielded = True, True, 0
    for entry in body:
        amount = next(
            (n for n in reversed(entry.numbers) if not n.is_percent and overlap(left, right, n.left, n.right) > -2),
            None,
        )
        is_wordless = not any(cell.letters > 1 for cell in entry.row.cells)
        is_bare_sum = is_wordless and len(items) > 1 and amount and amount.value == sum(i.amount.value for i in items)
        ends = entry.kind == "sum" or is_bare_sum
        if len(items) > yielded and (
            ends or entry.kind == "charge" or (entry.kind == "plain" and len(entry.numbers) == 1 and len(items) < 60)
        ):
            yield tuple(items), bool(ends) and is_whole
            yielded = len(items) if ends else yielded
        if ends:
            is_open = not items
        elif amount is None:
            is_whole &= entry.kind != "product" or not is_open
        elif entry.kind == "product" or (entry.kind != "carried" and (is_open or _resumes(entry, items))):
            items.append(Item(entry.row, amount, entry.header))
            is_open = True
            if 0 < amount.right - right < 12:
                right = amount.right
    if len(items) > yielded:
        yield tuple(items), False


def _resumes(entry: Body, items: list[Item]) -> bool:
    """A new section of a table without quantities starts where its descriptions do."""
    is_aligned = abs(entry.row.box.left - items[0].row.box.left) < 3
    return entry.kind == "plain" and is_aligned and count_letters(entry.row.text) > 3 and entry.numbers[-1].is_money


def _adds_up(items: Sequence[Item], figures: Sequence[Figure]) -> bool:
    """To a sum, or to the net that a total, its tax and its charges imply."""
    total = abs(sum((item.amount.value for item in items), ZERO))
    rows = {item.row.index for item in items}
    slack = TOLERANCE / 2 + Decimal("0.005") * min(len(items), 20)
    outside = [figure for figure in figures if figure.row not in rows and "carried" not in figure.roles]
    after = [figure for figure in outside if figure.row > items[-1].row.index]
    sums = [abs(f.value) for f in outside if f.roles & (SUMS | {"base"})] + [
        abs(f.value) for f in after[:3] if not f.roles and len(items) > 1
    ]
    taxes = [abs(figure.value) for figure in after if "tax" in figure.roles]
    charges = sum(-abs(f.value) if "discount" in f.roles else abs(f.value) for f in after if f.roles & CHARGES)
    additions = {ZERO, sum(taxes, ZERO), *taxes}
    return bool(total) and any(
        abs(total + a + c - printed) < slack for printed in sums for a in additions for c in {0, charges}
    )


def _score(rows: ItemRows) -> float:
    items = rows.items
    heading = items[0].header.over(items[0].amount.left, items[0].amount.right) if items[0].header else None
    kind = heading.kind if heading else None
    sample = [standing_numbers(item.row, item.header) for item in items[:6]]
    products = sum(multiplies(numbers, item.amount) for numbers, item in zip(sample, items, strict=False)) / len(sample)
    money = sum(item.amount.is_money for item in items) / len(items)
    score = (
        10 * rows.adds_up + 2 * (kind == "amount") - 6 * (kind in ("tax", "quantity", "discount", "position", "code"))
    )
    score += 3 * products + money + 1.5 * rows.is_closed + items[0].amount.right / 1000
    # Of runs that add up, the longest has all the sections; of those that do not, the first sum ends the table.
    return score + (0.5 if rows.adds_up else -0.01) * min(len(items), 1000) ** 0.5


def _headless_choices(
    sheet: Sheet, by_row: dict[int, list[Figure]], figures: Sequence[Figure]
) -> list[tuple[float, ItemRows]]:
    """Without a header, only rows that add up to a sum are lines. They may start anywhere above it."""
    body = []
    for row in sheet.rows:
        numbers = standing_numbers(row, None)
        if any(number.is_money for number in numbers) or multiplies(numbers):
            body.append(Body(row, None, numbers, _kind(row, numbers, by_row.get(row.index, []))))
    starts = [i for i, entry in enumerate(body) if entry.kind != "sum" and (i < 4 or body[i - 1].kind == "sum")]
    choices = [choice for start in starts[:8] for choice in _choices(body[start:], figures, ())]
    return [
        (score - 1, rows)
        for score, rows in choices
        if rows.adds_up
        or (rows.is_closed and all(multiplies(standing_numbers(i.row, None), i.amount) for i in rows.items))
    ]
