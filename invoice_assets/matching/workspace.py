"""Where one run's tables are kept between its steps."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePosixPath

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from invoice_assets.matching.expressions import ddl
from invoice_assets.model.engine import spark_schema
from invoice_assets.model.schema import Table
from invoice_assets.model.settings import Settings
from invoice_assets.model.storage import locate

# Sail reads a file's row groups in parallel, but never splits one.
ROW_GROUP_SIZE = 100_000
# These files last for one run. Written like this they take half the time.
QUICK_PARQUET = {"compression": "snappy", "dictionary_enabled": "false", "statistics_enabled": "none"}
BACKGROUND_WRITERS = 2


@dataclass
class Workspace:
    """A folder, new for each run, with a sub-folder of Parquet for each table. A table is stored only once."""

    spark: SparkSession
    settings: Settings
    url: str
    """As `Path.as_uri()` gives it, or `s3://bucket/prefix`."""
    present: frozenset[str] = frozenset()
    """Names of the optional tables that the company has."""
    _links: dict[str, list[str]] = field(default_factory=dict, init=False)

    def has(self, table: Table) -> bool:
        return table.name in self.present

    def read(self, table: Table) -> DataFrame:
        """A table that was never stored is empty, as Sail writes nothing for a frame without rows."""
        schema, files = spark_schema(table), self.files(table)
        return self.spark.read.schema(ddl(schema)).parquet(*files) if files else self._empty(schema)

    def write(self, table: Table, frame: DataFrame) -> None:
        declared = [F.col(column.name).cast(column.dataType).alias(column.name) for column in spark_schema(table)]
        self._store(table.name, frame.select(*declared))

    @contextmanager
    def background(self) -> Iterator[Callable[[Table, DataFrame], None]]:
        """Gives a `write` that returns at once, as Sail plans a query on one core. Leaving the block waits for all."""
        writes: list[Future[None]] = []
        with ThreadPoolExecutor(BACKGROUND_WRITERS) as threads:
            yield lambda table, frame: writes.append(threads.submit(self.write, table, frame))
        for write in writes:
            write.result()

    def keep(self, name: str, frame: DataFrame) -> DataFrame:
        """Computes a frame once for its several uses: Sail has no cache."""
        self._store(name, frame)
        files = self._stored(name)
        # Asking Sail for the schema would have it work through the whole plan again.
        return self.spark.read.parquet(*files) if files else self._empty(frame.schema)

    def link(self, table: Table, urls: Sequence[str]) -> None:
        """From now on the table is read from these Parquet files."""
        self._links[table.name] = list(urls)

    def put(self, table: Table, rows: pa.Table) -> None:
        filesystem, folder = locate(self._folder(table.name))
        filesystem.makedirs(folder, exist_ok=True)
        declared = rows.select(table.names).cast(table.schema)
        with filesystem.open(f"{folder}/rows.parquet", "wb") as file:
            # Told by statistics that a column has one value, Sail puts a constant for it, on which its xxhash64 panics.
            pq.write_table(declared, file, row_group_size=ROW_GROUP_SIZE, write_statistics=False)

    def fetch(self, table: Table) -> pa.Table:
        """The rows are in no particular order."""
        pieces = [table.schema.empty_table()]
        for url in self.files(table):
            filesystem, path = locate(url)
            with filesystem.open(path, "rb") as file:
                pieces.append(pq.ParquetFile(file).read(table.names).cast(table.schema))
        return pa.concat_tables(pieces)

    def files(self, table: Table) -> list[str]:
        """URLs of the table's Parquet files."""
        return self._links.get(table.name) or self._stored(table.name)

    def _empty(self, schema: StructType) -> DataFrame:
        """The limit tells the planner that there are no rows, so it drops whatever is joined to them."""
        return self.spark.read.schema(ddl(schema)).parquet(self._folder("nothing")).limit(0)

    def _store(self, name: str, frame: DataFrame) -> None:
        frame.write.options(**QUICK_PARQUET).parquet(self._folder(name))

    def _stored(self, name: str) -> list[str]:
        filesystem, path = locate(folder := self._folder(name))
        return [folder + PurePosixPath(file).name for file in filesystem.find(path) if file.endswith(".parquet")]

    def _folder(self, name: str) -> str:
        return f"{self.url.rstrip('/')}/{name}/"
