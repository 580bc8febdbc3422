"""An invoice's quantities in its order's units."""

from itertools import product

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from invoice_assets.matching.amounts import factor
from invoice_assets.matching.expressions import derive
from invoice_assets.storage.tables import StoredTable
from invoice_assets.values.units import conversion, parse_unit

CONVERSIONS = pa.schema([("billed_unit", pa.string()), ("ordered_unit", pa.string()), ("conversion", pa.float64())])
# Where only one side names its unit, the price must show that the other's is the plain one. An item that is
# described by the pack's size is ordered by the pack.
IS_CONVERTED = """unit IS NOT NULL AND order_unit IS NOT NULL
    OR abs(abs(net_minor) - abs(double(quantity)) * conversion * double(price_minor)) < 1
    AND contains(order_description, string(bigint(conversion))) IS NOT TRUE"""


def unit_conversions(lines: StoredTable, order_lines: StoredTable) -> pa.Table:
    """For each unit that is billed and each that is ordered, where they differ in size."""
    billed, ordered = (
        [None, *filter(parse_unit, stored.arrow(["unit"])["unit"].unique().drop_null().to_pylist())]
        for stored in (lines, order_lines)
    )
    found = [(*units, float(size)) for units in product(billed, ordered) if (size := conversion(*units) or 1) != 1]
    return pa.Table.from_pylist([dict(zip(CONVERSIONS.names, row, strict=True)) for row in found], CONVERSIONS)


def in_order_units(paired: DataFrame, conversions: pa.Table) -> DataFrame:
    """A person's factor outranks the units that are printed."""
    size = "taught_factor"
    if conversions:
        known = paired.sparkSession.createDataFrame(conversions)
        paired = known.join(paired, F.expr("unit <=> billed_unit AND order_unit <=> ordered_unit"), "right")
        size = f"coalesce(taught_factor, CASE WHEN slot IS NOT NULL AND ({IS_CONVERTED}) THEN conversion END)"
    return derive(paired, quantity=f"coalesce({factor(f'double(quantity) * {size}')}, quantity)")
