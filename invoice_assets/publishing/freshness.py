"""Digests of everything outside the graph that tables are made from. They tell what is still current."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, cached_property, partial
from pathlib import Path

from invoice_assets.intake.inbox import list_inbox
from invoice_assets.intake.listing import InboxFile
from invoice_assets.intake.tables.files import find_table_files
from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.input_tables import TABLE_FILES
from invoice_assets.model.limits import OcrMode, ReadOptions
from invoice_assets.model.settings import Settings
from invoice_assets.publishing.generations import Generation
from invoice_assets.records.batches import batches_digest, voids_digest
from invoice_assets.records.decisions import decisions_digest
from invoice_assets.records.mail import last_problem, messages_digest
from invoice_assets.storage.files import digest_of, file_digest

PACKAGE = Path(__file__).parent.parent
RECORDS = ("decisions", "export batches", "voided batches")
# A new batch only takes invoices that the report had cleared, and the others change no invoice's row.
HARMLESS_TO_EXPORT = ("export batches", "answer keys", "mailbox problem", "payment terms")


@cache
def code_version() -> str:
    sources = (
        path
        for path in sorted(PACKAGE.rglob("*.*"))
        if {"examples", "__pycache__"}.isdisjoint(path.parts[len(PACKAGE.parts) :])
    )
    return _files_digest(sources)[:12]


class Survey:
    """Each digest is taken once, before its input is read, so a change in between can only make a table look stale."""

    def __init__(self, company: Company, ocr: OcrMode | None = None) -> None:
        """`ocr` overrides [reading] ocr in settings.toml."""
        self.company, self.ocr = company, ocr
        self._digests: dict[str, str] = {}
        self._sources: dict[str, Callable[[], str]] = {
            "documents": lambda: digest_of([f"{file.name} {file.stamp}" for file in self.inbox], self.settings.limits),
            "sources.json": lambda: _files_digest([company.sources_file]),
            "mail": partial(messages_digest, company),
            "mailbox problem": lambda: digest_of(self.mailbox_problem),
            **{name: partial(self._table_digest, name) for name in TABLE_FILES},
            "reading settings": lambda: digest_of(self.read_options),
            "company settings": lambda: digest_of(self.settings.company.buyer),
            "need for orders": lambda: digest_of(self.settings.company.po_required),
            "tolerances": lambda: digest_of(self.settings.tolerances),
            "payment terms": lambda: digest_of(self.settings.export.payment_terms),
            "answer keys": lambda: _files_digest(sorted(company.gold.rglob("*.*"))),
            "decisions": partial(decisions_digest, company),
            "export batches": partial(batches_digest, company),
            "voided batches": partial(voids_digest, company),
            "product version": code_version,
        }

    @cached_property
    def settings(self) -> Settings:
        return self.company.settings()

    @property
    def read_options(self) -> ReadOptions:
        return replace(self.settings.read_options, ocr=self.ocr or self.settings.reading.ocr)

    @cached_property
    def inbox(self) -> list[InboxFile]:
        return list_inbox(self.company, self.settings)

    @cached_property
    def mailbox_problem(self) -> str:
        """As last noted. A survey never asks the mail server."""
        return last_problem(self.company) if self.settings.mailbox else ""

    @cached_property
    def table_files(self) -> dict[str, Path]:
        return find_table_files(self.company.root)

    @property
    def table_dates(self) -> dict[str, str]:
        return {
            path.name: datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat(timespec="seconds")
            for path in self.table_files.values()
        }

    def digests(self, names: Iterable[str] | None = None) -> dict[str, str]:
        wanted = list(self._sources if names is None else names)
        self._digests |= {name: self._sources[name]() for name in wanted if name not in self._digests}
        return {name: self._digests[name] for name in wanted}

    def changed_since(self, generation: Generation) -> list[str]:
        return [name for name, digest in self.digests().items() if generation.inputs.get(name) != digest]

    def _table_digest(self, name: str) -> str:
        file = [self.table_files[name]] if name in self.table_files else []
        return digest_of(
            _files_digest(file), self.settings.tables.get(name), self.settings.tables.keys() <= TABLE_FILES.keys()
        )


_LOCKED: dict[Company, Survey] = {}


@contextmanager
def locked_survey(company: Company, ocr: OcrMode | None) -> Iterator[Survey]:
    """Holds the company's lock. Whoever asks again inside gets the same survey, so a run lists the inbox once."""
    with company.lock(), ExitStack() as stack:
        if company not in _LOCKED:
            _LOCKED[company] = Survey(company, ocr)
            stack.callback(_LOCKED.pop, company)
        yield _LOCKED[company]


def stale_inputs(company: Company, generation: Generation) -> list[str]:
    """What has changed since a report in a way that could change what may be exported."""
    survey = Survey(company, generation.ocr)
    changed = [name for name in survey.changed_since(generation) if name not in HARMLESS_TO_EXPORT]
    # Another version takes other digests, so they all differ.
    return ["product version"] if "product version" in changed else changed


def _files_digest(paths: Iterable[Path]) -> str:
    try:
        return digest_of([(path.name, file_digest(path)) for path in paths if path.is_file()])
    except OSError as error:
        raise UserError(f"{error.filename} cannot be read: {error.strerror}") from error
