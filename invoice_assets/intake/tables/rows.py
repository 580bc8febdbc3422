"""A table's rows while they are being checked, held by column so that a rule runs on all of them at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Indices = NDArray[np.int64]

# No rule reads these. Where one cannot be read, or repeated rows differ in it, it is left empty.
FOR_EXPORT = ("payment_terms", "due_day", "account_code", "tax_code")


@dataclass(frozen=True)
class Findings:
    """What is wrong in a file. Rows go by their numbers, so this outlasts any choice of them."""

    causes: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    unreadable: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    """By column."""
    merged: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """The bad rows that were dropped, by the row that stands for them."""


@dataclass(frozen=True)
class InputRows:
    """A blank or unreadable cell is null, as is every cell of a column that the file lacks."""

    numbers: Indices
    """Each row's number, as a spreadsheet shows it."""
    types: dict[str, pa.DataType]
    columns: dict[str, pa.Array] = field(default_factory=dict)
    findings: Findings = field(default_factory=Findings)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, name: str) -> pa.Array:
        return self.columns[name] if name in self.columns else pa.nulls(len(self), self.types[name])

    def __setitem__(self, name: str, values: pa.Array) -> None:
        self.columns[name] = values

    def take(self, indices: Indices) -> "InputRows":
        if np.array_equal(indices, np.arange(len(self))):
            return replace(self, columns=dict(self.columns))
        columns = {name: values.take(indices) for name, values in self.columns.items()}
        return replace(self, numbers=self.numbers[indices], columns=columns)

    def where(self, mask: Mask) -> "InputRows":
        return self.take(np.flatnonzero(mask))

    def followed_by(self, other: "InputRows") -> "InputRows":
        if not len(other):
            return self
        columns = {name: pa.concat_arrays([self[name], other[name]]) for name in self.columns | other.columns}
        return replace(self, numbers=np.concatenate([self.numbers, other.numbers]), columns=columns)

    def put(self, name: str, mask: Mask, values: Any) -> None:
        self[name] = pc.if_else(mask, values, self[name]) if mask.any() else self[name]

    def clear(self, *names: str) -> None:
        for name in names:
            self.columns.pop(name, None)

    def set_default(self, name: str, value: object) -> None:
        self.put(name, ~self.has(name), pa.scalar(value, self.types[name]))

    def fill_down(self, continues: Mask, *names: str) -> None:
        """These rows take their values from the row that they continue."""
        sources = np.maximum.accumulate(np.where(continues, 0, np.arange(len(self))))
        self.columns.update({name: self[name].take(sources) for name in names if name in self.columns})

    def make_negative(self, name: str, mask: Mask) -> None:
        self.put(name, mask, pc.negate(pc.abs(self[name])))

    def has(self, name: str) -> Mask:
        return to_mask(self[name].is_valid()) if name in self.columns else np.zeros(len(self), bool)

    def is_blank(self, *names: str) -> Mask:
        """Whether these cells were left empty, which an unreadable cell was not."""
        filled = [self.has(name) | np.isin(self.numbers, self.findings.unreadable[name]) for name in names]
        return ~np.any(filled, axis=0)

    def is_bad(self) -> Mask:
        return np.isin(self.numbers, list(self.findings.causes))

    def matches(self, name: str, test: Callable[[str], object]) -> Mask:
        if name not in self.columns:
            return np.zeros(len(self), bool)
        return each_distinct(self[name], lambda text: bool(text and test(text))).astype(bool)

    def report(self, mask: Mask, cause: str | Iterable[str]) -> None:
        """Takes one cause for all these rows, or one for each."""
        numbers = self.numbers[mask].tolist()
        for number, text in zip(numbers, [cause] * len(numbers) if isinstance(cause, str) else cause, strict=True):
            self.findings.causes[number].append(text)

    def require(self, *names: str) -> None:
        for name in names:
            self.report(self.is_blank(name), f"{name} is empty")

    def first_alike(self, *names: str) -> Indices:
        """For each row, the index of the first with the same values in these columns."""
        firsts = np.zeros(len(self), np.int64)
        for name in names:
            if is_first(firsts).all():
                break
            codes = self[name].dictionary_encode(null_encoding="encode").indices.to_numpy()
            _, starts, groups = np.unique(firsts * len(self) + codes, return_index=True, return_inverse=True)
            firsts = starts[groups]
        return firsts

    def first_with_key(self, *names: str) -> Indices:
        """As `first_alike`, but a row that lacks part of its key is like no other."""
        has_key = np.all([self.has(name) for name in names], axis=0)
        return np.where(has_key, self.first_alike(*names), np.arange(len(self)))

    def is_repeat(self) -> Mask:
        """Whether a row is identical to an earlier one, and neither is bad."""
        is_good = ~self.is_bad()
        return is_good & ~is_first(first_where(is_good, self.first_alike(*self.columns)))

    def agree_on(self, name: str, is_stated: Mask, orders: Indices) -> Indices:
        """Reports rows that contradict the first of their order to state a value. Gives that row's index for each."""
        sources = first_where(is_stated, orders)
        conflicts = is_stated & differs(self[name], self[name].take(sources))
        self.report(conflicts, (f"this order has another {name} in row {n}" for n in self.numbers[sources[conflicts]]))
        return sources

    def merged(self, firsts: Indices) -> "InputRows":
        """One row for each group. Rows that conflict become the first of them, with every cause."""
        is_later = ~is_first(firsts)
        if not is_later.any():
            return self
        for name in self.columns.keys() & FOR_EXPORT:
            self.put(name, any_in_group(differs(self[name], self[name].take(firsts)), firsts), None)
        repeats, originals = self.where(is_later), self.take(firsts[is_later])
        unequal = np.transpose([differs(repeats[name], originals[name]) for name in self.columns])
        conflicts, names = np.logical_or.reduce(unequal, axis=1), np.array(list(self.columns))
        causes = (
            f"it repeats row {number} with another {' and '.join(names[which])}"
            for number, which in zip(originals.numbers[conflicts], unequal[conflicts], strict=True)
        )
        repeats.report(conflicts, causes)
        return self.only_firsts(firsts)

    def only_firsts(self, firsts: Indices) -> "InputRows":
        """The first row of each group, which stands for the bad ones among the others."""
        is_lost = ~is_first(firsts) & self.is_bad()
        for first, number in zip(self.numbers[firsts[is_lost]].tolist(), self.numbers[is_lost].tolist(), strict=True):
            self.findings.merged[first].append(number)
        return self.where(is_first(firsts))


