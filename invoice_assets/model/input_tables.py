"""The company's tables, as they are once read and validated."""

from invoice_assets.model.document_tables import ARRIVAL, ARRIVED_ON, DOCUMENT_ID
from invoice_assets.model.schema import DATE, FLAG, INTEGER, NUMBER, TEXT, TEXTS, Column, Table, list_of

SUPPLIER_ID = Column("supplier_id", TEXT, "The supplier's ID in the ERP")
PO_ID = Column("po_id", TEXT, "Order number")
PO_LINE = Column("line", TEXT, "Line of the order")
CURRENCY = Column("currency", TEXT, "ISO 4217 code")
INVOICE_ID = Column("invoice_id", TEXT, "The supplier's invoice number")
INVOICE_DATE = Column("invoice_date", DATE, "Invoice date")
GROSS_AMOUNT = Column("gross_amount", NUMBER, "Total with tax, in major units; negative for a credit")
PROBLEM = Column("problem", TEXT, "File, row and cause, if the row is bad or conflicts with another")
CODES = (
    Column("account_code", TEXT, "The ledger account that its costs go to"),
    Column("tax_code", TEXT, "The ERP's code for the tax on them"),
)
RECORDED_SUPPLIER = (
    Column("supplier_name", TEXT, "The supplier list's name for that ID when the row was first seen"),
    Column("supplier_tax_id", TEXT, "The supplier list's tax ID for it at that time"),
)

SUPPLIERS = Table(
    "suppliers",
    "One row per supplier.",
    ("supplier_id",),
    (
        SUPPLIER_ID,
        Column("name", TEXT, "Name"),
        Column("aliases", TEXTS, "Other names that it bills under"),
        Column("tax_id", TEXT, "VAT or other tax ID"),
        Column("ibans", TEXTS, "Its known bank accounts, of any kind"),
        Column("currency", TEXT, "The currency that it bills in; settles a bare $"),
        Column("payment_method", TEXT, "How it is paid: transfer, direct_debit, card or cash"),
        Column("po_required", FLAG, "Whether its invoices need an order; null where that goes by its orders"),
        Column("payment_terms", TEXT, "When its invoices fall due, such as Net 30"),
        *CODES,
        PROBLEM,
    ),
)

PURCHASE_ORDERS = Table(
    "purchase_orders",
    "One row per order line, or one row with no line for an order that has only an amount.",
    ("po_id", "line"),
    (
        PO_ID,
        PO_LINE,
        Column("supplier_id", TEXT, "The supplier's ID, or its name where the export has no ID"),
        CURRENCY,
        Column("item_code", TEXT, "Item code"),
        Column("description", TEXT, "Description"),
        Column("quantity", NUMBER, "Quantity ordered"),
        Column("unit", TEXT, "What the quantity counts"),
        Column("unit_price", NUMBER, "Net price of one unit, in major units"),
        Column("receipt_required", FLAG, "Whether the line needs a goods receipt"),
        Column("received_quantity", NUMBER, "Quantity received, where the order export itself gives it"),
        GROSS_AMOUNT,
        Column("net_amount", NUMBER, "Amount without tax, in major units"),
        Column("billing", TEXT, "single: billed once and in full; partial: billed in parts"),
        Column("shipping_allowance", NUMBER, "Shipping and fees allowed on the whole order, in major units"),
        Column("is_closed", FLAG, "Whether it takes no more invoices"),
        Column("is_billed", FLAG, "Whether the ERP says that it is fully billed, which also closes it"),
        *CODES,
        PROBLEM,
    ),
)

GOODS_RECEIPTS = Table(
    "goods_receipts",
    "One row per receipt or return of an order line.",
    (),
    (
        PO_ID,
        PO_LINE,
        Column("quantity", NUMBER, "Quantity received; negative for a return"),
        Column("receipt_date", DATE, "Day of receipt"),
        PROBLEM,
    ),
)

POSTED_INVOICES = Table(
    "posted_invoices",
    "One row per bill ever seen in the ERP's register.",
    ("row_id",),
    (
        Column("row_id", TEXT, "Names the row in holds and decisions"),
        SUPPLIER_ID,
        *RECORDED_SUPPLIER,
        INVOICE_ID,
        CURRENCY,
        GROSS_AMOUNT,
        INVOICE_DATE,
        PO_ID,
        Column("is_void", FLAG, "Whether it is no posted bill: a draft, a voided or deleted bill, or a payment"),
        PROBLEM,
    ),
)

STRUCTURED_INVOICES = Table(
    "structured_invoices",
    "One row per invoice ever given as data, in the table `invoices`.",
    ("document_id",),
    (
        DOCUMENT_ID,
        Column("sha256", TEXT, "Digest of the row's ID and values, to which decisions and exports bind"),
        ARRIVAL,
        ARRIVED_ON,
        SUPPLIER_ID,
        *RECORDED_SUPPLIER,
        CURRENCY,
        INVOICE_ID,
        GROSS_AMOUNT,
        PO_ID,
        INVOICE_DATE,
        PROBLEM,
    ),
)

INTAKE = Table(
    "intake",
    "One row per document about which something is known beforehand.",
    ("document_id",),
    (Column("file", TEXT, "Path inside the inbox"), DOCUMENT_ID, SUPPLIER_ID, PO_ID, CURRENCY, PROBLEM),
)

TABLE_PROBLEMS = Table(
    "table_problems",
    "One row per bad or conflicting row of the company's tables.",
    (),
    (
        Column("file", TEXT, "The table's file"),
        Column("row", INTEGER, "Row, as a spreadsheet numbers it"),
        Column("cause", TEXT, "What is wrong"),
    ),
)


def _as_read(table: Table, name: str | None = None, description: str | None = None) -> Table:
    bad_rows = Column("bad_rows", list_of(*TABLE_PROBLEMS.columns), "The file's bad rows that this row stands for")
    return Table(name or table.name, description or table.description, table.key, (*table.columns, bad_rows))


# By the name of the company's file. The last two are remembered, so their files are only the latest rows.
TABLE_FILES = {
    "suppliers": _as_read(SUPPLIERS),
    "purchase_orders": _as_read(PURCHASE_ORDERS),
    "goods_receipts": _as_read(GOODS_RECEIPTS),
    "intake": _as_read(INTAKE),
    "posted_invoices": _as_read(POSTED_INVOICES, "posted_invoices_file", "One row per row of the register's file."),
    "invoices": _as_read(
        STRUCTURED_INVOICES, "invoices_file", "One row per row of the file of invoices given as data."
    ),
}
