"""The demo, as a newcomer runs it."""

import csv
import json
import shutil
import stat
from urllib.request import urlopen

import pytest

from invoice_assets.model.company import Company
from invoice_assets.model.holds import CLEARED_CODES
from invoice_assets.orchestration.running import run_company
from invoice_assets.publishing.export import export_cleared
from tests.companies import CHECKOUT, command, demo_statuses
from tests.network import assert_only_loopback, traced
from tests.publishing.bills import rows_of
from tests.servers import review_command

pytestmark = pytest.mark.xdist_group("demo")


@pytest.fixture
def company(demo):
    return demo.company


def test_every_document_gets_its_expected_status(company):
    query = "SELECT document_id, part, status, invoice_id, gross_minor FROM reconciliation"
    rows = map(json.loads, command("sql", company.root, query, "--json").stdout.splitlines())
    found = {(row["document_id"], str(row["part"])): row for row in rows}
    with (CHECKOUT / "fixtures" / "demo_expected.csv").open(encoding="utf-8", newline="") as file:
        for wanted in csv.DictReader(file):
            row = found.pop((wanted["document_id"], wanted["part"]))
            assert all(value == str(row[name]) for name, value in wanted.items() if value and name in row), wanted
    assert found == {}


def test_it_prints_the_reports_path_and_no_failed_check(company, demo):
    assert str(company.output / "latest" / "report.html") in demo.stdout
    assert demo.stderr == ""


def test_records_and_output_are_private_whatever_the_umask(company):
    assert [stat.S_IMODE((company.root / name).stat().st_mode) for name in ("records", "output")] == [0o700, 0o700]


def test_it_connects_to_nothing_beyond_loopback(demo):
    assert_only_loopback(demo.trace)


def test_the_review_page_connects_to_nothing_beyond_loopback(tmp_path, company):
    with review_command(company, "--no-browser", prefix=traced(tmp_path / "review.trace")) as link:
        assert b"Harrowgate" in urlopen(link).read()
    assert_only_loopback(tmp_path / "review.trace")


def test_all_that_is_cleared_exports_for_xero_with_no_required_cell_empty(company, tmp_path):
    copy = Company.open(shutil.copytree(company.root, tmp_path / "copy"))
    run_company(copy)
    [(batch, paths)] = export_cleared(copy, "ap", format="xero")
    rows = rows_of(paths[-1])
    cleared = [status for status in demo_statuses().values() if status in CLEARED_CODES]
    assert len({row["*InvoiceNumber"] for row in rows}) == batch.invoice_count == len(cleared)
    assert all(value for row in rows for heading, value in row.items() if heading.startswith("*"))


def test_a_wrong_gold_value_fails_its_check_by_name(company, tmp_path):
    copy = Company.open(shutil.copytree(company.root, tmp_path / "copy"))
    shutil.rmtree(copy.gold)
    copy.gold.mkdir()
    answer = {"document_id": "harrowgate-HF-20418.pdf", "invoice_id": "HF-20418", "gross": "1320.01"}
    (copy.gold / "wrong.json").write_text(json.dumps({"version": 1, "answers": [answer]}))
    assert command("run", copy.root).stderr == (
        "Check matches_gold failed: harrowgate-HF-20418.pdf part 1: gross is 1320.00, but gold has 1320.01\n"
    )
