"""An e-invoice as a person would read it: with what the checks do not need, such as addresses and notes."""

import base64
import binascii
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from invoice_assets.extraction.einvoice.opening import open_documents
from invoice_assets.extraction.einvoice.parsing import read_invoice
from invoice_assets.extraction.einvoice.tree import Node
from invoice_assets.model.invoice import Buyer, Invoice

PARTIES = {"supplier": "From", "buyer": "To", "payee": "Pay to"}
MOST_ENTRIES = 3_000
LONGEST_ENTRY = 500


class Party(NamedTuple):
    role: str
    name: str | None
    address: tuple[str, ...]
    tax_id: str | None


class Entry(NamedTuple):
    depth: int
    name: str
    text: str


@dataclass(frozen=True)
class Readable:
    format_name: str
    invoice: Invoice
    """As it is stated, without anyone's corrections."""
    parties: dict[str, Party]
    """One for each line."""
    remarks: tuple[str, ...]
    outline: list[Entry]
    """Its elements in order, up to MOST_ENTRIES."""
    pdfs: list[bytes]


def readable_invoice(xml: bytes, index: int) -> Readable:
    """`index` counts the file's invoices from 0. Raises UnreadableXml."""
    documents = open_documents(xml)
    document = documents[index]
    invoice = read_invoice(document, Buyer())
    others = {other.element for other in documents} - {document.element}
    root = Node(document.element.getroottree().getroot(), document.syntax)
    return Readable(
        format_name=document.syntax.name,
        invoice=invoice,
        parties={
            term: Party(role, party.text("party.name"), party.texts("party.address"), party.text("party.tax_id"))
            for term, role in PARTIES.items()
            if (party := document.first(term))
        },
        remarks=(*document.texts("terms"), *document.texts("notes")),
        outline=list(islice(_entries(root, others, 0), MOST_ENTRIES)),
        pdfs=list(_pdfs(document)),
    )


def _entries(node: Node, skipped: set[object], depth: int) -> Iterator[Entry]:
    for element in node.element:
        if element not in skipped and element.tag != "Signature":
            text = " ".join([(element.text or "").strip(), *(f"({value})" for value in element.values())])
            yield Entry(depth, element.tag, text[:LONGEST_ENTRY].strip())
            yield from _entries(Node(element, node.syntax), skipped, depth + 1) if depth < 30 else ()


def _pdfs(document: Node) -> Iterator[bytes]:
    for node in document.all("embedded_files"):
        with suppress(binascii.Error, ValueError):
            if (data := base64.b64decode(node.content)).startswith(b"%PDF-"):
                yield data
