"""The invoices in a reading: of a file, or of all the attachments of an e-mail."""

from dataclasses import replace

from invoice_assets.extraction.layout import Sheet
from invoice_assets.extraction.page_invoice import read_invoice
from invoice_assets.extraction.parts import split_pages
from invoice_assets.extraction.vocabulary import squeezed
from invoice_assets.model.invoice import Buyer, Doubt, Invoice
from invoice_assets.model.pages import Content, Reading


def extract_invoices(reading: Reading, buyer: Buyer) -> list[Invoice]:
    """Never empty. What comes with an invoice, such as its terms or a delivery note, is no part of its own."""
    invoices, unreadable = [], []
    for position, content in enumerate(reading.contents, 1):
        found = _content_invoices(content, buyer)
        if not content.pages and len(reading.contents) > 1:
            found = [replace(invoice, first_page=-position, last_page=-position) for invoice in found]
        unreadable += found if content.error or not content.pages and found[0].error else []
        invoices += found
    if any(map(_is_bill, invoices)):
        invoices = [invoice for invoice in invoices if _is_bill(invoice) or invoice in unreadable]
    return [replace(invoice, part=part) for part, invoice in enumerate(_without_repeats(invoices), 1)]


def _content_invoices(content: Content, buyer: Buyer) -> list[Invoice]:
    if content.error:
        return [Invoice(error=content.error)]
    printed = [read_invoice(Sheet(pages), buyer) for pages in split_pages(content.pages)] if content.pages else []
    if content.xml is None:
        return printed or [Invoice(error="The document is blank")]
    from invoice_assets.extraction.einvoice import parse_einvoice  # lxml is slow to import

    stated = parse_einvoice(content.xml, buyer)
    if not printed:
        return [stated]
    return printed if stated.document_type is None else _with_xml(printed, stated, content)


def _with_xml(printed: list[Invoice], stated: Invoice, content: Content) -> list[Invoice]:
    """The XML is the invoice, but a person approves what the pages show, so the two must agree."""
    bills = [invoice for invoice in printed if _is_bill(invoice)]
    shown = next((i for i in bills if _same(i.invoice_id, stated.invoice_id)), bills[0] if bills else printed[0])
    others = [i for i in bills if i is not shown and not i.error and not _same(i.invoice_id, shown.invoice_id)]
    span = shown if others else replace(shown, first_page=printed[0].first_page, last_page=printed[-1].last_page)
    agreeing = {
        name: evidence
        for name, evidence in shown.evidence.items()
        if evidence.box and getattr(shown, name, 0) == getattr(stated, name, 1)
    }
    evidence = {name: replace(item, reason="The page and the e-invoice's XML agree") for name, item in agreeing.items()}
    merged = replace(
        stated,
        first_page=span.first_page,
        last_page=span.last_page,
        evidence=stated.evidence | evidence,
        doubts=(*stated.doubts, *_disagreements(shown, stated, content)),
        payment_notice=stated.payment_notice or shown.payment_notice,
        other_ibans=tuple(
            dict.fromkeys(
                a
                for a in (*stated.other_ibans, shown.iban, *shown.other_ibans)
                if a and a != (stated.iban or shown.iban)
            )
        ),
        iban=stated.iban or shown.iban,
    )
    return sorted([merged, *others], key=lambda invoice: invoice.first_page)


def _disagreements(shown: Invoice, stated: Invoice, content: Content) -> list[Doubt]:
    """Where the page's own value is in doubt, it is enough that the XML's is printed somewhere."""
    text = squeezed(" ".join(line.text for page in content.pages for line in page.lines))
    unsure = {doubt.field for doubt in shown.doubts}
    doubts = []
    if shown.invoice_id and stated.invoice_id and not _same(shown.invoice_id, stated.invoice_id):
        if "invoice_id" not in unsure or squeezed(stated.invoice_id) not in text:
            doubts.append(
                Doubt("invoice_id", f"The page shows {shown.invoice_id}, but its XML has {stated.invoice_id}")
            )
    if shown.gross is not None and stated.gross is not None and abs(shown.gross) != abs(stated.gross):
        if "gross" not in unsure or squeezed(f"{stated.gross:.2f}") not in text:
            doubts.append(Doubt("gross", f"The page shows a total of {shown.gross}, but its XML has {stated.gross}"))
    return doubts


def _same(number: str | None, other: str | None) -> bool:
    return number is not None and other is not None and squeezed(number) == squeezed(other)


def _is_bill(invoice: Invoice) -> bool:
    """It is, or may be, something to pay."""
    if invoice.document_type in (None, "other"):
        return False
    is_titled = all(doubt.field != "document_type" for doubt in invoice.doubts)
    return invoice.gross is not None or (is_titled and invoice.invoice_id is not None)


def _without_repeats(invoices: list[Invoice]) -> list[Invoice]:
    """Of copies, the first that was read whole stands for all."""
    kept: list[Invoice] = []
    for invoice in invoices:
        index = next((index for index, earlier in enumerate(kept) if _is_repeat(invoice, earlier)), None)
        if index is None:
            kept.append(invoice)
        elif (bool(invoice.error), len(invoice.doubts)) < (bool(kept[index].error), len(kept[index].doubts)):
            kept[index] = invoice
    return kept


def _is_repeat(invoice: Invoice, earlier: Invoice) -> bool:
    if not _same(invoice.invoice_id, earlier.invoice_id) or invoice.document_type != earlier.document_type:
        return False
    names = squeezed(invoice.supplier_name or "")[:5], squeezed(earlier.supplier_name or "")[:5]
    is_same_total = invoice.gross == earlier.gross or None in (invoice.gross, earlier.gross)
    return is_same_total and (names[0] == names[1] or not all(names))
