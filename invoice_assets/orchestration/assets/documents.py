"""From the inbox to what each document says."""

from dataclasses import asdict, replace

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import functions as F

from invoice_assets.evaluation.gold_check import gold_differences_of
from invoice_assets.extraction.version import EXTRACTOR_VERSION
from invoice_assets.intake.documents import take_in_documents
from invoice_assets.intake.downloads import download, load_sources
from invoice_assets.intake.remembering import structured_ids
from invoice_assets.model import document_tables as tables
from invoice_assets.orchestration import stages
from invoice_assets.orchestration.resources import LockedCompany
from invoice_assets.orchestration.step import Step
from invoice_assets.orchestration.table_assets import table_asset
from invoice_assets.records.arrivals import documents_digest, open_arrival
from invoice_assets.records.decisions import decided_documents
from invoice_assets.records.originals import original_path
from invoice_assets.storage.tables import StoredTable


def _fetched(resource: LockedCompany) -> list[bool]:
    company = resource.survey.company
    return [original_path(company, source.sha256).exists() for source in load_sources(company)]


@table_asset(tables.DOWNLOADED_DOCUMENTS, group="documents", reads=["sources.json"], state=_fetched)
def downloaded_documents(step: Step) -> pa.Table:
    sources = load_sources(step.company)
    fetched = [
        download(step.company, each, step.settings.limits)
        for each in step.progress(sources, "Downloading", len(sources))
    ]
    step.is_final = not any(each.error for each in fetched)
    return tables.DOWNLOADED_DOCUMENTS.from_rows(map(asdict, fetched))


@table_asset(
    tables.DOCUMENTS, group="documents", reads=["documents"], state=lambda its: documents_digest(its.survey.company)
)
def documents(step: Step, downloaded_documents: pa.Table, mailbox: pa.Table, intake: pa.Table) -> pa.Table:
    rows = take_in_documents(
        step.company,
        step.settings,
        open_arrival(step.company),
        inbox=step.survey.inbox,
        downloads=downloaded_documents,
        messages=mailbox,
        intake=intake,
        decided_ids=decided_documents(step.company),
        other_ids=set(structured_ids(step.company).to_pylist()),
    )
    step.is_final = not rows["sha256"].null_count
    return rows


@table_asset(tables.OCR_LINES, group="documents", reads=["reading settings"])
def ocr_lines(step: Step, documents: StoredTable) -> StoredTable:
    rows = documents.arrow(["sha256", "error"])
    return stages.read(
        step, set(rows["sha256"].filter(pc.is_null(rows["error"])).to_pylist()), step.survey.read_options
    )


@table_asset(
    tables.EXTRACTED_INVOICES,
    tables.DOCUMENT_ELEMENTS,
    group="documents",
    reads=["company settings"],
)
def extracted_invoices(step: Step, ocr_lines: StoredTable, documents: StoredTable) -> list[StoredTable]:
    extractions, spark = stages.extract(step, ocr_lines, EXTRACTOR_VERSION), step.workspace.spark
    blocks = extractions.frame(spark).select("sha256", F.explode("elements").alias("block")).select("sha256", "block.*")
    return [
        replace(extractions, table=tables.EXTRACTED_INVOICES),
        step.workspace.write(tables.DOCUMENT_ELEMENTS, documents.frame(spark).join(blocks, "sha256")),
    ]


@table_asset(tables.GOLD_DIFFERENCES, group="documents", reads=["answer keys"])
def gold_differences(step: Step, documents: StoredTable, extracted_invoices: StoredTable) -> pa.Table:
    return gold_differences_of(step.company.gold, documents, extracted_invoices)


ASSETS = (downloaded_documents, documents, ocr_lines, extracted_invoices, gold_differences)
