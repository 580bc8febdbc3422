"""One invoice from the ranked candidates of the pages that it is printed on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from invoice_assets.extraction.header.currency import choose_currency
from invoice_assets.extraction.header.date_order import is_day_first
from invoice_assets.extraction.header.dates import choose_dates
from invoice_assets.extraction.header.kind import choose_type
from invoice_assets.extraction.header.number import choose_number
from invoice_assets.extraction.header.parties import Parties, choose_parties
from invoice_assets.extraction.header.periods import find_period
from invoice_assets.extraction.header.references import (
    Reference,
    distinct,
    find_cited_invoice,
    find_orders,
    labelled_codes,
)
from invoice_assets.extraction.header.replacements import find_replacement
from invoice_assets.extraction.header.tax_ids import find_supplier_tax_id
from invoice_assets.extraction.layout.places import Found
from invoice_assets.extraction.layout.sentences import Prose
from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.extraction.payment.accounts import find_accounts, find_payee
from invoice_assets.extraction.payment.domestic_accounts import forget_dates_in_accounts
from invoice_assets.extraction.payment.methods import find_payment_method
from invoice_assets.extraction.payment.paid_notices import find_paid_notice
from invoice_assets.extraction.payment.references import find_payment_reference
from invoice_assets.extraction.payment.terms import find_terms
from invoice_assets.extraction.ranking.choice import Choice
from invoice_assets.extraction.ranking.model import Model
from invoice_assets.extraction.ranking.ranking import Ranking, rank
from invoice_assets.extraction.totals.amounts import Amounts, read_amounts
from invoice_assets.extraction.trust.verdicts import with_verdicts
from invoice_assets.model.invoice import Buyer, Invoice, InvoiceLine
from invoice_assets.model.money import minor_digits
from invoice_assets.model.signs import negated
from invoice_assets.model.totals import check_totals

BLANK = "The document is blank"
# Their cents are never billed.
LARGE_NUMBERS = frozenset({"ARS", "COP", "HUF", "IDR", "RSD"})
# In their own countries, a point never parts thousands.
DECIMAL_POINT = frozenset({"AED", "AUD", "GBP", "INR", "NZD", "SAR", "SGD", "USD"})
Choices = dict[str, Choice]


def read_invoice(ranking: Ranking, buyer: Buyer, model: Model) -> Invoice:
    sheet, invoice = ranking.sheet, Invoice(error=BLANK)
    if sheet.cells:
        invoice = with_verdicts(*choose_fields(ranking, buyer, model), sheet, model.trust)
    return replace(invoice, first_page=sheet.pages[0].view.number, last_page=sheet.pages[-1].view.number)


def choose_fields(ranking: Ranking, buyer: Buyer, model: Model) -> tuple[Invoice, Choices]:
    """A total finer than its currency's smallest coin suggests that a thousands mark was taken for the decimal one."""
    invoice, choices = _chosen(ranking, buyer)
    is_whole_cents = invoice.gross is not None and invoice.gross.scaleb(2) % 1 == 0
    is_at_home = choices["currency"].is_confirmed and invoice.currency in DECIMAL_POINT
    if not _is_too_fine(invoice) or (is_whole_cents and is_at_home and ranking.sheet.decimal_mark == "."):
        return invoice, choices
    regrouped = Sheet(ranking.sheet.pages, "," if ranking.sheet.decimal_mark == "." else ".")
    other, other_choices = _chosen(rank(regrouped, model.networks), buyer)
    may_group = other.subtotal and (ranking.sheet.languages or invoice.currency in LARGE_NUMBERS)
    if (
        (may_group or not minor_digits(invoice.currency))
        and not _is_too_fine(other)
        and not check_totals(other).mismatch
    ):
        return other, other_choices
    return invoice, choices | {"gross": replace(choices["gross"], doubt=f"{invoice.gross} has too many decimals")}


def _is_too_fine(invoice: Invoice) -> bool:
    digits = minor_digits(invoice.currency)
    if not invoice.gross or digits > 2 or invoice.document_type == "other":
        return False
    return invoice.gross.as_tuple().exponent == -3 or invoice.gross.scaleb(digits) % 1 != 0


