import json
import shutil
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest
from click.testing import CliRunner

from fixtures.drawing import Bill, draw_pdf
from fixtures.electronic import write_xml
from invoice_assets.cli import main
from invoice_assets.evaluation.comparison import WrongField, wrong_fields
from invoice_assets.evaluation.gold import load_gold
from invoice_assets.evaluation.scores import judge, summarize
from invoice_assets.model.errors import UserError
from invoice_assets.model.invoice import Doubt, Invoice, InvoiceLine

INVOICE = Invoice(
    document_type="invoice",
    supplier_name="Müller & Söhne GmbH",
    invoice_id="RE 0042",
    invoice_date=date(2026, 3, 4),
    currency="EUR",
    po_ids=("PO-1", "PO-2"),
    gross=Decimal("119.10"),
    lines=(InvoiceLine(description="Hex bolts M8", amount=Decimal("119.10")),),
)
BOLTS = {"description": "hex bolts", "amount": 119.1}


def write_gold(folder, *answers):
    folder.mkdir(exist_ok=True)
    (folder / "keys.json").write_text(json.dumps({"version": 1, "answers": answers}))
    return folder


def write_benchmark_key(folder, file, **expected):
    folder.mkdir(exist_ok=True)
    key = {"document_type": "invoice", "scored": [*expected], **expected}
    (folder / "key.json").write_text(json.dumps({"file": file, "render": "pdf", "expected": key}))
    return folder


@pytest.mark.parametrize(
    ("field", "right", "wrong"),
    [
        ("supplier_name", "MULLER SOHNE", "Meier & Söhne GmbH"),
        ("invoice_id", "#re0042", "RE 42"),
        ("invoice_date", "2026-03-04", "2026-04-03"),
        ("due_date", None, "2026-04-03"),
        ("currency", "EUR", None),
        ("gross", 119.1, "119.11"),
        ("gross", "119.100", "-119.10"),
        ("tax", 0, "0.01"),
        ("subtotal", None, 0),
        ("po_ids", ["po-2", "po-1"], ["PO-1"]),
        ("lines", [BOLTS], [BOLTS, BOLTS]),
        ("lines", [BOLTS], [BOLTS | {"description": "Washers"}]),
    ],
)
def test_only_the_given_field_is_compared(tmp_path, field, right, wrong):
    good, bad = load_gold(write_gold(tmp_path, {"document_id": "a", field: right}, {"document_id": "b", field: wrong}))
    assert wrong_fields(good, INVOICE) == []
    assert [item.field for item in wrong_fields(bad, INVOICE)] == [field]


def test_names_in_other_alphabets_are_compared_too(tmp_path):
    [answer] = load_gold(write_gold(tmp_path, {"document_id": "a", "supplier_name": "Ελαιώνας"}))
    assert not wrong_fields(answer, Invoice(supplier_name="ΕΛΑΙΩΝΑΣ"))
    assert wrong_fields(answer, Invoice(supplier_name="Αμπελώνας"))


def test_a_missing_invoice_has_every_field_wrong(tmp_path):
    [answer] = load_gold(write_gold(tmp_path, {"document_id": "a", "part": 2, "gross": "5.00", "tax": None}))
    assert wrong_fields(answer, None) == [WrongField("tax", None, None), WrongField("gross", "5.00", None)]


def test_the_benchmark_gives_credits_without_sign(tmp_path):
    [answer] = load_gold(write_benchmark_key(tmp_path, "a.pdf", document_type="credit_note", total=5, po_number="PO-2"))
    assert wrong_fields(answer, replace(INVOICE, document_type="credit_note", gross=Decimal(-5))) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 1,', "line 1"),
        ("[]", "the file"),
        ('{"version": 2, "answers": []}', "version"),
        ('{"version": 1, "answers": [{"document_id": "a", "total": 5}]}', "answers #1 total"),
        ('{"version": 1, "answers": [{"document_id": "a", "gross": "5,00"}]}', "answers #1 gross"),
        ('{"version": 1, "answers": [{"document_id": "a"}]}', "no field"),
        ('{"version": 1, "answers": [{"document_id": "a", "tax": 0}, {"document_id": "a", "tax": 1}]}', "than one"),
        ('{"file": "a.pdf", "expected": {}}', "scored"),
    ],
)
def test_a_bad_key_names_its_file_and_cause(tmp_path, text, cause):
    (tmp_path / "keys.json").write_text(text, encoding="utf-8-sig")
    with pytest.raises(UserError, match=f"keys.json.*{cause}"):
        load_gold(tmp_path)


def test_figures(tmp_path):
    key = {"invoice_id": "RE 0042", "gross": "119.10"}
    right, trusted, held, unflagged = load_gold(
        write_gold(
            tmp_path,
            key | {"document_id": "right", "lines": [BOLTS, BOLTS, BOLTS]},
            key | {"document_id": "trusted", "gross": 1},
            key | {"document_id": "held", "gross": 1},
            key | {"document_id": "unflagged", "should_hold": True},
        )
    )
    doubted = replace(INVOICE, doubts=(Doubt("gross", "Smudged"),))
    outcomes = [*(judge(answer, [INVOICE]) for answer in (right, trusted, unflagged)), judge(held, [doubted])]
    assert summarize(outcomes) == {
        "documents": 4,
        "all_right": 0.5,
        "fields": 0.75,
        "line_f1": 0.5,
        "wrongly_trusted": 1,
        "silently_wrong": 1,
        "touchless": 0.3333,
        "held": 0.3333,
        "unflagged": 1,
    }


def test_the_command_names_a_companys_wrong_field(company):
    shutil.rmtree(company.records)  # as in a company that has never run
    (company.inbox / "a.pdf").write_bytes(draw_pdf(Bill()))
    write_gold(company.gold, {"document_id": "a.pdf", "invoice_id": "INV-1001", "gross": "301.00"})
    result = CliRunner().invoke(main, ["evaluate", str(company.root), "--misses"])
    assert result.exit_code == 0
    assert "a.pdf: WRONGLY TRUSTED\n  gross: expected '301.00', found '300.00'" in result.stdout
    assert not (company.root / "records").exists()


def test_the_command_scores_a_corpus(tmp_path):
    write_benchmark_key(tmp_path / "answers", "documents/a.xml", total=300, invoice_number="INV-1001")
    missing = CliRunner().invoke(main, ["evaluate", str(tmp_path)])
    assert (missing.exit_code, "no file" in missing.stderr) == (2, True)

    (tmp_path / "documents").mkdir()
    (tmp_path / "documents" / "a.xml").write_bytes(write_xml(Bill()))
    summary = json.loads(CliRunner().invoke(main, ["evaluate", str(tmp_path), "--json"]).stdout)
    assert (summary["all_right"], summary["line_f1"], summary["held"]) == (1, None, 0)
