"""The headings of line tables."""

from dataclasses import dataclass, replace

from invoice_assets.extraction.geometry import overlap
from invoice_assets.extraction.layout import Cell, Row, Sheet
from invoice_assets.extraction.vocabulary import Label

# Where a heading has several concepts, the first of these decides: "Tax amount", "Price each", "Total quantity".
KINDS = ("discount", "tax", "price", "quantity", "description", "code", "amount", "item", "position", "other")
MOST_ROWS = 6
NAMING = frozenset({"description", "item", "code", "quantity", "price"})


@dataclass(frozen=True)
class Heading:
    kind: str | None
    left: float
    right: float
    text: str
    labels: tuple[Label, ...]


@dataclass(frozen=True)
class Header:
    first_row: int
    last_row: int
    headings: tuple[Heading, ...]

    def of_kind(self, *kinds: str) -> list[Heading]:
        return [heading for heading in self.headings if heading.kind in kinds]

    def over(self, left: float, right: float) -> Heading:
        """A heading may be set at the other side of its column, so one that overlaps nothing takes the nearest."""
        return max(self.headings, key=lambda heading: overlap(left, right, heading.left, heading.right))


def find_headers(sheet: Sheet) -> list[Header]:
    headers: list[Header] = []
    for row in sheet.rows:
        if (headers and row.index <= headers[-1].last_row) or not _may_head(row):
            continue
        band = _band(sheet, row, headers[-1].last_row if headers else -1)
        headings = _stack([heading for member in band for cell in member.cells for heading in _headings(cell)])
        kinds = {heading.kind for heading in headings} - {None, "other", "position"}
        is_tax_table = "tax" in kinds and not kinds & (NAMING - {"price", "code"})
        if len(kinds) >= 2 and kinds & NAMING and kinds & {"amount", "price"} and not is_tax_table:
            headers.append(Header(band[0].index, band[-1].index, _with_discounts(headings)))
    return headers


def _with_discounts(headings: list[Heading]) -> tuple[Heading, ...]:
    """A second "Desc.", to the right of the prices, is short for a discount."""
    kinds = [heading.kind for heading in headings]
    return tuple(
        replace(heading, kind="discount")
        if heading.kind == "description" and {"description", "price"} <= set(kinds[:index])
        else heading
        for index, heading in enumerate(headings)
    )


def _may_head(row: Row) -> bool:
    headed = [cell for cell in row.cells if cell.label_share >= 0.4 and _kind(cell.labels)]
    is_several = len(headed) > 1 or (len(headed) == 1 and len(headed[0].labels) > 2 and headed[0].label_share > 0.7)
    has_values = any(number.is_money for number in row.numbers) or any(cell.dates for cell in row.cells)
    return is_several and not has_values


def _band(sheet: Sheet, row: Row, floor: int) -> list[Row]:
    """Headings that wrap take up the rows just above and below."""
    band = [row]
    while band[0].index - 1 > floor and len(band) < MOST_ROWS and _wraps(sheet.rows[band[0].index - 1], band[0], row):
        band.insert(0, sheet.rows[band[0].index - 1])
    for below in sheet.rows[row.index + 1 : band[0].index + MOST_ROWS]:
        if not _wraps(below, band[-1], row):
            break
        band.append(below)
    return band


def _wraps(other: Row, neighbour: Row, main: Row) -> bool:
    is_close = other.page == main.page and abs(other.middle - neighbour.middle) < 1.7 * main.height
    is_short = all(len(cell.text) < 22 and not cell.dates for cell in other.cells)
    if not (is_close and is_short) or any(not number.is_percent for number in other.numbers):
        return False
    indent = other.box.left - main.cells[0].box.right
    is_title = other.index < main.index and len(other.cells) == 1 and indent < 0
    return not is_title and (indent > 60 or any(_kind(cell.labels) and cell.label_share > 0.5 for cell in other.cells))


def _kind(labels: tuple[Label, ...]) -> str | None:
    """What follows "including" or "excluding" does not name the column."""
    named: set[str] = set()
    for label in labels:
        if named and label.concepts & {"including", "excluding", "after", "prices_include_tax"}:
            break
        named |= label.concepts
    if {"price_column", "total"} <= named:
        return "amount"
    by_amount = "tax" if "tax" in named else "amount" if named & {"gross", "net", "total", "subtotal"} else None
    return next((kind for kind in KINDS if f"{kind}_column" in named), by_amount)


def _headings(cell: Cell) -> list[Heading]:
    """Close-set headings are read as one cell, which is split where another column's name starts."""
    groups: list[list[Label]] = []
    for label in cell.labels:
        starts_column = (
            _kind((label,)) and groups and _kind(tuple(groups[-1])) and _is_apart(cell, groups[-1][-1], label)
        )
        if starts_column or not groups:
            groups.append([])
        groups[-1].append(label)
    if len(groups) < 2:
        return [Heading(_kind(cell.labels), cell.box.left, cell.box.right, cell.text, cell.labels)]
    starts = [0, *(group[0].start for group in groups[1:])]
    ends = [*(start - 1 for start in starts[1:]), len(cell.text)]
    return [
        Heading(_kind(tuple(group)), *cell.extent(start, end), cell.text[start:end], tuple(group))
        for group, start, end in zip(groups, starts, ends, strict=True)
    ]


def _is_apart(cell: Cell, before: Label, label: Label) -> bool:
    is_qualifier = before.concepts & {"including", "excluding"} or cell.text[label.start].islower()
    return (
        not is_qualifier
        and cell.text[before.end : label.start].strip(".%-") == " "
        and _kind((before,)) != _kind((label,))
    )


def _stack(headings: list[Heading]) -> list[Heading]:
    """Joins the lines of a wrapped heading."""
    stacked: list[Heading] = []
    for heading in headings:
        above = [h for h in stacked if overlap(h.left, h.right, heading.left, heading.right) > 2]
        if len(above) != 1:
            stacked.append(heading)
            continue
        top = above[0]
        labels = top.labels + heading.labels
        left, right = min(top.left, heading.left), max(top.right, heading.right)
        stacked[stacked.index(top)] = Heading(_kind(labels), left, right, f"{top.text} {heading.text}", labels)
    return sorted(stacked, key=lambda heading: heading.left)
