"""Which order line each invoice line bills: by item code, then by equal description, then by likeness."""

from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from invoice_assets.matching.amounts import NUMBER, SCALE, factor, product, ratio
from invoice_assets.matching.expressions import columns, named, nulls, stack
from invoice_assets.matching.orders.citations import tolerated
from invoice_assets.matching.orders.descriptions import PAIRS, pair_remainder
from invoice_assets.model.engine import ddl

LINE = ["entry", "line"]
MAY_BILL = "named_po_id IS NULL OR array_contains(spellings, named_po_id)"


def with_figures(lines: DataFrame) -> DataFrame:
    """Headings and remarks bill nothing."""
    return lines.where("net_minor IS NOT NULL OR quantity IS NOT NULL OR unit_price IS NOT NULL")


def joined_pairs(lines: DataFrame, citations: DataFrame, slots: DataFrame) -> DataFrame:
    """A row for each line of an invoice with an order that has lines; `slot` is null unless exactly one fits."""
    by_code, by_description = (
        slots.where(f"{key} IS NOT NULL").select(*named(**{key: f"xxhash64(po_id, {key})", name: "slot"}))
        for key, name in (("code_key", "code_slot"), ("description_key", "description_slot"))
    )
    offered = (
        citations.where("has_lines")
        .select("entry", "po_id", "spellings")
        .join(lines, "entry")
        .where(MAY_BILL)
        .select(*LINE, *named(**{key: f"xxhash64(po_id, {key})" for key in ("code_key", "description_key")}))
    )
    return (
        offered.join(by_code, "code_key", "left")
        .withColumns(columns(description_key="CASE WHEN code_slot IS NULL THEN description_key END"))
        .join(by_description, "description_key", "left")
        .groupBy(*LINE)
        .agg(
            *named(
                slot="""CASE count(code_slot) WHEN 1 THEN min(code_slot)
                    WHEN 0 THEN CASE WHEN count(description_slot) = 1 THEN min(description_slot) END END"""
            )
        )
    )


def alike_pairs(joined: DataFrame, lines: DataFrame, citations: DataFrame, slots: DataFrame) -> DataFrame:
    """The remainder, an invoice at a time."""
    described = ("item_code", "description", "code_key", "description_key")
    unpaired = joined.where("slot IS NULL").select(*LINE)
    invoices = unpaired.select("entry").distinct()
    taken = invoices.join(joined, "entry").select("entry", "slot", *named(is_taken="true")).distinct()
    open_lines = unpaired.join(lines, LINE).select(
        *LINE, *described, "quantity", "net_minor", "named_po_id", "named_po_line"
    )
    open_slots = (
        invoices.join(citations.where("has_lines").select("entry", "po_id", "spellings"), "entry")
        .join(slots, "po_id")
        .join(taken, ["entry", "slot"], "left")
        .select("entry", "slot", "po_id", "po_line", "spellings", "is_taken", *described, "quantity", "price_minor")
    )
    open_slots = open_slots.withColumns(
        nulls(line="BIGINT", net_minor="BIGINT", named_po_id="STRING", named_po_line="STRING")
    )
    return stack(open_slots, open_lines).groupBy("entry").applyInArrow(pair_remainder, ddl(from_arrow_schema(PAIRS)))


def billed_lines(pairs: DataFrame, lines: DataFrame, citations: DataFrame, slots: DataFrame) -> DataFrame:
    """Each paired line, with the quantity that it bills and how its amount compares with the order's price.

    Prices are compared through amounts, which is right for prices per 100 and for line discounts alike.
    """
    ordered = slots.select(
        *("slot", "po_id", "po_line", "price_minor", "slot_quantity", "slot_minor", "receipt_problem"),
        *named(order_price="unit_price", is_closed="is_slot_closed"),
    )
    terms = citations.where("is_main").select(
        *("entry", "is_credit", "currency_digits", "tolerance_pct", "tolerance_minor"),
        *named(discount_factor=ratio("net_minor", "net_minor + nullif(discount_minor, 0)")),
    )
    # Without a quantity, a line is for all that was ordered if its amount says so, and otherwise for one unit.
    unsigned = f"""coalesce(
        nullif({factor("quantity")}, 0),
        {factor(ratio("amount_minor", f"unit_price * {SCALE}"))},
        CASE WHEN abs(net_minor) = abs(slot_minor) THEN slot_quantity ELSE 1 END)"""
    # An amount worked back from a price with tax can be out by half a minor unit for each unit billed.
    rounding = "CASE WHEN amount_minor <> net_minor THEN least(abs(quantity) + 1, abs(net_minor) * 0.01) * 0.5 END"
    return (
        pairs.join(lines.select(*LINE, "quantity", "unit_price", "amount_minor", "net_minor"), LINE)
        .join(ordered, "slot")
        .join(terms, "entry")
        .withColumns(
            columns(
                quantity=f"""CAST(CASE WHEN net_minor = 0 THEN coalesce({factor("quantity")}, 0)
                    WHEN net_minor < 0 THEN -abs({unsigned}) ELSE abs({unsigned}) END AS {NUMBER})"""
            )
        )
        .withColumns(columns(expected_minor=product("quantity", "price_minor"), rounding=f"greatest({rounding}, 1)"))
        .withColumns(
            columns(
                deviation="least(abs(net_minor - expected_minor), "
                f"abs(try_cast(net_minor * discount_factor AS {NUMBER}) - expected_minor))"
            )
        )
        .select(
            *(*LINE, "slot", "po_id", "po_line", "quantity", "net_minor", "order_price", "currency_digits"),
            *("is_credit", "is_closed", "receipt_problem"),
            *named(
                has_order_price=f"""order_price IS NULL OR coalesce(
                    (deviation < rounding OR deviation <= {tolerated("expected_minor")})
                    AND (is_credit OR slot_minor >= 0 OR net_minor <= 0), false)"""
            ),
        )
    )
