"""From a run's workspace to a published generation."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq

from invoice_assets.matching.workspace import Workspace
from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.published_tables import PUBLISHED_TABLES
from invoice_assets.model.schema import Table
from invoice_assets.model.storage import locate
from invoice_assets.publishing.freshness import Inputs
from invoice_assets.publishing.generations import Generation, current_generation, publish
from invoice_assets.publishing.report import write_report
from invoice_assets.records.arrivals import close_arrival

COPYING_THREADS = 2


def publish_workspace(company: Company, workspace: Workspace, inputs: Inputs) -> Generation:
    writers: list[Callable[[Generation], None]] = [
        partial(_write_tables, workspace),
        partial(write_report, previous=_previous(company)),
        lambda generation: close_arrival(company),
    ]
    return publish(company, writers, inputs.digests, inputs.table_dates)


def _previous(company: Company) -> Generation | None:
    try:
        return current_generation(company)
    except UserError:
        return None


def _write_tables(workspace: Workspace, generation: Generation) -> None:
    with ThreadPoolExecutor(COPYING_THREADS) as threads:
        list(threads.map(partial(_write_table, workspace, generation), PUBLISHED_TABLES))


def _write_table(workspace: Workspace, generation: Generation, table: Table) -> None:
    """One file a table, even an empty one, in the declared schema."""
    path, written = generation.path / f"{table.name}.parquet", 0
    with pq.ParquetWriter(path, table.schema) as writer:
        for batch in _batches(workspace, table):
            writer.write_batch(batch.cast(table.schema))
            written += batch.num_rows
    if pq.read_metadata(path).num_rows != written:
        raise RuntimeError(f"{path} does not hold the {written} rows that were written")


def _batches(workspace: Workspace, table: Table) -> Iterator[pa.RecordBatch]:
    for url in workspace.files(table):
        filesystem, path = locate(url)
        with filesystem.open(path, "rb") as file:
            yield from pq.ParquetFile(file).iter_batches(columns=table.names)
