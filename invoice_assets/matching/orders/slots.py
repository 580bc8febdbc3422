"""Orders, and their lines with what was received. No decision changes these."""

from pyspark.sql import DataFrame

from invoice_assets.matching import keys
from invoice_assets.matching.amounts import NUMBER, SCALE, digits_of, factor, minor, product
from invoice_assets.matching.canonical.directory import identified
from invoice_assets.matching.expressions import derive, grouped, nulls, pick, stack

CHARGES_LINE = "charges"
UNPLACED_LINE = "unplaced"
AMOUNT_SLOT = "xxhash64('amount', po_id)"
CHARGES_SLOT = f"xxhash64('{CHARGES_LINE}', po_id)"
UNPLACED_SLOT = f"xxhash64('{UNPLACED_LINE}', po_id)"
LINE_KEY = "xxhash64(po_id, po_line, '|', item_code, '|', description)"
RECEIPT_KEY = "xxhash64(upper(ltrim('0', po_id)), '|', ltrim('0', line))"
SO_FAR, WHOLE = (
    f"OVER (PARTITION BY slot ORDER BY length(po_line), po_line ROWS BETWEEN UNBOUNDED PRECEDING AND {end})"
    for end in ("CURRENT ROW", "UNBOUNDED FOLLOWING")
)
# For a line that shares its slot, and for one that does not.
SLOT_TOTALS = {
    "is_first": (f"count(1) {SO_FAR} = 1", "true"),
    "is_last": (f"count(1) {SO_FAR} = count(1) {WHOLE}", "true"),
    "quantity_ahead": (f"CAST(sum(quantity) {SO_FAR} - quantity AS {NUMBER})", "0"),
    "slot_quantity": (f"CAST(sum(quantity) {WHOLE} AS {NUMBER})", "quantity"),
    "slot_received": (f"CAST(sum(received) {WHOLE} AS {NUMBER})", "received"),
    "slot_minor": (f"sum(ordered_minor) {WHOLE}", "ordered_minor"),
    "is_slot_closed": (f"min(is_closed) {WHOLE}", "is_closed"),
    "slot_problem": (f"min(receipt_problem) {WHOLE}", "receipt_problem"),
}


def stated_lines(orders: DataFrame, receipts: DataFrame | None) -> DataFrame:
    """A line that takes money off, such as a returned deposit, has a negative quantity and a positive price."""
    item = "coalesce(code_key, description_key, xxhash64(po_line))"
    terms = "description_key, unit_price, quantity < 0, receipt_required"
    amount = f"coalesce({product('quantity', 'unit_price')}, gross_amount, net_amount)"
    return derive(
        _with_receipts(orders.where("po_id IS NOT NULL"), receipts),
        currency_digits=digits_of("currency"),
        quantity=factor("CASE WHEN unit_price < 0 THEN -quantity ELSE quantity END"),
        unit_price=factor("abs(unit_price)"),
        code_key=keys.text_key("item_code"),
        description_key=keys.text_key("description"),
        po_line="line",
    ).transform(
        pick,
        "po_id po_line supplier_id currency currency_digits item_code description code_key description_key",
        "quantity unit unit_price received receipt_problem is_billed",
        is_closed="is_closed IS TRUE",
        ordered_minor=f"coalesce({minor(amount)}, 0)",
        needs_receipt="received IS NOT NULL AND receipt_required IS NOT FALSE AND quantity > 0",
        is_gross="po_line IS NULL AND gross_amount IS NOT NULL",
        is_single="po_line IS NULL AND NOT (billing <=> 'partial')",
        allowance_minor=minor("shipping_allowance"),
        slot=f"CASE WHEN po_line IS NULL THEN {AMOUNT_SLOT} ELSE xxhash64(po_id, {item}, {terms}) END",
    )


def order_headers(lines: DataFrame, directory: DataFrame) -> DataFrame:
    headers = grouped(
        lines,
        "po_id",
        supplier_id="min(supplier_id)",
        order_currency="min(currency)",
        order_line_count="count(po_line)",
        is_gross="bool_or(is_gross)",
        is_single="bool_and(is_single)",
        is_order_closed="bool_and(is_closed)",
        order_minor="sum(ordered_minor)",
        allowance_minor="coalesce(max(allowance_minor), 0)",
    )
    return derive(
        identified(derive(headers, **nulls("supplier_name", "supplier_tax_id")), directory),
        has_lines="order_line_count > 0",
        order_supplier_id="supplier_id",
        order_supplier_name="listed_name",
        order_party="party",
        order_identities="identities",
        **number_keys("po_id"),
    )


