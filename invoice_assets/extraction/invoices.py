"""The invoices in a reading. Every page and attachment is within one of them, or set aside on one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import localcontext

from invoice_assets.extraction.documents.copies import are_other_suppliers, completed, has_same_number, is_copy
from invoice_assets.extraction.documents.hybrid import merged_with_page
from invoice_assets.extraction.documents.message_texts import ONLY_MENTIONED, is_covering_note, is_laid_out
from invoice_assets.extraction.documents.parts import split_pages
from invoice_assets.extraction.layout.phrases import concepts_in
from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.extraction.layout.vocabulary import vocabulary
from invoice_assets.extraction.page_invoice import BLANK, read_invoice
from invoice_assets.extraction.payment.qr_codes import with_qr_codes
from invoice_assets.extraction.ranking.model import Model, load_model
from invoice_assets.extraction.ranking.ranking import Ranking, rank
from invoice_assets.model.invoice import Buyer, Doubt, Invoice, SetAside
from invoice_assets.model.pages import NO_ATTACHMENT, Content, Reading
from invoice_assets.values.text import squeezed

# Enough digits for the product of the two longest numbers that are read.
PRECISION = 100
SPECIMEN = "a specimen, or a guide to the bill"


@dataclass(eq=False)
class Piece:
    """Some pages, or an attachment without any."""

    invoice: Invoice
    attachment: str | None = None
    aside: str | None = None
    """What it is, once it is known to be no bill of its own."""
    original: "Piece | None" = None
    message: str | None = None
    """Its words, where it is the text of an e-mail."""
    may_be_whole_file: bool = False


def rank_contents(reading: Reading, model: Model | None = None) -> list[Ranking]:
    """One for each content. XML alone does not load the model."""
    networks = (model or load_model()).networks if reading.pages else ()
    return [rank(Sheet(content.pages), networks) for content in reading.contents]


def extract_invoices(
    reading: Reading, buyer: Buyer, rankings: Sequence[Ranking] | None = None, model: Model | None = None
) -> list[Invoice]:
    """Never empty. `rankings` are the reading's, where they have been made already, or changed."""
    rankings = rankings or rank_contents(reading, model)
    pieces = [
        _placed(piece, content)
        for content, ranking in zip(reading.contents, rankings, strict=True)
        for piece in _pieces(content, ranking, buyer, model)
    ]
    _set_aside_notes(pieces)
    _set_aside_companions(pieces)
    _merge_copies(pieces)
    rows = [piece for piece in pieces if not piece.aside]
    if len(rows) == 1 and rows[0].may_be_whole_file:
        rows[0].invoice = replace(rows[0].invoice, first_page=0, last_page=0)
    return [replace(with_qr_codes(row, reading.pages), part=part) for part, row in enumerate(_rows(pieces), 1)]


def _placed(piece: Piece, content: Content) -> Piece:
    """Decisions are bound to these ranges. 0 stands for the whole file, so only a file's one row may have it."""
    offset = piece.invoice.first_page
    if offset <= 0:
        numbers = [page.view.number for page in content.pages if not offset] or [offset - (content.position or 1)]
        piece.invoice = replace(piece.invoice, first_page=numbers[0], last_page=numbers[-1])
        piece.may_be_whole_file = not (offset or content.position)
    if content.is_message_text:
        piece.message = " ".join(line.text for page in content.pages for line in page.lines)
    return piece


def _pieces(content: Content, whole: Ranking, buyer: Buyer, model: Model | None) -> list[Piece]:
    if content.error or content.aside:
        return [Piece(Invoice(error=content.error), content.name, content.aside)]
    printed, specimens = _printed(whole, buyer, model or load_model()) if content.pages else ([], [])
    if content.xml is not None:
        printed = _with_xml(printed, content, content.xml, buyer)
    pieces = [Piece(invoice, content.name) for invoice in printed or [Invoice(error=BLANK)]]
    pieces += [Piece(Invoice(first_page=page, last_page=page), content.name, SPECIMEN) for page in specimens]
    return sorted(pieces, key=lambda piece: abs(piece.invoice.first_page))


def _printed(whole: Ranking, buyer: Buyer, model: Model) -> tuple[list[Invoice], list[int]]:
    with localcontext(prec=PRECISION):
        parts, specimens = split_pages(whole, model.networks)
        return [_doubting(read_invoice(part.ranking, buyer, model), part.doubt) for part in parts], specimens


def _doubting(invoice: Invoice, reason: str | None) -> Invoice:
    return replace(invoice, doubts=(*invoice.doubts, Doubt("document_type", reason))) if reason else invoice


def _with_xml(printed: list[Invoice], content: Content, xml: bytes, buyer: Buyer) -> list[Invoice]:
    from invoice_assets.extraction.einvoice import parse_einvoices  # lxml is slow to import

    lot = [
        replace(each, error=f"Attachment {content.name}: {each.error}") if each.error and content.name else each
        for each in parse_einvoices(xml, buyer)
    ]
    return [*_with_pages(printed, content, lot[0]), *lot[1:]] if printed else lot


def _with_pages(printed: list[Invoice], content: Content, stated: Invoice) -> list[Invoice]:
    if stated.document_type is None:  # some other XML is attached
        return printed
    bills = [invoice for invoice in printed if _is_bill(invoice)] or printed[:1]
    shown = next((bill for bill in bills if has_same_number(bill, stated)), bills[0])
    merged = merged_with_page(stated, shown, content.pages)
    others = [invoice for invoice in printed if invoice is not shown]
    if any(_is_second_bill(other, shown, stated) for other in others):
        return [merged, *others]
    for copy in (other for other in others if is_copy(other, shown)):
        merged = completed(merged, copy)
    return [replace(merged, first_page=printed[0].first_page, last_page=printed[-1].last_page)]


