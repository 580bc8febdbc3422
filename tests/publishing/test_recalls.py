import pytest

from invoice_assets.records.batches import exports_table
from invoice_assets.records.decision_log import read_decisions
from tests.publishing.bills import bill, exported
from tests.review.literal_reports import publish_invoices


def in_batches(company):
    return [tuple(row.values()) for row in exports_table(company, ["document_id", "batch"]).to_pylist()]


@pytest.fixture(autouse=True)
def first_batch(company, cli, tmp_path):
    publish_invoices(company, [bill("a"), bill("b")])
    cli("export", "--to", tmp_path / "erp")


def test_a_recalled_invoice_goes_into_a_later_batch_and_is_in_one_file_only(company, cli, tmp_path):
    assert "Recalled from batch 1" in cli("decide", "a", "recall").stdout
    assert "already decided" in cli("decide", "a", "recall").stdout
    assert "out of date" in cli("export").stderr
    publish_invoices(company, [bill("a"), bill("b")])
    cli("export")
    assert in_batches(company) == [("b", 1), ("a", 2)]
    assert "from before a recall" in cli("export", "--again", 1, "--to", tmp_path / "erp").stderr
    assert "batch-0001-r1-invoices.csv" in cli("export", "--again", 1).stdout
    assert [(row["document_id"], row["batch"]) for row in exported(company, "-invoices.csv")] == [
        ("b", "1"),
        ("a", "2"),
    ]
    assert "1 invoice  1 recalled" in cli("export", "--list").stdout


def test_a_recall_is_undone_only_while_no_batch_has_followed(company, cli):
    cli("decide", "a", "recall")
    cli("decide", "a", "undo")
    assert in_batches(company) == [("a", 1), ("b", 1)]
    cli("decide", "a", "recall")
    publish_invoices(company, [bill("twin of a")])
    cli("export")
    assert "batch 2 was made since" in cli("decide", "a", "undo").stderr
    assert in_batches(company) == [("b", 1), ("twin of a", 2)]
    assert [decision.action.name for decision in read_decisions(company)] == ["recall", "undo", "recall"]


def test_a_recall_from_a_void_batch_is_not_undone(company, cli):
    cli("decide", "a", "recall")
    cli("export", "--void", 1, "--reason", "Refused")
    assert "batch 1 was voided since" in cli("decide", "a", "undo").stderr
    assert "in no batch" in cli("decide", "b", "recall").stderr


def test_an_invoice_that_is_now_read_with_other_pages_is_still_recalled(company, cli):
    publish_invoices(company, [bill(name, status="exported", batch=1, last_page=2) for name in "ab"])
    assert "Recall it to change it" in cli("decide", "a", "hold").stderr
    assert [cli("decide", name, "recall").exit_code for name in "ab"] == [0, 0]
    assert in_batches(company) == []
    assert "Every invoice of batch 1 was recalled" in cli("export", "--again", 1).stderr


@pytest.mark.parametrize("decision", [["hold"], ["reject"], ["correct", "due_date=2026-05-01"]])
def test_a_recall_is_not_undone_beneath_a_later_decision(company, cli, decision):
    cli("decide", "a", "recall")
    assert cli("decide", "a", *decision).exit_code == 0
    assert "have changed since its recall" in cli("decide", "a", "undo", 1).stderr
    assert in_batches(company) == [("b", 1)]
    cli("decide", "a", "undo")
    cli("decide", "a", "undo")
    assert in_batches(company) == [("a", 1), ("b", 1)]


def test_a_recall_is_not_undone_once_the_release_before_it_is(company, cli):
    publish_invoices(company, [bill("c", status="price_mismatch")])
    cli("decide", "c", "release")
    publish_invoices(company, [bill("c", status="released")])
    cli("export")
    cli("decide", "c", "recall")
    assert cli("decide", "c", "undo", 1).exit_code == 0
    assert "have changed since its recall" in cli("decide", "c", "undo").stderr
