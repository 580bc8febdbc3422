"""What each bill asks of each slot of its orders. Whether it gets it is for the balances to say."""

from pyspark.sql import DataFrame

from invoice_assets.matching import keys
from invoice_assets.matching.amounts import NUMBER, SCALE, ratio
from invoice_assets.matching.bills import EXPORT_ENTRY
from invoice_assets.matching.expressions import columns, named, stack
from invoice_assets.matching.orders import AMOUNT_SLOT, CHARGES_LINE, CHARGES_SLOT
from invoice_assets.matching.pairing import LINE, MAY_BILL
from invoice_assets.model.totals import TOLERANCE

CHARGE_WORDS = (
    *("shipping", "freight", "delivery", "carriage", "postage", "packing", "handling", "transport", "courier"),
    *(
        "surcharge",
        "fee",
        "pp",
        "sh",
        "versand",
        "fracht",
        "porto",
        "verpackung",
        "port",
        "livraison",
        "envío",
        "envio",
    ),
    *("portes", "transporte", "spedizione", "trasporto", "verzend", "vracht", "frakt"),
)
CHARGE_FILLERS = (
    *("and", "charge", "cost", "s", "standard", "express", "nextday", "ground", "fuel", "smallorder", "admin"),
    *("und", "kosten", "pauschale", "frais", "de", "gastos", "spese", "di"),
)
# Nothing but such words: "Shipping and handling" is a charge, and "Shipping labels" are goods.
IS_CHARGE = "coalesce({} RLIKE '(?i)^({fillers})*({words})({words}|{fillers})*$', false)".format(
    keys.compact("description"), words="|".join(CHARGE_WORDS), fillers="|".join(CHARGE_FILLERS)
)


def unpaired_lines(lines: DataFrame, billed: DataFrame, citations: DataFrame) -> DataFrame:
    """Lines with an amount and no order line, on invoices that have an order with lines or several orders."""
    invoices = citations.where("is_main AND (orders > 1 OR has_lines)").select("entry", "amount_orders")
    return (
        lines.join(billed.select(*LINE), LINE, "anti")
        .where("NOT (net_minor <=> 0) AND coalesce(net_minor, quantity, unit_price) IS NOT NULL")
        .join(invoices, "entry")
        .select(
            *LINE,
            "item_code",
            "description",
            "net_minor",
            "named_po_id",
            *named(is_charge=f"amount_orders = 0 AND {IS_CHARGE}"),
        )
    )


def shares(citations: DataFrame, billed: DataFrame, unpaired: DataFrame) -> DataFrame:
    """The citations of orders that exist, each with its part of the bill's amount and charges."""
    found = citations.where("po_id IS NOT NULL")
    sums = (
        stack(
            billed.select("entry", "net_minor", "slot", *named(is_charge="false")),
            unpaired.select("entry", "net_minor", "is_charge"),
        )
        .groupBy("entry")
        .agg(
            *named(
                paired_lines="count(slot)",
                lines_minor="sum(net_minor)",
                charge_lines_minor="coalesce(sum(CASE WHEN is_charge THEN net_minor END), 0)",
                line_count="count(1)",
            )
        )
    )
    left_over = (
        unpaired.join(found.where("NOT has_lines").select("entry", "po_id", "spellings"), "entry")
        .where(MAY_BILL)
        .groupBy("entry", "po_id")
        .agg(
            *named(
                named_minor="coalesce(sum(CASE WHEN named_po_id IS NOT NULL THEN net_minor END), 0)",
                unnamed_minor="coalesce(sum(CASE WHEN named_po_id IS NULL THEN net_minor END), 0)",
            )
        )
    )
    # Where lines do not say how a bill is split between its orders, it is split as the orders' amounts are.
    weight = f"""CASE WHEN has_all_lines AND lines_minor <> 0 AND NOT has_lines
        THEN (coalesce(named_minor, 0) + coalesce(unnamed_minor * {ratio("ordered_minor", "amount_orders_minor")}, 0))
            / lines_minor
        ELSE coalesce({ratio("ordered_minor", "orders_minor")}, 1 / orders) END"""
    # Rounded away from the order's amount, so that a cent too much is not lost among three orders.
    share = "ordered_minor + CAST(sign(excess) * ceil(abs(excess) - 0.01D) AS BIGINT)"
    # Money that is neither lines nor tax is a charge, whatever the page calls it.
    beyond_lines = "net_minor + charges_minor + coalesce(discount_minor, 0) - lines_minor + charge_lines_minor"
    return (
        found.join(sums, "entry", "left")
        .join(left_over, ["entry", "po_id"], "left")
        .withColumns(columns(whole_minor="CASE WHEN is_gross THEN gross_minor ELSE net_minor END"))
        .withColumns(columns(excess=f"whole_minor * {weight} - ordered_minor"))
        .withColumns(
            columns(
                share_minor=f"CASE WHEN orders = 1 THEN whole_minor ELSE {share} END",
                is_split_by_guess="amount_orders > 1 AND NOT (has_all_lines AND unnamed_minor <=> 0)",
                is_itemised="coalesce(has_all_lines AND paired_lines > 0, false)",
                charges_minor=f"""CASE WHEN is_credit THEN least(charges_minor, charge_lines_minor)
                    ELSE greatest(charges_minor, charge_lines_minor, CASE WHEN has_all_lines
                        AND {beyond_lines} - greatest(charges_minor, charge_lines_minor) >= {TOLERANCE} * {SCALE} + line_count
                        THEN {beyond_lines} END) END""",
            )
        )
    )


