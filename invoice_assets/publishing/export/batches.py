"""Making a batch of the cleared invoices, writing it again, and voiding it."""

import shutil
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.published_tables import INVOICE_KEY, RECONCILIATION
from invoice_assets.model.record_tables import BINDING_KEY, EXPORTS
from invoice_assets.model.schema import joined
from invoice_assets.publishing.export.bills import BILLS_AT_ONCE, prepared_bills
from invoice_assets.publishing.export.delivery import batch_folder, deliver
from invoice_assets.publishing.export.formats import Tell, batch_files, layout_of, taken
from invoice_assets.publishing.export.layout import Format, Layout, is_mostly_usd
from invoice_assets.publishing.freshness import stale_inputs
from invoice_assets.publishing.generations import Generation, current_generation
from invoice_assets.records import batches, decision_log
from invoice_assets.records.batches import Batch
from invoice_assets.records.binding import Binding
from invoice_assets.records.database import transaction
from invoice_assets.records.decisions import decisions_digest
from invoice_assets.storage.files import digest_of


class StaleReportError(UserError):
    def __init__(self, changed: list[str]) -> None:
        self.changed = changed
        super().__init__(
            f"The report is out of date, so nothing was exported. Changed since: {', '.join(changed)}. "
            "Run the checks again (`invoice-assets run`), then export."
        )


def export_cleared(
    company: Company,
    made_by: str,
    copy_to: Path | None = None,
    shown: str | None = None,
    format: Format = "csv",
    tell: Tell = lambda left: None,
) -> list[tuple[Batch, list[Path]]]:
    """The batches whose files this call wrote: a new one, and any that a stopped export left without files.

    A batch is recorded before its files are written, so no file ever holds an invoice that is not on record.
    `shown` is the `cleared_digest` of the invoices that a person saw: all that are cleared, or all of those that the
    format can take. If they are others now, none is exported.
    `tell` hears of each that the format cannot take, which stays cleared.
    """
    with company.lock():
        _record_batch(company, made_by, shown, format, tell)
        written = []
        for batch in batches.list_batches(company):
            if batch.invoice_count and not (batch.is_written or batch.voided_at):
                paths = write_batch(company, batch.number)
                copies = {path.name: path.read_bytes for path in paths}
                written.append((batch, deliver(batch, dict(copies), copy_to) if copy_to else paths))
        for batch, _ in written:
            batches.mark_written(company, batch.number)
        return written


def cleared_digest(rows: pa.Table) -> str:
    """Of rows of `reconciliation`: which invoices they are, and their values."""
    cells = zip(*(rows[name].to_pylist() for name in (*BINDING_KEY, "values_digest")), strict=True)
    return digest_of(sorted(map(repr, cells)))


def write_batch(
    company: Company,
    number: int,
    folder: Path | None = None,
    format: Format | None = None,
    tell: Tell = lambda left: None,
) -> list[Path]:
    """In the format that it was made in, unless another is asked for. `tell` hears of what that one leaves out."""
    with company.lock():
        batch = batches.live_batch(company, number)
        files = batch_files(company, batch, batch_layout(company, batch, format), tell)
        return deliver(batch, files, folder or batch_folder(company, number))


def batch_layout(company: Company, batch: Batch, format: Format | None) -> Layout:
    own = layout_of(batch)
    if format is None or format == own.format:
        return own
    return Layout.of(company, format, seems_us=own.is_us_edition)


def void_batch(company: Company, number: int, *, made_by: str, reason: str) -> None:
    if not reason.strip():
        raise UserError("Voiding a batch needs a reason: it is kept with the batch.")
    with company.lock():
        batches.live_batch(company, number)
        # The files go first. Left beside a later batch of the same invoices, they could be imported too.
        if batch_folder(company, number).exists():
            shutil.rmtree(batch_folder(company, number))
        batches.mark_void(company, number, made_by=made_by, reason=reason.strip())


def _record_batch(company: Company, made_by: str, shown: str | None, format: Format, tell: Tell) -> None:
    decisions = decisions_digest(company)
    generation = current_generation(company)
    if changed := stale_inputs(company, generation):
        raise StaleReportError(changed)
    layout = Layout.of(company, format, seems_us=is_mostly_usd(generation.read(RECONCILIATION, ["currency"])))
    cleared = _cleared_invoices(company, generation)
    bills = taken(prepared_bills(company, generation.read, cleared), layout, tell)
    pieces = iter(lambda: list(islice(bills, BILLS_AT_ONCE)), [])
    frozen = pa.concat_tables([EXPORTS.from_rows([]), *map(EXPORTS.from_rows, pieces)])
    ready = cleared.filter(pc.is_in(joined(cleared, INVOICE_KEY), joined(frozen, INVOICE_KEY).combine_chunks()))
    if shown is not None and shown not in map(cleared_digest, (ready, cleared)):
        raise UserError("The cleared invoices have changed since they were shown, so none was exported. Look again.")
    with transaction(company, batches.SCHEMA + decision_log.SCHEMA, write=True) as connection:
        # Decisions do not wait for the company's lock, so one may have been made since the check above.
        if decision_log.log_digest(connection) != decisions:
            raise StaleReportError(["decisions"])
        batches.add_batch(connection, frozen, made_by, layout.model_dump_json())


def _cleared_invoices(company: Company, generation: Generation) -> pa.Table:
    """Without those that have gone into a batch since the report."""
    documents, exported = generation.read(RECONCILIATION), set(batches.exported_after(company, 0))
    cleared = documents.filter(documents["is_cleared"]).sort_by([(name, "ascending") for name in INVOICE_KEY])
    is_new = [Binding.of(row) not in exported for row in cleared.select(BINDING_KEY).to_pylist()]
    return cleared.filter(pa.array(is_new, pa.bool_()))
