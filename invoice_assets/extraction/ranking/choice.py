"""The value that is taken for a field, with what speaks for and against it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from invoice_assets.extraction.candidates.spans import Candidate
from invoice_assets.extraction.layout.sheet import Cell
from invoice_assets.extraction.ranking.ranking import Option, Ranking
from invoice_assets.model.invoice import Evidence, RunnerUp

Value = TypeVar("Value")
MOST_RUNNERS_UP = 3
LEAST_CHANCE = 0.001


@dataclass(frozen=True)
class Choice(Generic[Value]):
    value: Value | None
    """None where the page is taken not to give the field."""
    evidence: Evidence | None
    chance: float
    """By the ranking and the joint choice, before calibration."""
    runners_up: tuple[RunnerUp, ...] = ()
    doubt: str | None = None
    """One that a rule states, whatever the probability."""
    candidate: Candidate | None = None
    spread: float = 0.0
    is_repeated: bool = False
    is_labelled: bool = False
    is_confirmed: bool = False
    """By arithmetic, or by another fact on the page."""


def runners_up(options: Sequence[Option], shown: Callable[[Candidate], object]) -> tuple[RunnerUp, ...]:
    return tuple(
        RunnerUp(str(shown(option.candidate)), round(option.chance, 3), option.candidate.evidence("A runner-up"))
        for option in options[:MOST_RUNNERS_UP]
        if option.chance >= LEAST_CHANCE
    )


def first_choice(
    ranking: Ranking, role: str, options: Sequence[Option], value: Callable[[Candidate], Value], labels: Sequence[str]
) -> Choice[Value]:
    """`labels` are the concepts that would caption it."""
    best, candidate = options[0], options[0].candidate
    label = caption(ranking, candidate, labels)
    return Choice(
        value(candidate),
        candidate.evidence(f'Labelled "{label}"' if label else "The likeliest, by its place and the words around it"),
        best.chance,
        runners_up(options[1:], value),
        candidate=candidate,
        spread=ranking.spread_of(candidate, role),
        is_repeated=best.printings > 1,
        is_labelled=label is not None,
    )


def no_choice(options: Sequence[Option], value: Callable[[Candidate], object]) -> Choice[Value]:
    return Choice(None, None, 1 - sum(option.chance for option in options), runners_up(options, value))


def caption(ranking: Ranking, candidate: Candidate, concepts: Sequence[str]) -> str | None:
    sheet, cell = ranking.sheet, candidate.cell
    around: tuple[Cell | None, ...] = (cell, sheet.left_of(cell), sheet.over(cell, lines=3))
    for near in filter(None, around):
        for label in reversed(near.labels):
            if not label.concepts.isdisjoint(concepts) and (near is not cell or label.start < candidate.start):
                return near.text[label.start : label.end]
    return None
