"""The pairs that people made. Each holds for its own line, and for that item on the supplier's other invoices."""

from pyspark.sql import DataFrame

from invoice_assets.matching import keys
from invoice_assets.matching.expressions import derive, first_by, pick
from invoice_assets.matching.orders.pairing import INVOICE_LINE, MAY_BILL

PREFERRED = """is_own DESC, is_own_line DESC, number DESC, is_same_order_line DESC,
    abs(abs(net_minor) - abs(double(quantity)) * coalesce(taught_factor, 1) * double(price_minor)), po_id, po_line"""


def with_taught_pairs(
    joined: DataFrame, taught: DataFrame, lines: DataFrame, citations: DataFrame, slots: DataFrame
) -> DataFrame:
    """`taught` are decided invoices, with their `pairs`. One applies only where the order has the item paired with."""
    pairs = pick(taught, "party", teacher="entry", pair="explode(pairs)").transform(
        pick,
        "party teacher pair.number pair.is_forgotten",
        item=_item(keys.text_key("pair.item_code"), keys.text_key("pair.description")),
        order_item=_item(keys.text_key("pair.order_item_code"), keys.text_key("pair.order_description")),
        **{f"taught_{name}": f"pair.{name}" for name in ("line", "unit", "po_id", "po_line", "factor")},
    )
    ordered = pick(slots, "slot po_id po_line price_minor", order_item=_item("code_key", "description_key"))
    chosen = (
        pairs.join(citations.where("has_lines").select("entry", "party", "po_id", "printed_ids"), "party")
        .join(derive(lines, item=_item(keys.text_key("item_code"), "description_key")), ["entry", "item"])
        .join(ordered, ["po_id", "order_item"])
        .transform(
            derive,
            is_own="entry = teacher",
            is_own_line="is_own AND line = taught_line",
            is_same_order_line="po_id = taught_po_id AND po_line = taught_po_line",
        )
        .where(f"{MAY_BILL} AND (is_own OR NOT is_forgotten) AND (lower(unit) = lower(taught_unit)) IS NOT FALSE")
        .transform(first_by, "entry line", PREFERRED)
        .transform(pick, *INVOICE_LINE, "taught_factor", taught_slot="slot")
    )
    both = chosen.join(joined.drop("taught_factor"), INVOICE_LINE, "right")
    return derive(both, slot="coalesce(taught_slot, slot)").drop("taught_slot")


def _item(code_key: str, description_key: str) -> str:
    return f"coalesce({code_key}, {description_key})"
