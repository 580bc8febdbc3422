"""One invoice from the pages that it is printed on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from invoice_assets.extraction.accounts import find_ibans, find_supplier_tax_id
from invoice_assets.extraction.amounts import Amounts
from invoice_assets.extraction.currencies import find_currency
from invoice_assets.extraction.document_type import find_document_type, has_heading
from invoice_assets.extraction.header_dates import find_billing_period, find_header_dates
from invoice_assets.extraction.identifiers import (
    find_cited_invoice,
    find_deliveries,
    find_invoice_id,
    find_orders,
)
from invoice_assets.extraction.labelled_values import Found
from invoice_assets.extraction.layout import Sheet
from invoice_assets.extraction.parties import find_parties
from invoice_assets.extraction.references import Reference
from invoice_assets.extraction.second_readings import settle_amounts
from invoice_assets.extraction.signs import negated
from invoice_assets.model.invoice import Buyer, DocumentType, Doubt, Invoice, InvoiceLine
from invoice_assets.model.money import minor_digits
from invoice_assets.model.totals import check_totals


def read_invoice(sheet: Sheet, buyer: Buyer) -> Invoice:
    """A total finer than its currency's smallest coin shows that a thousands mark was taken for the decimal one."""
    invoice = _read(sheet, buyer)
    if _is_too_fine(invoice) and sheet.decimal_mark:
        regrouped = _read(Sheet(sheet.pages, "," if sheet.decimal_mark == "." else "."), buyer)
        if not _is_too_fine(regrouped) and not check_totals(regrouped).mismatch and regrouped.subtotal:
            return regrouped
    if _is_too_fine(invoice):
        return replace(invoice, doubts=(*invoice.doubts, Doubt("gross", f"{invoice.gross} has too many decimals")))
    return invoice


def _is_too_fine(invoice: Invoice) -> bool:
    if not invoice.gross or minor_digits(invoice.currency) > 2:
        return False
    return invoice.gross.as_tuple().exponent == -3 or invoice.gross.scaleb(minor_digits(invoice.currency)) % 1 != 0


def _read(sheet: Sheet, buyer: Buyer) -> Invoice:
    pages = sheet.pages
    span = {"first_page": pages[0].view.number, "last_page": pages[-1].view.number}
    if not sheet.cells:
        return Invoice(**span, error="The document is blank")  # type: ignore[arg-type]
    sheet, amounts = settle_amounts(sheet)
    kind = _kind(sheet, amounts)
    is_credit = kind.value == "credit_note"
    parties = find_parties(sheet, amounts.table_rows, buyer)
    currency = find_currency(sheet, amounts, parties)
    country = parties.supplier_country or parties.buyer_country
    invoice_date, due_date = find_header_dates(sheet, amounts.table_rows, country, currency.code)
    invoice_id = find_invoice_id(sheet, is_credit)
    number = invoice_id.value if invoice_id else None
    orders = find_orders(sheet, number)
    ibans = find_ibans(sheet, parties.buyer_cells)
    invoice = replace(
        amounts.invoice,
        **span,  # type: ignore[arg-type]
        other_ibans=tuple(found.value for found in ibans[1:]),
        po_ids=tuple(dict.fromkeys(order.value for order in orders)),
        lines=_with_orders(amounts, orders),
        delivery_ids=find_deliveries(sheet),
        billing_period=find_billing_period(sheet),
        currency_candidates=currency.candidates,
        payment_notice=None if is_credit else amounts.invoice.payment_notice or _paid_notice(sheet),
        wrong_buyer=parties.wrong_buyer,
        evidence=amounts.invoice.evidence | ({"po_ids": orders[0].found().evidence} if orders else {}),
    )
    fields = {
        "document_type": kind,
        "supplier_name": parties.supplier,
        "supplier_tax_id": find_supplier_tax_id(sheet, parties.buyer_cells, buyer.tax_ids),
        "iban": ibans[0] if ibans else None,
        "invoice_id": invoice_id,
        "invoice_date": invoice_date,
        "due_date": due_date
        and replace(due_date, doubt=None if invoice_date and invoice_date.doubt else due_date.doubt),
        "cited_invoice_id": find_cited_invoice(sheet, number) if is_credit else None,
    }
    invoice = _with_fields(invoice, fields)
    doubts = [Doubt("currency", currency.doubt)] if currency.doubt else []
    doubts += [] if parties.supplier else [Doubt("supplier_name", "The page does not name the supplier")]
    invoice = replace(
        invoice,
        currency=currency.code,
        doubts=(*invoice.doubts, *doubts),
        evidence=invoice.evidence | ({"currency": currency.evidence} if currency.evidence else {}),
    )
    if kind.value == "other":
        return replace(invoice, doubts=())
    return replace(negated(invoice) if is_credit else invoice, error=_missing(invoice))


def _kind(sheet: Sheet, amounts: Amounts) -> Found[DocumentType]:
    """An "invoice" for a negative total is a credit note."""
    kind = find_document_type(sheet)
    if kind.value == "invoice" and amounts.is_negative and amounts.gross:
        return Found("credit_note", amounts.gross.number.evidence("The total is negative"))
    is_itemised = bool(amounts.lines) or amounts.invoice.tax is not None or amounts.invoice.subtotal is not None
    if kind.value == "invoice" and not is_itemised and not has_heading(sheet):
        return replace(kind, doubt="With no title, lines or tax, it may be a letter about an invoice")
    return kind


def _with_fields(invoice: Invoice, fields: Mapping[str, Found[Any] | None]) -> Invoice:
    found = {name: field for name, field in fields.items() if field}
    return replace(
        invoice,
        **{name: field.value for name, field in found.items()},
        evidence={name: field.evidence for name, field in found.items()} | invoice.evidence,
        doubts=(*(Doubt(name, field.doubt) for name, field in found.items() if field.doubt), *invoice.doubts),
    )


def _with_orders(amounts: Amounts, orders: Sequence[Reference]) -> tuple[InvoiceLine, ...]:
    """Where an invoice bills several orders, a line belongs to the one on its own rows or else the last one above it."""
    if len({order.value for order in orders}) < 2 or not amounts.lines:
        return amounts.invoice.lines
    header = amounts.table.items[0].entry.header
    inside = [order for order in orders if header and order.cell.row > header.first_row - 2]
    lines = []
    for line, item in zip(amounts.invoice.lines, amounts.table.items, strict=True):
        above = [order.value for order in inside if order.cell.row <= item.entry.row.index]
        lines.append(replace(line, po_id=above[-1] if above else None))
    return tuple(lines)


def _paid_notice(sheet: Sheet) -> str | None:
    """A stamp, a status or a sentence, but not a condition such as "until paid in full"."""
    for cell, _ in sheet.labelled("paid_stamp"):
        right = sheet.right_of(cell)
        is_alone = cell.label_share > 0.9 and len(cell.labels) == 1 and not cell.numbers
        if is_alone and not (right and right.numbers) and len(sheet.rows[cell.row].cells) < 4 and cell.text[-1] != ":":
            return cell.text
    for cell, _ in sheet.labelled("paid_notice"):
        is_nothing = any(number.is_money and not number.value for number in sheet.rows[cell.row].numbers)
        if "condition" not in cell.concepts and not is_nothing:
            return cell.text
    return None


def _missing(invoice: Invoice) -> str | None:
    missing = [
        name for name, value in (("invoice number", invoice.invoice_id), ("total", invoice.gross)) if value is None
    ]
    return f"No {' and no '.join(missing)} was found" if missing else None
