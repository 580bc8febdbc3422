"""Words that say that an invoice is already paid."""

from invoice_assets.extraction.layout import Cell, Sheet, count_letters

STAMP_HEIGHTS = 1.6


def find_paid_notice(sheet: Sheet, table_rows: set[int]) -> str | None:
    stamps = (cell for cell, _ in sheet.labelled("paid_stamp") if _is_stamp(sheet, cell, table_rows))
    sentences = (cell for cell, _ in sheet.labelled("paid_notice") if _is_statement(sheet, cell, table_rows))
    cell = next(stamps, None) or next(sentences, None)
    return cell.text if cell else None


def _is_stamp(sheet: Sheet, cell: Cell, table_rows: set[int]) -> bool:
    """The word alone or with a date, and not the caption of an amount or of an empty box."""
    dated = sum(count_letters(cell.text[date.start : date.end]) for date in cell.dates)
    if cell.letters - dated > len(cell.labels[0].key) + 2 or any(number.is_money for number in cell.numbers):
        return False
    if cell.height > STAMP_HEIGHTS * sheet.text_height:
        return True
    neighbours = (sheet.right_of(cell), sheet.under(cell, lines=1.5))
    has_amount = any(other and not other.letters and other.numbers for other in neighbours)
    return not has_amount and cell.row not in table_rows and not cell.text.endswith(":")


def _is_statement(sheet: Sheet, cell: Cell, table_rows: set[int]) -> bool:
    """Not a condition such as "until paid in full", an item, or the caption of a nil amount."""
    is_nil = any(number.is_money and not number.value for number in sheet.rows[cell.row].numbers)
    return "condition" not in cell.concepts and not is_nil and cell.row not in table_rows
