"""The orders that bills name. A *citation* is one bill beside one of its orders."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from invoice_assets.matching import keys
from invoice_assets.matching.amounts import NUMBER, SCALE
from invoice_assets.matching.expressions import columns, named, stack
from invoice_assets.model.settings import Tolerances

# What suppliers put before an order number in place of the buyer's own prefix.
ORDER_WORDS = (
    "(YOUR)?(PURCHASE)?(ORDER|PO|P|BESTELLUNG|BESTELL|BEST|COMMANDE|CDE|BC|PEDIDO|ORDINE)?(NUMBER|NO|NR|N|REF)?"
)
PREFIX = "upper(regexp_extract({}, '^[A-Za-z]*', 0))"


def resolved_orders(check: DataFrame, headers: DataFrame) -> DataFrame:
    """Each order number that a bill gives: as the ERP has it, or else the one order that it can be a spelling of.

    From a supplier that needs no order and has none, a number in a series that the company does not use is no order.
    """
    printed = check.select(
        "entry", "po_required", "party", *named(is_only="size(po_ids) = 1", printed="explode(po_ids)")
    )
    orders = headers.select("po_id")
    exact = orders.withColumns(columns(printed="po_id"))
    others = printed.join(exact, "printed", "anti")
    series = orders.select(*named(prefix=PREFIX.format("po_id"))).distinct().withColumns(columns(is_ours="true"))
    respelt = (
        others.join(_respelt(others.select("printed").distinct(), orders), "printed", "left")
        .withColumns(columns(prefix=PREFIX.format("printed")))
        .join(series, "prefix", "left")
        .join(headers.select(*named(party="order_party", has_orders="true")).distinct(), "party", "left")
        .where(f"""po_id IS NOT NULL OR NOT (po_required <=> false) OR has_orders OR is_ours
            OR prefix RLIKE '^{ORDER_WORDS}$'""")
        .drop("prefix", "is_ours", "has_orders")
    )
    return stack(printed.join(exact, "printed"), respelt).drop("po_required", "party")


def citations(
    resolved: DataFrame, check: DataFrame, invoices: DataFrame, headers: DataFrame, tolerances: Tolerances
) -> DataFrame:
    """Orders that are not found come together in one row, whose `po_id` is null.

    One row of each bill `is_main`: the order with the largest allowance, which bears its shipping.
    """
    bills = check.select("entry", "source", "is_credit", "gross_minor", "net_minor")
    facts = invoices.select(
        *("entry", "supplier_id", "supplier_name", "identities", "currency", "currency_digits", "has_all_lines"),
        *("charges_minor", "discount_minor"),
    )
    return (
        stack(_of_several(resolved.where("NOT is_only"), headers), _of_one(resolved.where("is_only"), headers))
        .join(bills, "entry")
        .join(facts, "entry", "left")
        .withColumns(
            columns(
                same_currency="coalesce(currency = order_currency, true)",
                tolerance_pct=_tolerance(tolerances, "percent"),
                tolerance_minor=_tolerance(tolerances, "amount") * F.expr(SCALE),
            )
        )
    )


def orders_by_invoice(citations: DataFrame) -> DataFrame:
    """As the ERP numbers them, or as printed where it has none such."""
    return citations.where("is_main").select("entry", *named(po_id="order_list"))


def tolerated(base_minor: str) -> str:
    """The difference allowed, in minor units: the lesser of the limits that are set."""
    by_percent = f"CAST(abs({base_minor}) AS DECIMAL(20, 0)) * try_cast(tolerance_pct AS DECIMAL(12, 6)) * 0.01"
    return f"coalesce(least(try_cast({by_percent} AS {NUMBER}), try_cast(tolerance_minor AS {NUMBER})), 0)"


def _tolerance(tolerances: Tolerances, limit: str) -> Column:
    """A supplier's own tolerance replaces the company's, whole."""
    chosen = F.when(F.lit(False), None)
    for supplier_id, tolerance in tolerances.suppliers.items():
        chosen = chosen.when(F.col("supplier_id") == supplier_id, F.lit(getattr(tolerance, limit)).cast(NUMBER))
    return chosen.otherwise(F.lit(getattr(tolerances, limit)).cast(NUMBER))


def _of_several(resolved: DataFrame, headers: DataFrame) -> DataFrame:
    whole = "OVER (PARTITION BY entry)"
    name = "coalesce(po_id, array_join(spellings, ', '))"
    return (
        resolved.groupBy("entry", "po_id")
        .agg(*named(spellings="array_sort(collect_list(printed))"))
        .join(headers, "po_id", "left")
        .withColumns(
            columns(
                orders=f"count(po_id) {whole}",
                amount_orders=f"sum(int(NOT has_lines)) {whole}",
                orders_minor=f"sum(ordered_minor) {whole}",
                amount_orders_minor=f"sum(CASE WHEN NOT has_lines THEN ordered_minor END) {whole}",
                order_list=f"array_join(array_sort(collect_list({name}) {whole}), ', ')",
                is_main="row_number() OVER (PARTITION BY entry ORDER BY allowance_minor DESC, po_id) = 1",
            )
        )
    )


def _of_one(resolved: DataFrame, headers: DataFrame) -> DataFrame:
    """What `_of_several` would give, without its windows, which are slow on a million partitions of one row."""
    return (
        resolved.join(headers, "po_id", "left")
        .withColumns(
            columns(
                spellings="array(printed)",
                orders="bigint(po_id IS NOT NULL)",
                amount_orders="bigint(NOT has_lines)",
                orders_minor="ordered_minor",
                amount_orders_minor="CASE WHEN NOT has_lines THEN ordered_minor END",
                order_list="coalesce(po_id, printed)",
                is_main="true",
            )
        )
        .drop("printed", "is_only")
    )


def _respelt(printed: DataFrame, orders: DataFrame) -> DataFrame:
    """A prefix may be added or dropped, but SO-17 is never PO-17."""
    is_wording = f"{{}} RLIKE '^{ORDER_WORDS}$'".format
    before_prefix = "left(printed_prefix, length(printed_prefix) - length(po_id_prefix))"
    best = "OVER (PARTITION BY printed ORDER BY is_same_prefix DESC)"
    return (
        _by_core(printed, "printed")
        .join(_by_core(orders, "po_id"), "core")
        .withColumns(columns(is_same_prefix="printed_prefix = po_id_prefix"))
        .where(f"""printed_prefix = '' OR ({is_wording("printed_prefix")} AND {is_wording("po_id_prefix")})
            OR (endswith(printed_prefix, po_id_prefix) AND {is_wording(before_prefix)})""")
        .withColumns(columns(place=f"rank() {best}"))
        .where("place = 1")
        .groupBy("printed")
        .agg(*named(po_id="min(po_id)", last_po_id="max(po_id)"))
        .where("po_id = last_po_id")
        .drop("last_po_id")
    )


def _by_core(numbers: DataFrame, name: str) -> DataFrame:
    """The number after its prefix, where OCR may have read a digit as a letter."""
    cores = ", ".join(f"translate({keys.without_prefix(key)}, 'OIL', '011')" for key in ("number", "joined_number"))
    return numbers.withColumns(
        columns(number=keys.number_key(name), joined_number=keys.joined_number_key(name))
    ).select(
        name,
        *named(core=f"explode(array({cores}))", **{f"{name}_prefix": r"regexp_extract(number, '^(\\p{L}*)[0-9]', 1)"}),
    )
