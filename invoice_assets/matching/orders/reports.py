"""The ledger, as it is published: by invoice and by order line."""

from pyspark.sql import DataFrame

from invoice_assets.matching.amounts import NUMBER, product, ratio
from invoice_assets.matching.expressions import derive, grouped, nulls, pick
from invoice_assets.matching.orders.slots import UNPLACED_LINE


def order_usage(ledger: DataFrame, check: DataFrame, slots: DataFrame, headers: DataFrame) -> DataFrame:
    """An exported document shows what its frozen values use."""
    owners = pick(check.where("source = 'document'"), "document_id part", entry="coalesce(export_entry, entry)")
    used = pick(
        ledger.where("used_quantity <> 0 OR used_minor <> 0"),
        "entry slot po_id po_line",
        quantity="CASE WHEN limit_quantity IS NOT NULL THEN if(direction < 0, -used_quantity, used_quantity) END",
        amount_minor="used_minor * direction",
    )
    return (
        owners.join(used, "entry")
        .join(headers.select("po_id", "order_line_count", "order_minor"), "po_id")
        .join(slots.select("slot", "item_code", "description", "unit_price"), "slot", "left")
    )


def po_balances(ledger: DataFrame, lines: DataFrame) -> list[DataFrame]:
    unplaced = ledger.where(f"po_line = '{UNPLACED_LINE}'")
    return [_of_lines(ledger, lines), *([] if unplaced.isEmpty() else [_of_unplaced(unplaced, lines)])]


def _of_lines(ledger: DataFrame, lines: DataFrame) -> DataFrame:
    """Lines that share a slot are filled in order, and the last takes any excess."""
    used = grouped(
        ledger, "slot", used_quantity=f"CAST(sum(used_quantity) AS {NUMBER})", used_minor="sum(used_minor * direction)"
    )
    left = "greatest(coalesce(used_quantity, 0) - abs(quantity_ahead), 0)"
    part_of_slot = f"CAST(round(used_minor * {ratio('filled', 'used_quantity')}) AS BIGINT)"
    accrual = product("received_not_invoiced_quantity", "price_minor")
    return derive(
        used.join(lines, "slot", "right"),
        supplier_name="order_supplier_name",
        ordered_quantity="quantity",
        received_quantity="received",
        filled=f"""CAST(CASE WHEN quantity IS NULL THEN NULL WHEN is_last THEN {left}
            ELSE least({left}, abs(quantity)) END AS {NUMBER})""",
        billed_quantity="if(quantity < 0, -filled, filled)",
        billed_minor=f"coalesce(CASE WHEN is_first AND is_last THEN used_minor ELSE {part_of_slot} END, 0)",
        received_not_invoiced_quantity=f"""CAST(CASE WHEN received IS NULL THEN NULL WHEN is_billed THEN 0
            ELSE greatest(received - filled, 0) END AS {NUMBER})""",
        remaining_minor="ordered_minor - billed_minor",
        received_not_invoiced_minor=f"try_cast(round({accrual}, 0) AS BIGINT)",
    )


def _of_unplaced(unplaced: DataFrame, lines: DataFrame) -> DataFrame:
    used = grouped(unplaced, "po_id po_line", billed_minor="sum(used_minor)")
    of_goods = """item_code description unit unit_price ordered_quantity received_quantity billed_quantity
        received_not_invoiced_quantity received_not_invoiced_minor"""
    shown = ("supplier_id", "currency", "currency_digits", "is_closed")
    return (
        used.where("billed_minor <> 0")
        .join(pick(lines, "po_id", *shown, supplier_name="order_supplier_name"), "po_id")
        .transform(grouped, "po_id po_line billed_minor supplier_name", **{name: f"min({name})" for name in shown})
        .transform(derive, ordered_minor="0", remaining_minor="-billed_minor", **nulls(of_goods))
    )
