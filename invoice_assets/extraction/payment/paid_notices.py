"""Words that say that an invoice is already paid."""

from invoice_assets.extraction.layout.sentences import Prose
from invoice_assets.extraction.layout.sheet import Cell, Sheet, count_letters
from invoice_assets.extraction.layout.vocabulary import Label
from invoice_assets.model.invoice import PaymentMethod

STAMP_HEIGHTS = 1.6
NO_PAYMENT = frozenset({"condition", "obligation", "cash_discount", "direct_debit"})


def find_paid_notice(prose: Prose, table_rows: set[int], method: PaymentMethod | None) -> str | None:
    """On an invoice that is collected, "Do not pay" tells only of that."""
    sheet = prose.sheet
    for cell, _ in sheet.labelled("paid_stamp"):
        if _is_stamp(sheet, cell, table_rows) and not _is_of_freight(prose, cell):
            return cell.text
    for cell, label in sheet.labelled("paid_notice"):
        if _is_statement(prose, cell, label, table_rows):
            return cell.text
    for sentence, phrase in prose.saying("nothing_to_pay") if method in (None, "transfer") else ():
        cell, _ = sentence.locate(phrase.start)
        if "condition" not in sentence.concepts and cell.row not in table_rows:
            return cell.text
    return None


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


def _is_of_freight(prose: Prose, cell: Cell) -> bool:
    """It is the value of a field such as "Freight terms"."""
    if cell.height > STAMP_HEIGHTS * prose.sheet.text_height:
        return False
    column = (cell.box.left - cell.height, cell.box.right + cell.height)
    captions = (prose.sheet.left_of(cell), prose.sheet.over(cell, column))
    bare = (caption for caption in captions if caption and not caption.numbers and len(caption.text) < 30)
    return any("freight" in sentence.concepts for caption in bare for sentence in prose.sentences_of(caption))


def _is_statement(prose: Prose, cell: Cell, label: Label, table_rows: set[int]) -> bool:
    """Not a condition such as "until paid in full", a term of delivery, an item, or the caption of a nil amount."""
    sentence, _ = prose.sentence_at(cell, label.start)
    is_nil = any(number.is_money and not number.value for number in prose.sheet.rows[cell.row].numbers)
    is_hedged = "condition" in cell.concepts or not sentence.concepts.isdisjoint(NO_PAYMENT)
    is_freight = _is_of_freight(prose, cell) or ("freight" in sentence.concepts and "invoice" not in sentence.concepts)
    return not (is_hedged or is_freight or is_nil or cell.row in table_rows)