def _chosen(ranking: Ranking, buyer: Buyer) -> tuple[Invoice, Choices]:
    sheet, amounts = ranking.sheet, read_amounts(ranking)
    prose = Prose(sheet)
    forget_dates_in_accounts(prose)
    parties = choose_parties(ranking, amounts.table_rows, buyer)
    currency, candidates = choose_currency(sheet, amounts, parties)
    country = parties.supplier_country or parties.buyer_country
    choices: Choices = {"document_type": choose_type(ranking, amounts), "supplier_name": parties.supplier}
    choices |= {"invoice_id": choose_number(ranking), **choose_dates(ranking, country, currency.value)}
    choices |= {"currency": currency, **amounts.choices}
    tax_id = find_supplier_tax_id(sheet, parties.buyer_cells, buyer.tax_ids)
    invoice = replace(amounts.invoice, wrong_buyer=parties.wrong_buyer, currency_candidates=candidates)
    invoice = _with_fields(invoice, {**choices, "supplier_tax_id": tax_id})
    invoice = _with_references(invoice, ranking, prose, amounts)
    invoice = _with_period(_with_payment(invoice, prose, amounts, parties, buyer), sheet, country)
    if invoice.document_type == "credit_note":
        invoice = replace(negated(invoice), payment_notice=None)
    return replace(invoice, error=None if invoice.document_type == "other" else _missing(invoice)), choices


def _with_payment(invoice: Invoice, prose: Prose, amounts: Amounts, parties: Parties, buyer: Buyer) -> Invoice:
    method = find_payment_method(prose, amounts.table_rows, amounts.payment_rows)
    invoice = _with_fields(invoice, {"payment_method": method})
    fields = {
        "bank_accounts": find_accounts(prose, parties, invoice.payment_method == "direct_debit"),
        "payee": find_payee(prose, [*buyer.names, invoice.supplier_name or ""]),
        "payment_reference": find_payment_reference(prose),
    }
    notice = invoice.payment_notice or find_paid_notice(prose, amounts.table_rows, invoice.payment_method)
    return replace(_with_fields(invoice, fields), payment_notice=notice, payment_terms=find_terms(prose))


def _with_references(invoice: Invoice, ranking: Ranking, prose: Prose, amounts: Amounts) -> Invoice:
    sheet, headings = ranking.sheet, {cell.row for cell in ranking.cells("heading")}
    orders = find_orders(sheet, invoice.invoice_id, headings)
    if invoice.document_type == "credit_note":
        notice, cited = None, find_cited_invoice(sheet, invoice.invoice_id)
    else:
        notice, cited = find_replacement(prose, invoice.invoice_id, amounts.table_rows)
    po_ids = Found(distinct(orders), orders[0].found().evidence) if orders else None
    invoice = _with_fields(invoice, {"po_ids": po_ids, "cited_invoice_id": cited, "replacement_notice": notice})
    if len(invoice.po_ids) > 1 and headings:
        inside = [order for order in orders if order.cell.row >= min(headings) - 1]
        invoice = replace(invoice, lines=_lines_with_orders(amounts, inside))
    deliveries, sites = (distinct(labelled_codes(sheet, concept)) for concept in ("delivery_number", "site_number"))
    return replace(invoice, delivery_ids=deliveries, site_ids=sites)


def _lines_with_orders(amounts: Amounts, orders: Sequence[Reference]) -> tuple[InvoiceLine, ...]:
    """A line belongs to the order on its own rows, or else to the last one named above it in the table."""
    rows = [read.amount.cell.row for read in amounts.lines]
    is_below_items = bool(orders and rows) and orders[0].cell.row > rows[0]
    last_rows = [*(row - 1 for row in rows[1:]), len(rows) and rows[-1] + 3] if is_below_items else rows
    named = ([order.value for order in orders if order.cell.row <= last_row] for last_row in last_rows)
    return tuple(
        replace(line, po_id=own[-1] if own else None) for line, own in zip(amounts.invoice.lines, named, strict=True)
    )


def _with_period(invoice: Invoice, sheet: Sheet, country: str | None) -> Invoice:
    unsure = [printed for cell in sheet.cells for printed in cell.dates if printed.is_ambiguous]
    text, days = find_period(sheet, is_day_first(sheet, unsure[:1], country, invoice.currency), invoice.invoice_date)
    start, end = days or (None, None)
    return replace(invoice, billing_period=text, period_start=start, period_end=end)


def _with_fields(invoice: Invoice, fields: Mapping[str, Found[Any] | Choice | None]) -> Invoice:
    values: dict[str, Any] = {name: found.value for name, found in fields.items() if found}
    evidence = {name: found.evidence for name, found in fields.items() if found and found.evidence}
    return replace(invoice, **values, evidence=invoice.evidence | evidence)


def _missing(invoice: Invoice) -> str | None:
    essentials = {"invoice number": invoice.invoice_id, "total": invoice.gross}
    missing = [name for name, value in essentials.items() if value is None]
    return f"No {' and no '.join(missing)} was found" if missing else None
