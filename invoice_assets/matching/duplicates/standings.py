"""Each bill's place among its twins: which is the original, and which are posted."""

from pyspark.sql import DataFrame

from invoice_assets.matching.duplicates.bills import CITED_BILL, MOST_ENTRIES
from invoice_assets.matching.expressions import derive, first_by, grouped, pick, prefixed

# Added to the entry of a bill that is neither exported nor posted, which puts it after all those that are.
UNSETTLED = MOST_ENTRIES
IS_TWIN = "likeness IN ('bytes', 'number')"
RANK = f"""CASE WHEN source <> 'document' THEN entry WHEN batch IS NOT NULL THEN export_entry
    WHEN is_posted THEN entry ELSE entry + {UNSETTLED} END"""
KEPT = """entry source document_id part bill is_credit is_rejected batch export_entry
    po_ids currency gross_minor net_minor party po_required"""


def standings(bills: DataFrame, links: DataFrame) -> DataFrame:
    """The rows of `duplicate_check`."""
    posted = links.where(f"{IS_TWIN} AND other_source = 'register' AND entry > 0")
    posted = pick(posted, "entry", is_posted="true").distinct()
    ranked = derive(posted.join(pick(bills, KEPT), "entry", "right"), is_posted="is_posted IS NOT NULL", rank=RANK)
    earliest = "min(CASE WHEN {} THEN other_rank END)".format
    twins = (
        links.where(f"{IS_TWIN} AND other_source <> 'register'")
        .join(prefixed(ranked, "other", "entry rank is_rejected document_id"), "other_entry")
        .transform(
            grouped,
            "entry",
            original="min_by(other_document_id, CASE WHEN entry > 0 AND NOT other_is_rejected THEN other_rank END)",
            live=earliest("NOT other_is_rejected"),
            # A rejected document still tells which lines the register's bill used. One for another amount does not.
            same=f"coalesce({earliest('same_gross AND NOT other_is_rejected')}, {earliest('same_gross')})",
            any="min(other_rank)",
        )
    )
    return derive(
        ranked.join(twins, "entry", "left").join(_cited_invoices(bills), "entry", "left"),
        duplicate_of="""CASE WHEN source = 'document' AND batch IS NULL AND live IS NOT NULL
            AND (live < rank OR is_rejected) THEN original END""",
        # The rank of a posted document is its entry, and that of an exported one is its export's.
        borne_by="CASE WHEN source = 'register' THEN if(size(po_ids) > 0, same, coalesce(live, any)) END",
        po_ids="CASE WHEN size(po_ids) > 0 THEN po_ids ELSE other_po_ids END",
        is_copy="duplicate_of IS NOT NULL",
    )


def _cited_invoices(bills: DataFrame) -> DataFrame:
    credits = pick(bills.where("is_credit AND cited_number IS NOT NULL"), "entry", other_bill=CITED_BILL)
    invoices = prefixed(bills.where("NOT is_credit"), "other", "bill is_rejected invoice_date entry po_ids")
    best = "other_is_rejected, coalesce(size(other_po_ids), 0) = 0, other_invoice_date DESC, other_entry"
    cited = first_by(credits.join(invoices, "other_bill"), "entry", best)
    return pick(cited, "entry other_po_ids", cited_bill="other_bill")
