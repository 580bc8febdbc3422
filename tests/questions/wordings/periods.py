"""Periods, by invoice date and by arrival."""

from tests.questions.expected import INVOICES

QUESTIONS = {
    "Alder's total as of March 2026": INVOICES.of("Alder").dated(last="2026-03").total(),
    "total at the end of 2025": INVOICES.during("2025").total(),
    "total in 2025 except Q4": INVOICES.dated("2025-01", "2025-09").total(),
    "spend from November to February 2026": INVOICES.dated("2025-11", "2026-02").total(),
    "VAT paid to each vendor in 2025": INVOICES.during("2025").total("tax", by="supplier_name"),
    "Give me the net total, before tax, for March 2026": INVOICES.during("2026-03").total("subtotal"),
    "How many times did Corvane invoice us last year?": INVOICES.of("Corvane").during("2025").count(),
    "monthly invoice count for 2026": INVOICES.during("2026").count(by="month"),
    "How much did we spend between January and March 2026?": INVOICES.dated("2026-01", "2026-03").total(),
    "What did we spend from 1 Nov 2025 to 15 Dec 2025?": INVOICES.dated("2025-11-01", "2025-12-15").total(),
    "Total for the first half of 2026": INVOICES.dated("2026-01", "2026-06").total(),
    "What was billed in the last quarter of 2025?": INVOICES.dated("2025-10", "2025-12").total(),
    "Invoices dated after March 15, 2026: how many?": INVOICES.dated("2026-03-16").count(),
    "freight costs YTD": INVOICES.during("2026").total("shipping"),
    "compare 2025 and 2026 tax": INVOICES.total("tax", by="year"),
    "total for the past 30 days": INVOICES.dated("2026-06-16", "2026-07-15").total(),
    "spend in Dec '25": INVOICES.during("2025-12").total(),
    "invoices after 2026-06-30, how many": INVOICES.dated("2026-07").count(),
    "What was Eichhorn's total in the 4th quarter of 2025?": INVOICES.of("Eich").dated("2025-10", "2025-12").total(),
    "Excluding Corvane Logistics, how much went on shipping during 2025?": INVOICES.but("Corvane")
    .during("2025")
    .total("shipping"),
    "2026 second-quarter total for Dunmore Paper": INVOICES.of("Dunmore Paper").dated("2026-04", "2026-06").total(),
    "Expenditure 1-31 March 2026": INVOICES.during("2026-03").total(),
    "Total of invoices dated in the month of February 2026": INVOICES.during("2026-02").total(),
    "How many invoices arrived in June 2026?": INVOICES.dated("2026-06", "2026-06", "arrived_on").count(),
    "How many invoices did we get in February 2025?": INVOICES.during("2025-02").count(),
    "Spend from March 2026 to date": INVOICES.dated("2026-03").total(),
}
