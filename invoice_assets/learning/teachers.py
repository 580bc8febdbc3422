"""The invoices that teach: those that people corrected or confirmed, and each supplier's last exported one."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pyarrow as pa

from invoice_assets.learning.lessons import FIELDS, Teacher, learn
from invoice_assets.learning.second_reading import Learnt
from invoice_assets.learning.shelf import Opened, Pages, Shelf
from invoice_assets.model.changes import Corrections
from invoice_assets.model.corrections import apply_corrections
from invoice_assets.model.invoice import Doubt
from invoice_assets.model.learning_tables import TEACHINGS
from invoice_assets.model.money import to_major
from invoice_assets.model.schema import TableRow
from invoice_assets.records.actions import Correct, Release
from invoice_assets.records.decision_log import Decision, teaching
from invoice_assets.records.decisions import corrections_of
from invoice_assets.storage.files import digest_of


@dataclass(frozen=True, eq=False)
class Example:
    pages: Pages
    document_id: str
    said: Corrections
    decisions: Mapping[str, int]
    """The number of the decision that gave each field."""
    export: TableRow | None = None
    chosen_id: str | None = None
    """The supplier that a person chose for it."""

    @classmethod
    def of(cls, row: TableRow) -> "Example":
        """From a row of `teachings`."""
        said, decisions = Corrections.model_validate_json(row["said"]), json.loads(row["decisions"])
        return cls(Pages.of(row), row["document_id"], said, decisions, chosen_id=row["supplier_id"])

    @cached_property
    def key(self) -> str:
        return digest_of(
            self.pages, self.document_id, self.said.model_dump_json(exclude_unset=True), self.decisions, self.export
        )


def corrected_examples(log: Sequence[Decision]) -> list[Example]:
    """The latest first."""
    said: dict[tuple[Pages, str], dict[str, tuple[int, object]]] = defaultdict(dict)
    earlier = defaultdict(list)
    for decision in teaching(log):
        action, (document_id, sha256, first_page, _) = decision.action, decision.binding
        if isinstance(action, Correct | Release) and sha256 and first_page:
            given = (action.corrections if isinstance(action, Correct) else action.confirmed).given
            earlier[decision.binding].append(decision)
            if "lines" in given:
                given["lines"] = corrections_of(earlier[decision.binding]).lines
            said[Pages(sha256, first_page), document_id] |= {
                name: (decision.number, given[name]) for name in FIELDS if name in given
            }
    examples = [
        Example(
            *invoice,
            Corrections.model_validate({name: value for name, (_, value) in fields.items()}),
            {name: number for name, (number, _) in fields.items()},
        )
        for invoice, fields in said.items()
        if fields
    ]
    return sorted(examples, key=lambda example: -max(example.decisions.values()))


def teaching_rows(log: Sequence[Decision], decisions: pa.Table) -> pa.Table:
    choices = decisions.select([*Pages._fields, "supplier_id"]).drop_null().to_pylist()
    chosen = {Pages.of(row): row["supplier_id"] for row in choices}
    return TEACHINGS.from_rows(
        {
            **example.pages._asdict(),
            "document_id": example.document_id,
            "said": example.said.model_dump_json(exclude_unset=True),
            "decisions": json.dumps(example.decisions),
            "supplier_id": chosen.get(example.pages),
        }
        for example in corrected_examples(log)
    )


def exported_example(export: TableRow) -> Example:
    return Example(Pages.of(export), export["document_id"], Corrections(), {}, export)


def lesson_rows(examples: Iterable[Example], shelf: Shelf, kept: Mapping[str, TableRow]) -> dict[str, TableRow]:
    """By each example's key. `kept` are those of the last run."""
    rows, unread = {}, defaultdict(list)
    for example in examples:
        if example.key in kept:
            rows[example.key] = kept[example.key]
        else:
            unread[example.pages].append(example)
    rows |= {example.key: _row(example, None) for own in unread.values() for example in own}  # if split anew since
    for opened in shelf.opened(unread):
        rows |= {example.key: _row(example, _teacher(example, opened)) for example in unread[Pages.of(opened.row)]}
    return rows


def _teacher(example: Example, opened: Opened) -> Teacher | None:
    read, export = opened.invoice, example.export
    if opened.sheet is None:
        return None
    if export is None:
        right = apply_corrections(read, example.said)
        return learn(opened.sheet, read, right, example.said.given, f"as corrected on {example.document_id}")
    right = Learnt.model_validate_json(export["learnt"]).applied_to(read) if export["learnt"] else read
    # The export vouches only for what it agrees with: a person may have corrected the rest.
    differing = [name for name, value in _exported_values(export).items() if getattr(right, name) != value]
    right = replace(right, doubts=tuple(Doubt(name, "") for name in differing), currency=export["currency"])
    return learn(opened.sheet, read, right, (), f"as on {example.document_id}, which was exported")


def _exported_values(export: TableRow) -> dict[str, object]:
    gross = to_major(export["gross_minor"], export["currency"])
    return {name: export[name] for name in ("invoice_id", "invoice_date", "due_date", "document_type")} | {
        "gross": gross
    }


def _row(example: Example, teacher: Teacher | None) -> TableRow:
    taught = [lesson for lesson in teacher.lessons.values() if lesson.is_taught] if teacher else []
    last = max(example.decisions.values(), default=None)
    mark = teacher and teacher.decimal_mark
    odd = {
        "decision": example.decisions.get("gross"),
        "field": "gross",
        "lesson": f"Amounts: “{mark}” is the decimal mark" if mark else "Total: its decimal mark needs a look",
    }
    return {
        **example.pages._asdict(),
        "document_id": example.document_id,
        "taught": [
            {"decision": example.decisions.get(lesson.field, last), "field": lesson.field, "lesson": str(lesson)}
            for lesson in taught
        ]
        + [odd] * bool(teacher and teacher.has_odd_decimals),
        "key": example.key,
        "teacher": teacher and teacher.model_dump_json(),
    }
