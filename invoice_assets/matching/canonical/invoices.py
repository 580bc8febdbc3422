"""Invoices as the rules see them: supplier, currency and orders settled, and money in minor units."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from invoice_assets.matching import keys
from invoice_assets.matching.amounts import digits_of, factor, minor, product
from invoice_assets.matching.canonical.suppliers import SENDER
from invoice_assets.matching.expressions import columns, digest, fingerprint, named
from invoice_assets.model.matching_tables import CANONICAL_INVOICES
from invoice_assets.model.money import MAX_MINOR
from invoice_assets.model.totals import TOLERANCE

IBANS = "filter(printed_accounts, each -> each RLIKE '^[A-Z]{2}[0-9]{2}.{11}')"
RELEASED_IN_FORMAT_1 = (
    *("document_type", "supplier_id", "released_name", "invoice_id", "invoice_date", "due_date", "currency"),
    *("gross_minor", "net_minor", "tax_minor", "charges_minor"),
    *("array_join(po_ids, ',')", f"array_join({IBANS}, ',')", "lines_digest"),
)
RELEASED_SINCE = ("payable_minor", "array_join(printed_accounts, ',')")
# A payment in full by the means that the list gives for the supplier is no news. A deposit is.
PAYMENT_NOTICE = """CASE WHEN document_type = 'credit_note' OR NOT (payment_method IN ('direct_debit', 'card', 'cash'))
        OR payment_method IS NULL THEN payment_notice
    WHEN NOT (payment_method <=> supplier_payment_method)
        THEN coalesce(payment_notice, 'Payment by ' || replace(payment_method, '_', ' '))
    WHEN prepaid <> 0 AND payable <> 0 THEN payment_notice END"""


def with_sender(invoices: DataFrame) -> DataFrame:
    texts = ("array_join(bank_accounts, ',')" if name == "bank_accounts" else name for name in SENDER)
    return invoices.withColumns(columns(sender=fingerprint(*texts)))


def settled_invoices(invoices: DataFrame, senders: DataFrame) -> DataFrame:
    """The columns of `canonical_invoices`, but for the digests."""
    settled = _with_error(_with_amounts(_with_currency(_with_orders(senders.join(invoices, "sender"))))).withColumns(
        columns(
            supplier_name="coalesce(listed_name, supplier_name)",
            doubts="""filter(doubts, doubt -> NOT (doubt.field = 'supplier_name' AND is_supplier_firm)
                AND NOT (doubt.field = 'currency' AND is_currency_settled))""",
            problem="coalesce(intake_problem, supplier_problem)",
            payment_notice=PAYMENT_NOTICE,
            payment_method="coalesce(payment_method, supplier_payment_method)",
            has_all_lines="coalesce(has_all_lines AND size(lines) > 0, false)",
            is_rejected="coalesce(is_rejected, false)",
            is_touched="""coalesce(is_rejected OR corrections <> '{}' OR chosen_supplier_id IS NOT NULL
                OR released_values IS NOT NULL OR size(distinct_from) > 0, false)""",
        )
    )
    return settled.select(
        "printed_accounts", "released_name", *(name for name in CANONICAL_INVOICES.names if "digest" not in name)
    )


def canonical_lines(settled: DataFrame, details: DataFrame) -> DataFrame:
    amount = f"coalesce(item.amount, {product(factor('item.quantity'), factor('item.unit_price'))})"
    return (
        settled.where("is_bill")
        .select("entry", "document_id", "part", "currency_digits", "po_ids")
        .join(details.select("document_id", "part", "lines"), ["document_id", "part"])
        .select("entry", "currency_digits", "po_ids", F.posexplode("lines").alias("index", "item"))
        .select(
            "entry",
            *named(
                line="index + 1",
                **{name: f"item.{name}" for name in ("item_code", "description", "quantity", "unit_price")},
                amount_minor=minor("item.amount"),
                net_minor=minor(f"coalesce(item.net_amount, {amount})"),
                named_po_id="CASE WHEN array_contains(po_ids, item.po_id) THEN item.po_id END",
                named_po_line="item.po_line",
                code_key=keys.text_key("coalesce(item.buyer_item_code, item.item_code)"),
                description_key=keys.text_key("item.description"),
            ),
        )
    )


def canonical_invoices(settled: DataFrame, lines: DataFrame) -> DataFrame:
    total = line_digest("coalesce(description_key, code_key)", "quantity", "net_minor")
    digests = lines.groupBy("entry").agg(*named(lines_digest=total))
    released = "CASE WHEN released_values = format_1_digest THEN values_digest ELSE released_values END"
    return (
        settled.join(digests, "entry", "left")
        .withColumns(columns(format_1_digest=digest(*RELEASED_IN_FORMAT_1)))
        .withColumns(columns(values_digest=digest("format_1_digest", *RELEASED_SINCE)))
        .withColumns(columns(released_values=released))
    )


def line_digest(item_key: str, quantity: str, net_minor: str) -> str:
    """A sum, so that the order of the lines does not matter; of remainders, so that it cannot overflow."""
    # Releases store this, and Sail and Spark hash a decimal differently.
    return f"sum(xxhash64({item_key}, CAST({quantity} AS STRING), {net_minor}) % 1000000000000)"


def _is_corrected(field: str) -> str:
    # A quote inside a JSON string is escaped, so only a key can read like this.
    return f"""coalesce(contains(corrections, '"{field}":'), false)"""


def _with_orders(invoices: DataFrame) -> DataFrame:
    chosen = "coalesce(po_ids, array())"
    printed = f"concat({chosen}, coalesce(lines.po_id, array()))"
    orders = f"""CASE WHEN {_is_corrected("po_ids")} THEN {chosen}
        WHEN intake_po_id IS NOT NULL THEN {keys.split_orders("intake_po_id")} ELSE {printed} END"""
    return invoices.withColumns(
        columns(po_ids=f"filter(array_distinct({orders}), each -> {keys.is_number(keys.compact('each'))})")
    )


def _with_currency(invoices: DataFrame) -> DataFrame:
    return (
        invoices.withColumns(
            columns(
                is_sign_shared="coalesce(size(currency_candidates) > 0, false)",
                intake_currency=f"CASE WHEN NOT {_is_corrected('currency')} THEN intake_currency END",
            )
        )
        .withColumns(
            columns(
                settled_currency="""CASE
                    WHEN array_contains(currency_candidates, intake_currency) THEN intake_currency
                    WHEN array_contains(currency_candidates, supplier_currency) THEN supplier_currency
                    WHEN NOT is_sign_shared AND coalesce(currency = intake_currency, true) THEN intake_currency END"""
            )
        )
        .withColumns(
            columns(currency="coalesce(settled_currency, currency)", is_currency_settled="settled_currency IS NOT NULL")
        )
        .withColumns(
            columns(
                contradicted_currency="CASE WHEN NOT (currency <=> intake_currency) THEN intake_currency END",
                currency_digits=digits_of("currency"),
            )
        )
    )


def _with_amounts(invoices: DataFrame) -> DataFrame:
    """The subtotal gives the net, with or without discount and charges, wherever the total bears that out."""
    nets = ("subtotal", "subtotal - coalesce(discount, 0)", "subtotal - charges")
    stated_net = " ".join(f"WHEN abs({net} - implied_net) < {TOLERANCE} THEN {net}" for net in nets)
    printed = ("subtotal", "shipping", "discount", "tax", "gross", "payable", "calculated")
    return (
        invoices.withColumns(columns(charges="coalesce(shipping, 0) + coalesce(fees, 0)"))
        .withColumns(
            columns(implied_net="gross - coalesce(tax, 0) + coalesce(withholding, 0) - coalesce(rounding, 0) - charges")
        )
        .withColumns(
            columns(
                **{f"{name}_minor": minor(name) for name in (*printed, "charges")},
                net_minor=f"coalesce({minor(f'CASE {stated_net} ELSE implied_net END')}, {minor('gross')})",
            )
        )
    )


def _with_error(invoices: DataFrame) -> DataFrame:
    is_storable = f"gross_minor BETWEEN -{MAX_MINOR} AND {MAX_MINOR}"
    return invoices.withColumns(
        columns(
            error=f"""CASE WHEN error IS NOT NULL OR document_type = 'other' THEN error
                WHEN NOT {keys.is_number(keys.number_key("invoice_id"))} THEN 'It has no invoice number'
                WHEN gross IS NULL THEN 'It has no total'
                WHEN NOT coalesce({is_storable}, false) THEN 'The total is too large to store' END""",
            gross_minor=f"CASE WHEN {is_storable} THEN gross_minor END",
        )
    ).withColumns(columns(is_bill="error IS NULL AND NOT (document_type <=> 'other')"))
