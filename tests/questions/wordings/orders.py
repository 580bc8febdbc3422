"""Orders and their balances."""

from tests.questions.expected import ORDERS

QUESTIONS = {
    "How much is left on PO-501?": ORDERS.having(po_id="PO-501").total("remaining"),
    "How many open POs are there?": ORDERS.having(is_closed=False).distinct("po_id"),
    "What's been received but not invoiced?": ORDERS.over(0, "received_not_invoiced").listed("received_not_invoiced"),
    "Which POs still have a balance?": ORDERS.over(0, "remaining").total("remaining", by="po_id"),
    "How many open orders do we have?": ORDERS.having(is_closed=False).distinct("po_id"),
    "How much have we ordered from Alder?": ORDERS.of("Alder").total("ordered"),
    "How many cable ties did we order?": [[sum(row["ordered_quantity"] for row in ORDERS.item("Cable"))]],
    "How many cable ties have we received?": [[sum(row["received_quantity"] for row in ORDERS.item("Cable"))]],
    "How much has been billed against PO-502?": ORDERS.having(po_id="PO-502").total("billed"),
}
