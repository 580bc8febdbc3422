"""The holds that compare an invoice with its orders, apart from running balances."""

from pyspark.sql import DataFrame

from invoice_assets.matching.amounts import major, ratio
from invoice_assets.matching.canonical.rules import bad_row
from invoice_assets.matching.expressions import columns, named, stack
from invoice_assets.matching.findings import finding, in_money, in_numbers
from invoice_assets.matching.orders.citations import tolerated
from invoice_assets.matching.orders.pairing import LINE, MAY_BILL


def missing_order_findings(invoices: DataFrame, citations: DataFrame, headers: DataFrame) -> DataFrame:
    bills = invoices.where("is_bill").select("entry", "party", "currency", "gross_minor", "net_minor", "po_required")
    unnamed = bills.where("po_required").join(citations.select("entry"), "entry", "anti")
    unfound = (
        citations.where("po_id IS NULL")
        .select("entry", *named(printed="array_join(spellings, ', ')"))
        .join(bills, "entry")
    )
    return finding(
        _with_likely_orders(stack(unfound, unnamed), headers),
        "missing_po",
        detail="CASE WHEN printed IS NULL THEN 'No order is given' ELSE 'The export has no order {found}' END",
        field="'po_ids'",
        found="printed",
        advice="'It may be for ' || first || coalesce(' or ' || nullif(last, first), '') || '.'",
    )


def header_findings(shares: DataFrame) -> DataFrame:
    cited = shares.where("source = 'document'")
    is_own = "coalesce(arrays_overlap(identities, order_identities) OR supplier_id = order_supplier_id, false)"
    return stack(
        finding(
            cited.where("is_closed"),
            "missing_po",
            "Order {found} is closed or not approved",
            found="po_id",
            po_id="po_id",
        ),
        finding(
            cited.where(f"NOT {is_own}"),
            "po_supplier_mismatch",
            detail="""CASE WHEN supplier_id IS NULL THEN 'The order is with {expected}, not known to be {found}'
                ELSE 'The order is with {expected}, not {found}' END""",
            expected="concat_ws(' ', order_supplier_id, nullif(order_supplier_name, order_supplier_id))",
            found="concat_ws(' ', supplier_id, supplier_name)",
            po_id="po_id",
        ),
        finding(
            cited.where("NOT same_currency"),
            "currency_mismatch",
            "The order is in {expected}, but the invoice is in {found}",
            field="'currency'",
            expected="order_currency",
            found="currency",
            po_id="po_id",
        ),
        finding(
            cited.where("has_lines AND (NOT has_all_lines OR line_count IS NULL)"),
            "line_not_on_po",
            "The order has lines, but the invoice has none that could be read whole",
            field="'lines'",
            po_id="po_id",
            **in_money("ordered_minor", "share_minor"),
        ),
        finding(
            cited.where("NOT has_lines AND NOT is_single AND is_split_by_guess"),
            "line_not_on_po",
            "The lines do not say how much of the invoice is for each of its orders",
            field="'lines'",
            po_id="po_id",
        ),
        finding(
            cited.where("is_single AND same_currency AND NOT is_credit").where(
                f"abs(share_minor - ordered_minor) > {tolerated('ordered_minor')}"
            ),
            "amount_mismatch",
            detail="""CASE WHEN is_gross THEN 'The order is for {expected}, but the invoice is for {found}'
                ELSE 'The order is for {expected} before tax, but the invoice is for {found}' END""",
            field="CASE WHEN is_gross THEN 'gross' ELSE 'subtotal' END",
            po_id="po_id",
            **in_money("ordered_minor", "share_minor"),
        ),
    )


def line_findings(billed: DataFrame, unpaired: DataFrame, shares: DataFrame) -> DataFrame:
    place = {"field": "'lines'", "line": "line", "po_id": "po_id", "po_line": "po_line"}
    order = ["entry", "po_id"]
    absorbed = unpaired.join(shares.where("NOT has_lines").select("entry", "spellings"), "entry").where(MAY_BILL)
    net_price = f"round({ratio(major('net_minor'), 'quantity')}, 4)"
    return stack(
        finding(
            unpaired.where("NOT is_charge").join(absorbed.select(*LINE), LINE, "anti"),
            "line_not_on_po",
            detail="concat('Line ', line, ' pairs with no line of the order: {found}')",
            field="'lines'",
            line="line",
            found="nullif(concat_ws(' ', item_code, description), '')",
        ),
        finding(
            billed.where("NOT has_order_price AND NOT is_credit").join(
                shares.where("same_currency").select(*order), order
            ),
            "price_mismatch",
            detail="concat('Line ', line, ' is billed at a net price of {found}, but was ordered at {expected}')",
            **place,
            **in_numbers("order_price", net_price, "currency_digits"),
        ),
        finding(
            billed.where("is_closed").join(shares.where("NOT is_closed").select(*order), order),
            "missing_po",
            detail="concat('Line ', po_line, ' of the order is closed')",
            **place,
        ),
        bad_row(billed.where("receipt_problem IS NOT NULL").select("entry", *named(problem="receipt_problem"))),
    )


def bad_row_findings(
    citations: DataFrame, orders: DataFrame, receipts: DataFrame | None, posted: DataFrame
) -> DataFrame:
    """A bad row that names its order holds the invoices on it; one that does not, every invoice that it could touch."""
    unplaced = """CASE WHEN problem IS NOT NULL THEN problem
        WHEN quantity < 0 THEN concat('A return on ', po_id, ' names no line') END"""
    bad = stack(
        orders.where("problem IS NOT NULL").select(
            "problem", *named(handle="coalesce('order:' || po_id, 'supplier:' || supplier_id, 'any')")
        ),
        posted.select("problem", *named(handle="'order:' || po_id")),
    )
    if receipts is not None:
        loose = receipts.where("po_id IS NULL OR line IS NULL")
        bad = stack(bad, loose.select(*named(problem=unplaced, handle="coalesce('order:' || po_id, 'lines')")))
    handles = """array('order:' || po_id, 'supplier:' || supplier_id, 'supplier:' || order_supplier_id, 'any',
        CASE WHEN has_lines THEN 'lines' END)"""
    cited = citations.where("source = 'document'").select("entry", *named(handle=f"explode({handles})"))
    first_problems = bad.where("problem IS NOT NULL").groupBy("handle").agg(*named(problem="min(problem)"))
    return bad_row(first_problems.join(cited, "handle"))


def _with_likely_orders(bills: DataFrame, headers: DataFrame) -> DataFrame:
    """The supplier's open orders for this very amount or, where it has only one or two, those."""
    handle = "xxhash64(party, currency, amount)"
    wanted = bills.withColumns(columns(amount="explode(array(gross_minor, net_minor, NULL))")).withColumns(
        columns(handle=handle)
    )
    open_orders = (
        headers.where("NOT is_closed")
        .select("po_id", *named(party="order_party", currency="order_currency"), "ordered_minor")
        .withColumns(columns(amount="explode(array(ordered_minor, NULL))"))
        .groupBy(*named(handle=handle))
        .agg(*named(first="min(po_id)", last="max(po_id)", orders="count(1)", is_by_amount="count(amount) > 0"))
        .where("is_by_amount OR orders <= 2")
    )
    return (
        wanted.join(open_orders, "handle", "left")
        .withColumns(columns(place="row_number() OVER (PARTITION BY entry ORDER BY is_by_amount DESC, first)"))
        .where("place = 1")
    )
