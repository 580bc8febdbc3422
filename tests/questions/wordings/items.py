"""What was bought, and at what price."""

from tests.questions.expected import INVOICES, LINES

QUESTIONS = {
    "total of invoices containing gloves": LINES.item("Nitrile").invoices().total(),
    "how much glue did we buy": LINES.item("Wood").total("net"),
    "How many safety boots have we purchased?": LINES.item("Safety").units(),
    "What's the average price we paid for cable ties?": LINES.item("Cable").mean("unit_price"),
    "Highest unit price for safety botts": LINES.item("Safety").most("unit_price"),
    "Who sells us cable ties?": LINES.item("Cable").names(),
    "What are our top 5 products by spend?": LINES.total("net", by="description", top=5),
    "Which item did we buy the most of?": LINES.units(by="description", top=1),
    "What did boots cost us in 2025?": LINES.item("Safety").during("2025").total("net"),
    "What was on invoice INV-1020?": LINES.having(invoice_id="INV-1020").listed("description"),
    "qty of hex bolt m8 from Alder": LINES.item("Hex bolt M8").of("Alder").units(),
    "What do we buy the most units of?": LINES.units(by="description", top=1),
    "money spent on saftey boots per supplier": LINES.item("Safety").total("net", by="supplier_name"),
    "What's the total we've paid for A4 copy paper?": LINES.item("Copy").total("net"),
    "How many reams of copy paper did we buy?": LINES.item("Copy").units(),
    "How many invoices have line items that don't sum to the total?": INVOICES.held("total_mismatch").count(),
    "Cost of all toner bought": LINES.item("Toner").total("net"),
    "What's our outlay on gloves before tax?": LINES.item("Nitrile").total("net"),
    "What's the combined quantity of steel angle 40 mm?": LINES.item("Steel").units(),
    "How much are gloves?": LINES.item("Nitrile").listed("unit_price"),
    "What's the last price we paid for toner in euros?": [
        [max(LINES.item("Toner").having(currency="EUR"), key=lambda row: row["invoice_date"])["unit_price"]]
    ],
}
