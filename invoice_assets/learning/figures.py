"""Reading a page's lines and amounts afresh, with the decimal mark and the columns of an earlier invoice."""

from decimal import localcontext

from invoice_assets.extraction.invoices import PRECISION
from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.extraction.page_invoice import read_invoice
from invoice_assets.extraction.ranking.model import load_model
from invoice_assets.extraction.ranking.ranking import rank
from invoice_assets.learning.columns import with_columns
from invoice_assets.learning.lessons import Taught, Teacher
from invoice_assets.learning.second_reading import SecondReading
from invoice_assets.model.invoice import Buyer
from invoice_assets.model.totals import check_totals


def reread_figures(reading: SecondReading, latest: Teacher, table: Taught | None) -> bool:
    """Whether the decimal mark is beyond doubt. Uncorrected columns are tried only on a page that does not add up."""
    own = reading.sheet.decimal_mark
    known = {latest.landmarks.decimal_mark, latest.decimal_mark} - {None}
    is_new_mark = bool(own and known and own not in known)
    mark = None if is_new_mark or latest.decimal_mark == own else latest.decimal_mark
    table = table if table and (table.lesson.is_taught or check_totals(reading.invoice).mismatch) else None
    if mark or table:
        model, sheet = load_model(), Sheet(reading.sheet.pages, mark) if mark else reading.sheet
        with localcontext(prec=PRECISION):
            ranking = rank(sheet, model.networks)
            tabled = table and with_columns(ranking, table.lesson.columns)
            other = read_invoice(tabled or ranking, Buyer(), model) if mark or tabled else None
        if other and other.gross and (mark or other.lines != reading.invoice.lines):
            reading.take_figures(other, sheet, (table.teacher if table and tabled else latest).source)
    return not is_new_mark and (latest.decimal_mark is not None or not latest.has_odd_decimals)
