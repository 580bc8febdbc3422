"""What likenesses mean: which bill is the original, which are posted, and which are held."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from invoice_assets.matching.canonical.rules import bad_row
from invoice_assets.matching.duplicates.recurrence import RECURS, with_beat
from invoice_assets.matching.duplicates.replacements import cancelled_bills, unknown_original_findings
from invoice_assets.matching.expressions import columns, named, sql_list, stack
from invoice_assets.matching.findings import finding, gathered

# Added to the entry of a bill that is neither exported nor posted, which puts it after all those that are.
UNSETTLED = 10**12
IS_TWIN = "likeness IN ('bytes', 'number')"
LIKENESSES = {
    "bytes": "is the same file",
    "number": "has the same supplier and number",
    "document": "was exported under this ID with other values",
    "supplier": "has the same number, and may be from the same supplier",
    "suffix": "has the same total, and a number that differs only by a suffix",
    "slip": "has the same total, and a number that differs only by a slip",
    "delivery": "has the same total, for the same delivery",
    "period": "has the same total, for the same period",
    "lines": "has the same total and lines",
    "date": "has the same supplier, total and date",
    "unnumbered": "has the same total and no other date, and one of the two has no number",
    "cited": "is an invoice that this one replaces or cites, and is neither rejected nor credited",
    "replacement": "says that it replaces this one",
}
MAY_BE_ANOTHER_BILL = (
    f"likeness IN ({sql_list(('suffix', 'slip', 'period', 'delivery', 'lines', 'date', 'unnumbered'))})"
)
IS_REPLACEMENT = "likeness IN ('cited', 'replacement')"
SHOWN = ("source", "key", "document_id", "part", "invoice_id", "invoice_date", "gross_minor", "bill", "series")
DECIDED = ("is_rejected", "rejected_at_arrival", "arrival", "batch", "export_entry")


def described_links(bills: DataFrame, links: DataFrame) -> DataFrame:
    """Each link with both its bills, and the rank of each."""
    registered = bills.where("source = 'register'").select(*named(other_entry="entry"))
    posted = links.where(IS_TWIN).join(registered, "other_entry").select("entry").distinct()
    own = bills.select("entry", "po_ids", "currency", *SHOWN, *DECIDED)
    other = bills.select(*named(**{f"other_{name}": name for name in ("entry", *SHOWN, *DECIDED)}))
    return (
        links.join(own, "entry")
        .join(other, "other_entry")
        .join(posted.select("entry", *named(is_posted="true")), "entry", "left")
        .join(posted.select(*named(other_entry="entry", other_is_posted="true")), "other_entry", "left")
        .withColumns(columns(rank=_rank(""), other_rank=_rank("other_")))
    )


def standings(bills: DataFrame, links: DataFrame) -> DataFrame:
    """The rows of `duplicate_check`."""
    twins = links.where(IS_TWIN)
    originals = (
        twins.where("source = 'document' AND other_source <> 'register' AND NOT other_is_rejected")
        .where("batch IS NULL AND (other_rank < rank OR is_rejected)")
        .groupBy("entry")
        .agg(*named(duplicate_of="min(struct(other_rank, other_document_id)).other_document_id"))
    )
    posted = twins.where("source = 'document' AND is_posted").select("entry", "is_posted").distinct()
    # A rejected document still tells which lines the register's bill used. One for another amount does not.
    bearers = (
        twins.where("source = 'register' AND other_source <> 'register'")
        .where("gross_minor = other_gross_minor OR coalesce(size(po_ids), 0) = 0")
        .groupBy("entry")
        .agg(*named(live="min(CASE WHEN NOT other_is_rejected THEN other_rank END)", first="min(other_rank)"))
        # The rank of a posted document is its entry, and that of an exported one is its export's.
        .select("entry", *named(borne_by="coalesce(live, first)"))
    )
    return (
        _with_cited_invoice(bills)
        .join(originals, "entry", "left")
        .join(posted, "entry", "left")
        .join(bearers, "entry", "left")
        .withColumns(columns(is_posted="coalesce(is_posted, false)", is_copy="duplicate_of IS NOT NULL"))
        .withColumns(columns(rank=_rank("")))
    )


def duplicate_findings(bills: DataFrame, links: DataFrame, check: DataFrame) -> DataFrame:
    copies = check.where("is_copy")
    open_links = (
        links.where("source = 'document' AND batch IS NULL AND likeness <> 'distinct'")
        .join(copies.select("entry", "is_copy", "duplicate_of"), "entry", "left")
        .join(copies.select(*named(other_entry="entry", other_is_copy="true")), "other_entry", "left")
    )
    twins = open_links.where(f"{IS_TWIN} AND NOT other_is_rejected").where(
        # A copy is shown only its original, and the original each of its copies.
        "other_source = 'register' OR is_copy IS NULL OR other_document_id = duplicate_of"
    )
    cancelled = cancelled_bills(bills, check)
    held = stack(
        _suspects(bills, open_links, links, cancelled).withColumns(columns(hold="'possible_duplicate'")),
        twins.withColumns(
            columns(hold="CASE WHEN other_source = 'register' THEN 'already_posted' ELSE 'duplicate_invoice' END")
        ),
    )
    split_off = finding(
        bills.where("split_from IS NOT NULL AND batch IS NULL"),
        "needs_review",
        detail="concat('Its pages were exported in batch ', split_from, ', as part of another invoice')",
        found="string(split_from)",
    )
    unknown = unknown_original_findings(bills, links, cancelled)
    return gathered(_worded(held), unknown, split_off, bad_row(_on_bad_register_rows(bills)))


def _rank(side: str) -> str:
    return f"""CASE WHEN {side}source <> 'document' THEN {side}entry
        WHEN {side}batch IS NOT NULL THEN {side}export_entry
        WHEN {side}is_posted THEN {side}entry ELSE {side}entry + {UNSETTLED} END"""


def _with_cited_invoice(bills: DataFrame) -> DataFrame:
    credits = bills.where("is_credit AND cited_number IS NOT NULL").select(
        "entry", *named(bill="xxhash64(party, cited_number)")
    )
    invoices = bills.where("NOT is_credit").select(
        "bill", "is_rejected", "invoice_date", *named(cited_entry="entry", cited_po_ids="po_ids")
    )
    best = "is_rejected, coalesce(size(cited_po_ids), 0) = 0, invoice_date DESC, cited_entry"
    cited = (
        credits.join(invoices, "bill")
        .withColumns(columns(place=f"row_number() OVER (PARTITION BY entry ORDER BY {best})"))
        .where("place = 1")
        .select("entry", "cited_po_ids", *named(cited_bill="bill"))
    )
    return bills.join(cited, "entry", "left").withColumns(
        columns(po_ids="CASE WHEN size(po_ids) > 0 THEN po_ids ELSE cited_po_ids END")
    )


def _suspects(bills: DataFrame, open_links: DataFrame, links: DataFrame, cancelled: DataFrame) -> DataFrame:
    """Links to an earlier look-alike, to one that was rejected before this one came, or between replacements."""
    replaced = links.where("likeness = 'cited' AND other_is_rejected").select("entry", "other_entry")
    suspects = (
        open_links.where(f"""CASE WHEN {IS_REPLACEMENT} THEN NOT other_is_rejected AND other_is_copy IS NULL
            WHEN other_is_rejected THEN arrival > other_rejected_at_arrival
            ELSE NOT {IS_TWIN} AND other_rank < rank AND other_is_copy IS NULL END""")
        .where(f"is_copy IS NULL OR NOT {IS_TWIN}")
        .join(stack(replaced, _told_apart_from_register(links)), ["entry", "other_entry"], "anti")
    )
    earlier = "CASE WHEN likeness = 'replacement' THEN {0} ELSE other_{0} END".format
    return (
        with_beat(suspects, bills)
        .where(f"NOT ({MAY_BE_ANOTHER_BILL} AND likeness <> 'period' AND {RECURS})")
        .withColumns(columns(cancelled=f"xxhash64({earlier('bill')}, {earlier('series')})"))
        .join(cancelled.select("credits", *named(cancelled="xxhash64(bill, series)")), "cancelled", "left")
        .withColumns(
            columns(
                credits=f"CASE WHEN {MAY_BE_ANOTHER_BILL} OR {IS_REPLACEMENT} THEN credits END",
                excused_by=f"""CASE WHEN other_is_rejected OR gross_minor < 0 THEN NULL
                    WHEN likeness = 'lines' AND NOT (invoice_date <=> other_invoice_date) THEN 'order'
                    WHEN {MAY_BE_ANOTHER_BILL} THEN 'receipts' END""",
            )
        )
    )


def _told_apart_from_register(links: DataFrame) -> DataFrame:
    """The register has only a total and a date. Where its row's own document shows two bills, they are two."""
    documents = links.where(f"source = 'register' AND other_source <> 'register' AND {IS_TWIN}").where(
        "gross_minor = other_gross_minor"
    )
    return (
        links.where("likeness = 'date'")
        .select("entry", "other_entry")
        .join(documents.select(*named(other_entry="entry", document="other_entry")), "other_entry")
        .join(links.select("entry", *named(document="other_entry")), ["entry", "document"], "anti")
        .select("entry", "other_entry")
    )


