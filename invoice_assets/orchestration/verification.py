"""What must be true of a run's tables. Each function names what is wrong, so no names is a pass."""

from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from invoice_assets.extraction.evaluation import wrong_fields
from invoice_assets.extraction.gold import Answer
from invoice_assets.matching.workspace import Workspace
from invoice_assets.model import published_tables as published
from invoice_assets.model.document_tables import DOCUMENTS, EXTRACTED_INVOICES
from invoice_assets.model.input_tables import PURCHASE_ORDERS, STRUCTURED_INVOICES, SUPPLIERS
from invoice_assets.model.invoice_rows import invoice_from_row
from invoice_assets.model.schema import Table

NAMED_AT_MOST = 20
KEYED_TABLES = (
    SUPPLIERS,
    PURCHASE_ORDERS,
    published.RECONCILIATION,
    published.INVOICES,
    published.INVOICE_LINES,
    published.PO_BALANCES,
)


def uncovered_inputs(workspace: Workspace) -> list[str]:
    """Every part of every document, and every structured invoice, must have exactly one row."""
    parts = workspace.read(EXTRACTED_INVOICES).select("sha256", "part")
    given = (
        workspace.read(DOCUMENTS)
        .join(parts, "sha256", "left")
        .select("document_id", F.coalesce("part", F.lit(1)).alias("part"))
        .union(workspace.read(STRUCTURED_INVOICES).select("document_id", F.lit(1)))
    )
    rows = workspace.read(published.RECONCILIATION).select("document_id", "part")
    counts = (
        given.withColumn("is_row", F.lit(0))
        .union(rows.withColumn("is_row", F.lit(1)))
        .groupBy("document_id", "part")
        .agg(F.sum(1 - F.col("is_row")).alias("inputs"), F.sum("is_row").alias("rows"))
    )
    wrong = counts.where("inputs <> 1 OR rows <> 1").limit(NAMED_AT_MOST).collect()
    return [f"{row.document_id} part {row.part} has {row.inputs} inputs and {row.rows} rows" for row in wrong]


def repeated_keys(workspace: Workspace) -> list[str]:
    repeats = reduce(DataFrame.union, (_repeats(workspace, table) for table in KEYED_TABLES))
    return [f"{row.name} repeats the key {row.key}" for row in repeats.limit(NAMED_AT_MOST).collect()]


def gold_differences(workspace: Workspace, answers: list[Answer]) -> list[str]:
    if not answers:
        return []
    named = workspace.read(DOCUMENTS).where(F.col("document_id").isin([answer.document_id for answer in answers]))
    rows = named.select("document_id", "sha256").join(workspace.read(EXTRACTED_INVOICES), "sha256").toArrow()
    found = {(row["document_id"], row["part"]): invoice_from_row(row) for row in rows.to_pylist()}
    return [
        f"{answer.document_id} part {answer.part}: {wrong.field} is {wrong.found}, but gold has {wrong.expected}"
        for answer in answers
        for wrong in wrong_fields(answer, found.get((answer.document_id, answer.part)))
    ]


def _repeats(workspace: Workspace, table: Table) -> DataFrame:
    # A bad row whose key could not be read joins with nothing.
    keyed = workspace.read(table).where(F.col(table.key[0]).isNotNull())
    key = F.concat_ws(", ", *(F.col(name).cast("string") for name in table.key))
    repeated = keyed.groupBy(*table.key).count().where("count > 1")
    return repeated.select(F.lit(table.name).alias("name"), key.alias("key"))
