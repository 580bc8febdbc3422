"""Money on an order that no pairing places: a line that did not pair, or an exported one whose order line has changed.

Each goes on its own order line where that can be told, and otherwise on the order as a whole.
"""

from pyspark.sql import DataFrame

from invoice_assets.matching import keys
from invoice_assets.matching.amounts import NUMBER, factor, product, ratio
from invoice_assets.matching.duplicates.bills import EXPORT_ENTRY
from invoice_assets.matching.expressions import columns, named, nulls, stack
from invoice_assets.matching.orders.pairing import MAY_BILL
from invoice_assets.matching.orders.slots import UNPLACED_SLOT
from invoice_assets.values.charges import CHARGE

SAME_CODE, SAME_DESCRIPTION, SAME_PRICE, SAME_NUMBER, SAME_QUANTITY = 16, 8, 4, 2, 1
STATED = ("item_code", "description", "quantity")


def unpaired_strays(unpaired: DataFrame, shares: DataFrame, exports: DataFrame) -> DataFrame:
    """A row for each such line and each order that it may be for, unless an order with only an amount takes it.

    Format 1 froze no usage for such a line where others paired.
    """
    frozen = (
        exports.where("bill_lines IS NULL AND size(array_compact(lines.po_line)) > 0")
        .select(*named(entry=EXPORT_ENTRY, item="explode(lines)"))
        .select("entry", "item.*")
        .where(f"po_line IS NULL AND NOT coalesce({keys.compact('description')} RLIKE '{CHARGE}', false)")
    )
    lines = stack(
        unpaired.where("NOT is_charge").select("entry", "line", *STATED, "net_minor", "named_po_id"),
        frozen.select("entry", "line", *STATED, "net_minor"),
    )
    orders = shares.where("has_lines AND (is_itemised OR source = 'export')").select(
        "entry", "po_id", "spellings", "amount_orders"
    )
    return (
        lines.join(orders, "entry")
        .where(f"({MAY_BILL}) AND (amount_orders = 0 OR named_po_id IS NOT NULL)")
        .select("entry", "po_id", "line", *STATED, *named(stray="line", amount_minor="net_minor"))
    )


def placed_strays(frozen: DataFrame, unpaired: DataFrame, slots: DataFrame, headers: DataFrame) -> DataFrame:
    """The item outranks the price, and the price the line's number, which changes when an ERP renumbers.

    `slot` is null for a line that has left the order, as an export of open lines leaves out finished ones.
    """
    moved = frozen.where("slot IS NULL AND has_lines").drop("slot").withColumns(nulls(line="BIGINT"))
    strays = stack(moved, unpaired)
    offered = slots.select(
        *("po_id", "slot", "code_key", "description_key", "price_minor", "slot_quantity", "slot_minor"),
        *named(order_line="po_line", order_price="unit_price"),
    )
    now = headers.select("po_id", "ordered_minor", *named(line_count="order_line_count"))
    has_price = f"""unit_price = order_price OR abs(amount_minor - {product(factor("quantity"), "price_minor")}) < 1
        OR (quantity IS NULL AND abs(amount_minor) = slot_minor)"""
    clues = {
        SAME_CODE: "stray_code = code_key",
        SAME_DESCRIPTION: "stray_description = description_key",
        SAME_PRICE: has_price,
        SAME_NUMBER: "po_line = order_line AND coalesce(stray_code = code_key, true)",
        SAME_QUANTITY: "abs(quantity) = slot_quantity",
    }
    best = "OVER (PARTITION BY entry, stray ORDER BY score DESC, po_id, slot)"
    has_left = "coalesce(line_count < order_line_count AND order_minor - ordered_minor >= abs(amount_minor), false)"
    is_told = f"""score >= {SAME_PRICE + SAME_NUMBER}
        OR (score >= {SAME_NUMBER} AND NOT (score <=> next_score) AND NOT {has_left})"""
    by_amount = factor(ratio("amount_minor", "price_minor"))
    ranked = (
        strays.withColumns(
            columns(stray_code=keys.text_key("item_code"), stray_description=keys.text_key("description"))
        )
        .join(offered, "po_id")
        .withColumns(
            columns(score=" + ".join(f"{worth} * int(coalesce({clue}, false))" for worth, clue in clues.items()))
        )
        .withColumns(columns(place=f"row_number() {best}", next_score=f"lead(score) {best}"))
        .where("place = 1")
        .join(now, "po_id")
        .withColumns(columns(is_told=is_told))
    )
    # A line told by its number alone may be another's, so its order's total is watched too.
    slots_used = f"""CASE WHEN is_told AND score < {SAME_PRICE} THEN array(slot, {UNPLACED_SLOT})
        WHEN is_told THEN array(slot) WHEN NOT {has_left} THEN array({UNPLACED_SLOT}) END"""
    return ranked.withColumns(columns(used=f"explode_outer({slots_used})")).select(
        *("entry", "po_id", "line", "is_told"),
        *named(
            slot="used",
            quantity=f"CAST(CASE WHEN used = slot THEN coalesce(quantity, {by_amount}) END AS {NUMBER})",
            amount_minor="CASE WHEN used = slot OR NOT is_told THEN amount_minor ELSE 0 END",
        ),
    )
