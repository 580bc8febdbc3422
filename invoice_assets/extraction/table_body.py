"""The rows with figures in them, each classed as an item, a charge or a sum."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from invoice_assets.extraction.captions import CHARGES, SUMS
from invoice_assets.extraction.figures import Figure, row_figures
from invoice_assets.extraction.layout import Cell, Number, Row, Sheet
from invoice_assets.extraction.row_arithmetic import multiplies, standing_numbers
from invoice_assets.extraction.table_headings import Header

Kind = Literal["product", "plain", "charge", "carried", "sum"]
CLOSING = SUMS | {"tax", "base", "paid", "previous", "withholding", "rounding", "not_money", "exchange_rate"}
PAGE_HEADING_ROWS = 25


@dataclass(frozen=True)
class Entry:
    row: Row
    header: Header | None
    """That of the last line table above it."""
    numbers: list[Number]
    """Those that stand in columns."""
    figures: list[Figure]
    kind: Kind
    """A `product` has a quantity and a price that give its amount; a `plain` row has only words that are no label."""

    @property
    def is_worded(self) -> bool:
        return any(cell.letters > 1 for cell in self.row.cells)


def find_entries(sheet: Sheet, headers: Sequence[Header]) -> list[Entry]:
    entries = []
    upcoming = list(reversed(headers))
    header = None
    for row in sheet.rows:
        if upcoming and row.index >= upcoming[-1].first_row:
            header = upcoming.pop()
        if not row.numbers or (header and row.index <= header.last_row):
            continue
        is_page_heading = header and upcoming and _heads_page(sheet, row, header, upcoming[-1])
        entries.append(_entry(sheet, row, None if is_page_heading else header))
    return entries


def _heads_page(sheet: Sheet, row: Row, header: Header, following: Header) -> bool:
    """What stands above a repeated header is the page's own heading."""
    is_new_page = row.page == sheet.rows[following.first_row].page != sheet.rows[header.last_row].page
    is_near = following.first_row - row.index < PAGE_HEADING_ROWS
    return is_new_page and is_near and not multiplies(standing_numbers(row, header))


def _entry(sheet: Sheet, row: Row, header: Header | None) -> Entry:
    numbers = standing_numbers(row, header)
    worded = [cell for cell in row.cells if cell.letters > 1]
    captions = [cell for cell in worded if _is_caption(cell)]
    is_product = multiplies(numbers)
    if is_product and header and not captions and any(cell.letters > 5 for cell in worded):
        return Entry(row, header, numbers, [], "product")  # most rows are; they need no captions worked out
    figures = list(row_figures(sheet, row, header))
    roles = {role for figure in figures for role in figure.row_roles}
    is_captioned = bool(captions) and (worded[-1] in captions or worded[0] in captions)
    is_rated_tax = "tax" in roles and len(numbers) < 3 and any(number.is_percent for number in row.numbers)
    kind: Kind = "charge" if roles & CHARGES and len(numbers) < 3 else "plain"
    if "carried" in roles:
        kind = "carried"
    elif is_product and not (is_captioned and roles & {"subtotal", "gross", "due"}) and not _is_grid_row(sheet, row):
        kind = "product"
    elif (roles & CLOSING and (is_captioned or is_rated_tax)) or _is_grid_row(sheet, row):
        kind = "sum"
    return Entry(row, header, numbers, figures, kind)


def _is_caption(cell: Cell) -> bool:
    if not cell.concepts & (CLOSING | CHARGES | {"carried"}):
        return False
    first = cell.labels[0]
    return cell.label_share > 0.55 or (
        cell.opens_with(first) and bool(first.concepts & (SUMS | {"carried"})) and cell.label_share > 0.25
    )


def _is_grid_row(sheet: Sheet, row: Row) -> bool:
    """Figures without words, under a row of captions such as "Net, VAT, Total"."""
    if row.index == 0 or any(cell.letters > 4 for cell in row.cells):
        return False
    above = sheet.rows[row.index - 1]
    is_header = any(cell.concepts & {"quantity_column", "description_column"} for cell in above.cells)
    captions = sum(len(cell.labels) for cell in above.cells if _is_caption(cell))
    return captions > 1 and not is_header and not any(number.is_money for number in above.numbers)
