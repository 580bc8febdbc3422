"""One invoice from the pages that it is printed on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from invoice_assets.extraction.amounts import Amounts
from invoice_assets.extraction.currencies import find_currency
from invoice_assets.extraction.date_order import is_day_first
from invoice_assets.extraction.document_type import find_document_type, has_heading
from invoice_assets.extraction.header_dates import find_header_dates, illegible_date
from invoice_assets.extraction.identifiers import find_cited_invoice, find_codes, find_invoice_id, find_orders
from invoice_assets.extraction.labelled_values import Found
from invoice_assets.extraction.layout import Sheet
from invoice_assets.extraction.parties import Parties, find_parties
from invoice_assets.extraction.payment.accounts import find_accounts, find_payee
from invoice_assets.extraction.payment.domestic_accounts import forget_dates_in_accounts
from invoice_assets.extraction.payment.methods import find_payment_method
from invoice_assets.extraction.payment.paid_notices import find_paid_notice
from invoice_assets.extraction.payment.references import find_payment_reference
from invoice_assets.extraction.payment.terms import find_terms
from invoice_assets.extraction.periods import find_period
from invoice_assets.extraction.references import Reference
from invoice_assets.extraction.replacements import find_replacement
from invoice_assets.extraction.second_readings import settle_amounts
from invoice_assets.extraction.sentences import Prose
from invoice_assets.extraction.tax_ids import find_supplier_tax_id
from invoice_assets.model.invoice import Buyer, DocumentType, Doubt, Invoice, InvoiceLine
from invoice_assets.model.money import minor_digits
from invoice_assets.model.signs import negated
from invoice_assets.model.totals import check_totals

BLANK = "The document is blank"


def read_invoice(sheet: Sheet, buyer: Buyer) -> Invoice:
    invoice = _read(sheet, buyer) if sheet.cells else Invoice(error=BLANK)
    if _is_too_fine(invoice):
        invoice = _regrouped(sheet, buyer) or _doubting(invoice, "gross", f"{invoice.gross} has too many decimals")
    return replace(invoice, first_page=sheet.pages[0].view.number, last_page=sheet.pages[-1].view.number)


def _is_too_fine(invoice: Invoice) -> bool:
    digits = minor_digits(invoice.currency)
    if not invoice.gross or digits > 2 or invoice.document_type == "other":
        return False
    return invoice.gross.as_tuple().exponent == -3 or invoice.gross.scaleb(digits) % 1 != 0


def _regrouped(sheet: Sheet, buyer: Buyer) -> Invoice | None:
    """A total finer than its currency's smallest coin suggests that a thousands mark was taken for the decimal one."""
    invoice = _read(Sheet(sheet.pages, "," if sheet.decimal_mark == "." else "."), buyer)
    is_sound = invoice.subtotal and not _is_too_fine(invoice) and not check_totals(invoice).mismatch
    return invoice if is_sound else None


def _read(sheet: Sheet, buyer: Buyer) -> Invoice:
    sheet, amounts = settle_amounts(sheet)
    parties = find_parties(sheet, amounts.table_rows, buyer)
    invoice = _with_fields(amounts.invoice, {"document_type": _document_type(sheet, amounts)})
    invoice = _with_supplier(invoice, sheet, parties, buyer)
    prose = Prose(sheet)
    forget_dates_in_accounts(prose)
    invoice = _with_references(invoice, prose, amounts)
    invoice = _with_payment(invoice, prose, amounts, parties, buyer)
    invoice = replace(invoice, payment_terms=find_terms(prose))
    invoice = _with_currency(invoice, sheet, amounts, parties)
    invoice = _with_dates(invoice, sheet, amounts, parties)
    if invoice.document_type == "other":
        return replace(invoice, doubts=())
    if invoice.document_type == "credit_note":
        return replace(negated(invoice), payment_notice=None, error=_missing(invoice))
    return replace(invoice, error=_missing(invoice))


def _document_type(sheet: Sheet, amounts: Amounts) -> Found[DocumentType]:
    kind = find_document_type(sheet)
    if kind.value != "invoice":
        return kind
    if amounts.is_negative and amounts.gross:
        return Found("credit_note", amounts.gross.number.evidence("The total is negative"))
    if amounts.gross and any(cell.row == amounts.gross.row for cell, _ in sheet.labelled("credit_total")):
        return replace(kind, doubt=f'It is headed as an invoice, but ends in "{amounts.gross.text}"')
    is_itemised = amounts.lines or amounts.invoice.tax is not None or amounts.invoice.subtotal is not None
    if not is_itemised and not has_heading(sheet):
        return replace(kind, doubt="With no title, lines or tax, it may be a letter about an invoice")
    return kind


def _with_supplier(invoice: Invoice, sheet: Sheet, parties: Parties, buyer: Buyer) -> Invoice:
    tax_id = find_supplier_tax_id(sheet, parties.buyer_cells, buyer.tax_ids)
    fields = {"supplier_name": parties.supplier, "supplier_tax_id": tax_id}
    invoice = replace(invoice, wrong_buyer=parties.wrong_buyer)
    doubt = None if parties.supplier else "The page does not name the supplier"
    return _doubting(_with_fields(invoice, fields), "supplier_name", doubt)


