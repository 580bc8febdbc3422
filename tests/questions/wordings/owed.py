"""What is owed, due and overdue."""

from tests.questions.expected import INVOICES, OVERDUE, OWED
from tests.questions.ledger import TODAY

QUESTIONS = {
    "How much do we owe Alder?": OWED.of("Alder").total("payable"),
    "What's our total AP balance?": OWED.total("payable"),
    "Who do we owe the most?": OWED.total("payable", by="supplier_name", top=1),
    "Show the outstanding invoices for Corvane": OWED.of("Corvane").listed(),
    "How much is overdue?": OVERDUE.total("payable"),
    "Which exported invoices are overdue?": INVOICES.having(status="exported").due(last="2026-07-14").listed(),
    "Which Alder invoices are overdue, and by how many days?": [
        [row["invoice_id"], (TODAY - row["due_date"]).days] for row in OVERDUE.of("Alder")
    ],
    "Which invoice is the most overdue?": [[min(row["due_date"] for row in OVERDUE)]],
    "Which supplier has the most overdue invoices?": OVERDUE.count(by="supplier_name", top=1),
    "How many invoices are more than 90 days past due?": OWED.due(last="2026-04-15").count(),
    "How many invoices are 30 to 60 days overdue?": OWED.due("2026-05-16", "2026-06-15").count(),
    "What is due now?": OWED.due(last="2026-07-15").listed(),
    "What's due over the next month?": OWED.due("2026-07-15", "2026-08-15").listed(),
    "What's due soon?": OWED.due("2026-07-15", "2026-07-22").listed(),
    "What do we need to pay next week?": OWED.due("2026-07-20", "2026-07-26").listed(),
    "How much is due by Friday?": OWED.due(last="2026-07-17").total("payable"),
    "What's cleared but not yet due?": OWED.having(is_cleared=True).due("2026-07-15").listed(),
    "How much falls due in August 2026?": OWED.due("2026-08", "2026-08").total("payable"),
    "When are Fujimori's invoices due?": OWED.of("Fuji").listed("due_date"),
}
