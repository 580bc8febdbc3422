"""The rows with figures in them, each classed as an item, a charge or a sum."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from invoice_assets.extraction.captions import CHARGES, SUMS
from invoice_assets.extraction.figures import Figure
from invoice_assets.extraction.layout import Cell, Number, Row, Sheet
from invoice_assets.extraction.row_arithmetic import ONE, multiplies, products, standing_numbers
from invoice_assets.extraction.row_figures import row_figures
from invoice_assets.extraction.table_headings import Header

Kind = Literal["product", "plain", "charge", "carried", "sum", "unsure"]
CLOSING = SUMS | {"tax", "base", "paid", "previous", "withholding", "rounding", "not_money", "exchange_rate"}
CAPTIONS = CLOSING | CHARGES | {"carried"}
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
    """A `product` has a quantity and a price that give its amount. A `plain` row has no caption. An `unsure` one
    has the word for a sum among others, as "Parts total" and "Total station hire" do: arithmetic tells which it is."""

    @property
    def is_grid_row(self) -> bool:
        return self.kind == "sum" and not self.is_worded

    @property
    def is_worded(self) -> bool:
        return any(cell.letters > 1 for cell in self.row.cells)


def find_entries(sheet: Sheet, headers: Sequence[Header]) -> list[Entry]:
    entries: list[Entry] = []
    upcoming = list(reversed(headers))
    header = None
    for row in sheet.rows:
        if upcoming and row.index >= upcoming[-1].first_row:
            header = upcoming.pop()
        if not row.numbers or (header and row.index <= header.last_row):
            continue
        is_page_heading = header and upcoming and _heads_page(sheet, row, header, upcoming[-1])
        follows_grid = bool(entries) and entries[-1].row.index == row.index - 1 and entries[-1].is_grid_row
        entries.append(_entry(sheet, row, None if is_page_heading else header, follows_grid))
    return entries


def _heads_page(sheet: Sheet, row: Row, header: Header, following: Header) -> bool:
    """What stands above a repeated header is the page's own heading."""
    is_new_page = row.page == sheet.rows[following.first_row].page != sheet.rows[header.last_row].page
    is_near = following.first_row - row.index < PAGE_HEADING_ROWS
    return is_new_page and is_near and not multiplies(standing_numbers(row, header))


def _entry(sheet: Sheet, row: Row, header: Header | None, follows_grid: bool) -> Entry:
    numbers = standing_numbers(row, header)
    is_product = multiplies(numbers)
    is_described = any(cell.letters > 5 for cell in row.cells)
    if is_product and header and is_described and not any(map(_is_caption, row.cells)):
        return Entry(row, header, numbers, [], "product")  # most rows are, and need no captions worked out
    figures = list(row_figures(sheet, row, header))
    is_bare = all(cell.letters <= 4 for cell in row.cells)
    is_captioned_grid = not is_product and sum(bool(figure.roles - figure.row_roles) for figure in figures) > 1
    if (is_bare and follows_grid) or ((is_bare or is_captioned_grid) and _is_under_captions(sheet, row)):
        return Entry(row, header, numbers, figures, "sum")
    return Entry(row, header, numbers, figures, _kind(row, numbers, figures, is_product))


def _kind(row: Row, numbers: list[Number], figures: list[Figure], is_product: bool) -> Kind:
    roles = {role for figure in figures for role in figure.row_roles}
    worded = [cell for cell in row.cells if cell.letters > 1]
    is_captioned = any(map(_is_caption, worded[:1] + worded[-1:]))
    is_only_caption = is_captioned and all(cell.label_share > 0.85 for cell in worded)
    if "carried" in roles:
        return "carried"
    if len(numbers) > 3 and not is_product and figures and figures[0].row_roles & CHARGES and not roles & SUMS:
        return "plain"  # a charge that fills the columns, tax and all, as an item does
    is_tax = is_captioned or "tax" in roles or all(cell.letters <= 5 for cell in worded)
    if is_tax and any(figure.base for figure in figures) and not _is_priced(numbers):
        return "sum"
    if is_product and not (is_only_caption and roles & SUMS):
        return "product"
    is_rated_tax = "tax" in roles and len(numbers) < 3 and any(number.is_percent for number in row.numbers)
    if roles == {"paid"} and len(figures) == 1 and figures[0].value > 0 and "deposit" in row.cells[0].concepts:
        return "unsure"  # it may be asking for one
    is_loosely_captioned = is_captioned and not roles & SUMS and len(numbers) < 5
    if roles & CLOSING and (is_only_caption or is_rated_tax or is_loosely_captioned):
        return "sum"
    if roles & SUMS:
        return "sum" if any(_is_caption(cell) and cell.label_share > 0.7 for cell in worded) else "unsure"
    return "charge" if roles & CHARGES and len(numbers) < 3 and not row.cells[0].dates else "plain"


def _is_priced(numbers: list[Number]) -> bool:
    """A quantity times a price, as opposed to a base times a rate."""
    return any(product.factor == ONE for amount in numbers[2:] for product in products(numbers, amount))


def _is_caption(cell: Cell) -> bool:
    return not cell.concepts.isdisjoint(CAPTIONS) and cell.label_share > 0.55


def _is_under_captions(sheet: Sheet, row: Row) -> bool:
    """Such as "Net, VAT, Total"."""
    if row.index == 0:
        return False
    above = sheet.rows[row.index - 1]
    is_header = any(cell.concepts & {"quantity_column", "description_column"} for cell in above.cells)
    captions = sum(len(cell.labels) for cell in above.cells if _is_caption(cell))
    return captions > 1 and not is_header and not any(number.is_money for number in above.numbers)
