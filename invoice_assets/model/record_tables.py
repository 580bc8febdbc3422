"""What people decided and exported, as the rules see it."""

from invoice_assets.model.document_tables import DOCUMENT_ID, EXTRACTED_INVOICES, PAGE_RANGE, PART, SHA256
from invoice_assets.model.published_tables import INVOICE_LINES, INVOICES, ORDER_USAGE
from invoice_assets.model.schema import FLAG, INTEGER, TEXT, TEXTS, Column, Table, list_of

BINDING = (DOCUMENT_ID, SHA256, *PAGE_RANGE)
BINDING_KEY = tuple(column.name for column in BINDING)

DECISIONS = Table(
    "decisions",
    "One row per invoice that has decisions in force, with all of them folded together.",
    BINDING_KEY,
    (
        *BINDING,
        Column("corrections", TEXT, "JSON: the corrected value of each field"),
        Column("supplier_id", TEXT, "The supplier chosen"),
        Column("is_rejected", FLAG, "Whether it is rejected"),
        Column("rejected_at_arrival", INTEGER, "The latest arrival when it was rejected; later ones were sent again"),
        Column("released_values", TEXT, "The values_digest that was shown when it was released"),
        Column("released_holds", TEXTS, "The hold_digest of each hold that was shown when it was released"),
        Column("distinct_from", TEXTS, "The other_key of each invoice of which it is not a duplicate"),
    ),
)

LEARNT_ALIASES = Table(
    "learnt_aliases",
    "One row per printed name for which a person chose the supplier.",
    ("alias",),
    (Column("alias", TEXT, "The name as printed"), Column("supplier_id", TEXT, "The supplier chosen")),
)

EXPORTS = Table(
    "exports",
    "One row per invoice in a batch that is not void, frozen as it was exported.",
    BINDING_KEY,
    (
        *BINDING,
        PART,
        Column("batch", INTEGER, "Number of the batch"),
        *INVOICES.pick("document_type", "supplier_id", "supplier_name", "supplier_tax_id", "invoice_id"),
        *INVOICES.pick("invoice_date", "due_date", "po_id", "currency", "subtotal_minor", "shipping_minor"),
        *INVOICES.pick("discount_minor", "tax_minor", "gross_minor"),
        *EXTRACTED_INVOICES.pick("cited_invoice_id", "delivery_ids", "billing_period"),
        Column("lines", list_of(*INVOICE_LINES.columns[2:]), "Its rows of invoice_lines"),
        Column("usage", list_of(*ORDER_USAGE.columns[2:]), "Its rows of order_usage"),
    ),
)
