"""Invoices as the rules see them: supplier, currency and orders settled, and money in minor units."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from invoice_assets.matching import keys
from invoice_assets.matching.amounts import digits_of, factor, minor, product
from invoice_assets.matching.canonical.details import PRINTED_SENDER
from invoice_assets.matching.expressions import derive, digest, grouped, pick
from invoice_assets.matching.findings import hold_digest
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
ON_HOLD = hold_digest(hold="'on_hold'", found="hold_reason")
FROM_LINES = ("lines_digest", "values_digest", "values_are_released")
SETTLED = [name for name in CANONICAL_INVOICES.names if name not in FROM_LINES]
# A payment in full by the means that the list gives for the supplier is no news. A deposit is.
PAYMENT_NOTICE = """CASE WHEN document_type = 'credit_note' OR NOT (payment_method IN ('direct_debit', 'card', 'cash'))
        OR payment_method IS NULL THEN payment_notice
    WHEN NOT (payment_method <=> listed_payment_method)
        THEN coalesce(payment_notice, 'Payment by ' || replace(payment_method, '_', ' '))
    WHEN prepaid <> 0 AND payable <> 0 THEN payment_notice END"""


def settled_invoices(details: DataFrame, circumstances: DataFrame, senders: DataFrame) -> DataFrame:
    """The columns of `canonical_invoices`, but for those that need its lines."""
    # A quote inside a JSON string is escaped, so only a key can read like this.
    is_corrected = """(contains(corrections, '"{}":') IS TRUE)""".format
    orders = f"""CASE WHEN {is_corrected("po_ids")} THEN coalesce(po_ids, array())
        WHEN intake_po_id IS NOT NULL THEN {keys.split_orders("intake_po_id")}
        ELSE concat(coalesce(po_ids, array()), coalesce(lines.po_id, array())) END"""
    # The subtotal gives the net, with or without discount and charges, wherever the total bears that out.
    nets = ("subtotal", "subtotal - coalesce(discount, 0)", "subtotal - charges")
    stated_net = " ".join(f"WHEN abs({net} - implied_net) < {TOLERANCE} THEN {net}" for net in nets)
    amounts = ("subtotal", "shipping", "discount", "tax", "payable", "calculated", "charges")
    known = senders.join(circumstances.drop("invoice_date", *PRINTED_SENDER), "sender")
    return derive(
        known.join(details, ["document_id", "part"]),
        supplier_name="coalesce(listed_name, supplier_name)",
        problem="coalesce(intake_problem, problem)",
        payment_notice=PAYMENT_NOTICE,
        payment_method="coalesce(payment_method, listed_payment_method)",
        has_all_lines="(has_all_lines AND size(lines) > 0) IS TRUE",
        is_rejected="is_rejected IS TRUE",
        is_touched="is_touched IS TRUE",
        po_ids=f"filter(array_distinct({orders}), each -> {keys.is_number(keys.compact('each'))})",
        charges="coalesce(shipping, 0) + coalesce(fees, 0)",
        intake_currency=f"CASE WHEN NOT {is_corrected('currency')} THEN intake_currency END",
        implied_net="gross - coalesce(tax, 0) + coalesce(withholding, 0) - coalesce(rounding, 0) - charges",
        settled_currency="""CASE WHEN array_contains(currency_candidates, intake_currency) THEN intake_currency
            WHEN array_contains(currency_candidates, listed_currency) THEN listed_currency
            WHEN size(currency_candidates) > 0 OR currency <> intake_currency THEN NULL ELSE intake_currency END""",
        net=f"CASE {stated_net} ELSE implied_net END",
        doubts="""filter(doubts, doubt -> NOT (doubt.field = 'supplier_name' AND is_supplier_firm)
            AND NOT (doubt.field = 'currency' AND settled_currency IS NOT NULL))""",
        currency="coalesce(settled_currency, currency)",
        contradicted_currency="CASE WHEN NOT (currency <=> intake_currency) THEN intake_currency END",
        currency_digits=digits_of("currency"),
        total_minor=minor("gross"),
        **{f"{name}_minor": minor(name) for name in amounts},
        stated_net_minor=minor("net"),
        net_minor="coalesce(stated_net_minor, total_minor)",
        gross_minor=f"CASE WHEN total_minor BETWEEN -{MAX_MINOR} AND {MAX_MINOR} THEN total_minor END",
        error=f"""CASE WHEN error IS NOT NULL OR document_type = 'other' THEN error
            WHEN NOT {keys.is_number(keys.number_key("invoice_id"))} THEN 'It has no invoice number'
            WHEN gross IS NULL THEN 'It has no total'
            WHEN gross_minor IS NULL THEN 'The total is too large to store' END""",
        is_bill="error IS NULL AND NOT (document_type <=> 'other')",
    ).transform(pick, "printed_accounts released_name lines", *SETTLED)


def canonical_lines(settled: DataFrame) -> DataFrame:
    amount = product(factor("item.quantity"), factor("item.unit_price"))
    # Not a filter, into which Sail would copy all that `is_bill` is made from.
    items = F.posexplode(F.expr("CASE WHEN is_bill THEN lines END")).alias("index", "item")
    return pick(
        settled.select("entry", "currency_digits", "po_ids", items),
        "entry item.item_code item.description item.quantity item.unit item.unit_price",
        line="index + 1",
        amount_minor=minor("item.amount"),
        net_minor=minor(f"coalesce(item.net_amount, item.amount, {amount})"),
        named_po_id="CASE WHEN array_contains(po_ids, item.po_id) THEN item.po_id END",
        named_po_line="item.po_line",
        code_key=keys.text_key("coalesce(item.buyer_item_code, item.item_code)"),
        description_key=keys.text_key("item.description"),
    )


def canonical_invoices(settled: DataFrame, lines: DataFrame) -> DataFrame:
    total = line_digest("coalesce(description_key, code_key)", "quantity", "net_minor")
    return derive(
        grouped(lines, "entry", lines_digest=total).join(settled, "entry", "right"),
        format_1_digest=digest(*RELEASED_IN_FORMAT_1),
        values_digest=digest("format_1_digest", *RELEASED_SINCE),
        # An amount in no currency cannot be paid, whoever vouches for it. One that is disputed since its release no
        # longer vouches for its supplier's bank account or usual amount.
        values_are_released=f"""(released_values IN (values_digest, format_1_digest) AND currency IS NOT NULL
            AND (hold_reason IS NULL OR array_contains(released_holds, {ON_HOLD}))) IS TRUE""",
    )


def line_digest(item_key: str, quantity: str, net_minor: str) -> str:
    """A sum, so that the order of the lines does not matter; of remainders, so that it cannot overflow."""
    # Releases store this, and Sail and Spark hash a decimal differently.
    return f"sum(xxhash64({item_key}, CAST({quantity} AS STRING), {net_minor}) % 1000000000000)"
