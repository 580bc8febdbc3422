"""Published generations: written whole, verified, then made current by swapping one pointer."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.limits import OcrMode
from invoice_assets.model.schema import Table
from invoice_assets.storage.files import file_digest, sync_to_disk, write_atomically

FORMAT_VERSION = 2
GENERATIONS_KEPT = 10
DISK_THREADS = 4
MANIFEST = "manifest.json"
REPORT = "report.html"
WORKBOOK = "report.xlsx"


class DamagedOutputError(UserError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged or missing. `invoice-assets run` rebuilds it.")


@dataclass(frozen=True)
class Generation:
    path: Path
    published_at: str
    inputs: Mapping[str, str]
    """Digests of what the rows came from."""
    table_dates: Mapping[str, str]
    """When each of the company's table files was last saved, by file name, in ISO 8601."""
    files: dict[str, str] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)
    """The data version of each table."""
    ocr: OcrMode | None = None
    """What the run was told in place of the setting."""
    is_final: bool = True
    """False where the next run is to try something again, such as a download."""

    @property
    def number(self) -> int:
        return int(self.path.name)

    @property
    def is_whole_and_todays(self) -> bool:
        """Ages and due dates make a report a day's."""
        with suppress(DamagedOutputError):
            is_todays = datetime.fromisoformat(self.published_at).astimezone().date() == date.today()
            return is_todays and all(map(self.file, self.files))
        return False

    def file(self, name: str) -> Path:
        """The path of a file, once its bytes are found to be those that were published."""
        path = self.path / name
        if not path.is_file() or file_digest(path) != self.files.get(name):
            raise DamagedOutputError(path)
        return path

    def table_file(self, table: Table) -> Path:
        return self.file(f"{table.name}.parquet")

    def read(self, table: Table, columns: Sequence[str] | None = None) -> pa.Table:
        """A table or column that an earlier version did not publish is empty."""
        import pyarrow.parquet as pq

        rows = table.schema.empty_table()
        if f"{table.name}.parquet" in self.files:
            with pq.ParquetFile(self.table_file(table)) as file:
                rows = file.read(columns)
        wanted = list(columns or table.names)
        is_current = rows.schema == pa.schema(map(table.schema.field, wanted))
        return rows if is_current else table.conformed(rows).select(wanted)


def current_generation(company: Company) -> Generation:
    pointer = company.output / "CURRENT"
    if not pointer.exists():
        raise UserError(f"Nothing is published yet. Run `invoice-assets run {company.root}` first.")
    number, _, digest = pointer.read_bytes().decode("ascii", "replace").strip().partition(" ")
    if not number.isdigit():
        raise DamagedOutputError(pointer)
    manifest = company.output / "generations" / number / MANIFEST
    if not manifest.is_file() or hashlib.sha256(content := manifest.read_bytes()).hexdigest() != digest:
        raise DamagedOutputError(manifest)
    described = json.loads(content)
    if described.pop("format_version") > FORMAT_VERSION:
        raise UserError(f"{manifest} was written by a later version of Invoice Assets. Upgrade to open it.")
    return Generation(manifest.parent, **described)


def last_generation(company: Company) -> Generation | None:
    """None where there is none that can be opened."""
    try:
        return current_generation(company)
    except UserError:
        return None


def publish(company: Company, writers: Sequence[Callable[[Generation], Any]], **described: Any) -> Generation:
    """Each writer adds files to the new generation, and can read those of the writers before it."""
    with company.lock():
        folder = company.output / "generations"
        folder.mkdir(exist_ok=True)
        _remove_unfinished(folder)
        number = max((int(path.name) for path in folder.iterdir()), default=0) + 1
        now = datetime.now(UTC).isoformat(timespec="seconds")
        generation = Generation(folder / f"{number:06d}", now, **described)
        generation.path.mkdir()
        _write(generation, writers)
        _make_current(company, generation)
        for old in sorted(folder.iterdir())[:-GENERATIONS_KEPT]:
            shutil.rmtree(old)
        return generation


def _write(generation: Generation, writers: Sequence[Callable[[Generation], Any]]) -> None:
    """One writer's files go to the disk while the next works, and all are there on return."""
    with ThreadPoolExecutor(DISK_THREADS) as threads:
        syncs = []
        for write in writers:
            write(generation)
            new = sorted(path for path in generation.path.iterdir() if path.name not in generation.files)
            generation.files.update(zip((path.name for path in new), threads.map(file_digest, new), strict=True))
            syncs += [threads.submit(sync_to_disk, path) for path in new]
        for sync in syncs:
            sync.result()


def _make_current(company: Company, generation: Generation) -> None:
    described = {"format_version": FORMAT_VERSION} | vars(generation)
    del described["path"]
    manifest = json.dumps(described, indent=1).encode()
    write_atomically(generation.path / MANIFEST, manifest)
    pointer = f"{generation.path.name} {hashlib.sha256(manifest).hexdigest()}\n"
    sync_to_disk(generation.path.parent)
    write_atomically(company.output / "CURRENT", pointer.encode())
    link_latest(company, generation)


def link_latest(company: Company, generation: Generation) -> None:
    latest, draft = company.output / "latest", company.output / ".latest"
    if not latest.is_symlink():  # a copy of the company may have made a folder of it
        shutil.rmtree(latest, ignore_errors=True)
    if os.name == "nt":  # where links need a privilege
        shutil.copytree(generation.path, latest)
        return
    draft.unlink(missing_ok=True)
    draft.symlink_to(generation.path.relative_to(company.output))
    draft.replace(latest)


def _remove_unfinished(folder: Path) -> None:
    for path in folder.iterdir():
        if not path.is_dir():
            path.unlink()
        elif not (path.name.isdigit() and (path / MANIFEST).exists()):
            shutil.rmtree(path)