def to_mask(flags: pa.Array) -> Mask:
    """Null is false."""
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def is_set(values: pa.Array) -> Mask:
    """Neither null nor zero."""
    return to_mask(pc.not_equal(values, 0) if pa.types.is_decimal(values.type) else values.is_valid())


def differs(values: pa.Array, others: pa.Array) -> Mask:
    if pa.types.is_list(values.type):
        values, others = pc.binary_join(values, "\n"), pc.binary_join(others, "\n")
    return to_mask(pc.coalesce(pc.not_equal(values, others), pc.xor(values.is_null(), others.is_null())))


def each_distinct(values: pa.Array, convert: Callable[[Any], object]) -> NDArray[Any]:
    """A Python object for each row, made once from each distinct value as text."""
    encoded = values.dictionary_encode(null_encoding="encode")
    return np.fromiter(map(convert, encoded.dictionary.cast(pa.string()).to_pylist()), object)[encoded.indices]


def decimals(values: pa.Array) -> NDArray[Any]:
    return each_distinct(values, lambda text: text and Decimal(text))


def replaced(values: pa.Array, mask: Mask, others: list[Any]) -> pa.Array:
    """Takes one of the others for each row in the mask."""
    places = np.where(mask, len(values) + np.cumsum(mask) - 1, np.arange(len(values)))
    return pa.concat_arrays([values, pa.array(others, values.type)]).take(places) if others else values


# A group is named by the index of its first row, and `firsts` gives each row's group.


def is_first(firsts: Indices) -> Mask:
    return firsts == np.arange(len(firsts))


def any_in_group(mask: Mask, firsts: Indices) -> Mask:
    return np.isin(firsts, firsts[mask], kind="table")


def first_where(mask: Mask, firsts: Indices) -> Indices:
    """For each row, the first of its group that is in the mask, else the group's first."""
    found = np.full(len(firsts), len(firsts))
    np.minimum.at(found, firsts[mask], np.flatnonzero(mask))
    return np.where(found[firsts] < len(firsts), found[firsts], firsts)
