"""How a bill's amount divides between its orders, and how much of it is shipping and fees."""

from pyspark.sql import DataFrame

from invoice_assets.matching.amounts import SCALE, ratio
from invoice_assets.matching.expressions import derive, grouped, pick
from invoice_assets.matching.orders.pairing import MAY_BILL
from invoice_assets.model.totals import TOLERANCE


def order_shares(citations: DataFrame, billed: DataFrame) -> DataFrame:
    """The citations of orders that exist, each with its part of the bill's amount, and the bill's charges."""
    sums = grouped(
        billed,
        "entry",
        line_count="count(1)",
        paired_count="count(slot)",
        lines_minor="sum(net_minor)",
        charge_lines_minor="sum(if(is_charge, coalesce(net_minor, 0), 0))",
    )
    summed = sums.join(citations.where("po_id IS NOT NULL"), "entry", "right")
    # What the lines do not assign to an order is split as the orders' amounts are.
    unnamed = f"unnamed_minor * {ratio('order_minor', 'amount_orders_minor')}"
    weight = f"""CASE WHEN has_all_lines AND lines_minor <> 0 AND NOT has_lines
        THEN (coalesce(named_minor, 0) + coalesce({unnamed}, 0)) / lines_minor
        ELSE coalesce({ratio("order_minor", "orders_minor")}, {ratio("1", "order_count")}) END"""
    # Rounded away from the order's amount, so that a cent too much is not lost among three orders.
    share = "order_minor + try_cast(sign(excess) * ceil(abs(excess) - 0.01D) AS BIGINT)"
    return derive(
        _for_amounts(citations, billed).join(summed, ["entry", "po_id"], "right"),
        whole_minor="if(is_gross, gross_minor, net_minor)",
        is_split_by_guess="amount_order_count > 1 AND (NOT has_all_lines OR unnamed_minor IS NOT NULL)",
        is_itemised="(has_all_lines AND line_count IS NOT NULL) IS TRUE",
        is_loose_credit="is_credit AND paired_count + amount_order_count = 0 AND lines_minor <> charge_lines_minor",
        stated="greatest(charges_minor, charge_lines_minor)",
        implied="net_minor + charges_minor + coalesce(discount_minor, 0) - lines_minor + charge_lines_minor",
        excess=f"whole_minor * {weight} - order_minor",
    ).transform(
        pick,
        "entry source po_id printed_ids is_credit is_main amount_order_count has_lines is_gross is_single",
        "is_order_closed order_minor order_currency order_supplier_id order_supplier_name supplier_id",
        "supplier_name currency currency_digits same_currency tolerance_pct tolerance_minor is_itemised",
        "is_split_by_guess is_loose_credit",
        same_supplier="(arrays_overlap(identities, order_identities) OR supplier_id = order_supplier_id) IS TRUE",
        share_minor=f"CASE WHEN order_count = 1 THEN whole_minor ELSE coalesce({share}, whole_minor) END",
        # Money that is neither goods nor tax is a charge, whatever the page calls it, beyond a cent a line.
        # Where the figures do not add up, that money is their own hold's.
        claimed_charges_minor=f"""CASE WHEN is_credit THEN least(charges_minor, charge_lines_minor)
            WHEN has_all_lines AND mismatch IS NULL AND implied - stated >= {TOLERANCE} * {SCALE} + line_count
                THEN implied
            ELSE stated END""",
    )


def _for_amounts(citations: DataFrame, billed: DataFrame) -> DataFrame:
    """For each order that has only an amount: the unpaired lines that name it, and those that name no order."""
    return (
        billed.where("slot IS NULL")
        .select("entry", "named_po_id", "net_minor")
        .join(citations.where("NOT has_lines").select("entry", "po_id", "printed_ids"), "entry")
        .where(MAY_BILL)
        .transform(
            grouped,
            "entry po_id",
            named_minor="sum(CASE WHEN named_po_id IS NOT NULL THEN net_minor END)",
            unnamed_minor="sum(CASE WHEN named_po_id IS NULL THEN net_minor END)",
        )
    )
