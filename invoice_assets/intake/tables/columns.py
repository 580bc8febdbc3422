"""The columns that each table's file may have. Reading, the templates and the manual all derive from this."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any

import pyarrow as pa

from invoice_assets.intake.tables import cells, choices, numbers
from invoice_assets.intake.tables.grids import InputCell
from invoice_assets.model import input_tables, schema
from invoice_assets.model.schema import Table


class Kind(Enum):
    """How a cell is read."""

    ID = cells.read_id, schema.TEXT
    ORDER_NUMBER = cells.read_order_number, schema.TEXT
    LINE = cells.read_line, schema.TEXT
    TEXT = cells.clean, schema.TEXT
    PATH = cells.read_path, schema.TEXT
    NAMES = cells.read_names, schema.TEXTS
    ACCOUNTS = cells.read_accounts, schema.TEXTS
    CURRENCY = cells.read_currency, schema.TEXT
    QUANTITY = numbers.read_quantity, schema.NUMBER
    MONEY = numbers.read_money, schema.NUMBER
    DATE = cells.read_date, schema.DATE
    FLAG = choices.read_flag, schema.FLAG
    BILLING = choices.read_billing, schema.TEXT
    ORDER_STATUS = choices.read_order_status, schema.TEXT
    APPROVAL = choices.read_approval, schema.TEXT
    DELETION_MARK = choices.read_deletion_mark, schema.FLAG
    TAX_TREATMENT = choices.read_tax_treatment, schema.FLAG
    PAYMENT_METHOD = choices.read_payment_method, schema.TEXT

    def __init__(self, read: Callable[[InputCell], Any], stored_as: pa.DataType) -> None:
        self.read, self.type = read, stored_as


@dataclass(frozen=True)
class InputColumn:
    name: str
    kind: Kind
    description: str
    is_required: bool = False


@dataclass(frozen=True)
class InputTable:
    name: str
    description: str
    stored_as: Table
    columns: tuple[InputColumn, ...]
    export_columns: tuple[InputColumn, ...]
    """What ERP exports give besides. Reading folds these into the columns above."""
    examples: tuple[str, ...]
    """CSV rows, in the order of `columns`."""
    needs_one_of: tuple[str, ...] = ()

    @property
    def by_name(self) -> dict[str, InputColumn]:
        return {column.name: column for column in (*self.columns, *self.export_columns)}

    @property
    def required(self) -> list[str]:
        return [column.name for column in self.columns if column.is_required]


SUPPLIER = InputColumn("supplier_id", Kind.ID, "The supplier's ID, or its name where the export has no ID", True)
CURRENCY = InputColumn("currency", Kind.CURRENCY, "ISO 4217 code, such as EUR", True)
ORDER = InputColumn("po_id", Kind.ORDER_NUMBER, "Order number", True)
BILLED_ORDER = InputColumn("po_id", Kind.ORDER_NUMBER, "The order that it bills")
INVOICE_NUMBER = InputColumn("invoice_id", Kind.ID, "The supplier's invoice number", True)
INVOICE_TOTAL = InputColumn("gross_amount", Kind.MONEY, "Total with tax; negative for a credit", True)
INVOICE_DATE = InputColumn("invoice_date", Kind.DATE, "Invoice date")
ENTITY = InputColumn("entity", Kind.ID, "Buying company. An order number that two of them use is a conflict")
CODES = (
    InputColumn("account_code", Kind.ID, "The ledger account that its bills are exported to"),
    InputColumn("tax_code", Kind.ID, "The ERP's code for the tax on them"),
)

SUPPLIERS = InputTable(
    "suppliers",
    "One row per supplier.",
    input_tables.SUPPLIERS,
    (
        InputColumn("supplier_id", Kind.ID, "The supplier's ID in the ERP", True),
        InputColumn("name", Kind.TEXT, "Name", True),
        InputColumn("aliases", Kind.NAMES, "Other names that it bills under; separate them with semicolons"),
        InputColumn("tax_id", Kind.ID, "VAT or other tax ID"),
        InputColumn("bank_account", Kind.ACCOUNTS, "Its bank accounts, of any kind; separate them with semicolons"),
        InputColumn("iban", Kind.ACCOUNTS, "The same as bank_account. A file may have both"),
        InputColumn("currency", Kind.CURRENCY, "The currency that it bills in; settles a bare $"),
        InputColumn("payment_method", Kind.PAYMENT_METHOD, "How it is paid: transfer, direct_debit, card or cash"),
        InputColumn("po_required", Kind.FLAG, "Whether its invoices need an order. Default: as `[company]` says"),
        InputColumn("payment_terms", Kind.TEXT, "For invoices that give no due date: 30, Net 30, 30 days EOM"),
        *CODES,
    ),
    (
        InputColumn("bank_code", Kind.ACCOUNTS, "Sort code, BSB, routing number or the like, if it stands apart"),
        InputColumn("due_day", Kind.ID, "The number in payment_terms, if it stands apart"),
    ),
    (
        "S-100,Example Fasteners Ltd,Example Fixings; EFL,GB123456782,,GB82 WEST 1234 5698 7654 32,GBP,transfer,true,"
        "30 days EOM,5000,",
        "S-200,Example Power Inc,,,123456780 4455667788,,USD,direct_debit,false,Net 14,7200,",
    ),
)

PURCHASE_ORDERS = InputTable(
    "purchase_orders",
    "One row per order line, or one row for an order that has only an amount.",
    input_tables.PURCHASE_ORDERS,
    (
        ORDER,
        SUPPLIER,
        CURRENCY,
        InputColumn("line", Kind.LINE, "Line number. Default: the order's rows are counted from 1"),
        InputColumn("item_code", Kind.ID, "Item code"),
        InputColumn("description", Kind.TEXT, "Description. A line needs this or an item code"),
        InputColumn("quantity", Kind.QUANTITY, "Quantity ordered"),
        InputColumn("unit_price", Kind.MONEY, "Price of one unit without tax"),
        InputColumn("receipt_required", Kind.FLAG, "Whether the line needs a goods receipt. Default: true"),
        InputColumn("net_amount", Kind.MONEY, "Amount without tax of an order that has no lines"),
        InputColumn("gross_amount", Kind.MONEY, "Amount with tax of an order that has no lines"),
        InputColumn("billing", Kind.BILLING, "For an order without lines: single (the default) or partial"),
        InputColumn("shipping_allowance", Kind.MONEY, "Shipping and fees allowed on the whole order. Default: 0"),
        InputColumn("is_closed", Kind.FLAG, "Whether it takes no more invoices. Default: false"),
        *CODES,
    ),
    (
        InputColumn("unit", Kind.TEXT, "What the quantity counts, such as kg or dozen"),
        InputColumn("price_unit", Kind.QUANTITY, "How many units the price is for"),
        InputColumn("discount_percent", Kind.QUANTITY, "Discount on the line's price"),
        InputColumn("line_amount", Kind.MONEY, "Amount of the line. It sets the price where the two disagree"),
        InputColumn("company_amount", Kind.MONEY, "As line_amount, but in the `currency` of the settings"),
        InputColumn("tax_treatment", Kind.TAX_TREATMENT, "Inclusive or true, if the price and amount include tax"),
        InputColumn("line_tax", Kind.MONEY, "Tax of the line, taken off where it is included"),
        InputColumn("received_quantity", Kind.QUANTITY, "Quantity received so far"),
        InputColumn("undelivered_quantity", Kind.QUANTITY, "Quantity still to be delivered"),
        InputColumn("billed_quantity", Kind.QUANTITY, "Quantity billed so far. It only shows a fully billed line"),
        InputColumn("unbilled", Kind.QUANTITY, "Quantity or amount still to be billed, for the same purpose"),
        InputColumn("status", Kind.ORDER_STATUS, "The ERP's status. Draft, cancelled and fully billed mean closed"),
        InputColumn("approval_status", Kind.APPROVAL, "An order that is not approved is closed"),
        InputColumn("billing_status", Kind.TEXT, "Fully billed, where all that was received has been billed"),
        InputColumn("delivery_date", Kind.TEXT, "Tells apart lines that have no number and are otherwise alike"),
        InputColumn("project", Kind.TEXT, "Tells lines apart in the same way"),
        InputColumn("is_deleted", Kind.DELETION_MARK, "Marks a deleted or blocked line"),
        ENTITY,
    ),
    (
        "PO-1001,S-100,GBP,1,B-0840,Hex bolt M8 x 40,500,0.12,true,,,,15.00,false,5000,",
        "PO-1001,S-100,GBP,2,,Fitting on site,4,55.00,false,,,,15.00,false,5000,",
        "PO-1002,S-200,USD,,,,,,,12000.00,,partial,,false,,",
    ),
    needs_one_of=("unit_price", "line_amount", "net_amount", "gross_amount"),
)

GOODS_RECEIPTS = InputTable(
    "goods_receipts",
    "One row per receipt or return of an order line.",
    input_tables.GOODS_RECEIPTS,
    (
        ORDER,
        InputColumn("line", Kind.LINE, "Line of the order", True),
        InputColumn("quantity", Kind.QUANTITY, "Quantity received; negative for a return", True),
        InputColumn("receipt_date", Kind.DATE, "Day of receipt"),
    ),
    (
        InputColumn("received_quantity", Kind.QUANTITY, "In place of quantity, which beside it is the ordered one"),
        InputColumn("status", Kind.TEXT, "A draft, expected, rejected or cancelled receipt is skipped"),
        InputColumn("type", Kind.ID, "Movement type. A return or reversal is negative, whatever its sign"),
        ENTITY,
    ),
    ("PO-1001,1,520,2026-03-02", "PO-1001,1,-20,2026-03-04"),
)

POSTED_INVOICES = InputTable(
    "posted_invoices",
    "The ERP's bill register: one row per bill or credit already posted.",
    input_tables.POSTED_INVOICES,
    (SUPPLIER, INVOICE_NUMBER, CURRENCY, INVOICE_TOTAL, INVOICE_DATE, BILLED_ORDER),
    (
        InputColumn("ledger_amount", Kind.MONEY, "In place of gross_amount, where bills are negative"),
        InputColumn("type", Kind.TEXT, "Document type. A credit is negative, whatever its sign; a payment is no bill"),
        InputColumn("bill_status", Kind.TEXT, "The ERP's status. A draft, voided, deleted or cancelled bill is void"),
        InputColumn("is_void", Kind.FLAG, "Marks a row as void. Default: false"),
    ),
    ("S-100,INV-20417,GBP,336.00,2026-02-16,PO-0987", "S-100,CN-311,GBP,-24.00,2026-02-20,PO-0987"),
)

INVOICES = InputTable(
    "invoices",
    "One row per invoice that is already data. These pass through the same rules as documents.",
    input_tables.STRUCTURED_INVOICES,
    (
        InputColumn("document_id", Kind.ID, "Your name for the row; it must stay the same", True),
        SUPPLIER,
        CURRENCY,
        INVOICE_NUMBER,
        INVOICE_TOTAL,
        BILLED_ORDER,
        INVOICE_DATE,
    ),
    (),
    ("edi-0001,S-200,USD,88213,1080.00,PO-1002,2026-03-31",),
)

INTAKE = InputTable(
    "intake",
    "One row per document about which something is known beforehand.",
    input_tables.INTAKE,
    (
        InputColumn("file", Kind.PATH, "Path inside the inbox", True),
        InputColumn("document_id", Kind.PATH, "Your name for the document. Default: its path"),
        InputColumn("supplier_id", Kind.ID, "The supplier. A page that contradicts it is held"),
        InputColumn("po_id", Kind.ORDER_NUMBER, "The order. It replaces a printed one"),
        InputColumn("currency", Kind.CURRENCY, "Settles a bare $. A page that contradicts it is held"),
    ),
    (),
    ("march/scan-0042.pdf,scan-0042,S-100,PO-1001,GBP",),
)

INPUT_TABLES = {
    table.name: table for table in (SUPPLIERS, PURCHASE_ORDERS, GOODS_RECEIPTS, POSTED_INVOICES, INVOICES, INTAKE)
}
