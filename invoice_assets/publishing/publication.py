"""From stored tables to a published generation."""

import shutil
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

import pyarrow.parquet as pq

from invoice_assets.model.company import Company
from invoice_assets.model.published_tables import DECISION_LOG, PUBLISHED_TABLES
from invoice_assets.model.schema import Table
from invoice_assets.publishing.decision_rows import decision_rows
from invoice_assets.publishing.due_dates import write_due_dates
from invoice_assets.publishing.generations import DamagedOutputError, Generation, last_generation, link_latest, publish
from invoice_assets.publishing.report import write_report
from invoice_assets.records.arrivals import close_arrival
from invoice_assets.records.decision_log import last_number, read_decisions
from invoice_assets.storage.tables import MissingTableError, StoredTable
from invoice_assets.storage.urls import locate

COPYING_THREADS = 2


def publish_tables(company: Company, tables: Mapping[str, StoredTable], **described: Any) -> Generation:
    """`tables` are all that the report comes from. Where today's report is of the same, it stands."""
    versions = {name: stored.origin.version for name, stored in tables.items()}
    inputs = {name: digest for stored in tables.values() for name, digest in stored.origin.observed.items()}
    is_final = all(stored.origin.key for stored in tables.values())
    described |= {"inputs": inputs, "versions": versions, "is_final": is_final}
    previous = last_generation(company)
    if previous and described.items() <= vars(previous).items() and previous.is_whole_and_todays:
        link_latest(company, previous)
        return previous

    def write_tables(generation: Generation) -> None:
        with ThreadPoolExecutor(COPYING_THREADS) as threads:
            list(threads.map(lambda table: _write(table, tables[table.name], generation, previous), PUBLISHED_TABLES))
        # The log may have gone on since the tables were made.
        seen = [each for each in read_decisions(company) if each.number <= last_number(inputs["decisions"])]
        pq.write_table(decision_rows(seen, tables["reconciliation"]), generation.path / f"{DECISION_LOG.name}.parquet")

    due_dates, report = partial(write_due_dates, company), partial(write_report, company, previous=previous)
    return publish(company, [write_tables, due_dates, report, lambda _: close_arrival(company)], **described)


def _write(table: Table, stored: StoredTable, generation: Generation, previous: Generation | None) -> None:
    """One file a table, even an empty one, in the declared schema."""
    path = generation.path / f"{table.name}.parquet"
    if previous and previous.versions.get(table.name) == stored.origin.version:
        with suppress(DamagedOutputError):
            shutil.copyfile(previous.table_file(table), path)
            return
    if not stored.is_sound:
        raise MissingTableError(table.name)
    if len(stored.urls) == 1:
        filesystem, source = locate(stored.urls[0])
        filesystem.get_file(source, str(path))
        if pq.read_schema(path) == table.schema:
            return
    with pq.ParquetWriter(path, table.schema) as writer:
        for batch in stored.batches(table.names):
            writer.write_batch(batch)