def claims(shares: DataFrame, billed: DataFrame, frozen: DataFrame, slots: DataFrame) -> DataFrame:
    """`frozen` is what exports used. A bill that cannot be put on order lines claims its share of every one."""
    itemised = shares.where("is_itemised AND is_main").select("entry")
    by_line = (
        billed.join(itemised, "entry")
        .groupBy("entry", "slot")
        .agg(
            *named(
                line="min(line)",
                quantity=f"CAST(sum(quantity) AS {NUMBER})",
                amount_minor="sum(net_minor)",
                returns_quantity="bool_and(has_order_price)",
            )
        )
    )
    placed = frozen.groupBy("entry", "po_id").agg(*named(is_placed="count(slot) = count(1)"))
    unplaced = (
        shares.where("NOT (has_lines AND is_itemised)")
        .join(placed, ["entry", "po_id"], "left")
        .where("CASE WHEN source = 'export' THEN NOT coalesce(is_placed, is_credit) ELSE true END")
    )
    by_amount = unplaced.where("NOT has_lines").select(
        "entry",
        *named(
            slot=AMOUNT_SLOT,
            amount_minor="CASE WHEN is_single AND NOT same_currency AND NOT is_credit THEN ordered_minor ELSE share_minor END",
        ),
    )
    charges = shares.where("source = 'document' AND is_main AND NOT is_gross AND charges_minor <> 0").select(
        "entry", *named(slot=CHARGES_SLOT, amount_minor="charges_minor")
    )
    as_exported = (
        frozen.join(placed.where("is_placed"), ["entry", "po_id"], "semi")
        .groupBy("entry", "slot")
        .agg(
            *named(
                quantity=f"CAST(sum(quantity) AS {NUMBER})", amount_minor="sum(amount_minor)", returns_quantity="true"
            )
        )
    )
    return stack(by_line, by_amount, charges, as_exported, _spread(unplaced.where("has_lines"), slots))


def frozen_usage(exports: DataFrame, citations: DataFrame, lines: DataFrame) -> DataFrame:
    """What each export used, on today's slots. The item outranks the line's number, which an ERP may change."""
    used = exports.select(*named(entry=EXPORT_ENTRY, used="explode(usage)")).select("entry", "used.*")
    items = (
        exports.select(*named(entry=EXPORT_ENTRY, item="explode(lines)"))
        .groupBy("entry", "item.po_id", "item.po_line")
        .agg(
            *named(
                used_code=f"min({keys.text_key('item.item_code')})",
                used_description=f"min({keys.text_key('item.description')})",
            )
        )
    )
    orders = citations.where("source = 'export' AND po_id IS NOT NULL").select(
        "entry", "has_lines", *named(order_id="po_id", po_id="explode(spellings)")
    )
    handles = ("xxhash64('code', po_id, {0})", "xxhash64('description', po_id, {1})", "xxhash64('line', po_id, {2})")
    handles_of = f"explode(array({', '.join(handles)}))".format
    offered = lines.join(orders.select(*named(po_id="order_id")), "po_id", "semi").select(
        "slot",
        "code_key",
        "description_key",
        *named(
            order_line="po_line",
            handle=handles_of("coalesce(code_key, slot)", "coalesce(description_key, slot)", "po_line"),
        ),
    )
    fit = "coalesce(code_key = used_code, false) DESC, coalesce(description_key = used_description, false) DESC, order_line = po_line DESC NULLS LAST"
    return (
        used.join(items, ["entry", "po_id", "po_line"], "left")
        .join(orders, ["entry", "po_id"])
        .withColumns(columns(used_po_id="po_id", po_id="order_id"))
        .withColumns(columns(handle=handles_of("used_code", "used_description", "po_line")))
        .join(offered, "handle", "left")
        .withColumns(
            columns(
                place=f"row_number() OVER (PARTITION BY entry, used_po_id, po_line ORDER BY {fit}, slot NULLS LAST)"
            )
        )
        .where("place = 1")
        .select(
            *("entry", "po_id", "quantity", "amount_minor"),
            *named(
                slot=f"""CASE WHEN po_line = '{CHARGES_LINE}' THEN {CHARGES_SLOT}
                WHEN NOT has_lines AND po_line IS NULL THEN {AMOUNT_SLOT} WHEN has_lines THEN slot END"""
            ),
        )
    )


def _spread(shares: DataFrame, slots: DataFrame) -> DataFrame:
    """A credit spread like this may be for a price, so it returns no quantity unless it is for the whole order."""
    fraction = f"greatest(-1D, least(1D, coalesce({ratio('share_minor', 'ordered_minor')}, 1D)))"
    return (
        shares.select("entry", "po_id", *named(fraction=fraction))
        .join(slots, "po_id")
        .select(
            *("entry", "slot"),
            *named(
                quantity=f"CAST(slot_quantity * CAST(fraction AS DECIMAL(13, 12)) AS {NUMBER})",
                amount_minor="CAST(round(slot_minor * fraction) AS BIGINT)",
                returns_quantity="fraction = -1",
            ),
        )
    )
