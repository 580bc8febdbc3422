"""The tables of a published generation."""

from invoice_assets.model.document_tables import (
    ARRIVAL,
    ARRIVED_ON,
    DOCUMENT_ELEMENTS,
    DOCUMENT_ID,
    ERROR,
    EXTRACTED_INVOICES,
    GOLD_DIFFERENCES,
    LINE_COLUMNS,
    MAILBOX,
    PAGE_RANGE,
    PART,
    SHA256,
)
from invoice_assets.model.input_tables import (
    CURRENCY,
    GOODS_RECEIPTS,
    PO_ID,
    POSTED_INVOICES,
    PURCHASE_ORDERS,
    SUPPLIER_ID,
    SUPPLIERS,
    TABLE_PROBLEMS,
)
from invoice_assets.model.learning_tables import LEARNT, LESSONS
from invoice_assets.model.schema import DATE, FLAG, INTEGER, MOMENT, NUMBER, TEXT, Column, Table

INVOICE_KEY = ("document_id", "part")
PO_LINE = Column("po_line", TEXT, "Line of the order; null for an order that has only an amount")

RECONCILIATION = Table(
    "reconciliation",
    "One row per document and part, with its status.",
    INVOICE_KEY,
    (
        DOCUMENT_ID,
        PART,
        SUPPLIER_ID,
        Column("supplier_name", TEXT, "The supplier list's name, or else the printed one"),
        *EXTRACTED_INVOICES.pick("invoice_id", "invoice_date", "due_date"),
        Column("po_id", TEXT, "Its order; several are separated by commas"),
        CURRENCY,
        Column("gross_minor", INTEGER, "Total with tax, in minor units; negative for a credit note"),
        Column("payable_minor", INTEGER, "What is to go to the supplier now, in minor units"),
        Column("payment_method", TEXT, "transfer, direct_debit, card or cash: as the invoice says, or else the list"),
        Column("status", TEXT, "The first status that applies"),
        Column("is_cleared", FLAG, "Whether it passed the checks or was released, and is not yet exported"),
        Column("duplicate_of", TEXT, "On a copy, the document_id of the original"),
        ERROR,
        *EXTRACTED_INVOICES.pick("document_type"),
        Column("is_touched", FLAG, "Whether a person's decision applies to it"),
        Column("has_lapsed_release", FLAG, "Whether it was released, but its values or holds have changed since"),
        Column("batch", INTEGER, "The export batch that it is in"),
        ARRIVAL,
        ARRIVED_ON,
        SHA256,
        *PAGE_RANGE,
        Column("values_digest", TEXT, "Digest of the values that a release covers"),
    ),
)

INVOICES = Table(
    "invoices",
    "One row per real invoice or credit note, held or not, as stated: no copies, errors, non-invoices or rejects.",
    INVOICE_KEY,
    (
        *RECONCILIATION.pick("document_id", "part", "document_type", "supplier_id", "supplier_name"),
        *EXTRACTED_INVOICES.pick("supplier_tax_id"),
        *RECONCILIATION.pick("invoice_id", "invoice_date", "due_date", "po_id", "currency"),
        Column("currency_digits", INTEGER, "Minor units are major units times ten to this power"),
        Column("subtotal_minor", INTEGER, "Net before tax, in minor units"),
        Column("shipping_minor", INTEGER, "Shipping, in minor units; null where none is printed"),
        Column("discount_minor", INTEGER, "Discount taken off, in minor units"),
        Column("tax_minor", INTEGER, "All taxes, in minor units"),
        *RECONCILIATION.pick("gross_minor", "payable_minor", "payment_method"),
        Column("calculated_minor", INTEGER, "The total that the other figures give, in minor units"),
        Column("difference_minor", INTEGER, "gross_minor less calculated_minor"),
        Column("is_consistent", FLAG, "Whether its figures add up"),
        *EXTRACTED_INVOICES.pick("invoice_id_evidence", "gross_evidence"),
        *RECONCILIATION.pick("status", "is_cleared"),
    ),
)

INVOICE_LINES = Table(
    "invoice_lines",
    "One row per line of each row of `invoices`.",
    (*INVOICE_KEY, "line"),
    (
        DOCUMENT_ID,
        PART,
        Column("line", INTEGER, "Position on the invoice, from 1"),
        *LINE_COLUMNS[:4],
        Column("amount_minor", INTEGER, "Line amount as printed, in minor units"),
        Column("net_minor", INTEGER, "Line amount without tax, in minor units"),
        CURRENCY,
        Column("po_id", TEXT, "The order that it pairs with"),
        PO_LINE,
    ),
)

HOLDS = Table(
    "holds",
    "One row per reason to hold an invoice, including those that a release or rejection has settled.",
    (*INVOICE_KEY, "hold_digest"),
    (
        DOCUMENT_ID,
        PART,
        Column("hold", TEXT, "The hold's status code"),
        Column("is_open", FLAG, "False once the invoice is released, rejected or exported"),
        Column("detail", TEXT, "What is wrong, in a sentence"),
        Column("field", TEXT, "The field concerned, if it is one field"),
        Column("line", INTEGER, "The invoice line concerned"),
        Column("expected", TEXT, "What was expected; money is in major units"),
        Column("found", TEXT, "What was found"),
        Column("difference", NUMBER, "Found less expected, in major units or as a quantity"),
        Column("other_document_id", TEXT, "The other document, or row of the bill register"),
        Column("other_part", INTEGER, "The other document's part; null for a row of the register"),
        Column("other_key", TEXT, "Names the other invoice in a decision that this one is not its duplicate"),
        PO_ID,
        PO_LINE,
        Column("remedy", TEXT, "What to do"),
        Column("hold_digest", TEXT, "Digest of what a release of this hold covers"),
    ),
)

