"""One invoice, order or supplier."""

from tests.questions.expected import INVOICES, LINES, ORDERS

QUESTIONS = {
    "Why is INV-1007 held?": [
        [" ".join(f"About {hold}." for hold in sorted(row["holds"]))] for row in INVOICES.having(invoice_id="INV-1007")
    ],
    "What's the VAT on invoice 1017?": INVOICES.having(invoice_id="INV-1017").listed("tax"),
    "Which PO is INV-1018 against, and when is it due?": [
        [row["po_id"], row["due_date"]] for row in INVOICES.having(invoice_id="INV-1018")
    ],
    "Has INV-1019 cleared?": INVOICES.having(invoice_id="INV-1019").listed("status"),
    "What was INV-1020 for?": LINES.having(invoice_id="INV-1020").listed("description"),
    "What were we billed for on INV-1021?": LINES.having(invoice_id="INV-1021").listed("description"),
    "What's wrong with other-0.pdf?": [["extraction_error"]],
    "Has PO-501 been received?": ORDERS.having(po_id="PO-501").listed("received_quantity"),
    "What's Corvane's supplier ID?": [["S003"]],
    "Which suppliers don't need a PO?": [["S001"], ["S002"]],
}
