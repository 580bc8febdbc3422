"""Reading a page's lines and amounts afresh, with the decimal mark and the columns of an earlier invoice."""

from dataclasses import replace
from decimal import localcontext

from invoice_assets.extraction.invoices import PRECISION
from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.extraction.ranking.model import load_model
from invoice_assets.extraction.ranking.ranking import Ranking, rank
from invoice_assets.extraction.totals.amounts import read_amounts
from invoice_assets.extraction.trust.verdicts import with_verdicts
from invoice_assets.learning.columns import with_columns
from invoice_assets.learning.lessons import Taught, Teacher
from invoice_assets.learning.second_reading import SecondReading
from invoice_assets.model.invoice import Invoice
from invoice_assets.model.money import minor_digits
from invoice_assets.model.signs import negated
from invoice_assets.model.totals import check_totals


def reread_figures(reading: SecondReading, latest: Teacher, table: Taught | None) -> bool:
    """Whether the decimal mark is beyond doubt. Uncorrected columns are tried only on a page that does not add up."""
    own = reading.sheet.decimal_mark
    known = {latest.landmarks.decimal_mark, latest.decimal_mark} - {None}
    is_new_mark = bool(own and known and own not in known)
    mark = None if is_new_mark else latest.decimal_mark
    table = table if table and (table.lesson.is_taught or check_totals(reading.invoice).mismatch) else None
    if mark or table:
        sheet = Sheet(reading.sheet.pages, mark) if mark else reading.sheet
        with localcontext(prec=PRECISION):
            ranking = rank(sheet, load_model().networks)
            tabled = table and with_columns(ranking, table.lesson.columns)
            figures = _figures(tabled or ranking, reading.invoice) if mark or tabled else Invoice()
        if figures.gross and (mark or figures.lines != reading.invoice.lines):
            reading.take_figures(figures, sheet, (table.teacher if table and tabled else latest).source)
    if mark:
        return (reading.invoice.gross or 0) * 10 ** minor_digits(reading.value("currency")) % 1 == 0
    return not (is_new_mark or latest.has_odd_decimals)


def _figures(ranking: Ranking, first: Invoice) -> Invoice:
    amounts = read_amounts(ranking)
    figures = with_verdicts(amounts.invoice, amounts.choices, ranking.sheet, load_model().trust)
    if len(figures.lines) == len(first.lines):
        pairs = zip(figures.lines, first.lines, strict=True)
        figures = replace(figures, lines=tuple(replace(line, po_id=old.po_id) for line, old in pairs))
    return negated(figures) if first.document_type == "credit_note" else figures
