"""Taking documents in: from the inbox, downloads and mail to `records/` and the table `documents`."""

import hashlib
from collections.abc import Callable, Container, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial

import pyarrow as pa

from invoice_assets.intake.downloads import Download
from invoice_assets.intake.identity import Register, free_id
from invoice_assets.intake.inbox import open_inbox_file
from invoice_assets.intake.listing import InboxFile
from invoice_assets.model.company import Company
from invoice_assets.model.document_tables import DOCUMENTS
from invoice_assets.model.errors import UserError
from invoice_assets.model.schema import TableRow
from invoice_assets.model.settings import Settings
from invoice_assets.records import arrivals
from invoice_assets.records.arrivals import Arrival, Document, SeenFile
from invoice_assets.records.originals import original_path, read_original, store_original
from invoice_assets.records.remembered import remember_table

# Storing an original mostly waits for the disk.
STORING_THREADS = 8
# A file over the size limit is known by its start, which is quick. If the limit is raised, that start counts as
# half-written, and the whole file takes its place.
OVERSIZE_SAMPLE_BYTES = 1_000_000


def take_in_documents(
    company: Company,
    settings: Settings,
    arrival: Arrival,
    *,
    inbox: Sequence[InboxFile],
    downloads: pa.Table,
    messages: pa.Table,
    intake: pa.Table,
    decided_ids: Container[str],
    other_ids: Container[str],
) -> pa.Table:
    """`decided_ids` have a decision or an export; `other_ids` belong to structured invoices."""
    files, errors = _store_inbox(company, settings, inbox)
    if url := settings.storage.inbox_url:
        remember_table(company, url, has_rows=False)  # so that it may be empty from now on
    for item in downloads.to_pylist():
        _add_download(company, Download(**item), files, errors)
    for message in messages.to_pylist():
        _add_message(message, files)

    known = arrivals.load_documents(company)
    register = Register(known, files, arrival, other_ids)
    register.forget_half_written(partial(_was_half_written, company, decided_ids))
    register.follow_renames()
    waiting = register.apply_intake([row for row in intake.to_pylist() if row["document_id"]])
    register.admit_new()
    arrivals.save_documents(company, known, register.documents)

    missing = _missing_documents(waiting, errors, arrival, lambda name: free_id(name, register.documents, other_ids))
    return pa.concat_tables([_as_table(sorted(register.documents.values())), DOCUMENTS.from_rows(missing)])


def _store_inbox(
    company: Company, settings: Settings, inbox: Sequence[InboxFile]
) -> tuple[dict[str, SeenFile], dict[str, str]]:
    """The files that could be had, and by name why the others could not."""
    seen = arrivals.load_seen_files(company)
    files, changed = {}, []
    for file in inbox:
        before = seen.get(file.name)
        if before and before.stamp == file.stamp and before.error in (None, settings.limits.size_error(file.size)):
            files[file.name] = before
        else:
            changed.append(file)
    with ThreadPoolExecutor(STORING_THREADS) as threads:
        outcomes = list(threads.map(partial(_store, company, settings), changed))
    stored = {outcome.file: outcome for outcome in outcomes if isinstance(outcome, SeenFile)}
    errors = {file.name: outcome for file, outcome in zip(changed, outcomes, strict=True) if isinstance(outcome, str)}
    # A known file that cannot be opened for now, or whose folder cannot be listed, has not left the inbox.
    folders = tuple(f"{file.name}/" for file in inbox if file.error)
    still_there = {name: file for name, file in seen.items() if name in errors or name.startswith(folders)}
    gone = seen.keys() - files.keys() - stored.keys() - still_there.keys()
    arrivals.save_seen_files(company, stored.values(), gone)
    return files | stored | still_there, {name: error for name, error in errors.items() if name not in seen}


def _store(company: Company, settings: Settings, file: InboxFile) -> SeenFile | str:
    if file.error:
        return file.error
    limits = settings.limits
    size_error = limits.size_error(file.size)
    try:
        with open_inbox_file(file, settings) as stream:
            # Bytes written since the listing belong to the next run, which will see another stamp.
            content = stream.read(min(OVERSIZE_SAMPLE_BYTES, limits.file_bytes) if size_error else file.size)
    except OSError as error:
        return f"The file cannot be opened: {error.strerror or error}"
    return SeenFile(file.name, file.stamp, store_original(company, content), len(content), size_error)


def _add_download(company: Company, item: Download, files: dict[str, SeenFile], errors: dict[str, str]) -> None:
    name = item.document_id
    if name in files:
        if files[name].sha256 != item.sha256:
            raise UserError(f"{company.sources_file}: the id {name} is also the name of another file in the inbox")
    elif item.sha256:
        files[name] = SeenFile(name, "", item.sha256, original_path(company, item.sha256).stat().st_size)
    else:
        errors[name] = str(item.error)


def _add_message(message: TableRow, files: dict[str, SeenFile]) -> None:
    """The header of one that is too large counts as half-written, like the start of such a file."""
    if sha256 := message["sha256"]:
        name = free_id(message["file"], files)
        files[name] = SeenFile(name, "", sha256, message["size"], message["error"])


def _was_half_written(company: Company, decided_ids: Container[str], document: Document, file: SeenFile) -> bool:
    if document.document_id in decided_ids or document.size >= file.size:
        return False
    return hashlib.sha256(read_original(company, file.sha256)[: document.size]).hexdigest() == document.sha256


def _missing_documents(
    waiting: list[TableRow], errors: Mapping[str, str], arrival: Arrival, unused_id: Callable[[str], str]
) -> list[TableRow]:
    """Rows for documents whose bytes could not be had. They are not recorded, so the next run tries again."""
    named = {row["file"] for row in waiting}
    unnamed = [{"document_id": name, "file": name} for name in errors if name not in named]
    rows = (
        {
            "document_id": unused_id(row["document_id"]),
            "file": row["file"],
            "arrival": arrival.number,
            "arrived_on": date.fromisoformat(arrival.day),
            "error": errors.get(row["file"]) or row.get("problem") or f"intake names {row['file']}, which is missing",
        }
        for row in (*waiting, *unnamed)
    )
    return list({row["document_id"]: row for row in rows}.values())


def _as_table(documents: list[Document]) -> pa.Table:
    if not documents:
        return DOCUMENTS.from_rows([])
    columns = dict(zip(Document._fields, zip(*documents, strict=True), strict=True))
    return pa.table({name: columns[name] for name in DOCUMENTS.names}).cast(DOCUMENTS.schema)
