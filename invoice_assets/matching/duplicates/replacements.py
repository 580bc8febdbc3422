"""Invoices that replace or cite an earlier one, and the credit notes that cancel that one."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from invoice_assets.matching import keys
from invoice_assets.matching.duplicates.bills import CITED_BILL, with_is_distinct
from invoice_assets.matching.expressions import derive, grouped, pick
from invoice_assets.model.engine import ddl

LINKS = pa.schema([("entry", pa.int64()), ("other_entry", pa.int64()), ("likeness", pa.string())])


def replacement_links(bills: DataFrame, decisions: DataFrame) -> list[DataFrame]:
    """From each such invoice to the one that it cites and, where it replaces that one, back.

    One that names none may replace any whose number is its own without a suffix.
    """

    def by_number(rows: DataFrame, numbers: str, **shown: str) -> DataFrame:
        bare = f"transform(array_compact(array({numbers})), each -> {keys.without_prefix('each')})"
        rows = pick(rows, identity="explode_outer(identities)", numbers=bare, **shown)
        return pick(rows, "identity", *shown, number="explode_outer(numbers)")

    invoices = bills.where("NOT is_credit")
    later = invoices.where("source = 'document' AND (cited_number IS NOT NULL OR replacement_notice IS NOT NULL)")
    if later.isEmpty():
        return []
    cited = f"coalesce(cited_number, stem), coalesce({keys.joined_number_key('cited_invoice_id')}, number)"
    later = by_number(later, cited, entry="entry", key="key", has_notice="replacement_notice IS NOT NULL")
    earlier = by_number(invoices, "number, joined_number", other_entry="entry", other_key="key")
    pairs = with_is_distinct(later.join(earlier, ["identity", "number"], "left"), decisions)
    pairs = pick(pairs, "entry other_entry", replaces="has_notice AND is_distinct IS NULL")
    return [pairs.repartition(1).mapInArrow(_links, ddl(from_arrow_schema(LINKS)))]


def cancellations(bills: DataFrame, check: DataFrame) -> DataFrame:
    """Each bill that credit notes cancel: those that cite it or, where none is cited, one for its total."""
    counted = check.where("is_credit AND NOT (is_copy OR is_rejected) AND export_entry IS NULL AND borne_by IS NULL")
    in_order = "row_number() OVER (PARTITION BY series{} ORDER BY {})".format
    sums = (
        pick(counted, "entry", pending="CASE WHEN source = 'document' AND NOT is_posted THEN entry END")
        .join(pick(bills, "entry party currency gross_minor cited_number"), "entry")
        .transform(derive, alone="CASE WHEN cited_number IS NULL THEN entry END")
        .transform(
            grouped, "party currency cited_number alone", sum="sum(gross_minor)", credits="collect_list(pending)"
        )
        .transform(derive, series="xxhash64(party, currency, -sum)", place=in_order(", cited_number", "alone"))
    )
    # Each credit note that cites nothing cancels one invoice of its total, from the first on.
    invoices = (
        pick(bills.where("NOT is_credit AND NOT is_rejected"), "series bill entry")
        .join(pick(bills.where("is_credit"), series="xxhash64(party, currency, -gross_minor)"), "series", "semi")
        .transform(grouped, "series bill", entry="min(entry)")
        .transform(derive, place=in_order("", "entry"))
    )
    return (
        sums.join(invoices, ["series", "place"], "left")
        .transform(derive, bill=f"if(cited_number IS NULL, bill, {CITED_BILL})")
        .where("bill IS NOT NULL")
        .transform(pick, "credits", cancellation="explode(array(bill, xxhash64(bill, series)))")
        .transform(grouped, "cancellation", credits="flatten(collect_list(credits))")
    )


def without_cancelled(lookalikes: DataFrame, holds: DataFrame) -> DataFrame:
    """Drops each hold against an earlier invoice whose credit notes have all cleared."""
    held = pick(holds.where("NOT (was_released AND values_are_released)"), credit="entry")
    waiting = pick(lookalikes, "cancellation", credit="explode(credits)").join(held, "credit", "semi")
    waiting = grouped(waiting, "cancellation", held_credits="count(1)")
    return lookalikes.join(waiting, "cancellation", "left").where("credits IS NULL OR held_credits > 0")


def _links(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """A replacement stands against every earlier version of its bill, however many steps lie between them."""
    rows = [tuple(row.values()) for batch in batches for row in batch.to_pylist()]
    citing = {(entry, other) for entry, other, _ in rows if other not in (None, entry)}
    replacing = {(entry, other) for entry, other, replaces in rows if replaces} & citing
    versions: dict[int, set[int]] = {}
    for pair in replacing:
        family = set(pair).union(*(versions.get(entry, ()) for entry in pair))
        versions |= dict.fromkeys(family, family)
    links = {(entry, other): "cited" for entry, _ in replacing for other in versions[entry] if other < entry}
    links |= {(other, entry): "replacement" for entry, other in replacing} | dict.fromkeys(citing, "cited")
    unknown = [(entry, None, "unknown") for entry in {row[0] for row in rows} - {entry for entry, _ in citing}]
    found = [*((*pair, likeness) for pair, likeness in links.items()), *unknown]
    yield pa.RecordBatch.from_pylist([dict(zip(LINKS.names, link, strict=True)) for link in found], LINKS)
