"""What each bill asks of each slot of its orders. Whether it gets it is for the balances to say."""

from pyspark.sql import DataFrame

from invoice_assets.matching.amounts import NUMBER, ratio
from invoice_assets.matching.duplicates.bills import EXPORT_ENTRY
from invoice_assets.matching.expressions import columns, named, stack
from invoice_assets.matching.orders.slots import AMOUNT_SLOT, CHARGES_LINE, CHARGES_SLOT, UNPLACED_LINE, UNPLACED_SLOT


def slot_claims(
    shares: DataFrame, billed: DataFrame, frozen: DataFrame, placed: DataFrame, slots: DataFrame
) -> DataFrame:
    """`frozen` is what exports used, and `placed` the strays. A bill without lines claims its share of every one."""
    by_line = billed.join(shares.where("is_itemised AND is_main").select("entry"), "entry").select(
        "entry", "slot", "line", "quantity", *named(amount_minor="net_minor", returns_quantity="has_order_price")
    )
    claimed = ("entry", "slot", "quantity", "amount_minor")
    settled = stack(placed.select("line", *claimed), frozen.select(*claimed)).withColumns(
        columns(returns_quantity="true")
    )
    # An export is placed anew only if it used nothing, as when there were no orders yet, or if its order has
    # changed between lines and an amount. A credit note on no line at all may be for the whole order.
    is_loose_credit = "is_credit AND paired_lines = 0 AND amount_orders = 0 AND lines_minor <> charge_lines_minor"
    on_slots = stack(frozen.where("fits_order").select("entry"), placed.where("is_told").select("entry"))
    unplaced = stack(
        shares.where("source <> 'export' AND NOT (has_lines AND is_itemised)"),
        shares.where(f"source = 'export' AND NOT is_credit OR is_itemised AND {is_loose_credit}").join(
            on_slots, "entry", "anti"
        ),
    )
    # In another currency the amounts cannot be compared, but an order that is billed once is used up.
    amount = "CASE WHEN is_single AND NOT same_currency AND NOT is_credit THEN ordered_minor ELSE share_minor END"
    by_amount = unplaced.where("NOT has_lines").select("entry", *named(slot=AMOUNT_SLOT, amount_minor=amount))
    charges = shares.where("source = 'document' AND is_main AND NOT is_gross AND charges_minor <> 0").select(
        "entry", *named(slot=CHARGES_SLOT, amount_minor="charges_minor")
    )
    return (
        stack(by_line, settled, by_amount, charges, _spread(unplaced.where("has_lines"), slots))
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
    """What each export used, on today's slots. `slot` is null where its order line is no longer as it was."""
    orders = citations.where("source = 'export' AND po_id IS NOT NULL").select(
        "entry", "po_id", "has_lines", *named(printed="explode(spellings)")
    )
    same_line = columns(stray="xxhash64(po_id, po_line, '|', item_code, '|', description)")
    slot = f"""CASE WHEN po_line IS NULL THEN {AMOUNT_SLOT} WHEN po_line = '{CHARGES_LINE}' THEN {CHARGES_SLOT}
        WHEN po_line = '{UNPLACED_LINE}' THEN {UNPLACED_SLOT} ELSE slot END"""
    return (
        exports.select(*named(entry=EXPORT_ENTRY, used="explode(usage)"))
        .select("entry", "used.*")
        .withColumnRenamed("po_id", "printed")
        .join(orders, ["entry", "printed"])
        .withColumns(same_line)
        .join(lines.withColumns(same_line).select("stray", "slot"), "stray", "left")
        .withColumns(
            columns(slot=slot, fits_order=f"NOT (po_line <=> '{CHARGES_LINE}') AND has_lines = (po_line IS NOT NULL)")
        )
    )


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
