"""Tables as Parquet that outlives the run. Each has a pointer that names its present files and what they came from."""

import hashlib
import io
import json
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from invoice_assets.model.errors import UserError
from invoice_assets.model.schema import Table
from invoice_assets.storage.files import digest_of
from invoice_assets.storage.urls import is_local, locate, write_url

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

POINTER = "table.json"
# Sail reads a file's row groups in parallel, but never splits one.
ROW_GROUP_SIZE = 100_000


class MissingTableError(UserError):
    def __init__(self, name: str) -> None:
        super().__init__(f"The table {name} has not been materialized, or is damaged. Materialize it first.")


@dataclass(frozen=True)
class Origin:
    """What a table was made from."""

    version: str = ""
    """Changes whenever the rows may have."""
    key: str | None = None
    """Digest of its code and inputs. While that stands, the table is reused; None if it is to be made again anyway."""
    observed: Mapping[str, str] = field(default_factory=dict)
    """Digests of what it read from outside the graph."""
    inputs: Mapping[str, str] = field(default_factory=dict)
    """The version of each table that it took."""


@dataclass(frozen=True)
class StoredTable:
    table: Table
    root: str
    files: Mapping[str, str] = field(hash=False)
    """Each file's digest, by its path below `root`."""
    is_present: bool = True
    """False for a table that the company does not have."""
    origin: Origin = field(default=Origin(), hash=False)

    @property
    def urls(self) -> list[str]:
        return [f"{self.root}/{name}" for name in self.files]

    @cached_property
    def is_sound(self) -> bool:
        with suppress(FileNotFoundError):
            return list(map(_digest, self.urls)) == list(self.files.values())
        return False

    @cached_property
    def row_count(self) -> int:
        return sum(file.metadata.num_rows for file in self._opened())

    def batches(self, columns: Sequence[str] | None = None, size: int = 65_536) -> Iterator[pa.RecordBatch]:
        schema = self._schema(columns)
        for file in self._opened():
            yield from (batch.cast(schema) for batch in file.iter_batches(size, columns=schema.names))

    def arrow(self, columns: Sequence[str] | None = None) -> pa.Table:
        """The rows are in no particular order."""
        return pa.Table.from_batches(self.batches(columns), self._schema(columns))

    def rows_with(self, column: str, values: Sequence[str]) -> pa.Table:
        """In the order of its files. Only the row groups that have any of them are read whole."""
        wanted, found = pa.array(values, pa.string()), [self.table.schema.empty_table()]
        for file in self._opened(read_dictionary=[column]):
            keys = file.read([column])[column]
            places = np.flatnonzero(
                np.concatenate([[], *(pc.is_in(each.dictionary, wanted).take(each.indices) for each in keys.chunks)])
            )
            ends = np.cumsum([file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)])
            rows = file.read_row_groups(np.unique(np.searchsorted(ends, places, "right")).tolist(), self.table.names)
            found.append(rows.filter(pc.is_in(rows[column], wanted)).cast(self.table.schema))
        return pa.concat_tables(found)

    def frame(self, spark: "SparkSession") -> "DataFrame":
        from invoice_assets.model.engine import read_parquet, spark_schema

        return read_parquet(spark, self.urls, spark_schema(self.table))

    def opened(self, kind: Any, spark: Callable[[], "SparkSession"]) -> Any:
        """As the annotation `kind` asks, or else as pyarrow's. If it allows None, that stands for an absent table."""
        from pyspark.sql import DataFrame

        kinds = [each for each in get_args(kind) or [kind] if isinstance(each, type)]
        if not self.is_sound:
            raise MissingTableError(self.table.name)
        if type(None) in kinds and not self.is_present:
            return None
        if any(issubclass(each, DataFrame) for each in kinds):
            return self.frame(spark())
        return self if StoredTable in kinds else self.arrow()

    def _schema(self, columns: Sequence[str] | None) -> pa.Schema:
        return pa.schema(map(self.table.schema.field, columns or self.table.names))

    def _opened(self, **options: Any) -> Iterator[pq.ParquetFile]:
        for filesystem, path in map(locate, self.urls):
            with filesystem.open(path, "rb") as file:
                yield pq.ParquetFile(file, **options)


class TableStore:
    def __init__(self, root: str) -> None:
        """`root` is as `Path.as_uri()` gives it, or `s3://bucket/prefix`."""
        self.root = root.rstrip("/")
        self._filesystem, self._path = locate(self.root)
        self._known: dict[str, StoredTable] = {}

    def find(self, table: Table) -> StoredTable | None:
        """None if it was never stored, or was stored in another schema. Its files may still be damaged."""
        try:
            pointer = json.loads(self._filesystem.cat_file(f"{self._path}/tables/{table.name}/{POINTER}"))
        except (FileNotFoundError, ValueError):
            return None
        if pointer.pop("digest", None) != digest_of(pointer, table.schema):
            return None
        found = StoredTable(table, self.root, pointer["files"], pointer["is_present"], Origin(**pointer["origin"]))
        if self._known.get(table.name) != found:  # the known one remembers that it is sound
            self._known[table.name] = found
        return self._known[table.name]

    def new_folder(self, table: Table) -> str:
        return f"{self.root}/tables/{table.name}/{uuid.uuid4().hex}/"

    def draft(self, table: Table, rows: pa.Table | None) -> StoredTable:
        """None stands for a table that the company does not have. The version is that of the rows alone."""
        if rows is None or not rows.num_rows:
            return StoredTable(table, self.root, {}, rows is not None, Origin(digest_of(rows is None)))
        content = io.BytesIO()
        declared = rows.select(table.names).cast(table.schema).combine_chunks()
        # Told by statistics that a column has one value, Sail puts a constant for it, on which its xxhash64 panics.
        pq.write_table(declared, content, row_group_size=ROW_GROUP_SIZE, write_statistics=False)
        write_url(url := f"{self.new_folder(table)}rows.parquet", content.getvalue())
        return replace(self.of_files(table, [url]), origin=Origin(hashlib.sha256(content.getvalue()).hexdigest()))

    def of_files(self, table: Table, urls: Sequence[str]) -> StoredTable:
        return StoredTable(table, self.root, {url.removeprefix(f"{self.root}/"): _digest(url) for url in urls})

    def commit(self, stored: StoredTable) -> None:
        """The files before last are removed. The last stay, for whoever is reading them."""
        before, folder = self.find(stored.table), f"{self._path}/tables/{stored.table.name}"
        if before == stored:
            return
        pointer = {"files": stored.files, "is_present": stored.is_present, "origin": vars(stored.origin)}
        text = json.dumps(pointer | {"digest": digest_of(pointer, stored.table.schema)})
        write_url(f"{self.root}/tables/{stored.table.name}/{POINTER}", text.encode())
        self._known[stored.table.name] = stored
        kept = {
            POINTER,
            *(PurePosixPath(name).parent.name for name in (*stored.files, *(before.files if before else ()))),
        }
        for path in self._filesystem.ls(folder, detail=False):
            if PurePosixPath(path).name not in kept:
                self._filesystem.rm(path, recursive=True)


def _digest(url: str) -> str:
    """An object store checks its own bytes, and fetching them all on each run would cost more than the run."""
    filesystem, path = locate(url)
    if not is_local(url):
        return str(filesystem.info(path)["size"])
    with filesystem.open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
