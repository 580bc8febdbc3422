"""The second readings of one run. One whose plan stands is taken from the last run."""

from collections.abc import Iterable, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from invoice_assets.learning import recognition
from invoice_assets.learning.applying import apply_lessons
from invoice_assets.learning.constants import is_named, is_same_sender
from invoice_assets.learning.directory import Supplier
from invoice_assets.learning.knowledge import Knowledge
from invoice_assets.learning.lessons import Teacher
from invoice_assets.learning.plans import GLANCED, Plan, Planner, sender_of
from invoice_assets.learning.second_reading import Learnt, SecondReading
from invoice_assets.learning.shelf import Opened, Pages, Shelf
from invoice_assets.learning.teachers import Example, lesson_rows
from invoice_assets.model.invoice_rows import invoice_to_row
from invoice_assets.model.learning_tables import LESSONS, SECOND_READINGS
from invoice_assets.model.schema import INTEGER, TableRow, joined
from invoice_assets.storage.files import digest_of
from invoice_assets.values.text import squeezed


class Rereading:
    def __init__(
        self,
        shelf: Shelf,
        knowledge: Knowledge,
        examples: Sequence[Example],
        last_lessons: pa.Table,
    ) -> None:
        self._shelf, self._knowledge = shelf, knowledge
        self._last_lessons = {row["key"]: row for row in last_lessons.to_pylist()}
        self._lessons: dict[str, TableRow] = {}
        self._teachers: dict[str, Teacher] = {}
        self._learn(examples)
        first = shelf.extracted.arrow(GLANCED)
        first = first.filter(pc.greater(first["first_page"], 0))
        self._planner = Planner(first, knowledge, examples, self._lessons)
        self.read_count = 0

    @property
    def lessons(self) -> pa.Table:
        return LESSONS.from_rows(self._lessons.values()).sort_by("key")

    def second_readings(self, last: pa.Table) -> pa.Table:
        exports, directory = self._knowledge.exports, self._knowledge.directory
        remembered = last.select([*Pages._fields, "key", "found_name", "found_tax_id", "learnt"]).to_pylist()
        memos = {Pages.of(row): row | {"place": place} for place, row in enumerate(remembered)}
        frozen = {
            Pages.of(row): row["learnt"] for row in exports.select([*Pages._fields, "learnt"]).drop_null().to_pylist()
        }
        kept = {pages for pages, learnt in frozen.items() if memos.get(pages, {}).get("learnt") == learnt}
        pupils, consulted = {}, set[Example]()
        for row in self._planner.candidates(joined(exports, Pages._fields)):
            memo = memos.get(pages := Pages.of(row))
            plan = self._planner.plan(row, memo and directory.find(memo["found_name"], memo["found_tax_id"]))
            consulted.update(plan.examples)
            if memo and memo["key"] == _key(plan):
                kept.add(pages)
            elif any(plan):
                pupils[pages] = row
        self._learn(consulted)
        rows = [
            self._read_again(opened, pupils[pages])
            if (pages := Pages.of(opened.row)) in pupils
            else _row(opened, Learnt.model_validate_json(frozen[pages])) | {"learnt": frozen[pages]}
            for opened in self._shelf.opened(pupils.keys() | (frozen.keys() - kept))
        ]
        self.read_count = len(rows)
        standing = last.take(pa.array([memos[pages]["place"] for pages in kept], INTEGER))
        return pa.concat_tables([standing, SECOND_READINGS.from_rows(rows)]).sort_by(
            [(name, "ascending") for name in Pages._fields]
        )

    def _learn(self, examples: Iterable[Example]) -> None:
        new = [each for each in examples if each.key not in self._lessons]
        self._lessons |= lesson_rows(new, self._shelf, self._last_lessons)

    def _taught_by(self, examples: Sequence[Example]) -> list[Teacher]:
        self._learn(examples)
        stored = {each.key: text for each in examples if (text := self._lessons[each.key]["teacher"])}
        self._teachers |= {
            key: Teacher.model_validate_json(stored[key]) for key in stored.keys() - self._teachers.keys()
        }
        return [self._teachers[key] for key in stored]

    def _read_again(self, opened: Opened, glanced: TableRow) -> TableRow:
        plan, found, learnt = self._planner.plan(glanced), None, None
        if opened.sheet:
            reading = SecondReading(opened.invoice, opened.sheet)
            found = recognition.recognise_supplier(reading, self._knowledge.directory) if plan.sought_among else None
            found = found or self._known_by_layout(reading, self._planner.suspects(sender_of(glanced)))
            plan = self._planner.plan(glanced, found)
            self._follow(plan, reading, found or self._knowledge.directory.find(*sender_of(glanced)))
            reading.check_qr_codes()
            learnt = reading.learnt
        return _row(opened, learnt) | {
            "key": _key(plan),
            "found_name": found and found.name,
            "found_tax_id": found and found.tax_id,
        }

    def _known_by_layout(self, reading: SecondReading, suspects: Mapping[Supplier, Example]) -> Supplier | None:
        teachers = zip(suspects, self._taught_by(list(suspects.values())), strict=True)
        fitting = {supplier: teacher for supplier, teacher in teachers if is_same_sender(reading, teacher)}
        return recognition.recognise_by_layout(reading, fitting)

    def _follow(self, plan: Plan, reading: SecondReading, supplier: Supplier | None) -> None:
        # Like an alias, a name that is surely printed and is nobody else's needs no more proof.
        is_alias = supplier is None and not reading.is_doubted("supplier_name")
        lookalikes = [
            each
            for each in self._taught_by(plan.lookalikes)
            if each.landmarks.are_within(reading.landmarks) and (is_alias or is_named(reading, each))
        ]
        order_keys = (
            {squeezed(po_id) for po_id, _ in self._knowledge.orders_of(supplier)} if reading.invoice.po_ids else set()
        )
        apply_lessons(reading, lookalikes or self._taught_by(plan.examples), order_keys)
        recognition.recognise_orders(reading, plan.orders)
        recognition.compare_number(reading, plan.numbers)
        if plan.currency:
            recognition.compare_currency(reading, plan.currency)


def _key(plan: Plan) -> str:
    return digest_of(
        *([getattr(each, "key", each) for each in part] if isinstance(part, tuple) else part for part in plan)
    )


def _row(opened: Opened, learnt: Learnt | None) -> TableRow:
    row = opened.row
    if learnt is None:
        return {name: row[name] for name in ("sha256", "part", "first_page")}
    read = invoice_to_row(learnt.applied_to(opened.invoice), row["sha256"])
    return read | {"page_views": row["page_views"], "learnt": learnt.model_dump_json(exclude_unset=True)}
