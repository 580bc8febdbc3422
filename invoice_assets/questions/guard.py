"""The read-only guard. Sail has no such mode, and its SELECT can read any path."""

import logging
import re
from dataclasses import dataclass

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, ParseError, SqlglotError

from invoice_assets.model.published_tables import QUERYABLE_TABLES
from invoice_assets.model.schema import Table
from invoice_assets.questions.answer import Refusal

MAX_CHARACTERS = 100_000
TABLES = {table.name: table for table in QUERYABLE_TABLES}
# Left out: whatever reads files, runs code, names a table indirectly, or makes a huge value from a small one.
_FUNCTION_NAMES = """
    any any_value approx_count_distinct array_agg avg bool_and bool_or collect_list collect_set corr count count_if
    every first grouping last listagg max max_by mean median min min_by mode percentile percentile_approx
    percentile_cont percentile_disc some stddev stddev_pop stddev_samp string_agg sum try_avg try_sum var_pop var_samp
    variance cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank row_number
    abs bround ceil ceiling exp floor greatest least ln log log10 mod pmod pow power round sign signum sqrt try_add
    try_divide try_multiply try_subtract width_bucket
    cast try_cast coalesce exists if ifnull isnan isnotnull isnull nullif nvl nvl2 typeof
    ascii btrim char_length chr concat concat_ws contains endswith initcap instr left len length levenshtein locate
    lower ltrim md5 position regexp_count regexp_extract regexp_extract_all regexp_like regexp_replace replace reverse
    right rlike rtrim sha2 soundex split split_part startswith substr substring substring_index translate trim upper
    add_months current_date current_timestamp date date_add date_diff date_format date_part date_sub date_trunc dateadd
    datediff day dayname dayofmonth dayofweek dayofyear extract last_day make_date month monthname months_between
    next_day now quarter to_date to_timestamp trunc try_to_timestamp weekday weekofyear year
    array array_contains array_distinct array_join array_max array_min array_size array_sort cardinality element_at
    explode explode_outer filter get get_json_object named_struct posexplode size slice sort_array struct to_json
    transform try_element_at
"""
FUNCTIONS = frozenset(_FUNCTION_NAMES.split())
NOT_READING = (exp.DML, exp.DDL, exp.Command, exp.Into, exp.Lock, exp.Hint, exp.QueryTransform, exp.DynamicIdentifier)

# It warns on stderr of each statement that it does not know, all of which are refused with a message of our own.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


@dataclass(frozen=True)
class CheckedQuery:
    sql: str
    """Written anew from the tree that was checked, so the engine sees nothing that the guard did not."""
    tables: tuple[Table, ...]


def check_query(sql: str) -> CheckedQuery:
    if len(sql) > MAX_CHARACTERS:
        raise Refusal(f"The query is longer than {MAX_CHARACTERS:,} characters.")
    try:
        tree = _only_query(sql)
        tables = _published_tables(tree)
        _check_functions(tree)
        return CheckedQuery(tree.sql("spark", comments=False, unsupported_level=ErrorLevel.RAISE), tables)
    except ParseError as error:
        raise Refusal(f"The SQL is not valid{_position(error)}.") from error
    except SqlglotError as error:
        raise Refusal(f"The SQL is not valid: {error}") from error
    except RecursionError as error:
        raise Refusal("The query is nested too deeply.") from error


def _position(error: ParseError) -> str:
    first = error.errors[0] if error.errors else {}
    return f" at line {first['line']}, near `{first['highlight']}`" if first.get("line") else ""


def _only_query(sql: str) -> exp.Query:
    statements = [tree for tree in sqlglot.parse(sql, read="spark") if tree and not isinstance(tree, exp.Semicolon)]
    if len(statements) != 1:
        raise Refusal(f"Give exactly one query; this has {len(statements)}.")
    tree = statements[0]
    if not isinstance(tree, exp.Query) or tree.find(*NOT_READING):
        raise Refusal(f"Only a plain SELECT can be run, on these tables: {', '.join(TABLES)}.")
    if any(clause.args.get("recursive") for clause in tree.find_all(exp.With)):
        raise Refusal("Recursive queries cannot be run.")
    return tree


def _published_tables(tree: exp.Query) -> tuple[Table, ...]:
    used = {}
    for source in tree.find_all(exp.Table):
        name = source.name.lower()
        is_plain = isinstance(source.this, exp.Identifier) and len(source.parts) == 1 and name.isidentifier()
        if is_plain and name in TABLES:
            used[name] = TABLES[name]
            source.this.set("this", name)  # Sail minds the case of a view's name
        elif not (is_plain and name in _names_defined_around(source)):
            raise Refusal(f"{source.sql('spark')} is not a published table. The tables are: {', '.join(TABLES)}.")
    return tuple(used.values())


def _names_defined_around(source: exp.Table) -> set[str]:
    names: set[str] = set()
    query = source.find_ancestor(exp.Query)
    while query:
        names.update(definition.alias.lower() for definition in query.ctes)
        query = query.find_ancestor(exp.Query)
    return names


def _check_functions(tree: exp.Query) -> None:
    for function in tree.find_all(exp.Func):
        if isinstance(function, exp.Connector):
            continue
        # The parser renames functions, so go by the name that the engine will be sent.
        call = re.match(r"(\w+)\(", function.sql("spark", comments=False))
        name = function.name if isinstance(function, exp.Anonymous) else call and call[1]
        if name and name.lower() not in FUNCTIONS:
            raise Refusal(f"The function {name.lower()} is not allowed in queries.")
