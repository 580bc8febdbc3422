"""The largest, the latest and the like."""

from tests.questions.expected import INVOICES

QUESTIONS = {
    "second largest invoice in euros": INVOICES.having(currency="EUR").top(2)[1:],
    "total of the 3 largest invoices in euros": [[sum(row[1] for row in INVOICES.having(currency="EUR").top(3))]],
    "Who is our biggest supplier?": INVOICES.total(by="supplier_name", top=1),
    "Rank suppliers by total tax": INVOICES.total("tax", by="supplier_name"),
    "What's the smallest bill we ever got from Alder?": INVOICES.of("Alder").least(),
    "Which invoice has the highest shipping charge?": INVOICES.top(1, "shipping"),
    "Which month had the highest spend?": INVOICES.total(by="month", top=1),
    "When was our most recent invoice from Corvane?": [[max(row["invoice_date"] for row in INVOICES.of("Corvane"))]],
    "who do we spend the least with in USD": INVOICES.having(currency="USD").total(
        by="supplier_name", top=1, lowest=True
    ),
    "What are the top two suppliers by invoice value?": INVOICES.total(by="supplier_name", top=2),
    "Which invoice had the highest value?": INVOICES.top(1),
    "What's the top invoice by amount?": INVOICES.top(1),
    "highest-spend vendor": INVOICES.total(by="supplier_name", top=1),
    "What's our priciest bill and who sent it?": INVOICES.most(),
    "Which of the held invoices is the biggest?": INVOICES.held().top(1),
    "Where do we spend the most?": INVOICES.total(by="supplier_name", top=1),
    "List Alder's invoices by value": INVOICES.of("Alder").listed(),
}
