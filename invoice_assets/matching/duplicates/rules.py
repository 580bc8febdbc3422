"""What links mean: which bills are held as duplicates, and in what words."""

from pyspark.sql import DataFrame

from invoice_assets.matching.duplicates.bills import CITED_BILL, with_is_distinct
from invoice_assets.matching.duplicates.recurrence import RECURS, with_beat
from invoice_assets.matching.duplicates.standings import IS_TWIN
from invoice_assets.matching.expressions import derive, first_by, grouped, looked_up, pick, prefixed
from invoice_assets.matching.findings import bad_row, findings, rule
from invoice_assets.model.record_tables import DISPUTED

LIKENESSES = {
    "bytes": "is the same file",
    "number": "has the same supplier and number",
    "document": "was exported under this ID with other values",
    "supplier": "has the same number, and may be from the same supplier",
    "suffix": "has the same total, and a number that differs only by a prefix or a suffix",
    "slip": "has the same total, and a number that differs only by a slip",
    "delivery": "has the same total, for the same delivery",
    "period": "has the same total, for the same period",
    "lines": "has the same total and lines",
    "date": "has the same supplier, total and date",
    "unnumbered": "has the same total and no other date, and one of the two has no number",
    "cited": "is an invoice that this one replaces or cites, and is neither rejected nor credited",
    "replacement": "says that it replaces this one",
}
MAY_BE_ANOTHER_BILL = "likeness IN ('suffix', 'slip', 'period', 'delivery', 'lines', 'date', 'unnumbered')"
IS_REPLACEMENT = "likeness IN ('cited', 'replacement')"
OF_OWN = "entry key invoice_date bill series arrival gross_minor party cited_number cited_invoice_id replacement_notice"
OF_OTHER = "entry source key document_id part invoice_id invoice_date bill series is_rejected rejected_at_arrival batch"
NAMES_OTHER = "other_document_id other_part other_key other_bill"
SPLIT_OFF = rule(
    "needs_review", "true", "Its pages were exported in batch {found}, as part of another invoice", found="split_from"
)


def open_links(bills: DataFrame, links: DataFrame, decisions: DataFrame) -> DataFrame:
    """The links from documents that are not exported, each with what its finding would say."""
    own = pick(bills.where("source = 'document' AND batch IS NULL"), OF_OWN)
    linked = pick(links, "entry other_entry likeness").join(own, "entry")
    other = """CASE WHEN other_source = 'register' THEN 'A bill in the register'
        WHEN other_batch IS NOT NULL THEN concat(other_document_id, ', exported in batch ', other_batch, ',')
        WHEN other_is_rejected THEN other_document_id || ', which was rejected,' ELSE other_document_id END"""
    phrase = looked_up("likeness", LIKENESSES)
    return (
        with_beat(linked, bills)
        .join(_told_apart_from_register(links), ["entry", "other_entry"], "anti")
        .join(prefixed(bills, "other", OF_OTHER), "other_entry", "left")
        .transform(with_is_distinct, decisions)
        .where("is_distinct IS NULL OR likeness IN ('bytes', 'unknown')")
        .transform(
            pick,
            f"entry other_entry likeness other_source other_is_rejected {NAMES_OTHER}",
            is_resent=f"""if(other_rejected_at_arrival = {DISPUTED}, {IS_TWIN} OR other_entry < entry,
                arrival > other_rejected_at_arrival)""",
            recurs=f"{MAY_BE_ANOTHER_BILL} AND likeness <> 'period' AND {RECURS}",
            days_apart="abs(datediff(invoice_date, other_invoice_date))",
            excused_by=f"""CASE WHEN other_is_rejected OR gross_minor < 0 THEN NULL
                WHEN likeness = 'lines' AND NOT (invoice_date <=> other_invoice_date) THEN 'order'
                WHEN {MAY_BE_ANOTHER_BILL} THEN 'receipts' END""",
            cancellation=f"""CASE WHEN likeness = 'unknown' THEN {CITED_BILL}
                WHEN likeness = 'replacement' THEN xxhash64(bill, series)
                WHEN likeness = 'cited' OR {MAY_BE_ANOTHER_BILL} THEN xxhash64(other_bill, other_series) END""",
            # An earlier invoice that is not known may have been paid before the company's records begin.
            detail=f"""CASE WHEN likeness <> 'unknown' THEN concat_ws(' ', {other}, {phrase})
                WHEN cited_number IS NULL THEN 'It says "{{found}}", and the earlier invoice is not known'
                ELSE 'It replaces or cites invoice {{found}}, which is not known' END""",
            found="""CASE WHEN likeness = 'unknown' THEN coalesce(cited_invoice_id, replacement_notice) ELSE
                concat_ws(' dated ', coalesce(other_invoice_id, 'One without a number'), other_invoice_date) END""",
        )
    )


