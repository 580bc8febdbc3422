"""The tables that carry invoices between the steps of matching."""

from invoice_assets.model.matching_columns import WORKING_COLUMNS
from invoice_assets.model.schema import Table

IDENTITY = "party identities is_listed name_key tax_key accounts"
FINDING = """entry hold detail field line expected found other_document_id other_part other_key po_id po_line
    expected_number found_number places advice other_bill days_apart excused_by cancellation credits"""


def _table(name: str, description: str, key: str, columns: str) -> Table:
    return Table(name, description, tuple(key.split()), tuple(WORKING_COLUMNS[each] for each in columns.split()))


SUPPLIER_DIRECTORY = _table(
    "supplier_directory",
    "One row per row of the supplier list, with the keys by which it is found.",
    "",
    """listing supplier_id name currency payment_method po_required problem ibans
    party name_key name_keys spellings numerals released_name tax_key accounts""",
)
ORDER_HEADERS = _table(
    "order_headers",
    "One row per order, with its supplier and its totals.",
    "po_id",
    """po_id order_supplier_id order_supplier_name order_party order_identities order_currency order_minor
    order_line_count allowance_minor has_lines is_gross is_single is_order_closed initials prefix cores""",
)
ORDER_LINES = _table(
    "order_lines",
    "One row per order line, or per order that has only an amount, with what was received and the slot that it is on.",
    "po_id po_line",
    """po_id po_line supplier_id currency currency_digits item_code description code_key description_key line_key
    quantity unit unit_price price_minor ordered_minor received needs_receipt is_single is_closed is_billed
    slot is_first is_last quantity_ahead slot_quantity slot_received slot_minor slot_problem is_slot_closed
    order_currency order_supplier_name order_minor order_line_count is_order_closed""",
)
ORDER_PROBLEMS = _table(
    "order_problems",
    "One row per bad order line or receipt that holds a whole order, or more.",
    "",
    "handle problem",
)
SETTLED_BILLS = _table(
    "settled_bills",
    "One row per frozen export and row of the register, with the keys by which documents are compared with it.",
    "entry",
    f"""entry source key document_id part sha256 first_page last_page supplier_id {IDENTITY} po_required problem
    invoice_id invoice_date currency gross_minor net_minor po_ids cited_invoice_id replacement_notice is_credit
    bill series number joined_number stem cited_number order_keys deliveries sites lines_digest has_all_lines
    period_start period_end period_text particulars arrival is_rejected rejected_at_arrival
    batch export_entry is_frozen split_from""",
)
CANONICAL_INVOICES = _table(
    "canonical_invoices",
    "One row per document and part: corrections applied, supplier and currency settled, totals checked.",
    "document_id part",
    f"""entry document_id part sha256 first_page last_page arrival arrived_on document_type
    supplier_id supplier_name supplier_tax_id {IDENTITY} po_required bank_accounts listed_ibans payee
    invoice_id invoice_date due_date currency currency_digits po_ids cited_invoice_id replacement_notice
    delivery_ids site_ids billing_period period_start period_end has_all_lines set_aside lines_digest
    subtotal_minor shipping_minor discount_minor tax_minor gross_minor payable_minor calculated_minor charges_minor
    net_minor payment_method invoice_id_evidence gross_evidence is_bill error doubts mismatch wrong_buyer
    payment_notice problem unknown_supplier likely_supplier contradicting_supplier contradicted_currency
    values_digest is_touched hold_reason is_rejected rejected_at_arrival
    released_values released_holds values_are_released""",
)
CANONICAL_LINES = _table(
    "canonical_lines",
    "One row per line of each invoice or credit note that could be read, copies included.",
    "entry line",
    """entry line amount_minor net_minor item_code description quantity unit unit_price
    named_po_id named_po_line code_key description_key""",
)
DUPLICATE_CHECK = _table(
    "duplicate_check",
    "One row per bill, whether a document, a frozen export or a row of the register: its place among its twins.",
    "entry",
    """entry source document_id part bill cited_bill rank is_credit is_posted is_copy is_rejected duplicate_of
    batch export_entry borne_by po_ids currency gross_minor net_minor party po_required""",
)
DUPLICATE_FINDINGS = _table(
    "duplicate_findings", "One row per reason to hold an invoice that the check for duplicates found.", "", FINDING
)

# These two last only as long as their step.
LINKS = _table(
    "links",
    "One row per bill and other bill that it is like.",
    "",
    "entry other_entry other_source likeness same_gross",
)
WORDED_FINDINGS = _table(
    "worded_findings",
    "One row per finding, in its words and beside what was released.",
    "",
    f"{FINDING} difference hold_digest was_released values_are_released",
)
