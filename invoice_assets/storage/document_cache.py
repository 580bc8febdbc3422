"""Results kept by file digest, so that a run costs only what is new."""

import hashlib
import io
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import pyarrow as pa
import pyarrow.parquet as pq

from invoice_assets.model.schema import Table
from invoice_assets.storage.urls import is_local, locate, write_url

# Small segments are merged up to about this size, once there are more of them than this.
SEGMENT_BYTES = 8_000_000
SMALL_SEGMENTS_KEPT = 4
# Small, so that a few files' rows can be read without the rest.
ROW_GROUP_SIZE = 2000


@dataclass(frozen=True)
class Segment:
    url: str
    size: int
    keys: frozenset[str]


@dataclass(frozen=True)
class DocumentCache:
    """A folder of Parquet segments, each named by the digest of its bytes. One holds all the rows of a file.

    Workers add segments as they go, so a killed run keeps what it finished.
    """

    parent_url: str
    table: Table
    key: str
    """Everything but a file's bytes that the rows depend on."""

    @property
    def url(self) -> str:
        digest = hashlib.sha256(f"{self.key} {self.table.schema}".encode()).hexdigest()
        return f"{self.parent_url}/{self.table.name}/{digest[:16]}"

    def add(self, rows: pa.Table) -> Segment:
        pq.write_table(
            rows, buffer := io.BytesIO(), compression="zstd", write_statistics=False, row_group_size=ROW_GROUP_SIZE
        )
        content = buffer.getvalue()
        write_url(url := f"{self.url}/{_segment_name(content)}", content)
        return Segment(url, len(content), segment_keys(url))

    def segments(self, checked: Collection[Segment] = ()) -> list[Segment]:
        """The sound ones. The rest are deleted, so that their files are worked on again."""
        known = {segment.url: segment for segment in checked}
        filesystem, folder = locate(self.url)
        sound, keys = [], set[str]()
        # Largest first: a kill during a merge leaves the merged segment beside those that it replaces.
        for path, info in sorted(filesystem.find(folder, detail=True).items(), key=lambda item: -item[1]["size"]):
            url = f"{self.url}/{path.rpartition('/')[2]}"
            segment = known.get(url) or self._open(url, info["size"])
            if segment and keys.isdisjoint(segment.keys):
                sound.append(segment)
                keys |= segment.keys
            else:
                filesystem.rm_file(path)
        return sound

    def compact(self, segments: list[Segment]) -> list[Segment]:
        small = [segment for segment in segments if segment.size < SEGMENT_BYTES / 2]
        if len(small) <= SMALL_SEGMENTS_KEPT:
            return segments
        large = [segment for segment in segments if segment.size >= SEGMENT_BYTES / 2]
        return large + [self._merge(group) for group in _groups(small)]

    def drop_other_keys(self) -> None:
        filesystem, folder = locate(self.url)
        with suppress(FileNotFoundError):
            for other in filesystem.ls(folder.rpartition("/")[0], detail=False):
                if other != folder:
                    filesystem.rm(other, recursive=True)

    def _open(self, url: str, size: int) -> Segment | None:
        filesystem, path = locate(url)
        # An object store checks its own bytes, and fetching them all on each run would cost more than the run.
        if is_local(url) and not url.endswith(f"/{_segment_name(filesystem.cat_file(path))}"):
            return None
        try:
            return Segment(url, size, segment_keys(url))
        except (pa.ArrowInvalid, KeyError):
            return None

    def _merge(self, group: list[Segment]) -> Segment:
        if len(group) == 1:
            return group[0]
        merged = self.add(pa.concat_tables(read_segment(segment.url) for segment in group))
        for filesystem, path in (locate(segment.url) for segment in group):
            filesystem.rm_file(path)
        return merged


def missing_keys(wanted: Collection[str], segments: list[Segment]) -> set[str]:
    return set(wanted).difference(*(segment.keys for segment in segments))


def _groups(segments: list[Segment]) -> Iterator[list[Segment]]:
    group, size = [], 0
    for segment in segments:
        group.append(segment)
        size += segment.size
        if size >= SEGMENT_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


@lru_cache(maxsize=256)
def segment_keys(url: str) -> frozenset[str]:
    """A segment is named by its bytes, so this holds for good."""
    filesystem, path = locate(url)
    with filesystem.open(path, "rb") as file:
        groups = pq.ParquetFile(file, read_dictionary=["sha256"]).read(["sha256"])["sha256"].chunks
    return frozenset(key for group in groups for key in group.dictionary.to_pylist())


def read_segment(url: str) -> pa.Table:
    filesystem, path = locate(url)
    return pq.ParquetFile(pa.BufferReader(filesystem.cat_file(path))).read()


def _segment_name(content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}.parquet"
