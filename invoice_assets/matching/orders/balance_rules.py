"""The holds that the balances decide. Each shows what was left, so a release covers only the excess that it saw."""

from pyspark.sql import DataFrame

from invoice_assets.matching.expressions import derive, grouped, pick
from invoice_assets.matching.findings import findings, in_money, in_numbers, rule
from invoice_assets.matching.orders.citations import tolerated
from invoice_assets.matching.orders.slots import CHARGES_LINE, UNPLACED_LINE

NEAREST_LOOKALIKES = 3
# Spreading a bill over an order's lines rounds each quantity.
DUST = "0.00001"
IS_CHARGES = f"(po_line <=> '{CHARGES_LINE}')"
HAS_ROOM = """CASE WHEN limit_quantity IS NULL THEN minor_before + amount_minor <= limit_minor
    ELSE quantity_before + quantity <= least(limit_quantity, limit_received) END"""
BY_QUANTITY = "limit_quantity IS NOT NULL AND quantity > 0"
BY_AMOUNT = "limit_quantity IS NULL AND amount_minor > 0 AND same_currency"
PLACE = {"line": "line", "po_id": "po_id", "po_line": "po_line"}
TERMS = ("entry", "po_id", "order_minor", "currency_digits", "same_currency", "tolerance_pct", "tolerance_minor")

OF_POSTINGS = (
    rule(
        "po_overbilled",
        f"{BY_QUANTITY} AND quantity_before + quantity > limit_quantity + {DUST}",
        detail="concat('It bills {found} of order line ', po_line, ', but the order has {left} left to bill')",
        **PLACE,
        **in_numbers("limit_quantity - quantity_before", "quantity"),
    ),
    rule(
        "awaiting_receipt",
        f"{BY_QUANTITY} AND quantity_before + quantity > limit_received + {DUST}",
        detail="concat('It bills {found} of order line ', po_line, ', but receipts leave {left} to bill')",
        **PLACE,
        **in_numbers("limit_received - quantity_before", "quantity"),
    ),
    rule(
        "po_overbilled",
        f"""{BY_AMOUNT} AND NOT {IS_CHARGES} AND (minor_before > 0 OR NOT is_single)
            AND minor_before + amount_minor - limit_minor > {tolerated("limit_minor")}""",
        "It bills {found}, but the order has {left} left to bill",
        **PLACE,
        **in_money("limit_minor - minor_before", "amount_minor"),
    ),
    rule(
        "unexpected_charge",
        f"{BY_AMOUNT} AND {IS_CHARGES}",
        "Shipping and fees come to {found}, but the order allows {expected}",
        field="'shipping'",
        po_id="po_id",
        **in_money("greatest(limit_minor - minor_before, 0)", "amount_minor"),
    ),
)
OF_WHOLE_ORDERS = rule(
    "po_overbilled",
    f"same_currency AND minor_before + amount_minor - order_minor > {tolerated('order_minor')}",
    "It bills {found}, but with what was billed on no known line, the order has {left} left to bill",
    po_id="po_id",
    **in_money("order_minor - minor_before", "amount_minor"),
)


def balance_findings(ledger: DataFrame, shares: DataFrame) -> list[DataFrame]:
    terms = shares.select(*TERMS)
    beyond = ledger.where(f"is_tested AND NOT (po_line <=> '{UNPLACED_LINE}') AND NOT {HAS_ROOM}")
    found = [findings(beyond.join(terms, ["entry", "po_id"]), *OF_POSTINGS)]
    # Once money has gone to an order on no line that can be told, later bills must fit its total too.
    is_unplaced = f"uses_balance AND po_line = '{UNPLACED_LINE}'"
    if (unplaced := ledger.where(is_unplaced).select("po_id")).isEmpty():
        return found
    before = "sum({0}) OVER (PARTITION BY po_id ORDER BY turn, is_credit, entry ROWS UNBOUNDED PRECEDING) - {0}".format
    bills = (
        ledger.where(f"po_line <> '{CHARGES_LINE}'")
        .join(unplaced, "po_id", "semi")
        .transform(
            grouped,
            "po_id entry is_credit is_tested",
            turn="max(turn)",
            amount_minor="sum(amount_minor * direction)",
            used_minor="sum(used_minor * direction)",
            unplaced=f"sum(int({is_unplaced}))",
        )
        .transform(derive, minor_before=before("used_minor"), unplaced_before=before("unplaced"))
        .where("is_tested AND unplaced_before > 0 AND amount_minor > 0")
    )
    return [*found, findings(bills.join(terms, ["entry", "po_id"]), OF_WHOLE_ORDERS)]


def unexcused(lookalikes: DataFrame, holds: DataFrame, ledger: DataFrame) -> DataFrame:
    """Drops a possible duplicate where the order and its receipts cover both, and keeps the nearest of the rest."""
    goods = ledger.where(f"NOT {IS_CHARGES}")
    excused = (
        holds.where("excused_by IS NOT NULL")
        .select("entry", "other_bill", "excused_by")
        .join(pick(goods, "entry slot limit_received", has_room=HAS_ROOM), "entry")
        .join(
            pick(goods.where("uses_balance"), "slot", other_bill="bill", is_counted="true"),
            ["slot", "other_bill"],
            "left",
        )
        .transform(
            grouped,
            "entry other_bill excused_by",
            fits="bool_and(is_counted IS NOT NULL AND has_room)",
            is_received="count(limit_received) > 0",
        )
        .where("fits AND (excused_by = 'order' OR is_received)")
    )
    return (
        lookalikes.join(excused, ["entry", "other_bill", "excused_by"], "anti")
        .transform(derive, place="row_number() OVER (PARTITION BY entry ORDER BY days_apart NULLS FIRST, other_key)")
        .where(f"place <= {NEAREST_LOOKALIKES}")
    )
