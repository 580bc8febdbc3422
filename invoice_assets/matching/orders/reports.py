"""The ledger, as it is published: by invoice and by order line."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from invoice_assets.matching.amounts import NUMBER, product, ratio
from invoice_assets.matching.expressions import columns, named, stack
from invoice_assets.matching.orders.slots import UNPLACED_LINE, UNPLACED_SLOT


def order_usage(ledger: DataFrame, check: DataFrame, slots: DataFrame, headers: DataFrame) -> DataFrame:
    """An exported document shows what its frozen values use."""
    owners = (
        check.where("source = 'document'")
        .groupBy(*named(entry="coalesce(export_entry, entry)"))
        .agg(*named(document_id="min(document_id)", part="min(part)"))
    )
    return (
        ledger.where("use_quantity <> 0 OR use_amount_minor <> 0")
        .join(owners, "entry")
        .join(slots.select("slot", "item_code", "description", "unit_price"), "slot", "left")
        .join(headers.select("po_id", "order_line_count", *named(order_minor="ordered_minor")), "po_id")
        .withColumns(
            columns(
                quantity="CASE WHEN limit_quantity IS NOT NULL THEN use_quantity * direction END",
                amount_minor="use_amount_minor * direction",
            )
        )
    )


def po_balances(ledger: DataFrame, lines: DataFrame, headers: DataFrame) -> DataFrame:
    """Lines that share a slot are filled in order, and the last takes any excess."""
    used = ledger.groupBy("slot").agg(
        *named(used_quantity=f"CAST(sum(use_quantity) AS {NUMBER})", used_minor="sum(use_amount_minor * direction)")
    )
    left = "greatest(coalesce(used_quantity, 0) - abs(coalesce(quantity_before, 0)), 0)"
    filled = f"CASE WHEN is_last THEN {left} ELSE least({left}, abs(quantity)) END"
    part_of_slot = f"CAST(round(used_minor * {ratio('abs(billed_quantity)', 'used_quantity')}) AS BIGINT)"
    signed = f"CASE WHEN quantity < 0 THEN -{filled} WHEN quantity >= 0 THEN {filled} END"
    not_invoiced = """CASE WHEN received IS NULL THEN NULL WHEN is_billed THEN 0
        ELSE greatest(received - abs(billed_quantity), 0) END"""
    accrual = product("received_not_invoiced_quantity", "price_minor")
    unplaced = (
        lines.join(
            used.where("used_minor <> 0").select(*named(unplaced_slot="slot")),
            F.expr(f"unplaced_slot = {UNPLACED_SLOT}"),
        )
        .groupBy("po_id", *named(slot="unplaced_slot"))
        .agg(*named(**{name: f"min({name})" for name in ("supplier_id", "currency", "currency_digits", "is_closed")}))
        .withColumns(columns(po_line=f"'{UNPLACED_LINE}'", ordered_minor="0L", is_first="true", is_last="true"))
    )
    return (
        used.join(stack(lines, unplaced), "slot", "right")
        .join(headers.select("po_id", *named(supplier_name="order_supplier_name")), "po_id")
        .withColumns(columns(billed_quantity=f"CAST({signed} AS {NUMBER})"))
        .withColumns(
            columns(
                billed_minor=f"coalesce(CASE WHEN is_first AND is_last THEN used_minor ELSE {part_of_slot} END, 0)",
                received_not_invoiced_quantity=f"CAST({not_invoiced} AS {NUMBER})",
                ordered_quantity="quantity",
                received_quantity="received",
            )
        )
        .withColumns(
            columns(
                remaining_minor="ordered_minor - billed_minor",
                received_not_invoiced_minor=f"try_cast(round({accrual}, 0) AS BIGINT)",
            )
        )
    )
