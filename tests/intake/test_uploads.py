"""Saving a file into the inbox."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from invoice_assets.intake import uploads
from invoice_assets.intake.inbox import list_inbox
from invoice_assets.intake.uploads import safe_name, save_into_inbox
from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.settings import Settings
from tests.servers import s3_server


@pytest.mark.parametrize(
    ("given_name", "name"),
    [
        ("../../records/records.sqlite", "records.sqlite"),
        ("C:\\Scans\\Счёт №5 [1].pdf", "Счёт №5 [1].pdf"),
        ("Ma\u0308rz: a\n\u202efdp.exe. ", "März_ a__fdp.exe"),
        ("NUL.pdf", "_NUL.pdf"),
        ("..", "unnamed"),
        ("é" * 300 + ".pdf", "é" * 100 + ".pdf"),
    ],
)
def test_a_name_is_made_safe_and_stays_readable(given_name, name):
    assert str(safe_name(given_name)) == name


def test_whatever_is_saved_is_listed_under_the_name_given_back(tmp_path):
    company = Company(tmp_path)

    @given(st.lists(st.sampled_from([*"./\\ \0%#[*é", "~$", ".tmp", "a" * 199, "%41"])).map("".join))
    def check(given_name):
        with suppress(UserError):
            name = save_into_inbox(company, Settings(), given_name, b"x")
            assert name in {file.name for file in list_inbox(company, Settings())}

    check()
    assert list(tmp_path.iterdir()) == [company.inbox]


def test_files_of_one_name_that_come_at_once_are_all_kept(company):
    contents = [bytes([number]) for number in range(8)]
    with ThreadPoolExecutor(8) as threads:
        names = list(threads.map(lambda content: save_into_inbox(company, Settings(), "scan.pdf", content), contents))
    assert [(company.inbox / name).read_bytes() for name in names] == contents
    assert save_into_inbox(company, Settings(), "scan.pdf", contents[5]) == names[5]


def test_a_full_disk_leaves_no_empty_file(company, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(uploads, "write_atomically", fail)
    with pytest.raises(UserError, match="No space left"):
        save_into_inbox(company, Settings(), "scan.pdf", b"x")
    assert list(company.inbox.iterdir()) == []


def test_an_inbox_in_a_bucket_gets_the_files(company, monkeypatch):
    def save(bucket_name, content):
        settings = Settings(storage={"inbox_url": f"s3://{bucket_name}/inbox/"})
        return save_into_inbox(company, settings, "scan [1].pdf", content)

    with s3_server("payables") as (environment, bucket):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        names = [save("payables", content) for content in (b"1", b"2", b"1")]
        assert names == ["scan [1].pdf", "scan [1] (2).pdf", "scan [1].pdf"]
        assert [bucket.cat_file(f"payables/inbox/{name}") for name in names] == [b"1", b"2", b"1"]
        with pytest.raises(UserError, match="cannot be written"):
            save("mistyped", b"1")
    assert list(company.inbox.iterdir()) == []