ORDER_USAGE = Table(
    "order_usage",
    "One row per invoice and order line whose balance it uses or gives back. Shipping is on the line `charges`, "
    "and money whose line cannot be told on the line `unplaced`.",
    (*INVOICE_KEY, "po_id", "po_line"),
    (
        DOCUMENT_ID,
        PART,
        PO_ID,
        PO_LINE,
        Column("quantity", NUMBER, "Quantity used; negative where it is given back"),
        Column("amount_minor", INTEGER, "Amount used, net or gross as the order is, in minor units"),
        *PURCHASE_ORDERS.pick("item_code", "description", "unit_price"),
        Column("order_minor", INTEGER, "The amount of the whole order, in minor units"),
        Column("order_line_count", INTEGER, "How many lines the order has"),
    ),
)

PO_BALANCES = Table(
    "po_balances",
    "One row per order line, or per order that has only an amount. Money billed on an order whose line cannot be "
    "told is on a line of its own, `unplaced`.",
    ("po_id", "po_line"),
    (
        PO_ID,
        PO_LINE,
        *RECONCILIATION.pick("supplier_id", "supplier_name", "currency"),
        *INVOICES.pick("currency_digits"),
        *PURCHASE_ORDERS.pick("item_code", "description", "unit_price", "is_closed"),
        Column("ordered_quantity", NUMBER, "Quantity ordered"),
        Column("received_quantity", NUMBER, "Quantity received less returned; null without receipts"),
        Column("billed_quantity", NUMBER, "Quantity billed less credited"),
        Column("received_not_invoiced_quantity", NUMBER, "Quantity received beyond what is billed"),
        Column("ordered_minor", INTEGER, "Amount ordered, in minor units"),
        Column("billed_minor", INTEGER, "Amount billed less credited, in minor units"),
        Column("remaining_minor", INTEGER, "ordered_minor less billed_minor"),
        Column("received_not_invoiced_minor", INTEGER, "Value at the order's price of what is received and not billed"),
        *PURCHASE_ORDERS.pick("unit"),
    ),
)

INVOICE_DETAILS = Table(
    "invoice_details",
    "One row per document and part: what the page says with corrections applied, in major units.",
    INVOICE_KEY,
    (DOCUMENT_ID, *EXTRACTED_INVOICES.columns, LEARNT),
)

DECISION_LOG = Table(
    "decisions",
    "One row per decision ever made, or per value that it changed. An undo is a decision too.",
    (),
    (
        Column("number", INTEGER, "Counts the decisions from 1"),
        Column("made_at", MOMENT, "When it was made"),
        Column("made_by", TEXT, "Who made it"),
        Column("action", TEXT, "Its kind, such as correct, release, reject or undo"),
        Column("description", TEXT, "What was decided, in words"),
        Column("reason", TEXT, "The reason that was given"),
        Column("is_in_force", FLAG, "False for an undo, and for a decision that has been undone"),
        DOCUMENT_ID,
        Column("part", INTEGER, "The document's part; null where the report no longer has it"),
        *RECONCILIATION.pick("supplier_name", "invoice_id"),
        Column("line", INTEGER, "The invoice line that it changed, as numbered at the time"),
        Column("field", TEXT, "The field that it changed"),
        Column("old_value", TEXT, "The value that was shown before; null in a decision of version 0.1"),
        Column("new_value", TEXT, "The value that it set; money is in major units"),
    ),
)

DERIVED_DUE_DATES = Table(
    "derived_due_dates",
    "One row per row of `invoices` that states no due date, where payment terms give one.",
    INVOICE_KEY,
    (
        DOCUMENT_ID,
        PART,
        Column("derived_due_date", DATE, "Day on which payment is due by the terms"),
        Column("due_date_source", TEXT, "Whose they are: invoice_terms, supplier_terms or company_terms"),
        Column("terms", TEXT, "The terms, as written"),
    ),
)

_OPEN_ASSETS = (
    *(RECONCILIATION, INVOICES, INVOICE_LINES, HOLDS, DOCUMENT_ELEMENTS),
    *(PO_BALANCES, SUPPLIERS, POSTED_INVOICES, TABLE_PROBLEMS),
)
QUERYABLE_TABLES = (*_OPEN_ASSETS, DECISION_LOG, DERIVED_DUE_DATES)
# The assets that publication copies. The review page, export and `run` need more than queries do.
PUBLISHED_TABLES = (
    *_OPEN_ASSETS,
    *(INVOICE_DETAILS, ORDER_USAGE, PURCHASE_ORDERS, GOODS_RECEIPTS, GOLD_DIFFERENCES, MAILBOX, LESSONS),
)
