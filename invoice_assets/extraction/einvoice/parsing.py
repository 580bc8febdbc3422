"""From an e-invoice's XML to what it says."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import localcontext
from itertools import count

from invoice_assets.extraction.einvoice.amounts import Amounts
from invoice_assets.extraction.einvoice.kinds import kind_of
from invoice_assets.extraction.einvoice.opening import open_documents
from invoice_assets.extraction.einvoice.parties import misaddressing
from invoice_assets.extraction.einvoice.payment import unexplained_due, with_payment
from invoice_assets.extraction.einvoice.tree import PLACEHOLDERS, Node, UnreadableXml
from invoice_assets.extraction.header.replacements import replacement_in_note
from invoice_assets.model.invoice import Buyer, Doubt, Evidence, Invoice
from invoice_assets.model.money import currency_digits
from invoice_assets.model.pages import LOT_STEP
from invoice_assets.model.signs import negated

# Enough digits for the product of the two longest numbers that are read.
PRECISION = 130
LONGEST_TERMS_DAYS = 999
# Fields whose term has the same name.
QUOTED_FIELDS = (
    "invoice_id",
    "invoice_date",
    "due_date",
    "currency",
    "po_ids",
    "cited_invoice_id",
    "payment_reference",
)
QUOTED_AMOUNTS = ("subtotal", "tax", "gross", "amount_due")


def parse_einvoices(xml: bytes, buyer: Buyer) -> list[Invoice]:
    """At least one. Where the XML is damaged or is no e-invoice, only `error` is set."""
    try:
        documents = open_documents(xml)
    except UnreadableXml as error:
        return [Invoice(error=str(error))]
    places = count(0, -LOT_STEP)
    return [
        replace(read_invoice(each, buyer), first_page=at, last_page=at)
        for each, at in zip(documents, places, strict=False)
    ]


def read_invoice(document: Node, buyer: Buyer) -> Invoice:
    try:
        with localcontext(prec=PRECISION):
            return _invoice(document, buyer)
    except UnreadableXml as error:
        return Invoice(error=str(error))


def _invoice(document: Node, buyer: Buyer) -> Invoice:
    currency = currency_of(document)
    amounts = Amounts(document, currency)
    kind = kind_of(document, amounts.gross())
    lines = tuple(map(amounts.line, amounts.billed_lines()))
    supplier, adjustments = document.first("supplier"), amounts.adjustments()
    orders = dict.fromkeys([*document.texts("po_ids"), *(line.po_id for line in lines)])
    start, end = period_of(document)
    notice, cited = replacement_in_note(document.texts("notes")) if kind.document_type == "invoice" else (None, None)
    invoice = Invoice(
        document_type=kind.document_type,
        supplier_name=supplier.text("party.name") if supplier else None,
        supplier_tax_id=supplier.text("party.tax_id") if supplier else None,
        invoice_id=document.text("invoice_id"),
        invoice_date=document.day("invoice_date"),
        due_date=due_date_of(document),
        currency=currency if currency in currency_digits() else None,
        po_ids=tuple(order for order in orders if order and order.upper() not in PLACEHOLDERS),
        cited_invoice_id=document.reference("cited_invoice_id") or cited,
        replacement_notice=kind.replacement_notice or notice,
        delivery_ids=document.texts("delivery_ids"),
        site_ids=document.texts("site_ids"),
        billing_period=" to ".join(str(day) for day in (start, end) if day) or None,
        period_start=end and start,
        period_end=start and end,
        subtotal=amounts.subtotal(),
        shipping=adjustments["shipping"],
        fees=adjustments["fees"],
        discount=adjustments["discount"],
        tax=amounts.tax(),
        gross=amounts.gross(),
        amount_due=amounts.stated("amount_due"),
        taxes=amounts.taxes(),
        lines=lines,
        has_all_lines=any(line.amount is not None for line in lines),
        wrong_buyer=misaddressing(document, buyer),
    )
    invoice, is_due_explained = with_payment(amounts.completed(invoice), amounts)
    if kind.is_stated_as_invoice:
        invoice = negated(invoice)
    invoice = replace(invoice, evidence=evidence_for(invoice, amounts))
    if kind.document_type == "other":
        return replace(invoice, doubts=())
    doubts = [
        *([Doubt("document_type", kind.doubt)] if kind.doubt else []),
        *gaps(invoice, document),
        *amounts.doubts(),
        *([] if is_due_explained else [unexplained_due(invoice)]),
    ]
    return replace(invoice, doubts=tuple(doubts), error=missing_essential(invoice))


def currency_of(document: Node) -> str | None:
    if stated := document.text("currency"):
        return stated.upper()
    total = document.first("gross") or document.first("amount_due")
    return total.currency if total else None


def due_date_of(document: Node) -> date | None:
    """That of the first instalment."""
    start, days = document.day("terms_start"), document.number("terms_days")
    if (stated := document.day("due_date")) or not start or days is None or not 0 <= days <= LONGEST_TERMS_DAYS:
        return stated
    return min(start, date(9000, 1, 1)) + timedelta(int(days))


def period_of(document: Node) -> tuple[date | None, date | None]:
    """The document's own, or else the span of its lines' periods."""
    starts, ends = (
        [day for node in document.all(term) if (day := node.as_day())] for term in ("period_start", "period_end")
    )
    return min(starts, default=None), max(ends, default=None)


def gaps(invoice: Invoice, document: Node) -> list[Doubt]:
    doubts = []
    if not invoice.supplier_name:
        doubts.append(Doubt("supplier_name", "The e-invoice does not name its seller"))
    if not invoice.currency:
        doubts.append(Doubt("currency", "The e-invoice gives no ISO 4217 currency"))
    if not invoice.invoice_date and (text := document.text("invoice_date")):
        doubts.append(Doubt("invoice_date", f"The e-invoice's date, {text[:40]}, is not a date"))
    for field, term in (("invoice_id", "invoice_id"), ("currency", "currency"), ("document_type", "type_code")):
        if len(document.texts(term)) > 1:
            doubts.append(Doubt(field, f"The e-invoice gives both {' and '.join(document.texts(term)[:2])}"))
    return doubts


def missing_essential(invoice: Invoice) -> str | None:
    if not invoice.invoice_id:
        return "The e-invoice has no invoice number"
    return "The e-invoice has no total in its own currency" if invoice.gross is None else None


def evidence_for(invoice: Invoice, amounts: Amounts) -> dict[str, Evidence]:
    document, supplier = amounts.document, amounts.document.first("supplier")
    sources = {
        **{field: document.first(field) for field in QUOTED_FIELDS},
        **{field: document.first(field, amounts.currency) for field in QUOTED_AMOUNTS},
        "document_type": document.first("type_code"),
        "supplier_name": supplier.first("party.name") if supplier else None,
        "supplier_tax_id": supplier.first("party.tax_id") if supplier else None,
        "bank_accounts": next(filter(None, (means.first("means.accounts") for means in document.all("means"))), None),
        "payment_method": document.first("means_codes"),
        "final_rounding": document.first("rounding"),
    }
    evidence = {}
    for field in (
        *sources,
        "shipping",
        "fees",
        "discount",
        "withholding",
        "rounding",
        "deductions",
        "prepaid",
        "payee",
    ):
        if (value := getattr(invoice, field)) not in (None, ()):
            node = sources.get(field)
            shown = ", ".join(value) if isinstance(value, tuple) else str(value)
            evidence[field] = quote(node) if node else Evidence(None, None, shown, "Follows from the e-invoice's XML")
    for number, node in enumerate(amounts.billed_lines(), 1):
        evidence[f"lines.{number}"] = quote(node.first("line.amount") or node.first("line.amount_with_tax") or node)
    return evidence


def quote(node: Node) -> Evidence:
    return Evidence(None, None, node.content, f"Stated in the e-invoice's XML, as {node.name}")