def number_keys(po_id: str) -> dict[str, str]:
    """For `derive`: an order number in parts, by which another spelling of it is found."""
    cores = (f"translate({keys.without_prefix(key)}, 'OIL', '011')" for key in ("number", "joined_number"))
    return {
        "number": keys.number_key(po_id),
        "joined_number": keys.joined_number_key(po_id),
        "initials": f"upper(regexp_extract({po_id}, '^[A-Za-z]*', 0))",
        "prefix": r"regexp_extract(number, '^(\\p{L}*)[0-9]', 1)",
        "cores": f"array({', '.join(cores)})",
    }


def shared_slots(lines: DataFrame) -> DataFrame:
    """The few lines that share a slot, each with its place in it."""
    shared = lines.groupBy("slot").count().where("count > 1").join(lines, "slot")
    return pick(shared, "slot po_line", **{name: total for name, (total, _) in SLOT_TOTALS.items()})


def order_lines(lines: DataFrame, shared: DataFrame, headers: DataFrame) -> DataFrame:
    orders = pick(headers, "po_id order_currency order_supplier_name order_minor order_line_count is_order_closed")
    return derive(
        shared.join(orders.join(lines, "po_id"), ["slot", "po_line"], "right"),
        **{name: f"coalesce({name}, {alone})" for name, (_, alone) in SLOT_TOTALS.items()},
        price_minor=f"try_cast(unit_price * {SCALE} AS {NUMBER})",
        line_key=LINE_KEY,
    )


def order_problems(orders: DataFrame, receipts: DataFrame | None) -> DataFrame:
    """A bad row that names its order holds the invoices on it; one that does not, every invoice that it could touch."""
    bad = pick(orders, "problem", handle="coalesce('order:' || po_id, 'supplier:' || supplier_id, 'any')")
    if receipts is not None:
        problem = "coalesce(problem, CASE WHEN quantity < 0 THEN concat('A return on ', po_id, ' names no line') END)"
        loose = receipts.where("po_id IS NULL OR line IS NULL")
        bad = stack(bad, pick(loose, problem=problem, handle="coalesce('order:' || po_id, 'lines')"))
    return bad.where("problem IS NOT NULL")


def limits(slots: DataFrame, headers: DataFrame) -> DataFrame:
    """What each slot allows, as positive numbers, with the `direction` in which it is billed."""
    goods = pick(
        slots,
        "slot po_id po_line is_single",
        direction="if(slot_minor < 0, -1L, 1L)",
        limit_quantity="CASE WHEN unit_price IS NOT NULL THEN abs(slot_quantity) END",
        limit_minor="abs(slot_minor)",
        limit_received="CASE WHEN needs_receipt THEN slot_received END",
    )
    others = pick(headers, "po_id allowance_minor", po_line=f"explode(array('{CHARGES_LINE}', '{UNPLACED_LINE}'))")
    allowance = f"if(po_line = '{CHARGES_LINE}', allowance_minor, 0)"
    return stack(
        goods, pick(others, "po_id po_line", slot="xxhash64(po_line, po_id)", direction="1L", limit_minor=allowance)
    )


def _with_receipts(orders: DataFrame, receipts: DataFrame | None) -> DataFrame:
    if receipts is None:
        return derive(orders, received="received_quantity", **nulls("receipt_problem"))
    totals = (
        receipts.where("po_id IS NOT NULL AND line IS NOT NULL")
        .transform(derive, handle=RECEIPT_KEY)
        .transform(
            grouped,
            "handle",
            received="sum(CASE WHEN problem IS NULL THEN quantity END)",
            receipt_problem="min(problem)",
        )
    )
    received = f"CASE WHEN line IS NOT NULL THEN try_cast(coalesce(received, 0) AS {NUMBER}) END"
    return derive(derive(orders, handle=RECEIPT_KEY).join(totals, "handle", "left"), received=received)
