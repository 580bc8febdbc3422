"""SQL expressions as named columns. The rules read better in SQL than as chains of Column operators.

Only this package's own constants are ever formatted into SQL, never a value from a document or a table.
"""

import re
from collections.abc import Iterable, Mapping
from functools import reduce

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type

from invoice_assets.model.matching_columns import WORKING_COLUMNS

Expression = str | Column


def pick(frame: DataFrame, *names: str, **expressions: Expression) -> DataFrame:
    """Only these columns. Here and below, one string may hold several names, with spaces between."""
    return frame.select(*" ".join(names).split(), *_named(expressions))


def grouped(frame: DataFrame, *names: str, **aggregates: str) -> DataFrame:
    return frame.groupBy(*" ".join(names).split()).agg(*_named(aggregates))


def derive(frame: DataFrame, **expressions: Expression) -> DataFrame:
    """Adds or replaces columns, in as few projections as will do. Each expression sees those before it."""
    layer: dict[str, Column] = {}
    for name, expression in expressions.items():
        if not layer.keys().isdisjoint(re.findall(r"\w+", str(expression))):
            frame, layer = frame.withColumns(layer), {}
        layer[name] = _column(expression)
    return frame.withColumns(layer)


def prefixed(frame: DataFrame, prefix: str, *names: str) -> DataFrame:
    """One side of a join of bills with bills."""
    return pick(frame, **{f"{prefix}_{name}": name for name in " ".join(names).split()})


def first_by(frame: DataFrame, group: str, order: str, **beside: str) -> DataFrame:
    """The first row of each group. `beside` are further functions of the same window."""
    window = f"OVER (PARTITION BY {', '.join(group.split())} ORDER BY {order})"
    functions = {name: f"{function} {window}" for name, function in (beside | {"place": "row_number()"}).items()}
    return derive(frame, **functions).where("place = 1")


def stack(*frames: DataFrame) -> DataFrame:
    """All their rows. Later frames may lack columns; the first must have them all, as Sail takes its types."""
    return reduce(lambda upper, lower: upper.unionByName(lower, allowMissingColumns=True), frames)


def typed(name: str, expression: Expression) -> Column:
    """As the working column of that name is declared."""
    return _column(expression).cast(from_arrow_type(WORKING_COLUMNS[name].type))


def nulls(*names: str) -> dict[str, Column]:
    return {name: typed(name, F.lit(None)) for name in " ".join(names).split()}


def sql_list(texts: Iterable[str]) -> str:
    return ", ".join("'{}'".format(text.replace("'", r"\'")) for text in texts)


def looked_up(key: str, texts: Mapping[str, str]) -> str:
    cases = " ".join(f"WHEN {sql_list([each])} THEN {sql_list([text])}" for each, text in texts.items())
    return f"CASE {key} {cases} END"


def digest(*names: str) -> str:
    """Stable from run to run, and a null is not mistaken for its neighbour."""
    cells = ", ".join(f"coalesce(CAST({name} AS STRING), '')" for name in names)
    return f"md5(concat_ws('|', {cells}))"


def fingerprint(*names: str) -> str:
    """An integer to group or join by, for texts that may be null.

    Not through coalesce: Sail's xxhash64 panics on a batch for which all its arguments come out constant.
    """
    return "xxhash64({})".format(", '|', ".join(names))


def _named(expressions: Mapping[str, Expression]) -> list[Column]:
    return [_column(expression).alias(name) for name, expression in expressions.items()]


def _column(expression: Expression) -> Column:
    if isinstance(expression, Column):
        return expression
    is_name = expression.isidentifier() and expression not in ("true", "false")
    return F.col(expression) if is_name else F.expr(expression)
