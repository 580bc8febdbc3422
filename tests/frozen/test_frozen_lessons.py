import shutil
from datetime import date
from pathlib import Path

import pytest

from invoice_assets.learning.second_reading import Learnt
from invoice_assets.learning.teachers import corrected_examples
from invoice_assets.model.company import Company
from invoice_assets.records.batches import exports_table
from invoice_assets.records.decision_log import read_decisions
from invoice_assets.records.decisions import decisions_table


@pytest.mark.parametrize("archive", sorted(Path(__file__).parent.glob("lessons-*.zip")), ids=lambda path: path.stem)
def test_what_was_taught_held_and_recalled_is_still_so(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    (tmp_path / "company" / "inbox").mkdir()
    company = Company.open(tmp_path / "company")
    decided, exported = (
        {Path(row["document_id"]).stem: row for row in table(company).to_pylist()}
        for table in (decisions_table, exports_table)
    )
    assert decided["harrowgate-HF-3001"]["pairs"][0]["factor"] == 100
    assert decided["juniper-JG-2001"]["exempts_supplier"] and decided["juniper-JG-2003"]["hold_reason"]
    teachers = [each.document_id for each in corrected_examples(read_decisions(company))]
    assert teachers == ["corvane-CM-6001.pdf", "brindlemoor-7001.pdf"]
    assert len(exported) == 19 and "corvane-CM-6003" not in exported
    assert exported["brindlemoor-7002"]["bill_lines"][0]["account_code"] == "445"
    assert Learnt.model_validate_json(exported["quillon-QC-4002"]["learnt"]).values.invoice_date == date(2026, 12, 2)
