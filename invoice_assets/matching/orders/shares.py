"""How a bill's amount divides between its orders, and how much of it is shipping and fees."""

from pyspark.sql import DataFrame

from invoice_assets.matching import keys
from invoice_assets.matching.amounts import SCALE, ratio
from invoice_assets.matching.expressions import columns, named, stack
from invoice_assets.matching.orders.pairing import LINE, MAY_BILL
from invoice_assets.model.totals import TOLERANCE
from invoice_assets.values.charges import CHARGE


def unpaired_lines(lines: DataFrame, billed: DataFrame, citations: DataFrame) -> DataFrame:
    """Lines with an amount and no order line, on invoices that have an order with lines or several orders.

    An order that has only an amount may well be for freight, so beside one no line is taken for a charge.
    """
    invoices = citations.where("is_main AND (orders > 1 OR has_lines)").select("entry", "amount_orders")
    is_charge = f"amount_orders = 0 AND coalesce({keys.compact('description')} RLIKE '{CHARGE}', false)"
    return (
        lines.join(billed.select(*LINE), LINE, "anti")
        .where("NOT (net_minor <=> 0)")
        .join(invoices, "entry")
        .select(*LINE, "item_code", "description", "quantity", "net_minor", "named_po_id", *named(is_charge=is_charge))
    )


def order_shares(citations: DataFrame, billed: DataFrame, unpaired: DataFrame) -> DataFrame:
    """The citations of orders that exist, each with its part of the bill's amount, and the bill's charges."""
    found = citations.where("po_id IS NOT NULL")
    summed = found.join(_line_sums(billed, unpaired), "entry", "left")
    return _with_charges(_with_share(summed.join(_left_for_amounts(unpaired, found), ["entry", "po_id"], "left")))


def _line_sums(billed: DataFrame, unpaired: DataFrame) -> DataFrame:
    paired = billed.select("entry", "net_minor", "slot", *named(is_charge="false"))
    return (
        stack(paired, unpaired.select("entry", "net_minor", "is_charge"))
        .groupBy("entry")
        .agg(
            *named(
                line_count="count(1)",
                paired_lines="count(slot)",
                lines_minor="sum(net_minor)",
                charge_lines_minor="coalesce(sum(CASE WHEN is_charge THEN net_minor END), 0)",
            )
        )
    )


def _left_for_amounts(unpaired: DataFrame, citations: DataFrame) -> DataFrame:
    """For each order that has only an amount: the lines that name it, and those that name no order."""
    return (
        unpaired.join(citations.where("NOT has_lines").select("entry", "po_id", "spellings"), "entry")
        .where(MAY_BILL)
        .groupBy("entry", "po_id")
        .agg(
            *named(
                named_minor="sum(CASE WHEN named_po_id IS NOT NULL THEN net_minor END)",
                unnamed_minor="sum(CASE WHEN named_po_id IS NULL THEN net_minor END)",
            )
        )
    )


def _with_share(citations: DataFrame) -> DataFrame:
    """What the lines do not assign to an order is split as the orders' amounts are."""
    unnamed = f"unnamed_minor * {ratio('ordered_minor', 'amount_orders_minor')}"
    weight = f"""CASE WHEN has_all_lines AND lines_minor <> 0 AND NOT has_lines
        THEN (coalesce(named_minor, 0) + coalesce({unnamed}, 0)) / lines_minor
        ELSE coalesce({ratio("ordered_minor", "orders_minor")}, {ratio("1", "orders")}) END"""
    # Rounded away from the order's amount, so that a cent too much is not lost among three orders.
    share = "ordered_minor + try_cast(sign(excess) * ceil(abs(excess) - 0.01D) AS BIGINT)"
    return (
        citations.withColumns(columns(whole_minor="CASE WHEN is_gross THEN gross_minor ELSE net_minor END"))
        .withColumns(columns(excess=f"whole_minor * {weight} - ordered_minor"))
        .withColumns(
            columns(
                share_minor=f"CASE WHEN orders = 1 THEN whole_minor ELSE coalesce({share}, whole_minor) END",
                is_split_by_guess="amount_orders > 1 AND (NOT has_all_lines OR unnamed_minor IS NOT NULL)",
                is_itemised="coalesce(has_all_lines AND line_count IS NOT NULL, false)",
            )
        )
    )


def _with_charges(citations: DataFrame) -> DataFrame:
    """Money that is neither goods nor tax is a charge, whatever the page calls it, beyond a cent a line of rounding."""
    stated = "greatest(charges_minor, charge_lines_minor)"
    implied = "net_minor + charges_minor + coalesce(discount_minor, 0) - lines_minor + charge_lines_minor"
    return citations.withColumns(
        columns(
            charges_minor=f"""CASE WHEN is_credit THEN least(charges_minor, charge_lines_minor)
                WHEN has_all_lines AND {implied} - {stated} >= {TOLERANCE} * {SCALE} + line_count THEN {implied}
                ELSE {stated} END"""
        )
    )
