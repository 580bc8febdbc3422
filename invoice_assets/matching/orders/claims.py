"""What each bill asks of each slot of its orders. Whether it gets it is for the balances to say."""

from pyspark.sql import DataFrame

from invoice_assets.matching.amounts import NUMBER, ratio
from invoice_assets.matching.duplicates.bills import EXPORT_ENTRY
from invoice_assets.matching.expressions import derive, grouped, nulls, pick, stack
from invoice_assets.matching.orders.slots import AMOUNT_SLOT, CHARGES_LINE, CHARGES_SLOT, LINE_KEY, UNPLACED_LINE


def frozen_usage(exports: DataFrame, citations: DataFrame, lines: DataFrame) -> DataFrame:
    """What each export used, on today's slots. `slot` is null where its order line is no longer as it was."""
    orders = pick(
        citations.where("source = 'export' AND po_id IS NOT NULL"),
        "entry po_id has_lines",
        printed_id="explode(printed_ids)",
    )
    used = ("po_line", "item_code", "description", "unit_price", "quantity", "amount_minor")
    renamed = {"printed_id": "po_id", "frozen_order_minor": "order_minor", "frozen_line_count": "order_line_count"}
    return (
        pick(exports, entry=EXPORT_ENTRY, used="explode(usage)")
        .transform(pick, "entry", **{name: f"used.{renamed.get(name, name)}" for name in (*used, *renamed)})
        .join(orders, ["entry", "printed_id"])
        .transform(derive, line_key=LINE_KEY)
        .join(lines.select("line_key", "slot"), "line_key", "left")
        .transform(
            derive,
            slot=f"""CASE WHEN po_line IS NULL THEN {AMOUNT_SLOT}
                WHEN po_line IN ('{CHARGES_LINE}', '{UNPLACED_LINE}') THEN xxhash64(po_line, po_id) ELSE slot END""",
            fits_order=f"NOT (po_line <=> '{CHARGES_LINE}') AND has_lines = (po_line IS NOT NULL)",
            **nulls("line"),
        )
    )


def slot_claims(
    shares: DataFrame, billed: DataFrame, placed: list[DataFrame], check: DataFrame, slots: DataFrame
) -> DataFrame:
    """`placed` are the strays and what exports used. A bill without lines claims its share of every one."""
    main = shares.where("source = 'document' AND is_main")
    by_line = (
        billed.where("slot IS NOT NULL")
        .join(main.where("is_itemised").select("entry"), "entry")
        .transform(pick, "entry slot line quantity", amount_minor="net_minor", returns_quantity="has_order_price")
    )
    charges = pick(
        main.where("NOT is_gross AND claimed_charges_minor <> 0"),
        "entry",
        slot=CHARGES_SLOT,
        amount_minor="claimed_charges_minor",
    )
    settled = stack(*(pick(each, "entry slot line quantity amount_minor fits_order") for each in placed))
    # An export is placed anew only if it used nothing, as when there were no orders yet, or if its order has
    # changed between lines and an amount. A credit note on no line at all may be for the whole order.
    is_spread = """source <> 'export' AND NOT (has_lines AND is_itemised)
        OR fits_order IS NULL AND (source = 'export' AND NOT is_credit OR is_itemised AND is_loose_credit)"""
    spread = (
        shares.join(_repeated(shares, check), ["entry", "po_id"], "anti")
        .join(settled.where("fits_order").select("entry", "fits_order").distinct(), "entry", "left")
        .where(is_spread)
    )
    return stack(
        by_line, charges, derive(settled, returns_quantity="true").drop("fits_order"), _spread(spread, slots)
    ).transform(
        grouped,
        "entry slot",
        line="min(line)",
        quantity=f"CAST(sum(quantity) AS {NUMBER})",
        amount_minor="sum(amount_minor)",
        returns_quantity="bool_and(returns_quantity)",
    )


def _repeated(shares: DataFrame, check: DataFrame) -> DataFrame:
    """A bill in the register counts once: as its document, where that is known."""
    place = "row_number() OVER (PARTITION BY bill, po_id, gross_minor ORDER BY is_borne NULLS LAST, entry)"
    return (
        check.where("source = 'register'")
        .select("entry", "bill", "borne_by", "gross_minor")
        .join(shares.select("entry", "po_id"), "entry")
        .join(pick(shares, "po_id", borne_by="entry", is_borne="true"), ["borne_by", "po_id"], "left")
        .transform(derive, place=place)
        .where("is_borne OR place > 1")
    )


def _spread(shares: DataFrame, slots: DataFrame) -> DataFrame:
    """A credit spread like this may be for a price, so it returns no quantity unless it is for the whole order."""
    fraction = f"greatest(-1D, least(1D, coalesce({ratio('share_minor', 'order_minor')}, 1D)))"
    # In another currency the amounts cannot be compared, but an order that is billed once is used up.
    amount = "if(is_single AND NOT same_currency AND NOT is_credit, order_minor, share_minor)"
    return (
        pick(shares, "entry po_id has_lines", fraction=f"CASE WHEN has_lines THEN {fraction} END", whole=amount)
        .join(slots.select("po_id", "slot", "slot_quantity", "slot_minor"), "po_id")
        .transform(
            pick,
            "entry slot",
            quantity=f"CAST(slot_quantity * CAST(fraction AS DECIMAL(13, 12)) AS {NUMBER})",
            amount_minor="if(has_lines, CAST(round(slot_minor * fraction) AS BIGINT), whole)",
            returns_quantity="fraction = -1",
        )
    )
