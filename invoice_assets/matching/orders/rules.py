"""The holds that compare an invoice with its orders, apart from running balances."""

from pyspark.sql import DataFrame

from invoice_assets.matching.amounts import major, ratio
from invoice_assets.matching.expressions import derive, first_by, grouped, pick, stack
from invoice_assets.matching.findings import bad_row, findings, in_money, in_numbers, rule
from invoice_assets.matching.orders.citations import tolerated

ON_ORDER_LINE = {"field": "'lines'", "line": "line", "po_id": "po_id", "po_line": "po_line"}

OF_SHARES = (
    rule("missing_po", "is_order_closed", "Order {found} is closed or not approved", found="po_id", po_id="po_id"),
    rule(
        "po_supplier_mismatch",
        "NOT same_supplier",
        detail="""CASE WHEN supplier_id IS NULL THEN 'The order is with {expected}, not known to be {found}'
            ELSE 'The order is with {expected}, not {found}' END""",
        expected="concat_ws(' ', order_supplier_id, nullif(order_supplier_name, order_supplier_id))",
        found="concat_ws(' ', supplier_id, supplier_name)",
        po_id="po_id",
    ),
    rule(
        "currency_mismatch",
        "NOT same_currency",
        "The order is in {expected}, but the invoice is in {found}",
        field="'currency'",
        expected="order_currency",
        found="currency",
        po_id="po_id",
    ),
    rule(
        "line_not_on_po",
        "has_lines AND NOT is_itemised",
        "The order has lines, but the invoice has none that could be read whole",
        field="'lines'",
        po_id="po_id",
        **in_money("order_minor", "share_minor"),
    ),
    rule(
        "line_not_on_po",
        "NOT has_lines AND NOT is_single AND is_split_by_guess",
        "The lines do not say how much of the invoice is for each of its orders",
        field="'lines'",
        po_id="po_id",
    ),
    rule(
        "amount_mismatch",
        f"""is_single AND same_currency AND NOT is_credit
            AND abs(share_minor - order_minor) > {tolerated("order_minor")}""",
        detail="""CASE WHEN is_gross THEN 'The order is for {expected}, but the invoice is for {found}'
            ELSE 'The order is for {expected} before tax, but the invoice is for {found}' END""",
        field="if(is_gross, 'gross', 'subtotal')",
        po_id="po_id",
        **in_money("order_minor", "share_minor"),
    ),
)
OF_BILLED_LINES = (
    rule(
        "line_not_on_po",
        "slot IS NULL AND NOT is_charge AND may_be_for_amount IS NOT TRUE",
        detail="concat('Line ', line, ' pairs with no line of the order: {found}')",
        found="nullif(concat_ws(' ', item_code, description), '')",
        **ON_ORDER_LINE,
    ),
    rule(
        "price_mismatch",
        "NOT has_order_price AND NOT is_credit AND same_currency",
        detail="concat('Line ', line, ' is billed at a net price of {found}, but was ordered at {expected}')",
        **ON_ORDER_LINE,
        **in_numbers("order_price", f"round({ratio(major('net_minor'), 'quantity')}, 4)", "currency_digits"),
    ),
    rule(
        "missing_po", "is_closed_alone", detail="concat('Line ', po_line, ' of the order is closed')", **ON_ORDER_LINE
    ),
    bad_row(problem="slot_problem"),
)
MISSING_ORDER = rule(
    "missing_po",
    "true",
    detail="if(printed_ids IS NULL, 'No order is given', 'The export has no order {found}')",
    field="'po_ids'",
    found="array_join(printed_ids, ', ')",
    advice="'It may be for ' || first || if(last = first, '', ' or ' || last) || '.'",
)


def share_findings(shares: DataFrame) -> list[DataFrame]:
    return [findings(shares.where("source = 'document'"), *OF_SHARES)]


def line_findings(billed: DataFrame) -> list[DataFrame]:
    return [findings(billed, *OF_BILLED_LINES)]


def missing_order_findings(check: DataFrame, citations: DataFrame, headers: DataFrame) -> list[DataFrame]:
    """Each suggests the supplier's open orders for this very amount or, where it has only one or two, those."""
    open_orders = (
        pick(
            headers.where("NOT is_order_closed"),
            "po_id order_party order_currency",
            amount="explode(array(order_minor, NULL))",
        )
        .transform(derive, handle="xxhash64(order_party, order_currency, amount)")
        .transform(
            grouped, "handle", first="min(po_id)", last="max(po_id)", size="count(1)", is_by_amount="count(amount) > 0"
        )
        .where("is_by_amount OR size <= 2")
    )
    handles = ", ".join(f"xxhash64(party, currency{amount})" for amount in (", gross_minor", ", net_minor", ""))
    unordered = (
        pick(check.where("source = 'document'"), "entry party currency gross_minor net_minor po_required")
        .join(citations.select("entry", "po_id", "printed_ids"), "entry", "left")
        .where("po_id IS NULL AND (po_required OR printed_ids IS NOT NULL)")
        .transform(pick, "entry printed_ids", handle=f"explode(array({handles}))")
    )
    suggested = first_by(unordered.join(open_orders, "handle", "left"), "entry", "is_by_amount DESC, first")
    return [findings(suggested, MISSING_ORDER)]


def bad_row_findings(citations: DataFrame, problems: DataFrame, posted: DataFrame) -> list[DataFrame]:
    registered = pick(posted.where("problem IS NOT NULL"), "problem", handle="'order:' || po_id")
    if (bad := stack(problems, registered)).isEmpty():
        return []
    handles = """array('order:' || po_id, 'supplier:' || supplier_id, 'supplier:' || order_supplier_id, 'any',
        CASE WHEN has_lines THEN 'lines' END)"""
    cited = pick(citations.where("source = 'document'"), "entry", handle=f"explode({handles})")
    return [findings(grouped(bad, "handle", problem="min(problem)").join(cited, "handle"), bad_row())]