def link_findings(links: DataFrame, check: DataFrame) -> DataFrame:
    """A copy is shown only its original, and the original each of its copies.

    A look-alike is held against an earlier one, or one that was rejected before it came and that it does not cite.
    Rejecting a disputed bill frees none that was held against it.
    """
    hold = f"""CASE WHEN likeness = 'unknown' THEN 'possible_duplicate'
        WHEN other_is_rejected THEN CASE WHEN is_resent AND NOT (is_cited OR likeness = 'replacement')
            AND NOT ({IS_TWIN} AND is_copy) THEN 'possible_duplicate' END
        WHEN {IS_TWIN} THEN CASE WHEN other_source = 'register' THEN 'already_posted'
            WHEN NOT is_copy OR other_document_id = duplicate_of THEN 'duplicate_invoice' END
        WHEN NOT other_is_copy AND ({IS_REPLACEMENT} OR other_rank < rank) THEN 'possible_duplicate' END"""
    advice = "'If the earlier invoice was never paid, or has been credited, release this one.'"
    return (
        derive(links, is_cited="max(likeness = 'cited') OVER (PARTITION BY entry, other_entry)")
        .join(check.select("entry", "rank", "is_copy", "duplicate_of"), "entry")
        .join(prefixed(check, "other", "entry rank is_copy"), "other_entry", "left")
        .transform(derive, hold=hold)
        .where("hold IS NOT NULL AND recurs IS NOT TRUE")
        # An export and its document have one key, and make one finding.
        .transform(first_by, "entry hold other_key", "excused_by DESC NULLS FIRST, other_entry, likeness")
        .transform(
            pick,
            f"entry hold detail found {NAMES_OTHER} days_apart excused_by cancellation",
            field="if(likeness = 'unknown', 'cited_invoice_id', 'invoice_id')",
            expected="CASE WHEN likeness <> 'unknown' THEN 'No bill like it' END",
            advice=f"CASE WHEN likeness = 'unknown' THEN {advice} END",
        )
    )


def bill_findings(bills: DataFrame) -> list[DataFrame]:
    """Of split exports, and of documents that a bad row of the register could be, by whichever cells could be read."""
    bad = pick(
        bills.where("source = 'register' AND problem IS NOT NULL"),
        "problem",
        handle="coalesce('number:' || number, 'total:' || string(gross_minor), party, 'any')",
        other_party="CASE WHEN is_listed THEN party END",
    )
    handles = "concat(array('number:' || number, 'total:' || string(gross_minor), 'any'), identities)"
    documents = pick(bills.where("source = 'document'"), "entry party", handle=f"explode({handles})")
    concerned = bad.join(documents, "handle").where("(other_party = party) IS NOT FALSE")
    split = bills.where("split_from IS NOT NULL AND batch IS NULL")
    return [findings(split, SPLIT_OFF), findings(grouped(concerned, "entry", problem="min(problem)"), bad_row())]


def _told_apart_from_register(links: DataFrame) -> DataFrame:
    """The register has only a total and a date. Where its row's own document shows two bills, they are two."""
    documents = links.where(f"other_source = 'register' AND {IS_TWIN} AND same_gross")
    return (
        pick(links.where("likeness = 'date'"), "entry other_entry")
        .join(pick(documents, "other_entry", document="entry"), "other_entry")
        .join(pick(links, "entry", document="other_entry"), ["entry", "document"], "anti")
    )
