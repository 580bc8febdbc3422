"""Reading a page's lines and amounts afresh, with the decimal mark or the columns of an earlier invoice."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from decimal import Decimal, localcontext

from invoice_assets.extraction.invoices import PRECISION
from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.extraction.lines.items import choose_items
from invoice_assets.extraction.ranking.model import load_model
from invoice_assets.extraction.ranking.ranking import Ranking, rank
from invoice_assets.extraction.totals.amounts import read_amounts
from invoice_assets.extraction.trust.verdicts import with_verdicts
from invoice_assets.learning.columns import Column, favouring_columns
from invoice_assets.learning.spots import is_same
from invoice_assets.model.invoice import Invoice
from invoice_assets.model.signs import negated
from invoice_assets.model.totals import check_totals


def read_figures(sheet: Sheet, first: Invoice) -> Invoice:
    """With only its amounts and lines, and their evidence and doubts. `first` is the first reading."""
    return _figures(rank(sheet, load_model().networks), first)


def read_by_columns(
    sheet: Sheet, first: Invoice, columns: Mapping[str, Column], totals: Collection[Decimal | None]
) -> Invoice | None:
    """Only if the lines add up to one of `totals`. A part of the table adds up too, to the sum of its section."""
    for ranking in favouring_columns(rank(sheet, load_model().networks), columns):
        figures = _figures(ranking, first)
        is_whole = figures.gross and any(is_same(figures.gross, total) for total in totals)
        if is_whole and choose_items(ranking).adds_up and not check_totals(figures).mismatch:
            return figures
    return None


def _figures(ranking: Ranking, first: Invoice) -> Invoice:
    with localcontext(prec=PRECISION):
        amounts = read_amounts(ranking)
    figures = with_verdicts(amounts.invoice, amounts.choices, ranking.sheet, load_model().trust)
    if len(figures.lines) == len(first.lines):
        pairs = zip(figures.lines, first.lines, strict=True)
        figures = replace(figures, lines=tuple(replace(line, po_id=old.po_id) for line, old in pairs))
    return negated(figures) if first.document_type == "credit_note" else figures