def _is_second_bill(invoice: Invoice, shown: Invoice, stated: Invoice) -> bool:
    """Not an annex of the e-invoice, which may well have lines and a total."""
    if is_copy(invoice, shown):
        return False
    if not _is_bill(invoice):
        return _may_be_bill(invoice, [shown, stated])
    return not invoice.error or (_is_titled(invoice) and invoice.gross not in (None, stated.gross))


def _is_titled(invoice: Invoice) -> bool:
    return all(doubt.field != "document_type" for doubt in invoice.doubts)


def _is_bill(invoice: Invoice) -> bool:
    """It is, or may be, something to pay."""
    if invoice.document_type in (None, "other"):
        return False
    return invoice.gross is not None or bool(invoice.lines) or (_is_titled(invoice) and invoice.invoice_id is not None)


def _may_be_bill(invoice: Invoice, bills: list[Invoice]) -> bool:
    """It could not be read; or, whatever its title, it has a total under a number or a sender of its own."""
    if invoice.document_type is None:
        return invoice.error != BLANK
    if not invoice.gross or "other_document" in concepts_in(_title(invoice), vocabulary().languages):
        return False
    alike = [bill for bill in bills if not are_other_suppliers(invoice, bill)]
    return not alike or (invoice.invoice_id is not None and not any(has_same_number(invoice, bill) for bill in alike))


def _title(invoice: Invoice) -> str:
    evidence = invoice.evidence.get("document_type")
    return evidence.text if evidence else ""


def _set_aside_notes(pieces: list[Piece]) -> None:
    """An e-mail with nothing but notes still has its row."""
    texts = [piece for piece in pieces if piece.message is not None]
    others = [piece.invoice for piece in pieces if piece.message is None and not piece.aside]
    for piece in sorted(texts, key=lambda piece: not is_laid_out(piece.invoice)):
        if is_covering_note(piece.invoice, piece.message or "", others):
            piece.aside = "the text of the e-mail"
        else:
            piece.invoice = _doubting(piece.invoice, None if is_laid_out(piece.invoice) else ONLY_MENTIONED)
            others.append(piece.invoice)
    if not others:
        unread = next((piece.invoice.error for piece in texts if not piece.message), None)
        pieces.append(Piece(Invoice(error=f"{NO_ATTACHMENT}. {unread}" if unread else NO_ATTACHMENT)))


def _set_aside_companions(pieces: list[Piece]) -> None:
    """In a file with no bill at all, each piece keeps its row, and is held."""
    bills = [piece for piece in pieces if _is_bill(piece.invoice)]
    for piece in pieces if bills else ():
        invoice = piece.invoice
        if piece.aside or _is_bill(invoice) or _may_be_bill(invoice, [bill.invoice for bill in bills]):
            continue
        for bill in bills if invoice.payment_notice else ():  # a receipt for the invoice that it comes with
            if bill.invoice.gross == invoice.gross and not are_other_suppliers(bill.invoice, invoice):
                bill.invoice = replace(
                    bill.invoice, payment_notice=bill.invoice.payment_notice or invoice.payment_notice
                )
        if invoice.document_type == "other":
            piece.aside = f'no invoice, by its heading "{_title(invoice)}"' if invoice.first_page > 0 else "no invoice"
        else:
            piece.aside = "blank" if invoice.error == BLANK else "terms or a note, with no total and no lines"


def _merge_copies(pieces: list[Piece]) -> None:
    """The first that was read best stands for all."""
    by_number: dict[str, list[Piece]] = {}
    for piece in sorted(pieces, key=lambda piece: (bool(piece.invoice.error), len(piece.invoice.doubts))):
        if piece.aside or not piece.invoice.invoice_id:
            continue
        alike = by_number.setdefault(squeezed(piece.invoice.invoice_id), [])
        if original := next((other for other in alike if is_copy(piece.invoice, other.invoice)), None):
            original.invoice = completed(original.invoice, piece.invoice)
            if piece.invoice.first_page < 0:  # what its XML says against paying it holds, whatever its page shows
                stated = tuple(doubt for doubt in piece.invoice.doubts if doubt.field in ("document_type", "payable"))
                original.invoice = replace(original.invoice, doubts=original.invoice.doubts + stated)
            piece.aside, piece.original = f"a copy of {piece.invoice.invoice_id}", original
        else:
            alike.append(piece)


def _rows(pieces: list[Piece]) -> Iterator[Invoice]:
    """What is set aside goes with its original, or else with the bill before it."""
    rows: dict[Piece, list[SetAside]] = {piece: [] for piece in pieces if not piece.aside}
    hosts = dict.fromkeys(piece for piece in rows if _is_bill(piece.invoice)) or rows
    host = next(iter(hosts))
    for piece in pieces:
        host = piece if piece in hosts else host
        if piece.aside:
            rows[piece.original or host].append(_described(piece, piece.aside))
    return (replace(piece.invoice, set_aside=tuple(set_aside)) for piece, set_aside in rows.items())


def _described(piece: Piece, kind: str) -> SetAside:
    reason = f"Attachment {piece.attachment}: {kind}" if piece.attachment else kind[0].upper() + kind[1:]
    return SetAside(piece.invoice.first_page, piece.invoice.last_page, reason)
