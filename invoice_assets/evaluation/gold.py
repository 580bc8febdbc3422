"""Answer keys: what a document really says. They are compared with extraction, which never reads them."""

import json
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from invoice_assets.model.errors import UserError
from invoice_assets.model.invoice import DocumentType

# The Invoice Extraction Benchmark's names for the fields that it scores.
BENCHMARK_FIELDS = {
    "vendor_name": "supplier_name",
    "invoice_number": "invoice_id",
    "invoice_date": "invoice_date",
    "due_date": "due_date",
    "currency": "currency",
    "subtotal": "subtotal",
    "shipping": "shipping",
    "tax": "tax",
    "total": "gross",
    "document_type": "document_type",
}


class Strict(BaseModel):
    """A misspelt field must not pass for one that was left out."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class ExpectedLine(Strict):
    description: str
    amount: Decimal
    alt_amounts: tuple[Decimal, ...] = ()
    """Other amounts that are right too, such as the one with tax."""


class Expected(Strict):
    """Only the fields that are given are compared. A null says that the page does not give the field."""

    document_type: DocumentType | None = None
    supplier_name: str | None = None
    supplier_tax_id: str | None = None
    iban: str | None = None
    invoice_id: str | None = None
    invoice_date: date | None = None
    due_date: date | None = None
    currency: str | None = None
    po_ids: tuple[str, ...] = ()
    subtotal: Decimal | None = None
    shipping: Decimal | None = None
    discount: Decimal | None = None
    tax: Decimal | None = None
    gross: Decimal | None = None
    amount_due: Decimal | None = None
    lines: tuple[ExpectedLine, ...] = ()


class Entry(Expected):
    document_id: str
    part: Annotated[int, Field(ge=1)] = 1
    should_hold: bool = False


class GoldFile(Strict):
    version: Literal[1]
    answers: list[Entry]


@dataclass(frozen=True)
class AnswerKey:
    document_id: str
    part: int
    expected: dict[str, Any]
    """By the name of the invoice's field, for the fields that are compared."""
    document_type: DocumentType | None = None
    """Known even where it is not compared."""
    should_hold: bool = False
    """The document does not add up, or holds several invoices."""
    is_benchmark: bool = False
    """The benchmark's keys give a credit note's amounts with either sign, and only one of an invoice's orders."""
    is_bookable: bool = True
    """False for a page that a clerk would query anyway, such as a template."""
    supplier_aliases: tuple[str, ...] = ()
    """Other printed names that are right too."""
    layout: str | None = None
    """Documents that share one are never split between fitting and testing."""
    remarks: dict[str, Any] = field(default_factory=dict)
    """What else the key gives, which is never compared."""


def load_gold(folder: Path) -> list[AnswerKey]:
    """The keys in a company's `gold/` or a corpus's `answers/`; none if there is no such folder."""
    answers: dict[tuple[str, int], AnswerKey] = {}
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() != ".json" or path.name.startswith("."):
            continue
        for answer in load_file(path):
            if not (answer.expected or answer.should_hold):
                raise UserError(f"{path}: the answer for {answer.document_id} gives no field to compare")
            if answers.setdefault((answer.document_id, answer.part), answer) is not answer:
                raise UserError(f"{path}: {answer.document_id}, part {answer.part}, has more than one answer")
    return list(answers.values())


def load_file(path: Path) -> list[AnswerKey]:
    try:
        content = json.loads(path.read_bytes(), parse_float=Decimal)
        if isinstance(content, dict) and "expected" in content:
            return [from_benchmark(BenchmarkFile.model_validate(content))]
        return [from_entry(entry) for entry in GoldFile.model_validate(content).answers]
    except ValidationError as error:
        problem = error.errors()[0]
        place = " ".join(f"#{step + 1}" if isinstance(step, int) else step for step in problem["loc"])
        raise UserError(f"{path}: {place or 'the file'}: {problem['msg']}") from error
    except (ValueError, OSError) as error:
        raise UserError(f"{path}: cannot be read as JSON: {error}") from error


def given(fields: Expected) -> dict[str, Any]:
    return {name: getattr(fields, name) for name in Expected.model_fields if name in fields.model_fields_set}


def from_entry(entry: Entry) -> AnswerKey:
    return AnswerKey(entry.document_id, entry.part, given(entry), entry.document_type, entry.should_hold)


class BenchmarkKey(BaseModel):
    model_config = ConfigDict(extra="allow")

    scored: list[str]
    document_type: DocumentType
    po_number: str | None = None
    lines: list[dict[str, Any]] = []
    should_flag: bool = False
    is_sound: bool = True
    vendor_aliases: tuple[str, ...] = ()


class BenchmarkFile(BaseModel):
    file: str
    layout: str | None = None
    expected: BenchmarkKey


def from_benchmark(content: BenchmarkFile) -> AnswerKey:
    key = content.expected
    fields = {ours: getattr(key, theirs, None) for theirs, ours in BENCHMARK_FIELDS.items() if theirs in key.scored}
    if "po_number" in key.scored:
        fields["po_ids"] = [key.po_number] if key.po_number else []
    if "line_items" in key.scored:
        fields["lines"] = [
            {name: line[name] for name in ExpectedLine.model_fields if name in line} for line in key.lines
        ]
    expected = given(Expected.model_validate(fields))
    remarks = {BENCHMARK_FIELDS.get(name, name): value for name, value in (key.model_extra or {}).items()}
    details = (key.is_sound, key.vendor_aliases, content.layout, remarks)
    return AnswerKey(content.file, 1, expected, key.document_type, key.should_flag, True, *details)
