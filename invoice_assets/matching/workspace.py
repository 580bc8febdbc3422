"""Where a step of the rules puts its frames. Sail plans each query on one core, so a step runs two at a time."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import PurePosixPath
from typing import TypeVar

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from invoice_assets.model.engine import read_parquet, spark_schema
from invoice_assets.model.schema import Table
from invoice_assets.storage.tables import ROW_GROUP_SIZE, StoredTable, TableStore
from invoice_assets.storage.urls import is_local, locate

Result = TypeVar("Result")

# Written like this, they take half the time.
QUICK_PARQUET = {
    **{"dictionary_enabled": "false", "statistics_enabled": "none", "write_batch_size": "16384"},
    **{"max_row_group_size": str(ROW_GROUP_SIZE), "data_page_row_count_limit": str(ROW_GROUP_SIZE)},
}
# For these queries, and for others. Further passes of Sail's optimizer cost these more than they save.
ENGINE_SETTINGS = {"optimizer.max_passes": (1, 3), "execution.batch_size": (32_768, 8192)}


@dataclass(frozen=True)
class Workspace:
    spark: SparkSession
    store: TableStore
    second_thread: ThreadPoolExecutor

    def keep(self, *frames: DataFrame) -> DataFrame:
        """Computes frames of the same columns once, for their several uses: Sail has no cache."""
        return (self.keep_any(*frames) or [read_parquet(self.spark, [], frames[0].schema)])[0]

    def keep_any(self, *frames: DataFrame) -> list[DataFrame]:
        """Gives no frame where there are no rows: to tell its schema, Sail would work through the plan again."""
        return [self.spark.read.parquet(*urls)] if (urls := self.spill(*frames)) else []

    def spill(self, *frames: DataFrame) -> list[str]:
        """Gives their files, for `read`. They last only seconds, so they are compressed only to cross a network."""
        compression = "uncompressed" if is_local(self.store.root) else "snappy"
        return self._write_each(frames, f"{self.store.root}/work/{uuid.uuid4().hex}/", compression)

    def read(self, table: Table, urls: Sequence[str]) -> DataFrame:
        """Far cheaper to plan than a union. A column that a file lacks is null."""
        return read_parquet(self.spark, urls, spark_schema(table))

    def write(self, table: Table, *frames: DataFrame) -> StoredTable:
        declared = [F.col(column.name).cast(column.dataType).alias(column.name) for column in spark_schema(table)]
        urls = self._write_each([frame.select(*declared) for frame in frames], self.store.new_folder(table))
        return self.store.of_files(table, urls)

    def meanwhile(self, task: Callable[[], Result]) -> Callable[[], Result]:
        """Gives a function that waits for the result, or does the task itself if it has not begun."""
        future = self.second_thread.submit(task)
        return cache(lambda: task() if future.cancel() else future.result())

    def spill_meanwhile(self, frames: Callable[[], Sequence[DataFrame]]) -> Callable[[], list[str]]:
        return self.meanwhile(lambda: self.spill(*frames()))

    def together(self, *tasks: Callable[[], Result]) -> list[Result]:
        """This thread takes them from the first on, and the second from the last."""
        results = [*map(self.meanwhile, reversed(tasks[1:])), *tasks[:1]]
        return [result() for result in reversed(results)]

    def _write_each(self, frames: Sequence[DataFrame], folder: str, compression: str = "snappy") -> list[str]:
        writes = (partial(_written, each, f"{folder[:-1]}-{index}/", compression) for index, each in enumerate(frames))
        return [url for urls in self.together(*writes) for url in urls]


@contextmanager
def workspace(spark: SparkSession, store: TableStore) -> Iterator[Workspace]:
    """Leaving removes the kept frames, and any that a killed run left."""
    second_thread = ThreadPoolExecutor(1)
    try:
        for name, (ours, _) in ENGINE_SETTINGS.items():
            spark.sql(f"SET datafusion.{name} = {ours}")
        yield Workspace(spark, store, second_thread)
        for name, (_, usual) in ENGINE_SETTINGS.items():
            spark.sql(f"SET datafusion.{name} = {usual}")
    finally:
        second_thread.shutdown(cancel_futures=True)
        filesystem, folder = locate(f"{store.root}/work")
        with suppress(FileNotFoundError):
            filesystem.rm(folder, recursive=True)


def _written(frame: DataFrame, folder: str, compression: str) -> list[str]:
    """Sail writes no file for a frame without rows."""
    frame.write.options(**QUICK_PARQUET, compression=compression).parquet(folder)
    filesystem, path = locate(folder)
    return [folder + PurePosixPath(file).name for file in filesystem.find(path) if file.endswith(".parquet")]
