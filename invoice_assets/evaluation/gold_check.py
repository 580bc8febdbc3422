"""A company's extractions against its answer keys."""

from pathlib import Path

import pyarrow as pa

from invoice_assets.evaluation.comparison import wrong_fields
from invoice_assets.evaluation.gold import load_gold
from invoice_assets.model.document_tables import GOLD_DIFFERENCES
from invoice_assets.model.errors import UserError
from invoice_assets.model.invoice_rows import invoice_from_row
from invoice_assets.storage.tables import StoredTable


def gold_differences_of(folder: Path, documents: StoredTable, extracted: StoredTable) -> pa.Table:
    try:
        answers = load_gold(folder)
    except UserError as error:  # a bad answer key must not stop invoices from being checked
        return GOLD_DIFFERENCES.from_rows([{"difference": str(error)}])
    if not answers:
        return GOLD_DIFFERENCES.from_rows([])
    files = dict(zip(*documents.arrow(["document_id", "sha256"]).to_pydict().values(), strict=True))
    rows = extracted.rows_with("sha256", [files.get(answer.document_id) or "" for answer in answers])
    found = {(row["sha256"], row["part"]): invoice_from_row(row) for row in rows.to_pylist()}
    return GOLD_DIFFERENCES.from_rows(
        {
            "document_id": answer.document_id,
            "part": answer.part,
            "field": wrong.field,
            "difference": f"{answer.document_id} part {answer.part}: "
            f"{wrong.field} is {wrong.found}, but gold has {wrong.expected}",
        }
        for answer in answers
        for wrong in wrong_fields(answer, found.get((files.get(answer.document_id), answer.part)))
    )
