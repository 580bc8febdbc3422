import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from invoice_assets.model.errors import UserError
from invoice_assets.model.record_tables import DISPUTED
from invoice_assets.records.actions import ACTIONS, Reject
from invoice_assets.records.binding import Binding
from invoice_assets.records.database import transaction
from invoice_assets.records.decision_log import SCHEMA, DecidedSinceError, Seen, append_decision, read_decisions
from invoice_assets.records.decisions import decisions_digest, decisions_table, learnt_aliases, withdrawn_rows

SCAN = Binding("scan.pdf", "ab12", 1, 2)


def decide(company, action, binding=SCAN, **details):
    return append_decision(company, binding, ACTIONS[action](**details), made_by="ap", reason="Checked").number


def test_decisions_fold_into_one_row_for_each_page_range(company):
    decide(company, "correct", corrections={"gross": "1", "tax": "2"})
    decide(company, "correct", corrections={"gross": "3"})
    decide(company, "not_duplicate", other_keys=["b"], of=["b.pdf"])
    decide(company, "not_duplicate", other_keys=["a"], of=["a.pdf"])
    decide(company, "release", values_digest="v1", hold_digests=["h1"], holds=[])
    decide(company, "release", values_digest="v2", hold_digests=["h2"], holds=[])
    decide(company, "reject", SCAN._replace(first_page=3, last_page=3), arrival=4)
    first, second = decisions_table(company).to_pylist()
    assert json.loads(first["corrections"]) == {"gross": "3", "tax": "2"}
    assert (first["released_values"], first["released_holds"], first["distinct_from"]) == ("v2", ["h2"], ["a", "b"])
    assert (first["is_rejected"], second["is_rejected"], second["rejected_at_arrival"]) == (False, True, 4)


def test_a_rejection_is_of_a_disputed_invoice_only_while_its_hold_stands(company):
    held, lifted, released = (SCAN._replace(document_id=name) for name in "abc")
    decide(company, "hold", held)
    decide(company, "undo", lifted, number=decide(company, "hold", lifted))
    decide(company, "hold", released)
    decide(company, "release", released, values_digest="v", hold_digests=[], holds=[])
    for binding in (held, lifted, released):
        decide(company, "reject", binding, arrival=4)
    found = {row["document_id"]: row["rejected_at_arrival"] for row in decisions_table(company).to_pylist()}
    assert found == {"a": DISPUTED, "b": 4, "c": 4}


def test_undo_brings_back_what_stood_before_and_keeps_the_record(company):
    decide(company, "supplier", supplier_id="S1", alias="Acme")
    decide(company, "undo", number=decide(company, "supplier", supplier_id="S2", alias="Acme"))
    assert decisions_table(company)["supplier_id"].to_pylist() == ["S1"]
    assert learnt_aliases(company).select(["alias", "supplier_id"]).to_pylist() == [
        {"alias": "Acme", "supplier_id": "S1"}
    ]
    assert [decision.action.name for decision in read_decisions(company)] == ["supplier", "supplier", "undo"]


def test_a_chosen_supplier_is_passed_on_with_its_name_and_tax_id(company):
    decide(company, "supplier", supplier_id="S1", supplier_name="Acme Ltd", supplier_tax_id="GB1", alias="Acme")
    for table in (decisions_table(company), learnt_aliases(company)):
        assert table.select(["chosen_name", "chosen_tax_id"]).to_pylist() == [
            {"chosen_name": "Acme Ltd", "chosen_tax_id": "GB1"}
        ]


def test_of_twins_that_are_rejected_at_once_only_one_is(company):
    twins = [SCAN._replace(document_id=f"{number}.pdf") for number in range(6)]
    seen, start = Seen(0, frozenset(twin.key for twin in twins)), Barrier(len(twins))

    def reject(twin):
        start.wait()
        append_decision(company, twin, Reject(arrival=1), made_by="ap", reason="A copy", seen=seen)

    with ThreadPoolExecutor(len(twins)) as pool:
        attempts = [pool.submit(reject, twin) for twin in twins]
    assert sum(isinstance(attempt.exception(), DecidedSinceError) for attempt in attempts) == len(twins) - 1
    assert len(read_decisions(company)) == 1


def test_a_withdrawal_can_be_undone_and_each_step_changes_the_digest(company):
    digests = [decisions_digest(company)]
    number = decide(company, "withdraw", Binding("row 7", None, None, None))
    digests.append(decisions_digest(company))
    assert (withdrawn_rows(company), len(decisions_table(company))) == ({"row 7"}, 0)
    decide(company, "undo", Binding("row 7", None, None, None), number=number)
    assert withdrawn_rows(company) == set()
    assert len({*digests, decisions_digest(company)}) == 3


@pytest.mark.parametrize("statement", ["DELETE FROM decisions", "UPDATE decisions SET reason = 'other'"])
def test_the_log_cannot_be_rewritten(company, statement):
    decide(company, "reject", arrival=1)
    with pytest.raises(sqlite3.IntegrityError), transaction(company, SCHEMA, write=True) as connection:
        connection.execute(statement)


def test_a_decision_needs_a_reason(company):
    with pytest.raises(UserError, match="reason"):
        append_decision(company, SCAN, Reject(arrival=1), made_by="ap", reason=" ")


@pytest.mark.parametrize(
    ("action", "details", "words"),
    [
        ("correct", {"corrections": {"due_date": "2026-03-17", "tax": None}}, "due to 2026-03-17; tax to nothing"),
        ("correct", {"corrections": {"lines": [{"amount": "0", "po_id": None}]}}, "Corrected the lines"),
        (
            "correct",
            {
                "corrections": {"lines": []},
                "line_edits": [{"change": "add", "id": 1, "position": 1, "values": {"amount": "0"}}],
                "holds_at_stake": [
                    {"document_id": "a", "part": 1, "hold": "already_posted", "other_key": None, "detail": "Posted"}
                ],
            },
            "Corrected line 1: added, amount to 0 (in spite of: already posted)",
        ),
        ("order", {"corrections": {"po_ids": ["PO-1", "PO-2"]}}, "Chose order PO-1, PO-2"),
        ("supplier", {"supplier_id": "S1", "alias": None}, "Chose supplier S1"),
        ("not_duplicate", {"other_keys": ["k"], "of": ["b.pdf"]}, "Marked as not a duplicate of b.pdf"),
    ],
)
def test_what_formats_1_and_2_stored_is_read(company, action, details, words):
    with transaction(company, SCHEMA, write=True) as connection:
        row = ("2026-03-01T10:00:00+00:00", "ap", "Checked", action, *SCAN, json.dumps(details))
        connection.execute("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    assert read_decisions(company)[0].action.in_words.endswith(words)
    assert len(decisions_table(company)) == 1
