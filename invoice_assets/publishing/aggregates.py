"""Counting and adding published rows."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

WIDE_INTEGER = pa.decimal128(38, 0)


def among(rows: pa.Table, column: str, values: Sequence[str] | pa.ChunkedArray) -> pa.Table:
    wanted = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else pa.array(values, pa.string())
    return rows.filter(pc.is_in(rows[column], wanted))


def counts(values: pa.ChunkedArray) -> dict[str, int]:
    return {item["values"]: item["counts"] for item in pc.value_counts(values).to_pylist()}


def totals(rows: pa.Table, keys: Sequence[str], amount: str = "gross_minor") -> pa.Table:
    """`count` and `minor` for each currency and keys. Added as decimals, because 64-bit sums wrap silently."""
    groups = ["currency", *keys]
    widened = rows.select(groups).append_column("minor", rows[amount].cast(WIDE_INTEGER))
    summed = widened.group_by(groups, use_threads=False).aggregate([([], "count_all"), ("minor", "sum")])
    return summed.rename_columns({"count_all": "count", "minor_sum": "minor"})


def months_of(days: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.utf8_slice_codeunits(days.cast(pa.string()), 0, 7)
