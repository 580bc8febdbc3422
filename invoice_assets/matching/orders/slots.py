"""Orders, and their lines with what was received.

A *slot* is what a balance runs on: an order line, an order that has only an amount, an order's allowance for
shipping, or its money on no known line. Lines of one order for the same item at the same price share a slot,
as no invoice could tell them apart.
"""

from pyspark.sql import DataFrame

from invoice_assets.matching import keys
from invoice_assets.matching.amounts import NUMBER, SCALE, digits_of, factor, minor, product
from invoice_assets.matching.canonical.suppliers import identified
from invoice_assets.matching.expressions import columns, named, nulls, stack

CHARGES_LINE = "charges"
UNPLACED_LINE = "unplaced"
AMOUNT_SLOT = "xxhash64('amount', po_id)"
CHARGES_SLOT = "xxhash64('charges', po_id)"
UNPLACED_SLOT = "xxhash64('unplaced', po_id)"
RECEIPT_KEY = "xxhash64(upper(ltrim('0', po_id)), '|', ltrim('0', line))"


def order_lines(orders: DataFrame, receipts: DataFrame | None) -> DataFrame:
    """A line that takes money off, such as a returned deposit, has a negative quantity and a positive price."""
    item = "coalesce(code_key, description_key, xxhash64(po_line))"
    amount = f"coalesce({product('quantity', 'unit_price')}, gross_amount, net_amount)"
    terms = "description_key, unit_price, quantity < 0, receipt_required"
    return (
        _with_receipts(orders.where("po_id IS NOT NULL"), receipts)
        .withColumns(
            columns(
                currency_digits=digits_of("currency"),
                quantity=factor("CASE WHEN unit_price < 0 THEN -quantity ELSE quantity END"),
                unit_price=factor("abs(unit_price)"),
                code_key=keys.text_key("item_code"),
                description_key=keys.text_key("description"),
                is_closed="coalesce(is_closed, false)",
                po_line="line",
            )
        )
        .select(
            *("po_id", "po_line", "supplier_id", "currency", "currency_digits", "item_code", "description"),
            *("code_key", "description_key", "quantity", "unit_price", "received", "is_closed", "receipt_problem"),
            "is_billed",
            *named(
                ordered_minor=f"coalesce({minor(amount)}, 0)",
                needs_receipt="received IS NOT NULL AND coalesce(receipt_required, true) AND quantity > 0",
                is_gross="po_line IS NULL AND gross_amount IS NOT NULL",
                is_single="po_line IS NULL AND NOT (billing <=> 'partial')",
                allowance_minor=minor("shipping_allowance"),
                slot=f"CASE WHEN po_line IS NULL THEN {AMOUNT_SLOT} ELSE xxhash64(po_id, {item}, {terms}) END",
            ),
        )
    )


def shared_slots(lines: DataFrame) -> DataFrame:
    """The few lines that share a slot, each with its place in it."""
    shared = lines.groupBy("slot").count().where("count > 1").select("slot")
    frame = "OVER (PARTITION BY slot ORDER BY length(po_line), po_line ROWS BETWEEN UNBOUNDED PRECEDING AND {})".format
    whole, so_far = frame("UNBOUNDED FOLLOWING"), frame("CURRENT ROW")
    return shared.join(lines, "slot").select(
        "slot",
        "po_line",
        *named(
            is_first=f"count(1) {so_far} = 1",
            is_last=f"count(1) {so_far} = count(1) {whole}",
            quantity_before=f"CAST(sum(quantity) {so_far} - quantity AS {NUMBER})",
            slot_quantity=f"CAST(sum(quantity) {whole} AS {NUMBER})",
            slot_received=f"CAST(sum(received) {whole} AS {NUMBER})",
            slot_minor=f"sum(ordered_minor) {whole}",
            is_slot_closed=f"min(is_closed) {whole}",
            slot_problem=f"min(receipt_problem) {whole}",
        ),
    )


def with_slot_totals(lines: DataFrame, shared: DataFrame) -> DataFrame:
    return lines.join(shared, ["slot", "po_line"], "left").withColumns(
        columns(
            is_first="coalesce(is_first, true)",
            is_last="coalesce(is_last, true)",
            slot_quantity="coalesce(slot_quantity, quantity)",
            slot_received="coalesce(slot_received, received)",
            slot_minor="coalesce(slot_minor, ordered_minor)",
            is_slot_closed="coalesce(is_slot_closed, is_closed)",
            receipt_problem="coalesce(slot_problem, receipt_problem)",
            price_minor=f"try_cast(unit_price * {SCALE} AS {NUMBER})",
        )
    )


def slots_of(lines: DataFrame) -> DataFrame:
    """Each slot under the number of its first line."""
    return lines.where("is_first")


def order_headers(lines: DataFrame, directory: DataFrame) -> DataFrame:
    headers = lines.groupBy("po_id").agg(
        *named(
            supplier_id="min(supplier_id)",
            order_currency="min(currency)",
            has_lines="count(po_line) > 0",
            order_line_count="count(po_line)",
            is_gross="bool_or(is_gross)",
            is_single="bool_and(is_single)",
            is_closed="bool_and(is_closed)",
            ordered_minor="sum(ordered_minor)",
            allowance_minor="coalesce(max(allowance_minor), 0)",
        )
    )
    return identified(headers.withColumns(nulls(supplier_name="STRING", supplier_tax_id="STRING")), directory).select(
        *("po_id", "order_currency", "has_lines", "is_gross", "is_single", "is_closed"),
        *("ordered_minor", "allowance_minor", "order_line_count"),
        *named(
            order_supplier_id="supplier_id",
            order_supplier_name="listed_name",
            order_party="party",
            order_identities="identities",
        ),
    )


def limits(slots: DataFrame, headers: DataFrame, strays: DataFrame) -> DataFrame:
    """What each slot allows, as positive numbers, with the `direction` in which it is billed."""
    goods = slots.select(
        *("slot", "po_id", "po_line", "is_single"),
        *named(
            direction="CASE WHEN slot_minor < 0 THEN -1 ELSE 1 END",
            limit_quantity="CASE WHEN unit_price IS NOT NULL THEN abs(slot_quantity) END",
            limit_minor="abs(slot_minor)",
            limit_received="CASE WHEN needs_receipt THEN slot_received END",
        ),
    )
    charges = headers.select(
        "po_id", *named(slot=CHARGES_SLOT, po_line=f"'{CHARGES_LINE}'", direction="1", limit_minor="allowance_minor")
    )
    unplaced = (
        strays.select("po_id")
        .distinct()
        .select("po_id", *named(slot=UNPLACED_SLOT, po_line=f"'{UNPLACED_LINE}'", direction="1", limit_minor="0L"))
    )
    return stack(goods, charges, unplaced)


def _with_receipts(orders: DataFrame, receipts: DataFrame | None) -> DataFrame:
    if receipts is None:
        return orders.withColumns(columns(received="received_quantity", receipt_problem="CAST(NULL AS STRING)"))
    totals = (
        receipts.where("po_id IS NOT NULL AND line IS NOT NULL")
        .groupBy(*named(receipt_key=RECEIPT_KEY))
        .agg(*named(received="sum(CASE WHEN problem IS NULL THEN quantity END)", receipt_problem="min(problem)"))
    )
    return (
        orders.withColumns(columns(receipt_key=RECEIPT_KEY))
        .join(totals, "receipt_key", "left")
        .withColumns(
            columns(received=f"CASE WHEN line IS NOT NULL THEN try_cast(coalesce(received, 0) AS {NUMBER}) END")
        )
    )
