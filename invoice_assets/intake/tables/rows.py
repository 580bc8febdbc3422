"""A table's rows while they are being checked."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

# Values by column name. A blank or unreadable cell is None, and a column that the file lacks is absent.
Row = dict[str, Any]

ROW_NUMBER = "#row"
CAUSES = "#causes"
UNREADABLE = "#unreadable"
MERGED_ROWS = "#merged"


def report(row: Row, cause: str) -> None:
    row[CAUSES] = (*row.get(CAUSES, ()), cause)


def is_blank(row: Row, *names: str) -> bool:
    """Whether these cells were left empty, which an unreadable cell was not."""
    return all(row.get(name) is None and name not in row.get(UNREADABLE, ()) for name in names)


def require(rows: Iterable[Row], *names: str) -> None:
    for row in rows:
        for name in names:
            if row.get(name) is None and is_blank(row, name):
                report(row, f"{name} is empty")


def set_default(rows: Iterable[Row], name: str, value: object) -> None:
    for row in rows:
        if row.get(name) is None:
            row[name] = value


def group_by(rows: Iterable[Row], key: Callable[[Row], Hashable]) -> dict[Any, list[Row]]:
    groups: dict[Hashable, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def differences(row: Row, other: Row) -> list[str]:
    return [name for name in row | other if not name.startswith("#") and row.get(name) != other.get(name)]


def without_repeats(rows: Iterable[Row]) -> list[Row]:
    """Keeps the first of identical rows, and every bad row."""
    firsts: dict[Hashable, Row] = {}
    for row in rows:
        values = tuple([value for name, value in row.items() if name != ROW_NUMBER])
        firsts.setdefault(row[ROW_NUMBER] if CAUSES in row else values, row)
    return list(firsts.values())


def merge_by(rows: Iterable[Row], name: str) -> list[Row]:
    """One row for each value of a column. Rows that conflict become the first of them, with every cause."""
    firsts: dict[Hashable, Row] = {}
    for row in rows:
        first = firsts.setdefault(row[ROW_NUMBER] if row.get(name) is None else row[name], row)
        if first is not row:
            absorb(first, row)
    return list(firsts.values())


def absorb(first: Row, repeat: Row) -> None:
    if names := differences(first, repeat):
        report(repeat, f"it repeats row {first[ROW_NUMBER]} with another {' and '.join(names)}")
    take_causes(first, repeat)


def take_causes(row: Row, dropped: Row) -> None:
    if CAUSES in dropped:
        row.setdefault(MERGED_ROWS, []).append(dropped)
