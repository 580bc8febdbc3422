from datetime import UTC, datetime
from decimal import Decimal

from invoice_assets.model.changes import Corrections, LineChanges, LineEdit
from invoice_assets.model.invoice import InvoiceLine
from invoice_assets.model.published_tables import RECONCILIATION
from invoice_assets.publishing.decision_rows import decision_rows
from invoice_assets.records.actions import Correct, Reject, Undo
from invoice_assets.records.binding import Binding
from invoice_assets.records.decision_log import Decision
from invoice_assets.storage.tables import TableStore
from tests.review.literal_reports import invoice


def test_each_value_is_given_before_and_after(tmp_path):
    row, store = invoice("a.pdf", part=2), TableStore(tmp_path.as_uri())
    documents = store.draft(RECONCILIATION, RECONCILIATION.from_rows([row]))
    lines = (InvoiceLine(description="Bolts", quantity=Decimal(4)), InvoiceLine(description="Nuts"))
    edits = [
        LineEdit(change="edit", id=1, position=1, values=LineChanges(quantity=5), replaced=LineChanges(quantity=4)),
        LineEdit(change="remove", id=2, position=2, values=LineChanges(), replaced=LineChanges(description="Nuts")),
    ]
    actions = [
        Correct(corrections=Corrections(gross=130)),
        Correct(corrections=Corrections(gross=140), replaced=Corrections(gross=130)),
        Undo(number=2),
        Correct(corrections=Corrections(gross=150, lines=lines), line_edits=edits, replaced=Corrections(gross=130)),
        Reject(arrival=1),
    ]
    log = [Decision(n, datetime.now(UTC), "ap", "Why", action, Binding.of(row)) for n, action in enumerate(actions, 1)]
    published = decision_rows(log, documents)
    columns = ["number", "is_in_force", "line", "field", "old_value", "new_value"]
    assert [tuple(each.values()) for each in published.select(columns).to_pylist()] == [
        (1, True, None, "gross", None, "130.00"),
        (2, False, None, "gross", "130.00", "140.00"),
        (3, False, None, None, None, None),
        (4, True, None, "gross", "130.00", "150.00"),
        (4, True, 1, "quantity", "4", "5"),
        (4, True, 2, "description", "Nuts", None),
        (5, True, None, None, None, None),
    ]
    assert {(each["part"], each["invoice_id"]) for each in published.to_pylist()} == {(2, "N-a.pdf")}
