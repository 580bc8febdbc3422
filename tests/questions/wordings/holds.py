"""Statuses, holds and duplicates."""

from tests.questions.expected import COPIES, DOCUMENTS, INVOICES

QUESTIONS = {
    "How many invoices don't add up?": INVOICES.held("total_mismatch").count(),
    "Which invoices have arithmetic errors?": INVOICES.held("total_mismatch").listed(),
    "How many invoices are on hold?": INVOICES.held().count(),
    "How many duplicates did we catch?": COPIES.count(),
    "count by status": INVOICES.count(by="status"),
    "How many invoices are flagged as total mismatch?": INVOICES.held("total_mismatch").count(),
    "How many invoices are held because the total is wrong?": INVOICES.held("total_mismatch").count(),
    "What is held and why?": DOCUMENTS.where(
        lambda row: row["status"] not in ("match", "released", "exported", "rejected")
    ).listed("document_id"),
    "Why are Alder's invoices on hold?": INVOICES.of("Alder").held().listed(),
    "How many invoices are cleared and how many are held?": [
        ["cleared", len(INVOICES.having(is_cleared=True))],
        ["held", len(INVOICES.held())],
    ],
    "Which invoices are held for no PO?": INVOICES.held("missing_po").listed(),
    "Which invoices haven't cleared?": INVOICES.held().listed(),
    "Which invoices are marked as paid?": INVOICES.held("already_paid").listed(),
    "What's the status of Corvane's invoices?": INVOICES.of("Corvane").listed("status"),
    "Which invoices are on hold due to a price mismatch?": INVOICES.held("price_mismatch").listed(),
}
