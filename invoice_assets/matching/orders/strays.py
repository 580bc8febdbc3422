"""Money on an order that no pairing places: a line that did not pair, or an exported one whose order line has changed.

Each goes on its own order line where that can be told, and otherwise on the order as a whole.
"""

from pyspark.sql import DataFrame

from invoice_assets.matching import keys
from invoice_assets.matching.amounts import NUMBER, factor, product, ratio
from invoice_assets.matching.duplicates.bills import EXPORT_ENTRY
from invoice_assets.matching.expressions import derive, first_by, pick, stack
from invoice_assets.matching.orders.pairing import IS_CHARGE, MAY_BILL
from invoice_assets.matching.orders.slots import UNPLACED_SLOT

BY_CODE, BY_DESCRIPTION, BY_PRICE, BY_NUMBER, BY_QUANTITY = 16, 8, 4, 2, 1
DESCRIBED = ("entry", "item_code", "description", "quantity")


def strays(billed: DataFrame, frozen: DataFrame, shares: DataFrame, exports: DataFrame) -> DataFrame:
    """A row for each such line and each order that it may be for, unless an order with only an amount takes it."""
    unpaired = billed.where("slot IS NULL AND NOT is_charge").select(*DESCRIBED, "line", "net_minor", "named_po_id")
    # Format 1 froze no usage for a line that did not pair, where others did.
    if not (earlier := exports.where("bill_lines IS NULL")).isEmpty():
        lines = pick(earlier.where("size(array_compact(lines.po_line)) > 0"), entry=EXPORT_ENTRY, item="explode(lines)")
        lines = lines.select("entry", "item.*").where(f"po_line IS NULL AND NOT {IS_CHARGE}")
        unpaired = stack(unpaired, lines.select(*DESCRIBED, "line", "net_minor"))
    orders = shares.where("has_lines AND (is_itemised OR source = 'export')")
    moved = pick(
        frozen.where("slot IS NULL AND has_lines"),
        *DESCRIBED,
        "po_id po_line unit_price amount_minor line line_key frozen_order_minor frozen_line_count",
    )
    return stack(
        moved,
        unpaired.join(orders.select("entry", "po_id", "printed_ids", "amount_order_count"), "entry")
        .where(f"{MAY_BILL} AND (amount_order_count = 0 OR named_po_id IS NOT NULL)")
        .transform(pick, *DESCRIBED, "po_id line", amount_minor="net_minor"),
    )


def placed_strays(strays: DataFrame, slots: DataFrame) -> DataFrame:
    """The item outranks the price, and the price the line's number, which changes when an ERP renumbers.

    A line that has left the order is dropped, as an export of open lines leaves out finished ones.
    """
    offered = pick(
        slots,
        "po_id slot code_key description_key price_minor slot_quantity slot_minor order_minor order_line_count",
        order_line="po_line",
        order_price="unit_price",
    )
    clues = {
        BY_CODE: "own_code = code_key",
        BY_DESCRIPTION: "own_description = description_key",
        BY_PRICE: f"""unit_price = order_price OR abs(amount_minor - {product(factor("quantity"), "price_minor")}) < 1
            OR (quantity IS NULL AND abs(amount_minor) = slot_minor)""",
        BY_NUMBER: "po_line = order_line AND (own_code = code_key) IS NOT FALSE",
        BY_QUANTITY: "abs(quantity) = slot_quantity",
    }
    return (
        derive(strays, own_code=keys.text_key("item_code"), own_description=keys.text_key("description"))
        .join(offered, "po_id")
        .transform(
            pick,
            "entry line line_key po_id slot amount_minor",
            quantity=f"coalesce(quantity, {factor(ratio('amount_minor', 'price_minor'))})",
            score=" + ".join(f"if({clue}, {worth}, 0)" for worth, clue in clues.items()),
            has_left="""(order_line_count < frozen_line_count
                AND frozen_order_minor - order_minor >= abs(amount_minor)) IS TRUE""",
        )
        .transform(first_by, "entry line line_key", "score DESC, po_id, slot", next_score="lead(score)")
        .transform(
            derive,
            is_told=f"""score >= {BY_PRICE + BY_NUMBER}
                OR (score >= {BY_NUMBER} AND NOT (score <=> next_score OR has_left))""",
            # A line told by its number alone may be another's, so its order's total is watched too.
            used=f"""explode(CASE WHEN is_told AND score < {BY_PRICE} THEN array(slot, {UNPLACED_SLOT})
                WHEN is_told THEN array(slot) WHEN NOT has_left THEN array({UNPLACED_SLOT}) END)""",
        )
        .transform(
            pick,
            "entry line",
            slot="used",
            quantity=f"CAST(CASE WHEN used = slot THEN quantity END AS {NUMBER})",
            amount_minor="if(used = slot OR NOT is_told, amount_minor, 0)",
            fits_order="is_told",
        )
    )
