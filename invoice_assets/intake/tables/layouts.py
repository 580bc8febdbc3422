"""The headings that people and ERPs give our columns. Where a file has several, the first listed wins."""

from dataclasses import dataclass

# Stands for the unnamed first column of a grouped report, which holds each group's heading.
GROUP_HEADING = "(group heading)"


@dataclass(frozen=True)
class Layout:
    """One ERP's export of one table."""

    erp: str
    headings: dict[str, str]
    """Our column's name, to its headings with `;` between them."""
    known_by: str = ""
    """A heading that a file must have for this to apply; by default, one of the first column's."""
    ids_precede_names: bool = False
    """A supplier's cell reads `100234 Acme GmbH`."""
    lines_have_items: bool = False
    """An order's row without an item or a quantity is its summary, whose amount includes tax."""

    def headings_of(self, column: str) -> list[str]:
        return _split(self.headings.get(column, ""))

    @property
    def telltales(self) -> list[str]:
        return _split(self.known_by or next(iter(self.headings.values())))


def _split(headings: str) -> list[str]:
    return [heading.strip() for heading in headings.split(";") if heading]


# Only headings that mean one thing everywhere: `Item` is a line number in SAP and a product in NetSuite.
COMMON = Layout(
    "Any",
    {
        "po_id": "PO Number; PO No; PO #; PO; Purchase Order; Purchase Order Number; Purchase Order No; Order Number; "
        "Order No; Order ID; Order",
        "supplier_id": "Vendor ID; Supplier Number; Supplier No; Supplier Code; Vendor Number; Vendor No; Vendor Code; "
        "Vendor Account; Supplier; Vendor; Supplier Name; Vendor Name",
        "name": "Supplier Name; Vendor Name; Company Name; Supplier; Vendor",
        "aliases": "Alias; Trading Name; Also Known As",
        "tax_id": "VAT ID; VAT Number; VAT No; VAT Reg No; VAT Registration Number; VAT Registration No; Tax Number; "
        "EIN; ABN; GSTIN",
        "iban": "IBANs; IBAN Number; Bank Account; Bank Account Number; Bank Account No",
        "currency": "Currency Code; Curr; Ccy",
        "line": "Line Number; Line No; Line #; PO Line; PO Line Number; Order Line",
        "item_code": "SKU; Product Code; Part Number; Part No",
        "description": "Item Description; Line Description; Item Name; Product",
        "quantity": "Qty",
        "unit_price": "Price; Net Price; Unit Cost; Rate",
        "net_amount": "Net; Net Total; Subtotal",
        "gross_amount": "Gross; Gross Total; Invoice Total; Invoice Amount; Order Total; Total; Total Amount",
        "discount_percent": "Discount %",
        "received_quantity": "Received Qty; Qty Received; Quantity Received",
        "is_closed": "Closed",
        "is_deleted": "Deleted",
        "status": "Line Status; PO Status; Order Status",
        "receipt_date": "Date Received; Received Date; Delivery Date; Posting Date; Date",
        "invoice_id": "Supplier Invoice No; Supplier Invoice Number; Vendor Invoice No; Vendor Invoice Number; "
        "Invoice Number; Invoice No; Invoice #; Invoice; Bill No; Bill Number",
        "invoice_date": "Supplier Invoice Date; Bill Date; Document Date; Date",
        "type": "Document Type; Transaction Type; Movement Type",
        "file": "File Name; Path",
    },
)

SAP_SUPPLIER = "Supplier; Vendor; Supplier/Supplying Plant; Vendor/supplying plant; Name of Supplier; Name of Vendor"

SUPPLIERS = (
    Layout("SAP", {"name": "Name 1; Name of Supplier; Name of Vendor", "supplier_id": "Supplier; Vendor"}),
    Layout(
        "NetSuite",
        {"supplier_id": "ID; Vendor ID; Internal ID", "name": "Company Name; Name", "currency": "Primary Currency"},
        ids_precede_names=True,
    ),
    Layout(
        "Odoo",
        {
            "name": "Display Name; Complete Name",
            "supplier_id": "Display Name; Complete Name",
            "iban": "Banks/Account Number",
            "currency": "Supplier Currency",
        },
    ),
    Layout("ERPNext", {"name": "Supplier Name", "supplier_id": "ID", "currency": "Billing Currency"}),
    Layout(
        "Dynamics 365",
        {"supplier_id": "VendorAccountNumber", "name": "VendorOrganizationName", "tax_id": "TaxExemptNumber"},
    ),
    Layout("Xero", {"name": "ContactName", "supplier_id": "ContactName", "aliases": "LegalName"}),
    Layout("QuickBooks", {"name": "Vendor; Supplier", "supplier_id": "Vendor; Supplier", "aliases": "Company Name"}),
)

