"""Bounds on amounts and on totals."""

from tests.questions.expected import INVOICES

QUESTIONS = {
    "how many invoices are over 2000 and under 4000": INVOICES.over(2000).under(4000).count(),
    "how many suppliers sent more than 33 invoices": [[sum(row[1] > 33 for row in INVOICES.count("supplier_name"))]],
    "How many invoices exceed 10k?": INVOICES.over(10000).count(),
    "How many bills are at least $2,500 but less than $7,500?": INVOICES.having(currency="USD")
    .over(2499.999)
    .under(7500)
    .count(),
    "What's the total of invoices worth more than 20,000 dollars?": INVOICES.having(currency="USD").over(20000).total(),
    "Number of invoices between 1000 and 2000": INVOICES.over(999.999).under(2000.001).count(),
    "How many invoices have no shipping?": INVOICES.having(shipping=None).count(),
    "How many invoices included a shipping charge?": INVOICES.where(lambda row: row["shipping"]).count(),
    "Which suppliers have billed us more than 250,000?": [
        row for row in INVOICES.total(by="supplier_name") if row[1] > 250000
    ],
    "How many Alder invoices are worth less than 1000?": INVOICES.of("Alder").under(1000).count(),
    "how many invoices of $3,000 or more": INVOICES.having(currency="USD").over(2999.999).count(),
    "How many invoices come to less than $900 in total?": INVOICES.having(currency="USD").under(900).count(),
}
