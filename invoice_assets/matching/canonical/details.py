"""One row per document and part, whatever its source, with people's decisions and corrections."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from invoice_assets.matching.expressions import derive, fingerprint, grouped, pick, stack
from invoice_assets.model.changes import Corrections
from invoice_assets.model.corrections import apply_corrections
from invoice_assets.model.engine import ddl, spark_schema
from invoice_assets.model.invoice_rows import invoice_from_row, invoice_to_row
from invoice_assets.model.published_tables import INVOICE_DETAILS
from invoice_assets.model.record_tables import BINDING_KEY

# Page 0 stands for a whole file, which is how an unreadable one is rejected or keyed in. Pages set aside count,
# as a later version may let another copy stand for them all.
OVERLAPS = """
    first_page = 0 OR bound_first = 0
    OR greatest(first_page, bound_first) <= least(last_page, bound_last)
    OR exists(set_aside, each -> greatest(each.first_page, bound_first) <= least(each.last_page, bound_last))
"""
SAME_PAGES = "(first_page = bound_first AND last_page = bound_last)"
SAME_FILE = "document_id = bound_id AND sha256 <=> bound_sha256"
WHOLE_FILE = {"part": "1L", "first_page": "0L", "last_page": "0L"}
PRINTED_SENDER = ("supplier_name", "supplier_tax_id", "bank_accounts")


def invoice_details(
    documents: DataFrame, extracted: DataFrame, reread: DataFrame | None, structured: DataFrame, decisions: DataFrame
) -> DataFrame:
    """Corrections are applied in Python, where the one check of totals lives."""
    extracted = derive(extracted, learnt="string(NULL)")
    if reread is not None:
        reread = reread.where("learnt IS NOT NULL").select(*INVOICE_DETAILS.names[1:])
        extracted = stack(reread, extracted.join(reread.select("sha256", "part"), ["sha256", "part"], "anti"))
    stated = derive(
        pick(documents, "document_id sha256", intake_error="error").join(extracted, "sha256", "left"),
        error="coalesce(intake_error, error, CASE WHEN part IS NULL THEN 'Nothing was read from it' END)",
        **{name: f"coalesce({name}, {value})" for name, value in WHOLE_FILE.items()},
    )
    if not structured.isEmpty():
        stated = stack(stated, _keyed_in(structured))
    corrections = _records(decisions.where("corrections <> '{}'"), "corrections")
    if corrections.isEmpty():
        return stated
    beside = corrections.join(stated, F.expr(f"{SAME_FILE} AND {SAME_PAGES}"), "right")
    return beside.select(*INVOICE_DETAILS.names, "corrections").mapInArrow(_correct, ddl(spark_schema(INVOICE_DETAILS)))


def circumstances(details: DataFrame, documents: DataFrame, structured: DataFrame, decisions: DataFrame) -> DataFrame:
    """Each part's place in the order of arrival, what is known of it beforehand, and the decisions in force."""
    known = stack(
        documents.drop("sha256", "file", "error"),
        pick(structured, "document_id arrival arrived_on", intake_supplier_id="supplier_id", intake_po_id="po_id"),
    )
    return derive(
        details.select("document_id", "part", "invoice_date", *PRINTED_SENDER)
        .join(known, "document_id")
        .join(_decisions_in_force(details, decisions), ["document_id", "part"], "left"),
        entry="bigint(row_number() OVER (ORDER BY arrival, invoice_date NULLS LAST, document_id, part))",
        sender=fingerprint(*PRINTED_SENDER[:2], "array_join(bank_accounts, ',')", "intake_supplier_id", "chosen_id"),
    )


def bound_to(parts: DataFrame, records: DataFrame, *names: str, **expressions: str) -> DataFrame:
    """Pairs each part with the decisions or exports of the same bytes whose pages overlap its own."""
    return parts.join(_records(records, *names, **expressions), F.expr(f"{SAME_FILE} AND ({OVERLAPS})"))


def _records(records: DataFrame, *names: str, **expressions: str) -> DataFrame:
    binding = dict(zip(("bound_id", "bound_sha256", "bound_first", "bound_last"), BINDING_KEY, strict=True))
    return pick(records, *names, **binding, **expressions)


def _keyed_in(structured: DataFrame) -> DataFrame:
    return pick(
        structured,
        "document_id sha256 supplier_name supplier_tax_id invoice_id invoice_date currency",
        document_type="CASE WHEN gross_amount < 0 THEN 'credit_note' ELSE 'invoice' END",
        gross="gross_amount",
        payable="gross_amount",
        error="problem",
        **WHOLE_FILE,
    )


def _decisions_in_force(details: DataFrame, decisions: DataFrame) -> DataFrame:
    """A rejection or a hold follows the pages when a file is split anew. Others were about what was shown."""
    exact = ("corrections", "released_values", "released_holds", "chosen_id")
    decided = "corrections released_values released_holds is_rejected rejected_at_arrival hold_reason"
    return grouped(
        bound_to(pick(details, *BINDING_KEY, "part set_aside"), decisions, decided, chosen_id="supplier_id"),
        "document_id part",
        is_rejected="bool_or(is_rejected)",
        rejected_at_arrival="max(CASE WHEN is_rejected THEN rejected_at_arrival END)",
        hold_reason="nullif(array_join(array_sort(collect_list(hold_reason)), '; '), '')",
        is_touched=f"bool_or(is_rejected OR {SAME_PAGES})",
        **{name: f"max(CASE WHEN {SAME_PAGES} THEN {name} END)" for name in exact},
    )


def _correct(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The other rows stay in Arrow."""
    for batch in batches:
        yield batch.filter(batch["corrections"].is_null()).drop_columns("corrections").cast(INVOICE_DETAILS.schema)
        corrected = batch.filter(batch["corrections"].is_valid()).to_pylist()
        yield from INVOICE_DETAILS.from_rows(map(_corrected_row, corrected)).to_batches()


def _corrected_row(row: dict[str, Any]) -> dict[str, Any]:
    invoice = apply_corrections(invoice_from_row(row), Corrections.model_validate_json(row["corrections"]))
    return invoice_to_row(invoice, row["sha256"]) | {
        name: row[name] for name in ("document_id", "page_views", "learnt")
    }
