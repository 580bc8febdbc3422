import json

import pytest
from click.testing import CliRunner

from invoice_assets.cli import main
from tests.reading.pages import invoice, pdf, picture, saved


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "post" / "march").mkdir(parents=True)
    (tmp_path / "post" / "march" / "a.pdf").write_bytes(pdf(invoice))
    (tmp_path / "post" / "notes\x1b.txt").write_text("Ring the bank")
    (tmp_path / "post" / ".DS_Store").touch()
    (tmp_path / "scan.png").write_bytes(saved(picture()))
    monkeypatch.chdir(tmp_path)


def extract(*arguments):
    return CliRunner().invoke(main, ["extract", *arguments])


def test_rows_come_in_the_order_of_the_arguments(folder):
    result = extract("./scan.png", "post", "--json")
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["document_id"], row["invoice_id"], row["gross"]) for row in rows] == [
        ("./scan.png", "INV-20114", "1184.50"),
        ("post/march/a.pdf", "INV-20114", "1184.50"),
        ("post/notes\x1b.txt", None, None),
    ]
    assert result.exit_code == 0


def test_the_table_shows_values_and_errors_without_control_codes(folder):
    header, first, second = extract("post").stdout.splitlines()
    assert header.split()[:5] == ["Document", "Supplier", "Number", "Date", "Total"]
    assert "INV-20114  2026-03-14  1184.50" in first
    assert second.startswith("post/notes .txt")
    assert "The file is not a PDF" in second


def test_a_missing_path_stops_before_anything_is_read(folder):
    result = extract("scan.png", "lost.pdf")
    assert (result.exit_code, result.stdout, result.stderr) == (2, "", "Error: lost.pdf does not exist\n")
