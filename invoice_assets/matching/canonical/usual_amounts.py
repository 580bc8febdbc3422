"""Without an order to hold it against, a bill is held against what its supplier usually bills."""

from pyspark.sql import DataFrame

from invoice_assets.matching.amounts import SCALE, digits_of, major
from invoice_assets.matching.expressions import derive, grouped, pick
from invoice_assets.matching.findings import findings, rule

# A few bills say less of how far a supplier's amounts range.
MANY_BILLS, TIMES_AFTER_MANY, TIMES_AFTER_FEW = 4, 5, 8
# In major units. Less is not worth a person's time.
LEAST_EXCESS = 500
SETTLED = "CASE WHEN source <> 'document' OR is_released THEN gross_minor END"
# The usual amount moves as bills come, so it is in the sentence alone, which a release does not cover.
UNUSUAL_AMOUNT = rule(
    "unusual_amount",
    f"""gross_minor > usual_minor * if(bill_count >= {MANY_BILLS}, {TIMES_AFTER_MANY}, {TIMES_AFTER_FEW})
        AND gross_minor - usual_minor >= {LEAST_EXCESS} * {SCALE}""",
    detail=f"""concat('It has no order, and is for ', gross_minor DIV usual_minor, ' times the ', currency, ' ',
        format_number(double({major("usual_minor")}), int(currency_digits)), ' that this supplier usually bills')""",
    field="'gross'",
)


def unusual_amount_findings(invoices: DataFrame, check: DataFrame, ordered: DataFrame | None) -> list[DataFrame]:
    """The usual is the most that was exported, posted or released. Before any is, the top quarter is left out.

    `ordered` are the entries that cite an order; None where the company has no orders table.
    """
    bills = check.where("gross_minor > 0 AND export_entry IS NULL AND NOT (is_rejected OR is_copy OR is_posted)")
    decided = invoices.where("values_are_released OR hold_reason IS NOT NULL")
    undisputed = pick(decided, "entry", is_released="values_are_released").join(bills, "entry", "right")
    usual = grouped(
        undisputed.where("is_released IS NOT FALSE"),
        "party currency",
        settled_count=f"count({SETTLED})",
        most=f"max({SETTLED})",
        amounts="collect_list(gross_minor)",
    ).transform(
        pick,
        "party currency",
        bill_count="if(most IS NULL, size(amounts) - 1, settled_count)",
        usual_minor="coalesce(most, get(sort_array(amounts, false), int(greatest(size(amounts) DIV 4, 1))))",
    )
    tested = bills.where("source = 'document'")
    tested = (
        tested.where("(size(po_ids) > 0) IS NOT TRUE") if ordered is None else tested.join(ordered, "entry", "anti")
    )
    beside = usual.join(tested, ["party", "currency"])
    return [findings(derive(beside, currency_digits=digits_of("currency")), UNUSUAL_AMOUNT)]
