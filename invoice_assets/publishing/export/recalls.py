"""Taking one invoice out of its batch. The decision and its effect are recorded together or not at all."""

from invoice_assets.model.company import Company
from invoice_assets.publishing.export.delivery import batch_folder
from invoice_assets.records import batches
from invoice_assets.records.actions import Recall, Undo
from invoice_assets.records.binding import Binding
from invoice_assets.records.database import transaction
from invoice_assets.records.decision_log import SCHEMA, Decision, Seen, add_decision


def recall(
    company: Company, binding: Binding, shown_batch: int | None, *, made_by: str, reason: str, seen: Seen | None
) -> Decision:
    with company.lock(), transaction(company, SCHEMA + batches.SCHEMA, write=True) as connection:
        batch, frozen = batches.take_out(connection, binding, shown_batch)
        decision = add_decision(connection, binding, Recall(batch=batch), made_by=made_by, reason=reason, seen=seen)
        batches.note_recall(connection, batch, frozen, decision.number)
        _remove_files(company, batch)
        return decision


def undo_recall(company: Company, undone: Decision, *, made_by: str, reason: str, seen: Seen | None) -> Decision:
    assert isinstance(undone.action, Recall)
    with company.lock(), transaction(company, SCHEMA + batches.SCHEMA, write=True) as connection:
        undo = Undo(number=undone.number)
        decision = add_decision(connection, undone.binding, undo, made_by=made_by, reason=reason, seen=seen)
        batches.put_back(connection, undone.number)
        _remove_files(company, undone.action.batch)
        return decision


def _remove_files(company: Company, batch: int) -> None:
    """Left beside a later batch with the invoice, they could be imported too. The folder stays, as the batch does."""
    for path in batch_folder(company, batch).glob("*"):
        path.unlink()
