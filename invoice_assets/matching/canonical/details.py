"""One row per document and part, whatever its source, with people's decisions and corrections."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from invoice_assets.matching.expressions import columns, named, stack
from invoice_assets.model.changes import Corrections
from invoice_assets.model.corrections import apply_corrections
from invoice_assets.model.engine import ddl, spark_schema
from invoice_assets.model.invoice_rows import invoice_from_row, invoice_to_row
from invoice_assets.model.published_tables import INVOICE_DETAILS

# Page 0 stands for a whole file, which is how an unreadable one is rejected or keyed in. Pages set aside count,
# as a later version may let another copy stand for them all.
OVERLAPS = """
    first_page = 0 OR bound_first = 0
    OR greatest(first_page, bound_first) <= least(last_page, bound_last)
    OR exists(set_aside, each -> greatest(each.first_page, bound_first) <= least(each.last_page, bound_last))
"""
WHOLE_FILE = {"part": "1L", "first_page": "0L", "last_page": "0L"}


def stated_invoices(documents: DataFrame, extracted: DataFrame, structured: DataFrame) -> DataFrame:
    """The columns of `invoice_details`, before corrections."""
    read = (
        documents.select("document_id", "sha256", *named(intake_error="error"))
        .join(extracted, "sha256", "left")
        .withColumns(
            columns(
                error="coalesce(intake_error, error, CASE WHEN part IS NULL THEN 'Nothing was read from it' END)",
                **{name: f"coalesce({name}, {value})" for name, value in WHOLE_FILE.items()},
            )
        )
    )
    keyed = structured.select(
        *("document_id", "sha256", "supplier_name", "supplier_tax_id", "invoice_id", "invoice_date", "currency"),
        *named(
            document_type="CASE WHEN gross_amount < 0 THEN 'credit_note' ELSE 'invoice' END",
            gross="gross_amount",
            payable="gross_amount",
            error="problem",
            **WHOLE_FILE,
        ),
    )
    return stack(read, keyed).select(*INVOICE_DETAILS.names)


def corrected_invoices(stated: DataFrame, decisions: DataFrame) -> DataFrame:
    """Only the few corrected rows pass through Python, where the one check of totals lives."""
    corrections = decisions.where("corrections <> '{}'").select(
        "document_id", "first_page", "last_page", "corrections", *named(bytes_key="coalesce(sha256, '')")
    )
    binding = ["document_id", "bytes_key", "first_page", "last_page"]
    stated = stated.withColumns(columns(bytes_key="coalesce(sha256, '')"))
    corrected = stated.join(corrections, binding).mapInArrow(_correct, ddl(spark_schema(INVOICE_DETAILS)))
    return stated.join(corrections, binding, "anti").select(*INVOICE_DETAILS.names).unionByName(corrected)


def circumstances(details: DataFrame, documents: DataFrame, structured: DataFrame, decisions: DataFrame) -> DataFrame:
    """Each part's place in the order of arrival, what is known of it beforehand, and the decisions in force."""
    known = stack(
        documents.drop("sha256", "file", "error"),
        structured.select(
            "document_id", "arrival", "arrived_on", *named(intake_supplier_id="supplier_id", intake_po_id="po_id")
        ),
    )
    placed = (
        details.select("document_id", "part", "invoice_date")
        .join(known, "document_id")
        .withColumns(columns(entry="row_number() OVER (ORDER BY arrival, invoice_date NULLS LAST, document_id, part)"))
        .drop("invoice_date")
    )
    return placed.join(_decisions_in_force(details, decisions), ["document_id", "part"], "left")


def bound_to(parts: DataFrame, records: DataFrame) -> DataFrame:
    """Pairs each part with the decisions or exports of the same bytes whose pages overlap its own."""
    records = records.withColumnsRenamed({"first_page": "bound_first", "last_page": "bound_last"})
    same_bytes = columns(sha256="coalesce(sha256, '')")
    return (
        parts.withColumns(same_bytes).join(records.withColumns(same_bytes), ["document_id", "sha256"]).where(OVERLAPS)
    )


def _decisions_in_force(details: DataFrame, decisions: DataFrame) -> DataFrame:
    """A rejection follows the pages when a file is split anew. Every other decision was about what was shown."""
    parts = details.select("document_id", "part", "sha256", "first_page", "last_page", "set_aside")
    is_exact = "first_page = bound_first AND last_page = bound_last"
    bound = bound_to(parts, decisions).withColumns(columns(is_exact=is_exact))
    rejections = (
        bound.where("is_rejected")
        .groupBy("document_id", "part")
        .agg(*named(is_rejected="bool_or(is_rejected)", rejected_at_arrival="max(rejected_at_arrival)"))
    )
    exact = bound.where("is_exact").select(
        *("document_id", "part", "corrections", "released_values", "released_holds", "distinct_from"),
        F.col("supplier_id").alias("chosen_supplier_id"),
    )
    return exact.join(rejections, ["document_id", "part"], "full")


def _correct(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        yield from INVOICE_DETAILS.from_rows(map(_corrected_row, batch.to_pylist())).to_batches()


def _corrected_row(row: dict[str, Any]) -> dict[str, Any]:
    invoice = apply_corrections(invoice_from_row(row), Corrections.model_validate_json(row["corrections"]))
    return invoice_to_row(invoice, row["sha256"]) | {name: row[name] for name in ("document_id", "page_views")}
