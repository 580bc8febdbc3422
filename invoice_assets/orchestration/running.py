"""Running the asset graph from a command."""

import gc
from contextlib import nullcontext, suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from invoice_assets.model.company import Company
from invoice_assets.model.errors import MachineError
from invoice_assets.model.limits import OcrMode
from invoice_assets.publishing.freshness import RECORDS, Survey, locked_survey
from invoice_assets.publishing.generations import Generation, current_generation, last_generation, link_latest
from invoice_assets.publishing.verification import MixedTablesError
from invoice_assets.reading.workers import started_ahead
from invoice_assets.storage.tables import MissingTableError

if TYPE_CHECKING:
    import dagster as dg

# A failure is raised to the caller, so Dagster's own account of it would only repeat it.
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
# The first reader and the first extractor load these on another core, while this process loads Dagster.
WORKERS_NEED = (
    ("invoice_assets.reading.document", "invoice_assets.reading.pdf.pages"),
    ("invoice_assets.extraction.rows", "invoice_assets.extraction.layout.vocabulary:vocabulary"),
)


def run_company(company: Company, ocr: OcrMode | None = None) -> Generation:
    """Dagster takes a second to import, so it is left alone where the report is current."""
    with locked_survey(company, ocr) as survey:
        last = last_generation(company)
        changed = survey.changed_since(last) if last and last.is_final else None
        if last and changed == [] and last.table_dates == survey.table_dates and last.is_whole_and_todays:
            link_latest(company, last)
            return last
        if changed and set(changed) <= set(RECORDS):
            with suppress(MissingTableError, MixedTablesError):
                return _execute(company, ocr, is_for_records=True)
        with started_ahead(*WORKERS_NEED) if changed and "documents" in changed else nullcontext():
            return _execute(company, ocr, is_for_records=False)


def warm_up(company: Company) -> None:
    """Loads all that a run needs, by a run in which every table is reused."""
    from invoice_assets.model.engine import spark_session

    with spark_session() as spark:
        spark.range(1).toArrow()
    last = current_generation(company)
    if not Survey(company, last.ocr).changed_since(last):
        _execute(company, last.ocr, is_for_records=True)
    gc.freeze()  # or each run would pause to search all that was loaded for garbage


def _execute(company: Company, ocr: OcrMode | None, *, is_for_records: bool) -> Generation:
    from pyspark.errors import PySparkException

    from invoice_assets.orchestration.naming import NO_FETCHING

    job = _job(company, ocr, is_for_records)
    try:
        job.execute_in_process(run_config=QUIET, instance=_scratch_instance(), tags=NO_FETCHING)
    except PySparkException as error:
        cause = str(error).strip().rpartition("\n")[2]
        raise MachineError(f"The engine failed, and nothing was published: {cause}") from error
    return current_generation(company)


@lru_cache(2)
def _job(company: Company, ocr: OcrMode | None, is_for_records: bool) -> "dg.JobDefinition":
    """A decision or an export needs only the assets that follow from it."""
    import dagster as dg

    from invoice_assets.orchestration.graph import company_definitions
    from invoice_assets.orchestration.naming import JOB, Naming

    definitions = company_definitions(company, Naming(), ocr=ocr, shows_bar=True)
    if is_for_records:
        subset = dg.define_asset_job("after_records", dg.AssetSelection.groups("records").downstream())
        return dg.Definitions.merge(definitions, dg.Definitions(jobs=[subset])).resolve_job_def(subset.name)
    return definitions.resolve_job_def(JOB)


@cache
def _scratch_instance() -> "dg.DagsterInstance":
    """Nobody reads the events of a command's run, and storing and seeking them would be a third of its time."""
    import dagster as dg

    instance = dg.DagsterInstance.ephemeral()
    instance.handle_new_event = lambda *events, **options: None  # type: ignore[method-assign]
    instance.get_asset_records = lambda *keys, **options: []  # type: ignore[method-assign]
    instance.fetch_observations = lambda *filters, **options: dg.EventRecordsResult([], "", False)  # type: ignore[method-assign]
    return instance
