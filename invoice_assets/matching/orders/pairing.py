"""Which order line each invoice line bills: by item code, then by equal description, then by likeness."""

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from invoice_assets.matching import keys
from invoice_assets.matching.amounts import NUMBER, SCALE, factor, product, ratio
from invoice_assets.matching.expressions import derive, grouped, nulls, pick, stack
from invoice_assets.matching.orders.citations import tolerated
from invoice_assets.matching.orders.descriptions import KEYS, PAIRS, pair_remainder
from invoice_assets.matching.orders.units import in_order_units
from invoice_assets.model.engine import ddl
from invoice_assets.values.charges import CHARGE

INVOICES_AT_A_TIME = 1000
INVOICE_LINE = ["entry", "line"]
MAY_BILL = "(named_po_id IS NULL OR array_contains(printed_ids, named_po_id))"
IS_CHARGE = f"(({keys.compact('description')} RLIKE '{CHARGE}') IS TRUE)"
# Headings and remarks bill nothing.
HAS_FIGURES = "net_minor IS NOT NULL OR quantity IS NOT NULL OR unit_price IS NOT NULL"
# The lines of an invoice for one order that has only an amount are not looked at.
NEEDS_LINES = "po_id IS NOT NULL AND (has_lines OR order_count > 1)"


def joined_pairs(lines: DataFrame, citations: DataFrame, slots: DataFrame) -> DataFrame:
    """A row for each line that may bill an order; `slot` is null unless exactly one fits."""
    by_code, by_description = (
        pick(slots.where(f"{key} IS NOT NULL"), **{key: f"xxhash64(po_id, {key})", f"{key}_slot": "slot"})
        for key in KEYS
    )
    return (
        citations.where(NEEDS_LINES)
        .select("entry", "po_id", "printed_ids", "has_lines")
        .join(lines.where(HAS_FIGURES).select(*INVOICE_LINE, "named_po_id", *KEYS), "entry")
        .where(MAY_BILL)
        .transform(derive, **{key: f"CASE WHEN has_lines THEN xxhash64(po_id, {key}) END" for key in KEYS})
        .join(by_code, "code_key", "left")
        .transform(derive, description_key="CASE WHEN code_key_slot IS NULL THEN description_key END")
        .join(by_description, "description_key", "left")
        .transform(
            grouped,
            *INVOICE_LINE,
            slot="""CASE count(code_key_slot) WHEN 1 THEN min(code_key_slot)
                WHEN 0 THEN CASE WHEN count(description_key_slot) = 1 THEN min(description_key_slot) END END""",
            may_pair="bool_or(has_lines)",
            may_be_for_amount="NOT bool_and(has_lines)",
        )
        .transform(derive, **nulls("taught_factor"))
    )


def with_alike_pairs(joined: DataFrame, lines: DataFrame, citations: DataFrame, slots: DataFrame) -> DataFrame:
    """The remainder goes through Python."""
    unpaired = joined.where("slot IS NULL AND may_pair").select(*INVOICE_LINE)
    if unpaired.isEmpty():
        return joined
    described = ("item_code", "description", *KEYS, "quantity")
    billing = ("net_minor", "named_po_id", "named_po_line")
    offered = (
        citations.where("has_lines")
        .select("entry", "po_id", "printed_ids")
        .join(unpaired.select("entry"), "entry", "semi")
        .join(slots.select("slot", "po_id", "po_line", "price_minor", *described), "po_id")
        .join(pick(joined, "entry slot", is_taken="true"), ["entry", "slot"], "left")
        .distinct()
        .transform(derive, **nulls("line", *billing))
    )
    remainder = stack(offered, unpaired.join(lines.select(*INVOICE_LINE, *described, *billing), INVOICE_LINE))
    lots = derive(remainder, lot=f"entry DIV {INVOICES_AT_A_TIME}").groupBy("lot")
    alike = lots.applyInArrow(pair_remainder, ddl(from_arrow_schema(PAIRS)))
    both = alike.withColumnRenamed("slot", "alike_slot").join(joined, INVOICE_LINE, "right")
    return derive(both, slot="coalesce(slot, alike_slot)")


def billed_lines(
    pairs: DataFrame, lines: DataFrame, citations: DataFrame, slots: DataFrame, conversions: pa.Table
) -> DataFrame:
    """Each line that pairs, with the quantity that it bills, and each other line that has an amount.

    Prices are compared through amounts, which is right for prices per 100 and for line discounts alike.
    """
    ordered = pick(
        slots,
        "slot po_id po_line price_minor slot_quantity slot_minor slot_problem order_currency",
        order_price="unit_price",
        order_unit="unit",
        order_description="description",
        is_closed_alone="is_slot_closed AND NOT is_order_closed",
    )
    terms = pick(
        citations.where(f"is_main AND {NEEDS_LINES}"),
        "entry is_credit currency currency_digits tolerance_pct tolerance_minor amount_order_count",
        discount_factor=ratio("net_minor", "net_minor + nullif(discount_minor, 0)"),
    )
    # Without a quantity, a line is for all that was ordered if its amount says so, and otherwise for one unit.
    unsigned = f"""CASE WHEN counted <> 0 THEN counted ELSE coalesce(
        {factor(ratio("amount_minor", f"unit_price * {SCALE}"))},
        CASE WHEN abs(net_minor) = abs(slot_minor) THEN slot_quantity ELSE 1 END) END"""
    # An amount worked back from a price with tax can be out by half a minor unit for each unit billed.
    rounding = "CASE WHEN amount_minor <> net_minor THEN least(abs(quantity) + 1, abs(net_minor) * 0.01) * 0.5 END"
    deviation = f"""least(abs(net_minor - expected_minor),
        abs(try_cast(net_minor * discount_factor AS {NUMBER}) - expected_minor))"""
    stated = terms.join(lines.where(HAS_FIGURES).drop(*KEYS, "named_po_line"), "entry")
    return (
        ordered.join(pairs.join(stated, INVOICE_LINE, "right"), "slot", "right")
        .where("slot IS NOT NULL OR NOT (net_minor <=> 0)")
        .transform(in_order_units, conversions)
        .transform(
            derive,
            counted=factor("quantity"),
            unsigned=f"abs({unsigned})",
            quantity=f"""CAST(CASE WHEN slot IS NULL THEN quantity WHEN net_minor = 0 THEN coalesce(counted, 0)
                WHEN net_minor < 0 THEN -unsigned ELSE unsigned END AS {NUMBER})""",
            expected_minor=product("quantity", "price_minor"),
        )
        .transform(
            pick,
            "entry line slot po_id po_line quantity net_minor order_price currency_digits is_credit is_closed_alone",
            "slot_problem named_po_id may_be_for_amount",
            **{name: f"CASE WHEN slot IS NULL THEN {name} END" for name in ("item_code", "description")},
            # An order that has only an amount may well be for freight.
            is_charge=f"CASE WHEN slot IS NULL AND amount_order_count = 0 THEN {IS_CHARGE} ELSE false END",
            same_currency="(currency = order_currency) IS NOT FALSE",
            has_order_price=f"""CASE WHEN order_price IS NULL THEN true
                WHEN (is_credit OR slot_minor >= 0 OR net_minor <= 0) IS NOT TRUE THEN false
                WHEN net_minor = expected_minor THEN true
                ELSE ({deviation} < greatest({rounding}, 1)
                    OR {deviation} <= {tolerated("expected_minor")}) IS TRUE END""",
        )
    )