def _worded(held: DataFrame) -> DataFrame:
    """An export and its document have one key, and make one finding."""
    phrase = F.create_map(*(F.lit(text) for pair in LIKENESSES.items() for text in pair))[F.col("likeness")]
    other = """CASE WHEN other_source = 'register' THEN 'A bill in the register'
        WHEN other_batch IS NOT NULL THEN concat(other_document_id, ', exported in batch ', other_batch, ',')
        WHEN other_is_rejected THEN other_document_id || ', which was rejected,' ELSE other_document_id END"""
    first = "OVER (PARTITION BY entry, hold, other_key ORDER BY excused_by DESC NULLS FIRST, other_entry, likeness)"
    return (
        held.withColumns(columns(place=f"row_number() {first}"))
        .where("place = 1")
        .select(
            *("entry", "hold", "other_document_id", "other_part", "other_key", "other_bill", "excused_by", "credits"),
            *named(
                detail=F.concat_ws(" ", F.expr(other), phrase),
                field="'invoice_id'",
                expected="'No bill like it'",
                found="concat_ws(' dated ', coalesce(other_invoice_id, 'One without a number'), other_invoice_date)",
                days_apart="abs(datediff(invoice_date, other_invoice_date))",
            ),
        )
    )


def _on_bad_register_rows(bills: DataFrame) -> DataFrame:
    """Documents that a bad row of the register could be, going by whichever of its cells could be read."""
    bad = bills.where("problem IS NOT NULL").select(
        "problem",
        *named(
            handle="coalesce('number:' || number, 'total:' || CAST(gross_minor AS STRING), party, 'any')",
            bad_party="CASE WHEN is_listed THEN party END",
        ),
    )
    handles = "concat(array('number:' || number, 'total:' || CAST(gross_minor AS STRING), 'any'), identities)"
    documents = bills.where("source = 'document'").select("entry", "party", *named(handle=f"explode({handles})"))
    return (
        bad.join(documents, "handle")
        .where("coalesce(bad_party = party, true)")
        .groupBy("entry")
        .agg(*named(problem="min(problem)"))
    )
