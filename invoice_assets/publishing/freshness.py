"""Digests of everything that a report's rows come from, which tell whether it is still current."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from invoice_assets.extraction.version import EXTRACTOR_VERSION
from invoice_assets.intake.inbox import InboxFile, list_inbox
from invoice_assets.intake.tables.files import find_table_files
from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.files import file_digest
from invoice_assets.model.settings import Settings
from invoice_assets.publishing.generations import Generation
from invoice_assets.reading.version import READER_VERSION
from invoice_assets.records.batches import batches_digest, voids_digest
from invoice_assets.records.decisions import decisions_digest

BATCHES = "export batches"


@dataclass(frozen=True)
class Inputs:
    settings: Settings
    inbox: list[InboxFile]
    table_files: dict[str, Path]
    table_dates: dict[str, str]
    digests: dict[str, str]


def survey_inputs(company: Company) -> Inputs:
    """Each digest is taken before its input is read, so a change in between can only make a report look stale."""
    table_files = find_table_files(company.root)
    digests = {
        "settings": _files_digest([company.settings_file]),
        "tables": _files_digest([company.sources_file, *sorted(table_files.values())]),
        "decisions": decisions_digest(company),
        "voided batches": voids_digest(company),
        BATCHES: batches_digest(company),
        "product version": f"{version('invoice-assets')} {READER_VERSION} {EXTRACTOR_VERSION}",
    }
    settings = company.settings()
    inbox = list_inbox(company, settings)
    digests["documents"] = _digest(f"{file.name} {file.stamp}" for file in inbox)
    table_dates = {
        path.name: datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat(timespec="seconds")
        for path in table_files.values()
    }
    return Inputs(settings, inbox, table_files, table_dates, digests)


def stale_inputs(company: Company, generation: Generation) -> list[str]:
    """What has changed since a report in a way that could change what may be exported.

    A new batch cannot: it only takes invoices that the report had cleared.
    """
    digests = survey_inputs(company).digests
    return [name for name, digest in digests.items() if name != BATCHES and generation.inputs.get(name) != digest]


def _files_digest(paths: Iterable[Path]) -> str:
    try:
        return _digest(f"{path.name} {file_digest(path)}" for path in paths if path.exists())
    except OSError as error:
        raise UserError(f"{error.filename} cannot be read: {error.strerror}") from error


def _digest(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()