def _with_payment(invoice: Invoice, prose: Prose, amounts: Amounts, parties: Parties, buyer: Buyer) -> Invoice:
    method = find_payment_method(prose, amounts.table_rows, amounts.payment_rows)
    invoice = _with_fields(invoice, {"payment_method": method})
    fields = {
        "bank_accounts": find_accounts(prose, parties, invoice.payment_method == "direct_debit"),
        "payee": find_payee(prose, [*buyer.names, invoice.supplier_name or ""]),
        "payment_reference": find_payment_reference(prose),
    }
    notice = invoice.payment_notice or find_paid_notice(prose, amounts.table_rows, invoice.payment_method)
    return replace(_with_fields(invoice, fields), payment_notice=notice)


def _with_references(invoice: Invoice, prose: Prose, amounts: Amounts) -> Invoice:
    sheet, is_credit = prose.sheet, invoice.document_type == "credit_note"
    invoice = _with_fields(invoice, {"invoice_id": find_invoice_id(sheet, is_credit)})
    orders = find_orders(sheet, invoice.invoice_id)
    po_ids = tuple(dict.fromkeys(order.value for order in orders))
    if is_credit:
        notice, cited = None, find_cited_invoice(sheet, invoice.invoice_id)
    else:
        notice, cited = find_replacement(prose, invoice.invoice_id, amounts.table_rows)
    fields = {
        "po_ids": Found(po_ids, orders[0].found().evidence) if orders else None,
        "cited_invoice_id": cited,
        "replacement_notice": notice,
    }
    lines = _lines_with_orders(amounts, orders) if len(po_ids) > 1 else invoice.lines
    deliveries, sites = find_codes(sheet, "delivery_number"), find_codes(sheet, "site_number")
    return replace(_with_fields(invoice, fields), lines=lines, delivery_ids=deliveries, site_ids=sites)


def _lines_with_orders(amounts: Amounts, orders: Sequence[Reference]) -> tuple[InvoiceLine, ...]:
    """A line belongs to the order on its own rows, or else to the last one named above it in the table."""
    if not amounts.headers:
        return amounts.invoice.lines
    inside = [order for order in orders if order.cell.row >= amounts.headers[0].first_row - 1]
    is_below_items = bool(inside and amounts.lines) and inside[0].cell.row > amounts.table.items[0].entry.row.index
    lines = []
    for line, read, item in zip(amounts.invoice.lines, amounts.lines, amounts.table.items, strict=True):
        last_row = read.rows[-1].index if is_below_items else item.entry.row.index
        named = [order.value for order in inside if order.cell.row <= last_row]
        lines.append(replace(line, po_id=named[-1] if named else None))
    return tuple(lines)


def _with_currency(invoice: Invoice, sheet: Sheet, amounts: Amounts, parties: Parties) -> Invoice:
    currency = find_currency(sheet, amounts, parties)
    evidence = invoice.evidence | ({"currency": currency.evidence} if currency.evidence else {})
    invoice = replace(invoice, currency=currency.code, currency_candidates=currency.candidates, evidence=evidence)
    return _doubting(invoice, "currency", currency.doubt)


def _with_dates(invoice: Invoice, sheet: Sheet, amounts: Amounts, parties: Parties) -> Invoice:
    country = parties.supplier_country or parties.buyer_country
    issued, due = find_header_dates(sheet, amounts.table_rows, country, invoice.currency, invoice.cited_invoice_id)
    if issued and issued.doubt and due:
        due = replace(due, doubt=None)  # one look at the page settles both
    invoice = _with_fields(invoice, {"invoice_date": issued, "due_date": due})
    if issued is None and (printed := illegible_date(sheet)):
        invoice = _doubting(invoice, "invoice_date", f"{printed} is not a date")
    unsure = [printed for cell in sheet.cells for printed in cell.dates if printed.is_ambiguous]
    text, days = find_period(sheet, is_day_first(sheet, unsure[:1], country, invoice.currency), invoice.invoice_date)
    start, end = days or (None, None)
    return replace(invoice, billing_period=text, period_start=start, period_end=end)


def _with_fields(invoice: Invoice, fields: Mapping[str, Found[Any] | None]) -> Invoice:
    for name, found in fields.items():
        if found:
            invoice = replace(invoice, **{name: found.value}, evidence=invoice.evidence | {name: found.evidence})
            invoice = _doubting(invoice, name, found.doubt)
    return invoice


def _doubting(invoice: Invoice, field: str, reason: str | None) -> Invoice:
    return replace(invoice, doubts=(*invoice.doubts, Doubt(field, reason))) if reason else invoice


def _missing(invoice: Invoice) -> str | None:
    essentials = {"invoice number": invoice.invoice_id, "total": invoice.gross}
    missing = [name for name, value in essentials.items() if value is None]
    return f"No {' and no '.join(missing)} was found" if missing else None
