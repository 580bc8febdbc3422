"""The orders that bills name. A *citation* is one bill beside one of its orders."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from invoice_assets.matching.amounts import NUMBER, SCALE
from invoice_assets.matching.expressions import derive, grouped, pick, stack
from invoice_assets.matching.orders.slots import number_keys
from invoice_assets.model.settings import Tolerances

# What suppliers put before an order number in place of the buyer's own prefix.
ORDER_WORDS = (
    "(YOUR)?(PURCHASE)?(ORDER|PO|P|BESTELLUNG|BESTELL|BEST|COMMANDE|CDE|BC|PEDIDO|ORDINE)?(NUMBER|NO|NR|N|REF)?"
)
OF_BILLS = "entry source is_credit gross_minor net_minor"
TERMS = """supplier_id supplier_name party identities currency currency_digits has_all_lines
    charges_minor discount_minor mismatch"""


def respelt_orders(check: DataFrame, headers: DataFrame) -> DataFrame:
    """Each order number that the ERP does not have as printed, with the one order that it can be a spelling of.

    A prefix may be added or dropped, but SO-17 is never PO-17. From a supplier that needs no order and has none,
    a number in a series that the company does not use is no order.
    """
    is_wording = f"{{}} RLIKE '^{ORDER_WORDS}$'".format
    fits = f"""prefix = '' OR ({is_wording("prefix")} AND {is_wording("other_prefix")})
        OR (endswith(prefix, other_prefix) AND {is_wording("left(prefix, length(prefix) - length(other_prefix))")})"""
    only = "CASE WHEN min({0}) = max({0}) THEN min({0}) END".format
    found = f"if(count(same) > 0, {only('same')}, {only('near')})"
    is_order = (
        f"po_id IS NOT NULL OR po_required OR source <> 'document' OR has_orders OR is_ours OR {is_wording('initials')}"
    )
    return (
        pick(check, "entry source po_required party", printed_id="explode(po_ids)")
        .join(pick(headers, printed_id="po_id"), "printed_id", "anti")
        .transform(derive, **number_keys("printed_id"), core="explode(cores)")
        .join(pick(headers, "po_id", other_prefix="prefix", core="explode(cores)"), "core", "left")
        .transform(derive, near=f"if({fits}, po_id, NULL)", same="if(prefix = other_prefix, near, NULL)")
        .transform(grouped, "entry source printed_id po_required party initials", po_id=found)
        .join(pick(headers, "initials", is_ours="true").distinct(), "initials", "left")
        .join(pick(headers, party="order_party", has_orders="true").distinct(), "party", "left")
        .transform(pick, "entry printed_id po_id", is_order=f"({is_order}) IS TRUE")
    )


def citations(
    check: DataFrame, respelt: DataFrame, invoices: DataFrame, headers: DataFrame, tolerances: Tolerances
) -> DataFrame:
    """Orders that are not found come together in one row, whose `po_id` is null."""

    def resolved(bills: DataFrame) -> DataFrame:
        return (
            pick(bills, OF_BILLS, printed_id="explode(po_ids)")
            .join(respelt, ["entry", "printed_id"], "left")
            .where("is_order IS NOT FALSE")
            .transform(pick, OF_BILLS, "printed_id", po_id="if(is_order, po_id, printed_id)")
        )

    orders = headers.drop("initials", "prefix", "cores", "order_party", "order_line_count")
    # Windows are slow on a million partitions of one row, so a bill with one order goes without.
    cited = derive(
        resolved(check.where("size(po_ids) = 1")).join(orders, "po_id", "left"),
        printed_ids="array(printed_id)",
        order_count="bigint(po_id IS NOT NULL)",
        amount_order_count="bigint(NOT has_lines)",
        orders_minor="order_minor",
        amount_orders_minor="CASE WHEN NOT has_lines THEN order_minor END",
        order_list="coalesce(po_id, printed_id)",
        is_main="true",
    ).drop("printed_id")
    if not (several := check.where("size(po_ids) > 1")).isEmpty():
        cited = stack(_of_several(resolved(several), orders), cited)
    return derive(
        cited.join(pick(invoices, "entry", TERMS), "entry", "left"),
        same_currency="(currency = order_currency) IS NOT FALSE",
        tolerance_pct=_tolerance(tolerances, "percent"),
        tolerance_minor=(_tolerance(tolerances, "amount") * F.expr(SCALE)).try_cast(NUMBER),
    )


def tolerated(base_minor: str) -> str:
    """The difference allowed, in minor units: the lesser of the limits that are set."""
    by_percent = f"CAST(abs({base_minor}) AS DECIMAL(20, 0)) * try_cast(tolerance_pct AS DECIMAL(12, 6)) * 0.01"
    return f"coalesce(least(try_cast({by_percent} AS {NUMBER}), tolerance_minor), 0)"


def _tolerance(tolerances: Tolerances, limit: str) -> Column:
    """A supplier's own tolerance replaces the company's, whole."""
    chosen = F.when(F.lit(False), None)
    for supplier_id, tolerance in tolerances.suppliers.items():
        chosen = chosen.when(F.col("supplier_id") == supplier_id, F.lit(getattr(tolerance, limit)).cast(NUMBER))
    return chosen.otherwise(F.lit(getattr(tolerances, limit)).cast(NUMBER))


def _of_several(resolved: DataFrame, orders: DataFrame) -> DataFrame:
    whole = "OVER (PARTITION BY entry)"
    name = "coalesce(po_id, array_join(printed_ids, ', '))"
    cited = grouped(resolved, OF_BILLS, "po_id", printed_ids="array_sort(collect_list(printed_id))")
    return derive(
        cited.join(orders, "po_id", "left"),
        order_count=f"count(po_id) {whole}",
        amount_order_count=f"sum(int(NOT has_lines)) {whole}",
        orders_minor=f"sum(order_minor) {whole}",
        amount_orders_minor=f"sum(CASE WHEN NOT has_lines THEN order_minor END) {whole}",
        order_list=f"array_join(array_sort(collect_list({name}) {whole}), ', ')",
        is_main="row_number() OVER (PARTITION BY entry ORDER BY allowance_minor DESC, po_id) = 1",
    )
