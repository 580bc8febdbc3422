"""The per-file stages on the engine: reading, layout and extraction. Each works only on what its cache lacks."""

from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from invoice_assets.matching.workspace import Workspace
from invoice_assets.model.company import Company
from invoice_assets.model.engine import spark_schema
from invoice_assets.model.limits import ReadOptions
from invoice_assets.model.storage import locate
from invoice_assets.orchestration import tasks
from invoice_assets.orchestration.cache import Cache, Segment, missing_keys
from invoice_assets.reading.workers import core_count
from invoice_assets.records.originals import original_name, original_path

Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]
"""Passes items through, given what is being done to them and how many there are."""

# With fewer files than this, a child process takes longer to start than it saves.
FILES_WORTH_A_PROCESS = 100
UPLOAD_THREADS = 16


@dataclass(frozen=True)
class Filled:
    """A cache once a stage has run."""

    cache: Cache
    segments: list[Segment]
    new_files: int
    faults: dict[str, str]

    @property
    def urls(self) -> list[str]:
        return [segment.url for segment in self.segments]


@dataclass(frozen=True)
class Stages:
    company: Company
    workspace: Workspace
    progress: Progress

    def read(self, cache: Cache, wanted: Collection[str], options: ReadOptions) -> Filled:
        def work(pending: set[str]) -> DataFrame:
            # On one machine, a single pool keeps every core busy to the end, however unequal the documents are.
            is_embedded = self.workspace.settings.engine.url is None
            partitions, workers = (1, self._parallelism) if is_embedded else (self._parallelism, 1)
            task = partial(tasks.read_files, self._share_originals(pending), cache, options, workers)
            return _mapped(self._keys_frame(pending), min(len(pending), partitions), task)

        return self._fill(cache, wanted, "Reading", work)

    def derive(
        self, cache: Cache, wanted: Collection[str], readings: Filled, derive: tasks.Derive, label: str
    ) -> Filled:
        def work(pending: set[str]) -> DataFrame:
            urls = [segment.url for segment in readings.segments if not segment.keys.isdisjoint(pending)]
            stored = self.workspace.spark.read.schema(spark_schema(readings.cache.table)).parquet(*urls)
            frame = stored.join(self._keys_frame(pending), "sha256", "left_semi").select("sha256", "reading")
            task = partial(tasks.derive_from_readings, cache, derive, len(pending) >= FILES_WORTH_A_PROCESS)
            return _mapped(frame, min(len(pending), self._parallelism), task)

        # Unlike readings, these are quick to make again, so those of other versions are not worth their space.
        cache.drop_other_keys()
        return self._fill(cache, set(wanted) - readings.faults.keys(), label, work)

    def _fill(self, cache: Cache, wanted: Collection[str], label: str, work: Callable[[set[str]], DataFrame]) -> Filled:
        segments, faults = cache.segments(), {}
        if pending := missing_keys(wanted, segments):
            outcomes = self.progress(work(pending).toLocalIterator(), label, len(pending))
            faults = {outcome.sha256: outcome.fault for outcome in outcomes if outcome.fault}
            segments = cache.segments()
            if lost := missing_keys(pending, segments) - faults.keys():
                raise RuntimeError(
                    f"{len(lost)} results are not in {cache.url}. A separate engine needs [storage] url in settings."
                )
        return Filled(cache, cache.compact(segments), len(pending), faults)

    @property
    def _parallelism(self) -> int:
        return self.workspace.settings.engine.partitions or core_count()

    def _keys_frame(self, keys: set[str]) -> DataFrame:
        return self.workspace.spark.createDataFrame(pa.table({"sha256": sorted(keys)}))

    def _share_originals(self, pending: set[str]) -> str:
        """The URL under which the engine's workers find them."""
        url = self.workspace.settings.storage.url
        if url is None:
            return self.company.records.as_uri()
        filesystem, folder = locate(url.rstrip("/"))

        def upload(sha256: str) -> None:
            if (path := original_path(self.company, sha256)).exists():
                filesystem.pipe_file(f"{folder}/{original_name(sha256)}", path.read_bytes())

        with ThreadPoolExecutor(UPLOAD_THREADS) as threads:
            list(threads.map(upload, pending))
        return url.rstrip("/")


def _mapped(frame: DataFrame, partitions: int, task: Callable[[Any], Iterator[pa.RecordBatch]]) -> DataFrame:
    # PySpark needs a plain function, not a partial.
    return frame.repartition(partitions).mapInArrow(lambda batches: task(batches), from_arrow_schema(tasks.OUTCOMES))
