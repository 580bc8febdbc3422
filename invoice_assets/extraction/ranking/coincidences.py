"""How each number and date bears on the others: sums, products, rates and terms of payment."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations

import numpy as np

from invoice_assets.extraction.candidates.spans import Candidate
from invoice_assets.extraction.layout.sheet import Number

CLUES = (
    *("is_sum", "is_sum_of_three", "is_larger_part", "is_smaller_part", "is_share", "is_base", "is_with_share"),
    *("is_product", "is_left_factor", "is_right_factor", "ends_run", "is_in_run", "is_greatest", "size", "repeats"),
    *("is_earliest", "is_latest", "ends_term", "starts_term"),
)
USUAL_TERMS = frozenset({7, 10, 14, 15, 20, 21, 28, 30, 31, 45, 60, 90})
USUAL_RATES = (5, 6, 7, 8, 10, 12, 15, 18, 19, 20, 21, 23, 25)
# Amounts are compared with those this near in reading order.
NEAR = np.r_[-9:0, 1:10]
FIRST, SECOND = np.triu_indices(len(NEAR), 1)
SLACK = 0.0151
MOST_IN_ROW = 10
MOST_COMPARED = 40


def coincidences(candidates: Sequence[Candidate]) -> np.ndarray:
    found = np.zeros((len(candidates), len(CLUES)))
    numbers = {index: candidate.number for index, candidate in enumerate(candidates) if candidate.number}
    numbers = dict(sorted(numbers.items(), key=lambda item: (item[1].cell.row, item[1].left)))
    amounts = {index: number for index, number in numbers.items() if _may_be_amount(number)}
    rates = Counter(float(abs(n.value)) for n in numbers.values() if n.is_percent and 0 < abs(n.value) < 50)
    if amounts:
        sizes = np.array([float(abs(number.value)) for number in amounts.values()])
        for clue, values in _among_amounts(sizes, [rate for rate, _ in rates.most_common(6)]):
            found[list(amounts), CLUES.index(clue)] = values
    for index, clue in (*_products(numbers), *_runs(amounts), *_terms(candidates)):
        found[index, CLUES.index(clue)] = 1
    return found


def _may_be_amount(number: Number) -> bool:
    is_bare = not number.cell.letters or (bool(number.cell.labels) and number.end == len(number.cell.text))
    return (
        bool(number.value) and not number.is_percent and (number.is_money or (is_bare and 9 < abs(number.value) < 1e9))
    )


def _among_amounts(sizes: np.ndarray, rates: list[float]) -> Iterator[tuple[str, np.ndarray]]:
    near = np.r_[[np.nan] * len(NEAR), sizes, [np.nan] * len(NEAR)][np.arange(len(sizes))[:, None] + len(NEAR) + NEAR]
    own, one, other = sizes[:, None], near[:, FIRST], near[:, SECOND]
    yield "is_sum", (np.abs(one + other - own) < SLACK).any(axis=1)
    last = near[:, len(NEAR) // 2 - 5 : len(NEAR) // 2].T
    threes = np.array([a + b * sign + c for a, b, c in combinations(last, 3) for sign in (1, -1)])
    yield "is_sum_of_three", (np.abs(threes - sizes) < SLACK).any(axis=0)
    is_part, rest = np.abs(np.abs(one - other) - own) < SLACK, np.minimum(one, other)
    yield "is_larger_part", (is_part & (rest < own)).any(axis=1)
    yield "is_smaller_part", (is_part & (rest >= own)).any(axis=1)
    shares = np.array(rates or USUAL_RATES)[:, None, None] / 100
    slack = np.where((own % 1 == 0) & (own > 500), 0.51, SLACK)
    yield "is_share", (np.abs(near * shares - own) < slack).any(axis=(0, 2))
    yield "is_base", (np.abs(own * shares - near) < slack).any(axis=(0, 2))
    yield "is_with_share", (np.abs(near * (1 + shares) - own) < slack).any(axis=(0, 2))
    greatest = sizes[sizes % 1 > 0].max() if (sizes % 1 > 0).any() else sizes.max()
    yield "is_greatest", sizes == greatest
    yield "size", np.minimum(sizes / greatest, 1.5)
    _, value, counts = np.unique(sizes, return_inverse=True, return_counts=True)
    yield "repeats", np.log(counts[value])


def _products(numbers: dict[int, Number]) -> Iterator[tuple[int, str]]:
    rows: dict[int, list[tuple[int, float]]] = defaultdict(list)
    for index, number in numbers.items():
        if number.value and not number.is_percent:
            rows[number.cell.row].append((index, float(abs(number.value))))
    for row in rows.values():
        for (left, one), (right, other), (product, size) in combinations(row[-MOST_IN_ROW:], 3):
            if abs(one * other - size) < SLACK + size / 1000:
                yield from ((left, "is_left_factor"), (right, "is_right_factor"), (product, "is_product"))


def _runs(amounts: dict[int, Number]) -> Iterator[tuple[int, str]]:
    """Two or more in a column, down to one that is printed soon after as their sum."""
    columns: list[list[int]] = []
    for index, number in amounts.items():
        lasts = ((column, amounts[column[-1]]) for column in columns[-MOST_COMPARED:])
        column = next((c for c, last in lasts if last.left < number.right and number.left < last.right), None)
        column.append(index) if column else columns.append([index])
    printed: dict[object, list[int]] = defaultdict(list)
    for index, number in amounts.items():
        printed[abs(number.value)].append(index)
    for column in columns:
        for start in range(min(len(column) - 1, 4)):
            run, sums = column[start:], list(accumulate(amounts[index].value for index in column[start:]))
            for end in range(len(run) - 1, 0, -1):
                row = amounts[run[end]].cell.row
                if later := [index for index in printed.get(abs(sums[end]), ()) if amounts[index].cell.row > row]:
                    yield from ((index, "is_in_run") for index in run[: end + 1])
                    yield from ((index, "ends_run") for index in later)
                    break


def _terms(candidates: Sequence[Candidate]) -> Iterator[tuple[int, str]]:
    dated = {index: candidate.date for index, candidate in enumerate(candidates) if candidate.date}
    is_month_first = any(printed.day_first is None for printed in dated.values())
    days = {}
    for index, printed in dated.items():
        readings = (printed.month_first, printed.day_first)[:: 1 if is_month_first else -1]
        days[index] = [day.toordinal() for day in readings if day]
    every, likeliest = {day for own in days.values() for day in own}, sorted({own[0] for own in days.values()})
    for index, own in days.items():
        holds = {
            "is_earliest": own[0] == likeliest[0],
            "is_latest": own[0] == likeliest[-1],
            "ends_term": any(day - term in every for day in own for term in USUAL_TERMS),
            "starts_term": any(day + term in every for day in own for term in USUAL_TERMS),
        }
        yield from ((index, clue) for clue in holds if holds[clue])
