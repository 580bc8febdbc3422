"""Which open invoices are worth a second reading, and all that bears on each."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from invoice_assets.learning.directory import Supplier, folded_name
from invoice_assets.learning.knowledge import History, Knowledge, Order, number_shapes
from invoice_assets.learning.shelf import Pages
from invoice_assets.learning.spots import caption_key, words_of
from invoice_assets.learning.teachers import Example, exported_example
from invoice_assets.model.schema import TEXT, TableRow, joined
from invoice_assets.values.names import has_legal_form
from invoice_assets.values.tax_ids import tax_key

SENDER = ("supplier_name", "supplier_tax_id")
GLANCED = (
    "sha256",
    "first_page",
    *SENDER,
    "invoice_id",
    "document_type",
    "currency",
    "currency_candidates",
    "po_ids",
    "doubts",
    "error",
    "mismatch",
)
# Words that more suppliers than this print, such as a caption, point to none of them.
MOST_SUSPECTS = 3
Sender = tuple[str | None, str | None]


class Plan(NamedTuple):
    """A second reading stands for as long as its plan does."""

    sought_among: str | None
    """A digest of the suppliers to look for on the page."""
    examples: tuple[Example, ...]
    lookalikes: tuple[Example, ...]
    """Their sender was misread just as this one is read, so they may be its supplier's."""
    suspects: tuple[Example, ...]
    """Their pages have the words that are taken for this one's sender, who is nobody known."""
    orders: tuple[Order, ...]
    numbers: tuple[str, ...]
    """Earlier ones, where this one is like none of them."""
    currency: str | None


class Planner:
    def __init__(
        self,
        first: pa.Table,
        knowledge: Knowledge,
        examples: Sequence[Example],
        lessons: Mapping[str, TableRow],
    ) -> None:
        """`first` are the first readings. `lessons` are by each example's key."""
        self.first, self.knowledge, self.directory, self.lessons = first, knowledge, knowledge.directory, lessons
        self.histories, self.listed_digest = knowledge.histories, knowledge.directory.listed_digest
        self.examples: dict[Supplier | Sender | None, list[Example]] = defaultdict(list)
        self._by_words: dict[str, dict[Supplier, Example]] = defaultdict(dict)
        taught = first.filter(pc.is_in(first["sha256"], pa.array([each.pages.sha256 for each in examples], TEXT)))
        senders = {Pages.of(row): sender_of(row) for row in taught.to_pylist()}
        for example in (each for each in examples if each.pages in senders):
            read = senders[example.pages]
            said = (example.said.given.get(name, value) for name, value in zip(SENDER, read, strict=True))
            supplier = self.directory.by_id.get(example.chosen_id or "") or self.directory.admit(None, *said)
            self.examples[supplier] += [example] * bool(supplier)
            self.examples[_loosely(read)] += [example] * (supplier != self.directory.find(*read))
            if supplier and (teacher := lessons[example.key]["teacher"]):
                for words in {*json.loads(teacher)["landmarks"]["words"], _as_landmark(read)}:
                    self._by_words[words].setdefault(supplier, example)
        self.known_digest = self.directory.digest()

    def candidates(self, exported: pa.ChunkedArray) -> list[TableRow]:
        """Most invoices are read without doubt, from a supplier of which there is nothing to say, and are left out."""
        rows = self.first.filter(pc.invert(pc.is_in(joined(self.first, Pages._fields), exported.combine_chunks())))
        senders = rows.select(SENDER).group_by(list(SENDER)).aggregate([])
        notable = senders.filter(
            pa.array([self._is_notable(sender_of(row)) for row in senders.to_pylist()], pa.bool_())
        )
        orders = self.knowledge.orders["po_id"].unique().drop_null()
        is_ordered = pc.is_in(pc.binary_join(pc.list_slice(rows["po_ids"], 0, 1), ""), orders)
        is_unsure = pc.or_(
            pc.greater(pc.list_value_length(rows["doubts"]).fill_null(0), 0),
            pc.is_valid(pc.coalesce(rows["error"], rows["mismatch"])),
        )
        is_wanted = pc.or_(is_unsure, pc.is_in(joined(rows, SENDER), joined(notable, SENDER).combine_chunks()))
        rows = rows.append_column("is_ordered", is_ordered)
        rows = rows.filter(pc.or_(is_wanted, pc.invert(is_ordered)) if len(orders) else is_wanted)
        return rows.append_column("shape", number_shapes(rows["invoice_id"])).to_pylist()

    def plan(self, row: TableRow, recognised: Supplier | None = None) -> Plan:
        """`recognised` is the supplier that a search of the page has found."""
        sender = sender_of(row)
        read = self.directory.find(*sender)
        supplier, doubted = recognised or read, {doubt["field"] for doubt in row["doubts"] or ()}
        # Matching settles a bare sign by the supplier list, which outranks earlier bills.
        is_listed_sign = bool(supplier and supplier.currency in (row["currency_candidates"] or ()))
        is_unsure = bool(
            row["error"]
            or row["mismatch"]
            or row["document_type"] == "other"
            or doubted - ({"currency"} if is_listed_sign else set())
        )
        history = self.histories.get(supplier) or History()
        examples = [each for each in self.examples[supplier] if is_unsure or self.teaches(each)]
        examples += [exported_example(history.last_export)] if is_unsure and history.last_export else []
        is_unlike = (
            history.is_telling and row["document_type"] == "invoice" and row["shape"] not in (None, *history.numbers)
        )
        return Plan(
            self.known_digest
            if "supplier_name" in doubted
            else self.listed_digest
            if self._may_be_brand(sender)
            else None,
            tuple(examples),
            tuple(self.examples[_loosely(sender)]),
            tuple(self.suspects(sender).values()),
            () if row["is_ordered"] else self.knowledge.orders_of(supplier),
            tuple(history.numbers.values()) if is_unlike else (),
            history.currency
            if not is_listed_sign and ("currency" in doubted or row["currency"] != history.currency)
            else None,
        )

    def teaches(self, example: Example) -> bool:
        return bool(self.lessons[example.key]["taught"])

    def suspects(self, sender: Sender) -> dict[Supplier, Example]:
        """Each with its latest example."""
        suspects = self._by_words.get(_as_landmark(sender), {}) if self._by_words and sender[0] else {}
        return suspects if len(suspects) <= MOST_SUSPECTS and self.directory.find(*sender) is None else {}

    def _may_be_brand(self, sender: Sender) -> bool:
        return not has_legal_form(sender[0] or "") and self.directory.find(*sender) is None

    def _is_notable(self, sender: Sender) -> bool:
        supplier = self.directory.find(*sender)
        is_taught = (
            self.examples[_loosely(sender)] or self.suspects(sender) or any(map(self.teaches, self.examples[supplier]))
        )
        return bool(is_taught or supplier in self.histories or (self.listed_digest and self._may_be_brand(sender)))


def sender_of(row: TableRow) -> Sender:
    return row["supplier_name"], row["supplier_tax_id"]


def _loosely(sender: Sender) -> Sender:
    return folded_name(sender[0] or ""), tax_key(sender[1])


def _as_landmark(sender: Sender) -> str:
    return caption_key(words_of(sender[0] or ""))
