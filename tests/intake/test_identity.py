"""Which document each file is, over several runs."""

import os
import shutil

import pytest

from invoice_assets.intake.documents import take_in_documents
from invoice_assets.intake.inbox import list_inbox
from invoice_assets.model.document_tables import DOWNLOADED_DOCUMENTS, MAILBOX
from invoice_assets.model.errors import UserError
from invoice_assets.model.input_tables import INTAKE
from invoice_assets.model.limits import Limits
from invoice_assets.model.settings import Settings
from invoice_assets.records.arrivals import close_arrival, open_arrival
from invoice_assets.records.mail import load_messages
from invoice_assets.records.originals import original_path, read_original
from tests.servers import s3_server


def take_in(company, *, intake=(), decided=(), settings=None, publishes=True):
    settings = settings or Settings()
    rows = take_in_documents(
        company,
        settings,
        open_arrival(company),
        inbox=list_inbox(company, settings),
        downloads=DOWNLOADED_DOCUMENTS.from_rows([]),
        messages=MAILBOX.from_rows(load_messages(company)),
        intake=INTAKE.from_rows(intake),
        decided_ids=set(decided),
        other_ids={"keyed-1"},
    )
    if publishes:
        close_arrival(company)
    by_id = {row["document_id"]: row for row in rows.to_pylist()}
    assert len(by_id) == rows.num_rows
    return by_id


def drop(company, name, content):
    path = company.inbox / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def test_the_id_is_the_path_at_any_depth_and_litter_is_ignored(company):
    for name in ("a.pdf", "2026/März [1]/b.pdf", ".DS_Store", "Thumbs.db", "~$c.docx", "d.pdf.part", "__MACOSX/e.pdf"):
        drop(company, name, name.encode())
    assert set(take_in(company)) == {"a.pdf", "2026/März [1]/b.pdf"}


def test_a_document_stays_known_after_it_leaves_the_inbox(company):
    path = drop(company, "a.pdf", b"one")
    first = take_in(company)
    path.unlink()
    assert take_in(company) == first
    assert read_original(company, first["a.pdf"]["sha256"]) == b"one"


def test_known_bytes_under_a_new_name_are_the_same_document_if_the_old_name_is_gone(company):
    path = drop(company, "a.pdf", b"one")
    take_in(company)
    path.rename(company.inbox / "filed.pdf")
    rows = take_in(company)
    assert [(name, row["file"], row["arrival"]) for name, row in rows.items()] == [("a.pdf", "filed.pdf", 1)]


def test_known_bytes_under_a_new_name_are_another_document_if_the_old_name_is_still_there(company):
    path = drop(company, "a.pdf", b"one")
    take_in(company)
    shutil.copy(path, company.inbox / "b.pdf")
    assert {name: row["arrival"] for name, row in take_in(company).items()} == {"a.pdf": 1, "b.pdf": 2}


def test_new_bytes_under_an_old_name_are_a_new_document(company):
    for content in (b"one", b"two", b"six"):
        drop(company, "scan.pdf", content)
        rows = take_in(company)
    stored = {name: read_original(company, row["sha256"]) for name, row in rows.items()}
    assert stored == {"scan.pdf": b"one", "scan.pdf#2": b"two", "scan.pdf#3": b"six"}


def test_two_files_that_swap_names_stay_the_same_two_documents(company):
    drop(company, "a.pdf", b"one"), drop(company, "b.pdf", b"two")
    take_in(company)
    drop(company, "a.pdf", b"two"), drop(company, "b.pdf", b"one")
    assert {name: row["file"] for name, row in take_in(company).items()} == {"a.pdf": "b.pdf", "b.pdf": "a.pdf"}


@pytest.mark.parametrize("start", [b"", b"%PDF-1.4 half"])
def test_a_half_written_file_gives_way_to_the_whole_one(company, start):
    drop(company, "scan.pdf", start)
    take_in(company)
    drop(company, "scan.pdf", b"%PDF-1.4 half and the rest")
    [(name, row)] = take_in(company).items()
    assert (name, read_original(company, row["sha256"])) == ("scan.pdf", b"%PDF-1.4 half and the rest")


def test_a_half_written_file_with_a_decision_is_kept(company):
    drop(company, "scan.pdf", b"half")
    take_in(company)
    drop(company, "scan.pdf", b"half and the rest")
    assert set(take_in(company, decided=["scan.pdf"])) == {"scan.pdf", "scan.pdf#2"}


def test_a_run_that_did_not_publish_does_not_make_its_documents_earlier(company):
    drop(company, "b.pdf", b"one")
    take_in(company, publishes=False)
    drop(company, "a.pdf", b"two")
    assert {row["arrival"] for row in take_in(company).values()} == {1}


def test_an_unchanged_file_is_not_opened_again(company):
    drop(company, "a.pdf", b"one")
    stored = original_path(company, take_in(company)["a.pdf"]["sha256"])
    stored.unlink()
    take_in(company)
    assert not stored.exists()
    drop(company, "a.pdf", b"one")
    take_in(company)
    assert stored.read_bytes() == b"one"


