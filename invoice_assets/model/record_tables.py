"""What people decided and exported, as the rules see it."""

from invoice_assets.model.document_tables import DOCUMENT_ID, EXTRACTED_INVOICES, PAGE_RANGE, PART, SHA256
from invoice_assets.model.input_tables import CODES
from invoice_assets.model.learning_tables import LEARNT
from invoice_assets.model.published_tables import INVOICE_LINES, INVOICES, ORDER_USAGE
from invoice_assets.model.schema import FLAG, INTEGER, NUMBER, REAL, TEXT, TEXTS, Column, Table, list_of

BINDING = (DOCUMENT_ID, SHA256, *PAGE_RANGE)
BINDING_KEY = tuple(column.name for column in BINDING)
# In place of an arrival, as a dispute also bears on the bills that came before the rejection.
DISPUTED = -1
CHOSEN_SUPPLIER = (
    Column("supplier_id", TEXT, "The supplier chosen"),
    Column("chosen_name", TEXT, "Its name at the time, as the ID may since be another's"),
    Column("chosen_tax_id", TEXT, "Its tax ID at the time"),
)
BILL_LINE = (
    *INVOICE_LINES.columns[2:],
    Column("kind", TEXT, "item, shipping, fee, discount, rounding or unitemised"),
    Column("tax_rate_pct", NUMBER, "Rate of tax; null where it cannot be told"),
    Column("tax_minor", INTEGER, "Its share of the tax, in minor units"),
    *CODES,
)

PAIR = (
    Column("number", INTEGER, "Number of the decision"),
    Column("is_forgotten", FLAG, "Whether it no longer holds for other invoices"),
    *INVOICE_LINES.pick("line", "item_code", "description", "po_id", "po_line"),
    Column("unit", TEXT, "The invoice line's unit"),
    Column("order_item_code", TEXT, "The order line's item code"),
    Column("order_description", TEXT, "The order line's description"),
    Column("factor", REAL, "Units ordered for each that is billed; null where the units are to say"),
)

DECISIONS = Table(
    "decisions",
    "One row per invoice that has decisions in force, with all of them folded together.",
    BINDING_KEY,
    (
        *BINDING,
        Column("corrections", TEXT, "JSON: the corrected value of each field"),
        *CHOSEN_SUPPLIER,
        Column("is_rejected", FLAG, "Whether it is rejected"),
        Column(
            "rejected_at_arrival",
            INTEGER,
            f"The latest arrival when it was rejected; later ones were sent again. {DISPUTED} if it was on hold then.",
        ),
        Column("released_values", TEXT, "The values_digest that was shown when it was released"),
        Column("released_holds", TEXTS, "The hold_digest of each hold that was shown when it was released"),
        Column("distinct_from", TEXTS, "The other_key of each invoice of which it is not a duplicate"),
        Column("hold_reason", TEXT, "Why a person put it on hold, and who"),
        Column("pairs", list_of(*PAIR), "The lines that a person paired with order lines"),
        Column(
            "exempts_supplier", FLAG, "Its supplier needs no order; false where that was forgotten for other invoices"
        ),
    ),
)

LEARNT_ALIASES = Table(
    "learnt_aliases",
    "One row per printed name for which a person chose the supplier.",
    ("alias",),
    (Column("alias", TEXT, "The name as printed"), *CHOSEN_SUPPLIER),
)

WITHDRAWN_ROWS = Table(
    "withdrawn_rows",
    "One row per remembered row that a person has withdrawn.",
    ("row_id",),
    (Column("row_id", TEXT, "Its row_id in the register, or its document_id as an invoice given as data"),),
)

EXPORTS = Table(
    "exports",
    "One row per invoice that is in a batch, and neither recalled nor void, frozen as it was exported.",
    BINDING_KEY,
    (
        *BINDING,
        PART,
        Column("batch", INTEGER, "Number of the batch"),
        *INVOICES.pick("document_type", "supplier_id", "supplier_name", "supplier_tax_id", "invoice_id"),
        *INVOICES.pick("invoice_date", "due_date", "po_id", "currency", "payment_method"),
        Column("subtotal_minor", INTEGER, "Net of its lines, apart from shipping, discount and rounding"),
        *INVOICES.pick("shipping_minor", "discount_minor", "tax_minor", "gross_minor", "payable_minor"),
        Column("rounding_minor", INTEGER, "Rounding, before or after the total"),
        Column("withheld_minor", INTEGER, "Withholding, retention and tax that the buyer remits"),
        Column("prepaid_minor", INTEGER, "Deposits and payments taken off"),
        *EXTRACTED_INVOICES.pick("payment_reference", "cited_invoice_id", "delivery_ids", "site_ids"),
        *EXTRACTED_INVOICES.pick("billing_period", "period_start", "period_end"),
        Column("due_date_source", TEXT, "stated, or whose terms gave it: invoice_terms, supplier_terms, company_terms"),
        Column("final_rounding_minor", INTEGER, "The part of the rounding that comes after the total"),
        Column("listed_tax_id", TEXT, "The supplier list's tax ID"),
        Column("ordered_account", TEXT, "The account of its largest line, if its order gave that"),
        Column("has_original", FLAG, "Whether it came as a file"),
        LEARNT,
        Column("bill_lines", list_of(*BILL_LINE), "The lines that the ERP got; null in a batch of format 1"),
        Column("lines", list_of(*INVOICE_LINES.columns[2:]), "Its rows of invoice_lines"),
        Column("usage", list_of(*ORDER_USAGE.columns[2:]), "Its rows of order_usage"),
    ),
)
