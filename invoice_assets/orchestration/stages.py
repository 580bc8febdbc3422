"""Reading and extraction on the engine. Each works only on the files that its cache lacks."""

from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pyarrow as pa
from pyspark.sql.pandas.types import from_arrow_schema

from invoice_assets.model.document_tables import EXTRACTIONS, OCR_LINES
from invoice_assets.model.limits import ReadOptions
from invoice_assets.orchestration import tasks
from invoice_assets.orchestration.step import Step
from invoice_assets.reading.version import reader_key
from invoice_assets.reading.workers import core_count
from invoice_assets.records.decisions import rejected_files
from invoice_assets.records.originals import original_name, original_path
from invoice_assets.storage.document_cache import DocumentCache, missing_keys, segment_keys
from invoice_assets.storage.faults import FaultLog
from invoice_assets.storage.tables import StoredTable
from invoice_assets.storage.urls import write_url

UPLOAD_THREADS = 16


def read(step: Step, files: Collection[str], options: ReadOptions) -> StoredTable:
    cache = DocumentCache(f"{step.io.store.root}/cache", OCR_LINES, reader_key(options))
    return _filled(step, tasks.Reading(cache, options), files, partial(_shared_originals, step))


def extract(step: Step, ocr_lines: StoredTable, version: int) -> StoredTable:
    """Rows outside the cache of readings tell of a fault, so what is made of them is not cached either."""
    buyer = step.settings.company.buyer
    readings = [f"{ocr_lines.root}/{name}" for name in ocr_lines.files if name.startswith("cache/")]
    segments = {sha256: url for url in readings for sha256 in segment_keys(url)}
    reader = {url.rpartition("/")[0].rpartition("/")[2] for url in readings}
    cache = DocumentCache(f"{step.io.store.root}/cache", EXTRACTIONS, f"{reader} {version} {buyer}")
    # Unlike readings, these are quick to make again, so those of other versions are not worth their space.
    cache.drop_other_keys()
    unread = replace(ocr_lines, files={name: "" for name in ocr_lines.files if not name.startswith("cache/")})
    faults = dict(zip(*unread.arrow(["sha256", "error"]).to_pydict().values(), strict=True))
    task = tasks.Extraction(cache, step.settings.read_options, buyer)
    return _filled(step, task, segments, lambda pending: {sha256: segments[sha256] for sha256 in pending}, faults)


def _filled(
    step: Step,
    task: tasks.Task,
    wanted: Collection[str],
    sources: Callable[[set[str]], Mapping[str, str]],
    earlier_faults: Mapping[str, str] | None = None,
) -> StoredTable:
    """The cache's segments, and a row for each file that met a fault. `sources` gives the URL of each file's input."""
    cache, store = task.cache, step.io.store
    segments, seconds = cache.segments(), task.options.limits.page_seconds
    log = FaultLog(f"{store.root}/cache/faults/{cache.table.name}.json", f"{cache.key} {seconds:g}")
    missing = missing_keys(wanted, segments)
    faults = {key: fault for key, fault in log.resting(rejected_files(step.company)).items() if key in missing}
    if pending := missing - faults.keys():
        outcomes = list(step.progress(_outcomes(step, task, sources(pending)), task.label, len(pending)))
        log.record({each.sha256: each.fault for each in outcomes if each.is_costly})
        faults |= {each.sha256: each.fault for each in outcomes if each.fault}
        segments = cache.segments(checked=segments)
        if lost := missing_keys(pending, segments) - faults.keys():
            raise RuntimeError(
                f"{len(lost)} results are not in {cache.url}. A separate engine needs [storage] url in settings."
            )
    step.metadata |= {"new_files": len(pending), "files_to_retry": len(faults)}
    step.is_final = not faults
    faults |= earlier_faults or {}
    rows = cache.table.from_rows(task.fault_row(sha256, fault) for sha256, fault in sorted(faults.items()))
    urls = [segment.url for segment in cache.compact(segments)]
    return store.of_files(cache.table, [*urls, *store.draft(replace(cache.table, name=task.table_name), rows).urls])


def _outcomes(step: Step, task: tasks.Task, sources: Mapping[str, str]) -> Iterator[tasks.Outcome]:
    engine = step.settings.engine
    parallelism = engine.partitions or core_count()
    # On one machine, a single pool keeps every core busy to the end, however unequal the documents are.
    partitions, workers = (min(parallelism, len(sources)), 1) if engine.url else (1, parallelism)
    files = step.workspace.spark.createDataFrame(pa.table({"sha256": list(sources), "url": list(sources.values())}))
    mapped = files.repartition(partitions).mapInArrow(
        lambda batches: task.run(workers, batches), from_arrow_schema(tasks.OUTCOMES)
    )
    return (tasks.Outcome(*row) for row in mapped.toLocalIterator())


def _shared_originals(step: Step, pending: set[str]) -> dict[str, str]:
    """Where the engine's workers find them."""
    root = step.io.store.root if step.settings.storage.url else step.company.records.as_uri()
    urls = {sha256: f"{root}/{original_name(sha256)}" for sha256 in pending}

    def upload(sha256: str) -> None:
        if (path := original_path(step.company, sha256)).exists():
            write_url(urls[sha256], path.read_bytes())

    if step.settings.storage.url:
        with ThreadPoolExecutor(UPLOAD_THREADS) as threads:
            list(threads.map(upload, pending))
    return urls