def test_each_intake_row_is_a_document_bound_to_the_bytes_that_it_first_met(company):
    intake = [
        {"file": "A.PDF", "document_id": "first", "po_id": "PO-1"},
        {"file": "a.pdf", "document_id": "second", "po_id": "PO-2"},
    ]
    drop(company, "a.pdf", b"one")
    take_in(company, intake=intake)
    drop(company, "a.pdf", b"two")
    rows = take_in(company, intake=intake)
    found = {name: (read_original(company, row["sha256"]), row["intake_po_id"]) for name, row in rows.items()}
    assert found == {"first": (b"one", "PO-1"), "second": (b"one", "PO-2"), "a.pdf": (b"two", None)}


def test_an_intake_row_that_comes_late_keeps_the_id_given_at_arrival(company):
    drop(company, "a.pdf", b"one")
    take_in(company)
    rows = take_in(company, intake=[{"file": "a.pdf", "document_id": "logged", "currency": "CAD"}])
    assert {name: row["intake_currency"] for name, row in rows.items()} == {"a.pdf": "CAD"}


def test_an_intake_row_waits_for_its_file(company):
    intake = [{"file": "a.pdf", "document_id": "logged"}]
    assert "a.pdf, which is missing" in take_in(company, intake=intake)["logged"]["error"]
    drop(company, "a.pdf", b"one")
    assert {name: row["error"] for name, row in take_in(company, intake=intake).items()} == {"logged": None}


def test_an_intake_id_given_to_another_file_does_not_move_its_order_to_the_first(company):
    drop(company, "a.pdf", b"one"), drop(company, "b.pdf", b"two")
    take_in(company, intake=[{"file": "a.pdf", "document_id": "logged", "po_id": "PO-1"}])
    row = take_in(company, intake=[{"file": "b.pdf", "document_id": "logged", "po_id": "PO-2"}])["logged"]
    assert row["intake_po_id"] == "PO-1"
    assert "belongs to a.pdf" in row["intake_problem"]


def test_a_file_cannot_take_a_structured_invoices_id(company):
    drop(company, "keyed-1", b"one")
    assert set(take_in(company)) == {"keyed-1#2"}


def test_a_file_over_the_limit_names_it_and_is_read_once_the_limit_is_raised(company):
    drop(company, "big.pdf", bytes(3000))
    small = Settings(limits=Limits(file_megabytes=0.001))
    assert "limits.file_megabytes" in take_in(company, settings=small)["big.pdf"]["error"]
    [row] = take_in(company).values()
    assert (row["error"], read_original(company, row["sha256"])) == (None, bytes(3000))


def test_a_file_that_cannot_be_opened_gets_a_row_and_links_do_not_loop(company):
    (company.inbox / "lost.pdf").symlink_to(company.root / "nowhere")
    (company.inbox / "again").symlink_to(company.inbox)
    [row] = take_in(company).values()
    assert row["error"].startswith("The file cannot be opened")


def test_an_entry_that_cannot_be_looked_at_gets_a_row_and_stops_nothing(company):
    drop(company, "good.pdf", b"one")
    (company.inbox / "loop.pdf").symlink_to("loop.pdf")
    rows = take_in(company)
    assert rows["good.pdf"]["error"] is None
    assert "Too many levels of symbolic links" in rows["loop.pdf"]["error"]


def test_the_documents_of_a_folder_that_may_not_be_listed_are_not_gone(company, monkeypatch):
    drop(company, "march/a.pdf", b"one")
    take_in(company)
    drop(company, "copy.pdf", b"one")

    def scandir(folder, real=os.scandir):  # root may list a folder of any mode
        if str(folder).endswith("march"):
            raise PermissionError(13, "Permission denied")
        return real(folder)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        rows = take_in(company)
    assert rows.pop("march")["error"] == "The folder cannot be listed: Permission denied"
    assert {name: row["file"] for name, row in rows.items()} == {"march/a.pdf": "march/a.pdf", "copy.pdf": "copy.pdf"}
    assert take_in(company) == rows


def test_an_inbox_that_links_to_nothing_is_not_empty(company):
    company.inbox.rmdir()
    company.inbox.symlink_to("unmounted")
    with pytest.raises(UserError, match="cannot be listed"):
        take_in(company)


def test_a_prefix_may_be_emptied_but_not_mistyped_and_its_bucket_must_exist(company, monkeypatch):
    def from_bucket(url):
        return list(take_in(company, settings=Settings(storage={"inbox_url": url})))

    with s3_server("bills") as (environment, client):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        client.clear_instance_cache()
        client.pipe_file("bills/inbox/a.pdf", b"one")
        for url in ("s3://bills/inbo", "s3://bills/inbox/2026", "s3://bils/inbox", "s3://bils"):
            with pytest.raises(UserError, match=f"nothing at {url}|cannot be listed"):
                from_bucket(url)
        assert from_bucket("s3://bills/inbox") == ["a.pdf"]
        client.rm_file("bills/inbox/a.pdf")
        assert from_bucket("s3://bills/inbox") == ["a.pdf"]
        client.rmdir("bills")
        with pytest.raises(UserError, match=r"nothing at|cannot be listed"):
            from_bucket("s3://bills/inbox")
        client.clear_instance_cache()
