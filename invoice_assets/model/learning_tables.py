"""What was learnt from earlier invoices, and what it changed on later ones."""

from invoice_assets.model.document_tables import DOCUMENT_ID, EXTRACTED_INVOICES, FIRST_PAGE, SHA256
from invoice_assets.model.schema import INTEGER, TEXT, Column, Table, list_of

LEARNT = Column("learnt", TEXT, "JSON: what earlier invoices and the company's tables changed in its reading")
KEY = Column("key", TEXT, "Digest of all that the row depends on; while that stands, the row is reused")
TAUGHT = (
    Column("decision", INTEGER, "Number of the decision"),
    Column("field", TEXT, "The field"),
    Column("lesson", TEXT, "How the supplier prints it, in words"),
)

TEACHINGS = Table(
    "teachings",
    "One row per invoice on which people gave values that may bear on others, the latest first.",
    ("document_id", "sha256", "first_page"),
    (
        *(DOCUMENT_ID, SHA256, FIRST_PAGE),
        Column("said", TEXT, "JSON: each value that was corrected or confirmed"),
        Column("decisions", TEXT, "JSON: the number of the decision that gave each"),
        Column("supplier_id", TEXT, "The supplier that a person chose for it"),
    ),
)

LESSONS = Table(
    "lessons",
    "One row per invoice that others are read by: a corrected or confirmed one, or a supplier's last exported one.",
    ("key",),
    (
        *(DOCUMENT_ID, SHA256, FIRST_PAGE, KEY),
        Column("taught", list_of(*TAUGHT), "What a person's decisions on it taught"),
        Column("teacher", TEXT, "JSON: its layout, and each field's caption, place and shape"),
    ),
)

SECOND_READINGS = Table(
    "second_readings",
    "One row per invoice that was read again with what the company knows. It has values only if `learnt` is set.",
    EXTRACTED_INVOICES.key,
    (
        *(*EXTRACTED_INVOICES.columns, LEARNT, KEY),
        Column("found_name", TEXT, "The name of the known supplier that a search of the page found"),
        Column("found_tax_id", TEXT, "Its tax ID"),
    ),
)
