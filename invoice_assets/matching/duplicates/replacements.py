"""Invoices that replace or cite an earlier one, and the credit notes that cancel that one."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame

from invoice_assets.matching import keys
from invoice_assets.matching.expressions import columns, named, stack
from invoice_assets.matching.findings import finding
from invoice_assets.matching.verdicts import DECIDED, IS_COVERED, VALUES_ARE_RELEASED

FOLLOWS_ANOTHER = """source = 'document' AND NOT is_credit
    AND (cited_number IS NOT NULL OR replacement_notice IS NOT NULL)"""


def replacement_links(bills: DataFrame) -> DataFrame:
    """From each such invoice to the one that it cites and, where it replaces that one, back.

    One that names none may replace any whose number is its own without a suffix.
    """

    def by_number(rows: DataFrame, numbers: str) -> DataFrame:
        return (
            rows.withColumns(columns(identity="explode(identities)"))
            .withColumns(columns(wanted=f"explode(array({numbers}))"))
            .where("wanted IS NOT NULL")
            .withColumns(columns(handle=f"xxhash64(identity, {keys.without_prefix('wanted')})"))
        )

    cited = f"coalesce(cited_number, stem), coalesce({keys.joined_number_key('cited_invoice_id')}, number)"
    later = by_number(bills.where(FOLLOWS_ANOTHER), cited).select(
        "entry", "handle", "key", "distinct_from", "replacement_notice"
    )
    earlier = by_number(bills.where("NOT is_credit"), "number, nullif(joined_number, number)").select(
        "handle", *named(other_entry="entry", other_key="key", other_distinct_from="distinct_from")
    )
    is_distinct = "array_contains(distinct_from, other_key) OR array_contains(other_distinct_from, key)"
    pairs = (
        later.join(earlier, "handle")
        .where("entry <> other_entry")
        .groupBy("entry", "other_entry")
        .agg(
            *named(is_replaced="count(replacement_notice) > 0", is_distinct=f"coalesce(bool_or({is_distinct}), false)")
        )
    )
    return pairs.repartition(1).mapInArrow(_links, "likeness STRING, entry BIGINT, other_entry BIGINT")


def _links(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """A replacement stands against every earlier version of its bill, however many steps lie between them."""
    pairs = [pair for batch in batches for pair in batch.to_pylist()]
    replacing = [
        (each["entry"], each["other_entry"]) for each in pairs if each["is_replaced"] and not each["is_distinct"]
    ]
    versions: dict[int, set[int]] = {}
    for pair in replacing:
        family = set(pair).union(*(versions.get(entry, ()) for entry in pair))
        versions |= dict.fromkeys(family, family)
    links = {(entry, other): "cited" for entry, _ in replacing for other in versions[entry] if other < entry}
    links |= {(other, entry): "replacement" for entry, other in replacing}
    links |= {(each["entry"], each["other_entry"]): "distinct" if each["is_distinct"] else "cited" for each in pairs}
    if links:
        yield pa.RecordBatch.from_pylist(
            [{"likeness": kind, "entry": a, "other_entry": b} for (a, b), kind in links.items()]
        )


def unknown_original_findings(bills: DataFrame, links: DataFrame, cancelled: DataFrame) -> DataFrame:
    """The earlier invoice may have been paid before the company's records begin."""
    known = links.where("likeness IN ('cited', 'distinct')").select("entry")
    return finding(
        bills.where(f"{FOLLOWS_ANOTHER} AND batch IS NULL")
        .join(known, "entry", "anti")
        .withColumns(columns(cited_bill="xxhash64(party, cited_number)"))
        .join(cancelled.select("credits", *named(cited_bill="bill")), "cited_bill", "left"),
        "possible_duplicate",
        detail="""CASE WHEN cited_number IS NULL THEN 'It says "{found}", and the earlier invoice is not known'
            ELSE 'It replaces or cites invoice {found}, which is not known' END""",
        field="'cited_invoice_id'",
        found="coalesce(cited_invoice_id, replacement_notice)",
        credits="credits",
        advice="'If the earlier invoice was never paid, or has been credited, release this one.'",
    )


def cancelled_bills(bills: DataFrame, check: DataFrame) -> DataFrame:
    """Each `bill` and `series` that credit notes cancel: those that cite it or, where none is cited, one for its total.

    `credits` are the entries of those that are neither exported nor posted.
    """
    counted = check.where("is_credit AND NOT is_copy AND export_entry IS NULL AND borne_by IS NULL")
    credits = counted.select(
        "entry", *named(pending="CASE WHEN source = 'document' AND NOT is_posted THEN entry END")
    ).join(bills.where("NOT is_rejected"), "entry")
    cited = (
        credits.where("cited_number IS NOT NULL")
        .groupBy(*named(bill="xxhash64(party, cited_number)"), "party", "currency")
        .agg(*named(total="-sum(gross_minor)", credits="collect_list(pending)"))
        .select("bill", "credits", *named(series="xxhash64(party, currency, total)"))
    )
    # Each such credit note cancels one invoice of that total, from the first on.
    in_order = columns(place="row_number() OVER (PARTITION BY series ORDER BY entry)")
    uncited = credits.where("cited_number IS NULL").select(
        "entry", *named(series="xxhash64(party, currency, -gross_minor)", credits="array_compact(array(pending))")
    )
    invoices = (
        bills.where("NOT is_credit AND NOT is_rejected")
        .join(uncited.select("series"), "series", "semi")
        .groupBy("series", "bill")
        .agg(*named(entry="min(entry)"))
    )
    paired = invoices.withColumns(in_order).join(uncited.withColumns(in_order).drop("entry"), ["series", "place"])
    return stack(cited, paired.select("bill", "credits", "series"))


def without_cancelled(holds: DataFrame, invoices: DataFrame) -> DataFrame:
    """Drops each hold against an earlier invoice whose credit notes have all cleared."""
    decided = invoices.where("gross_minor < 0").select(*DECIDED)
    held_credits = (
        holds.join(decided, "entry")
        .where(f"NOT ({IS_COVERED} AND {VALUES_ARE_RELEASED})")
        .select(*named(credit="entry"))
    )
    waiting = (
        holds.where("size(credits) > 0")
        .select("entry", "hold_digest", *named(credit="explode(credits)"))
        .join(held_credits, "credit", "semi")
    )
    still_held = holds.where("credits IS NOT NULL").join(waiting, ["entry", "hold_digest"], "semi")
    return stack(holds.where("credits IS NULL"), still_held)