PURCHASE_ORDERS = (
    Layout(
        "SAP",
        {
            "po_id": "Purchasing Document; Purch.Doc.",
            "line": "Item",
            "supplier_id": SAP_SUPPLIER,
            "currency": "Crcy",
            "item_code": "Material",
            "description": "Short Text",
            "quantity": "Order Quantity",
            "unit_price": "Net Price; Net Order Price",
            "price_unit": "Per",
            "line_amount": "Net Order Value; Net Value",
            "undelivered_quantity": "Still to be delivered (qty)",
            "is_deleted": "Deletion Indicator",
        },
        ids_precede_names=True,
    ),
    Layout(
        "NetSuite",
        {
            "po_id": "Document Number",
            "line": "Line ID; Line Sequence Number",
            "supplier_id": "Vendor; Main Line Name; Name",
            "item_code": "Item",
            "description": "Description; Memo",
            "unit_price": "Item Rate",
            "line_amount": "Amount (Foreign Currency)",
            "net_amount": "Amount",
            "received_quantity": "Quantity Fulfilled/Received",
        },
        ids_precede_names=True,
        lines_have_items=True,
    ),
    Layout(
        "Odoo",
        {
            "po_id": "Order Reference",
            "line": "Order Lines/ID",
            "supplier_id": "Vendor",
            "description": "Order Lines/Product; Order Lines/Description",
            "quantity": "Order Lines/Quantity",
            "unit_price": "Order Lines/Unit Price",
            "discount_percent": "Order Lines/Discount (%)",
            "line_amount": "Order Lines/Subtotal",
            "received_quantity": "Order Lines/Received Qty",
            "net_amount": "Untaxed Amount",
        },
    ),
    Layout(
        "ERPNext", {"po_id": "Purchase Order", "line_amount": "Amount"}, known_by="Pending Qty; Qty to Bill; Billed Qty"
    ),
    Layout(
        "Dynamics 365",
        {
            "po_id": "PurchaseOrderNumber",
            "line": "LineNumber",
            "supplier_id": "OrderVendorAccountNumber",
            "item_code": "ItemNumber",
            "quantity": "OrderedPurchaseQuantity",
            "unit_price": "PurchasePrice",
            "price_unit": "PurchasePriceQuantity",
            "discount_percent": "LineDiscountPercentage",
            "received_quantity": "ReceivedPurchaseQuantity",
            "status": "PurchaseOrderLineStatus; PurchaseOrderStatus",
            "entity": "dataAreaId",
        },
    ),
    Layout(
        "Xero",
        {
            "po_id": "PurchaseOrderNumber",
            "line": "LineItemID",
            "supplier_id": "ContactName; Contact",
            "item_code": "InventoryItemCode",
            "unit_price": "UnitAmount",
            "discount_percent": "DiscountRate; Discount",
            "tax_treatment": "LineAmountTypes",
            "line_tax": "TaxAmount",
        },
    ),
    Layout(
        "QuickBooks",
        {
            "po_id": "Num",
            "supplier_id": f"Vendor; Supplier; Name; {GROUP_HEADING}",
            "item_code": "Product/Service",
            "description": "Memo/Description",
            "line_amount": "Total Amt",
            "gross_amount": "Amount",
        },
    ),
)

GOODS_RECEIPTS = (
    Layout(
        "SAP",
        {
            "po_id": "Purchasing Document; Purchase Order",
            "line": "Item",
            "quantity": "Qty in order unit; Quantity; Qty in unit of entry",
            "type": "Movement Type; MvT",
        },
    ),
    Layout("NetSuite", {"po_id": "Created From", "line": "Applied To Line ID; Order Line"}),
    Layout(
        "Dynamics 365",
        {
            "line": "PurchaseOrderLineNumber",
            "quantity": "ReceivedPurchaseQuantity",
            "receipt_date": "ProductReceiptDate",
            "entity": "dataAreaId",
        },
    ),
)

POSTED_INVOICES = (
    Layout(
        "SAP",
        {
            "ledger_amount": "Amount in doc. curr.; Amount in Document Currency",
            "supplier_id": f"{SAP_SUPPLIER}; Account",
            "invoice_id": "Reference",
            "currency": "Document currency",
            "po_id": "Purchasing Document",
        },
        ids_precede_names=True,
    ),
    Layout(
        "NetSuite",
        {
            "invoice_id": "Reference No.; Document Number",
            "supplier_id": "Vendor; Name",
            "gross_amount": "Amount (Foreign Currency); Amount",
            "po_id": "Created From",
        },
        ids_precede_names=True,
    ),
    Layout(
        "Odoo",
        {
            "supplier_id": "Invoice Partner Display Name; Partner; Vendor",
            "invoice_id": "Bill Reference; Reference",
            "ledger_amount": "Total in Currency Signed; Total Signed",
            "invoice_date": "Invoice/Bill Date",
            "po_id": "Source Document; Origin",
        },
    ),
    Layout("ERPNext", {"invoice_id": "Supplier Invoice No; Bill No", "gross_amount": "Grand Total"}),
    Layout("Dynamics 365", {"supplier_id": "InvoiceAccount", "invoice_id": "InvoiceNumber; Invoice"}),
    Layout("Xero", {"supplier_id": "ContactName; Contact", "invoice_id": "InvoiceNumber"}),
    Layout(
        "QuickBooks",
        {"invoice_id": "Num", "supplier_id": f"Vendor; Supplier; Name; {GROUP_HEADING}", "gross_amount": "Amount"},
    ),
    Layout("Any", {"gross_amount": "Amount"}),
)

LAYOUTS: dict[str, tuple[Layout, ...]] = {
    "suppliers": SUPPLIERS,
    "purchase_orders": PURCHASE_ORDERS,
    "goods_receipts": GOODS_RECEIPTS,
    "posted_invoices": POSTED_INVOICES,
    "invoices": (),
    "intake": (),
}
