"""How a table is declared. Arrow and Spark schemas, checks and the data dictionary all derive from it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any, Literal, get_args, get_origin

import pyarrow as pa
import pyarrow.compute as pc

TEXT = pa.string()
TEXTS = pa.list_(TEXT)
INTEGER = pa.int64()
INTEGERS = pa.list_(INTEGER)
REAL = pa.float64()
FLAG = pa.bool_()
DATE = pa.date32()
MOMENT = pa.timestamp("us", "UTC")
# Quantities, unit prices, and amounts in major units. Two of them multiply within Spark's 38 digits once rounded.
NUMBER = pa.decimal128(24, 6)
ARROW_TYPES = {str: TEXT, int: INTEGER, bool: FLAG, date: DATE, Decimal: NUMBER}

TableRow = dict[str, Any]


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType
    description: str


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    """Starts with what one row is."""
    key: tuple[str, ...]
    columns: tuple[Column, ...]

    @cached_property
    def schema(self) -> pa.Schema:
        return pa.schema([(column.name, column.type) for column in self.columns])

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def pick(self, *names: str) -> tuple[Column, ...]:
        """Columns for another table to share, so that one quantity has one name and one description."""
        by_name = {column.name: column for column in self.columns}
        return tuple(by_name[name] for name in names)

    def from_rows(self, rows: Iterable[Mapping[str, Any]]) -> pa.Table:
        """Columns that a row leaves out are null."""
        return pa.Table.from_pylist(list(rows), schema=self.schema)

    def conformed(self, rows: pa.Table) -> pa.Table:
        """Rows that an earlier version stored, in today's schema. What they lack is null."""
        widened = pa.concat_tables([self.schema.empty_table(), rows], promote_options="permissive")
        return widened.select(self.names).cast(self.schema)


def list_of(*columns: Column) -> pa.DataType:
    return pa.list_(pa.struct([(column.name, column.type) for column in columns]))


def columns_of(stored: type) -> tuple[Column, ...]:
    """One for each field of a dataclass that is annotated with a description."""
    described = (field for field in fields(stored) if get_origin(field.type) is Annotated)
    return tuple(Column(field.name, _arrow_type(field.type), get_args(field.type)[1]) for field in described)


def _arrow_type(hint: Any) -> pa.DataType:
    if get_origin(hint) is tuple:
        item = get_args(hint)[0]
        return TEXTS if item is str else list_of(*columns_of(item))
    if get_origin(hint) is Literal:
        return TEXT
    return _arrow_type(get_args(hint)[0]) if get_origin(hint) else ARROW_TYPES[hint]


def with_columns(rows: pa.Table, **columns: pa.Array | pa.ChunkedArray) -> pa.Table:
    for name, values in columns.items():
        rows = rows.set_column(rows.column_names.index(name), name, values)
    return rows


def joined(rows: pa.Table, columns: Iterable[str], separator: str = "|") -> pa.ChunkedArray:
    """A text for each row. A null is empty."""
    return pc.binary_join_element_wise(*(rows[name].cast(TEXT) for name in columns), separator, null_handling="replace")
