"""The tables that carry documents from arrival to extraction."""

import pyarrow as pa

from invoice_assets.model.invoice import Invoice, InvoiceLine
from invoice_assets.model.schema import (
    DATE,
    FLAG,
    INTEGER,
    NUMBER,
    REAL,
    TEXT,
    TEXTS,
    Column,
    Table,
    columns_of,
    list_of,
)

DOCUMENT_ID = Column("document_id", TEXT, "The file's path inside the inbox, unless intake names it")
SHA256 = Column("sha256", TEXT, "Digest of the file's bytes")
ARRIVAL = Column("arrival", INTEGER, "Number of the run that took it in")
ARRIVED_ON = Column("arrived_on", DATE, "Day on which it was taken in")
PART, FIRST_PAGE, LAST_PAGE, *STATED, ERROR = columns_of(Invoice)
PAGE_RANGE = (FIRST_PAGE, LAST_PAGE)
LINE_COLUMNS = columns_of(InvoiceLine)

DOWNLOADED_DOCUMENTS = Table(
    "downloaded_documents",
    "One row per entry of sources.json, fetched once and pinned by SHA-256.",
    ("document_id",),
    (DOCUMENT_ID, Column("url", TEXT, "Where it is fetched from"), SHA256, ERROR),
)

MAILBOX = Table(
    "mailbox",
    "One row per message ever taken from the IMAP folder. While mail cannot be had, one more row says why.",
    ("file",),
    (
        Column("file", TEXT, "The name under which it becomes a document"),
        Column("received_at", TEXT, "When the server received it, in ISO 8601"),
        Column("sha256", TEXT, "Digest of the message, or of its header if it was too large to take"),
        Column("size", INTEGER, "How many bytes that is"),
        Column("error", TEXT, "Why it was not downloaded"),
        Column("problem", TEXT, "Why mail cannot be had; that row has nothing else"),
    ),
)

DOCUMENTS = Table(
    "documents",
    "One row per document ever taken in, whether or not it is still in the inbox.",
    ("document_id",),
    (
        DOCUMENT_ID,
        Column("sha256", TEXT, "Digest of the file's bytes; null where they could not be had"),
        Column("file", TEXT, "Where it was last seen"),
        ARRIVAL,
        ARRIVED_ON,
        Column("intake_supplier_id", TEXT, "The supplier that intake gives"),
        Column("intake_po_id", TEXT, "The order that intake gives"),
        Column("intake_currency", TEXT, "The currency that intake gives"),
        Column("intake_problem", TEXT, "What is wrong with its row in intake"),
        Column("error", TEXT, "Why its bytes could not be had"),
    ),
)

OCR_LINES = Table(
    "ocr_lines",
    "One row per positioned line of each distinct file, from the text layer or from OCR, and one per QR code. A page "
    "or an attachment with neither has one row without text.",
    ("sha256", "attachment", "page", "line"),
    (
        SHA256,
        Column("attachment", INTEGER, "Counts the files inside it from 1, in the order of their pages"),
        Column("page", INTEGER, "Page, from 1, running on through the attachments"),
        Column("line", INTEGER, "Position on the page, from 1; its QR codes follow its lines"),
        Column("text", TEXT, "The line's text"),
        Column("qr_code", TEXT, "What a QR code holds; its row has no text"),
        Column("box", pa.list_(REAL), "Left, top, right and bottom, in points from the top left of the upright page"),
        Column("source", TEXT, "text, ocr or qr_code"),
        Column("confidence", REAL, "The reader's confidence, from 0 to 1"),
        Column("words", TEXTS, "Its words"),
        Column("word_edges", pa.list_(REAL), "The left and right edge of each word in turn"),
        Column("alternatives", TEXTS, "Other readings that the pixels support, likeliest first"),
        Column("page_width", REAL, "Width of the page, in points"),
        Column("page_height", REAL, "Height of the page, in points"),
        Column("page_transform", pa.list_(REAL), "How the page was turned and straightened; on its first row"),
        Column("xml", pa.binary(), "The e-invoice, without any file embedded in it; on the attachment's first row"),
        Column("attachment_name", TEXT, "The attachment's file name; on its first row"),
        Column("aside", TEXT, "What the attachment is, where it cannot be a bill and was not read"),
        Column(
            "position", INTEGER, "The attachment's place in the file, to which decisions are bound; on its first row"
        ),
        Column("is_message_text", FLAG, "Whether it is the text of an e-mail; on its first row"),
        ERROR,
    ),
)

ELEMENT_COLUMNS = (
    Column("element_id", INTEGER, "Position in reading order, from 1"),
    Column("type", TEXT, "title, section_header, text, table, page_header or page_footer"),
    Column("content", TEXT, "The text; a table as HTML"),
    Column("page_id", INTEGER, "Page, from 1"),
    Column("bbox", pa.list_(pa.float32()), "Left, top, right and bottom, as fractions of the page"),
    Column("confidence", pa.float32(), "The reader's confidence, from 0 to 1"),
)

DOCUMENT_ELEMENTS = Table(
    "document_elements",
    "One row per layout block of each document, in reading order.",
    ("document_id", "element_id"),
    (DOCUMENT_ID, *ELEMENT_COLUMNS),
)

EXTRACTED_INVOICES = Table(
    "extracted_invoices",
    "One row per invoice in each distinct file: what the page says, in major units.",
    ("sha256", "part"),
    (
        SHA256,
        PART,
        *PAGE_RANGE,
        *STATED,
        Column("payable", NUMBER, "What is to go to the supplier now"),
        Column("calculated", NUMBER, "The total that the other figures give"),
        Column("mismatch", TEXT, "The figures that disagree, if any"),
        Column("invoice_id_evidence", TEXT, "The printed text that gave the number"),
        Column("gross_evidence", TEXT, "The printed text that gave the total"),
        Column("evidence", TEXT, "JSON, by field: page, box, printed text, and why it is trusted"),
        Column("probabilities", TEXT, "JSON, by field: how likely the value is to be right"),
        Column("runners_up", TEXT, "JSON, by field: up to three other values, each with its probability and evidence"),
        Column("page_views", TEXT, "JSON: how to draw each page as it was read"),
        ERROR,
    ),
)

# What is cached for each file. One pass finds both, as they share the layout.
EXTRACTIONS = Table(
    "extractions",
    "One row per invoice in each distinct file. The first has the file's layout blocks.",
    EXTRACTED_INVOICES.key,
    (*EXTRACTED_INVOICES.columns, Column("elements", list_of(*ELEMENT_COLUMNS), "The layout blocks")),
)

GOLD_DIFFERENCES = Table(
    "gold_differences",
    "One row per field that is extracted otherwise than its answer key in gold/ gives it.",
    (),
    (DOCUMENT_ID, PART, Column("field", TEXT, "The field"), Column("difference", TEXT, "What differs, in a sentence")),
)
