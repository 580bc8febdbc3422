"""Suppliers, orders and order lines to choose from, likeliest first."""

from dataclasses import asdict

import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import fuzz, process
from rapidfuzz.utils import default_process

from invoice_assets.model.input_tables import SUPPLIERS
from invoice_assets.model.money import to_major
from invoice_assets.model.published_tables import PO_BALANCES
from invoice_assets.model.schema import TableRow, joined
from invoice_assets.publishing.aggregates import among, totals
from invoice_assets.review.case import Case
from invoice_assets.review.pairing import implied_factor

OFFERED = 8
ORDERS_RANKED = 2000


def supplier_choices(case: Case, search: str) -> list[TableRow]:
    suppliers = case.snapshot.table(SUPPLIERS)
    wanted = search or case.invoice.supplier_name or ""
    names = joined(suppliers, ("name", "supplier_id", "tax_id") if search else ("name",), " ").to_pylist()
    scorer = fuzz.partial_ratio if search else fuzz.token_set_ratio
    closest = process.extract(wanted, names, scorer=scorer, processor=default_process, limit=OFFERED)
    return suppliers.take(pa.array([index for _, _, index in closest], pa.int64())).to_pylist()


def order_choices(case: Case, search: str) -> list[TableRow]:
    """The supplier's open orders, or any that match the search, by how close their balance is to the invoice."""
    lines = case.snapshot.table(PO_BALANCES)
    lines = lines.filter(pc.invert(pc.fill_null(lines["is_closed"], False)))
    if search:
        text = joined(lines, ("po_id", "supplier_name", "description"), " ")
        found = lines["po_id"].filter(pc.match_substring(text, search, ignore_case=True))
        lines = among(lines, "po_id", found)
    else:
        lines = lines.filter(pc.equal(lines["supplier_id"], pa.scalar(case.row["supplier_id"], pa.string())))
    orders = totals(lines, ["po_id", "supplier_name"], "remaining_minor")[:ORDERS_RANKED].to_pylist()
    amounts = [amount for amount in (case.invoice.subtotal, case.invoice.gross) if amount is not None]

    def distance(order: TableRow) -> tuple[bool, bool, object]:
        left = to_major(int(order["minor"] or 0), order["currency"])
        gap = min((abs(left - amount) for amount in amounts), default=0)
        return order["currency"] != case.row["currency"], left <= 0, gap

    offered = sorted(orders, key=distance)[:OFFERED]
    return [order | {"minor": int(order["minor"] or 0), "items": _items(lines, order["po_id"])} for order in offered]


def order_line_choices(case: Case, line: int, search: str) -> list[TableRow]:
    """By likeness to the search, or else to the line, whose present pair comes first."""
    if not 1 <= line <= len(case.invoice.lines):
        return []
    billed, paired = case.invoice.lines[line - 1], case.pairings.get(case.line_ids[line - 1], {})
    wanted, scorer = (search, fuzz.partial_ratio) if search else (_item(asdict(billed)), fuzz.token_set_ratio)

    def rank(ordered: TableRow) -> tuple[bool, float]:
        is_paired = (ordered["po_id"], ordered["po_line"]) == (paired.get("po_id"), paired.get("po_line"))
        is_first = search in (ordered["po_line"], f"{ordered['po_id']}:{ordered['po_line']}") if search else is_paired
        return not is_first, -scorer(wanted, _item(ordered), processor=default_process)

    offered = sorted(case.pairable_lines, key=rank)[:OFFERED]
    return [
        row | {"factor": implied_factor(billed, row) if row["currency"] == case.row["currency"] else ""}
        for row in offered
    ]


def _item(line: TableRow) -> str:
    return f"{line['item_code'] or ''} {line['description'] or ''}"


def _items(lines: pa.Table, po_id: str) -> str:
    return ", ".join(lines["description"].filter(pc.equal(lines["po_id"], po_id)).drop_null()[:3].to_pylist())
