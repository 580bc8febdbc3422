"""What each bill asks of each slot of its orders. Whether it gets it is for the balances to say."""

from pyspark.sql import DataFrame

from invoice_assets.matching import keys
from invoice_assets.matching.amounts import NUMBER, ratio
from invoice_assets.matching.bills import EXPORT_ENTRY
from invoice_assets.matching.expressions import columns, named, stack
from invoice_assets.matching.orders import AMOUNT_SLOT, CHARGES_LINE, CHARGES_SLOT


def slot_claims(shares: DataFrame, billed: DataFrame, frozen: DataFrame, slots: DataFrame) -> DataFrame:
    """`frozen` is what exports used. A bill that cannot be put on order lines claims its share of every one."""
    by_line = billed.join(shares.where("is_itemised AND is_main").select("entry"), "entry").select(
        "entry", "slot", "line", "quantity", *named(amount_minor="net_minor", returns_quantity="has_order_price")
    )
    as_exported = frozen.select("entry", "slot", "quantity", "amount_minor", *named(returns_quantity="true"))
    # An export is placed anew only if it used nothing, as when there were no orders yet, or if its order has
    # changed between lines and an amount.
    unplaced = stack(
        shares.where("source <> 'export' AND NOT (has_lines AND is_itemised)"),
        shares.where("source = 'export' AND NOT is_credit").join(frozen.where("fits_order"), "entry", "anti"),
    )
    # In another currency the amounts cannot be compared, but an order that is billed once is used up.
    amount = "CASE WHEN is_single AND NOT same_currency AND NOT is_credit THEN ordered_minor ELSE share_minor END"
    by_amount = unplaced.where("NOT has_lines").select("entry", *named(slot=AMOUNT_SLOT, amount_minor=amount))
    charges = shares.where("source = 'document' AND is_main AND NOT is_gross AND charges_minor <> 0").select(
        "entry", *named(slot=CHARGES_SLOT, amount_minor="charges_minor")
    )
    return (
        stack(by_line, as_exported, by_amount, charges, _spread(unplaced.where("has_lines"), slots))
        .groupBy("entry", "slot")
        .agg(
            *named(
                line="min(line)",
                quantity=f"CAST(sum(quantity) AS {NUMBER})",
                amount_minor="sum(amount_minor)",
                returns_quantity="bool_and(returns_quantity)",
            )
        )
    )


def frozen_usage(exports: DataFrame, citations: DataFrame, lines: DataFrame) -> DataFrame:
    """What each export used, on today's slots. `slot` is null where the order no longer has the line."""
    orders = citations.where("source = 'export' AND po_id IS NOT NULL").select(
        "entry", "po_id", "has_lines", *named(printed="explode(spellings)")
    )
    used = (
        exports.select(*named(entry=EXPORT_ENTRY, used="explode(usage)"))
        .select("entry", "used.*")
        .withColumnRenamed("po_id", "printed")
        .join(orders, ["entry", "printed"])
    )
    is_charges = f"po_line <=> '{CHARGES_LINE}'"
    whole = used.where(f"po_line IS NULL OR {is_charges}").withColumns(
        columns(
            slot=f"CASE WHEN {is_charges} THEN {CHARGES_SLOT} ELSE {AMOUNT_SLOT} END",
            fits_order="po_line IS NULL AND NOT has_lines",
        )
    )
    by_line = _on_order_lines(used.where(f"po_line <> '{CHARGES_LINE}'"), lines)
    kept = ("entry", "slot", "quantity", "amount_minor", "fits_order")
    return stack(whole.select(*kept), by_line.withColumns(columns(fits_order="has_lines")).select(*kept))


def _on_order_lines(used: DataFrame, lines: DataFrame) -> DataFrame:
    """The item outranks the line's number, which changes when an ERP renumbers or leaves out finished lines."""
    same_line = columns(line_key="xxhash64(po_id, po_line, '|', item_code, '|', description)")
    used, lines = used.withColumns(same_line), lines.withColumns(same_line)
    changed = used.join(lines.select("line_key"), "line_key", "anti").withColumns(
        columns(used_code=keys.text_key("item_code"), used_description=keys.text_key("description"))
    )
    offered = lines.select(
        "po_id", "slot", "code_key", "description_key", *named(order_line="po_line", order_price="unit_price")
    )
    score = """8 * int(used_code <=> code_key AND code_key IS NOT NULL)
        + 4 * int(coalesce(used_description = description_key, false))
        + 2 * int(coalesce(po_line = order_line, false) AND coalesce(used_code = code_key, true))"""
    best = "OVER (PARTITION BY entry, line_key ORDER BY score DESC, unit_price <=> order_price DESC, slot)"
    moved = (
        changed.join(offered, "po_id")
        .withColumns(columns(score=score))
        .withColumns(columns(place=f"row_number() {best}"))
        .where("place = 1")
        .withColumns(columns(slot="CASE WHEN score > 0 THEN slot END"))
    )
    kept = ("entry", "slot", "quantity", "amount_minor", "has_lines")
    return stack(used.join(lines.select("line_key", "slot"), "line_key").select(*kept), moved.select(*kept))


def _spread(shares: DataFrame, slots: DataFrame) -> DataFrame:
    """A credit spread like this may be for a price, so it returns no quantity unless it is for the whole order."""
    fraction = f"greatest(-1D, least(1D, coalesce({ratio('share_minor', 'ordered_minor')}, 1D)))"
    return (
        shares.select("entry", "po_id", *named(fraction=fraction))
        .join(slots, "po_id")
        .select(
            *("entry", "slot"),
            *named(
                quantity=f"CAST(slot_quantity * CAST(fraction AS DECIMAL(13, 12)) AS {NUMBER})",
                amount_minor="CAST(round(slot_minor * fraction) AS BIGINT)",
                returns_quantity="fraction = -1",
            ),
        )
    )
