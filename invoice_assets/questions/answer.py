"""What a question or a query gives back."""

from dataclasses import dataclass, field
from typing import Any


class Refusal(Exception):
    """Why a question or a query has no answer, and what might be asked instead."""

    def __init__(self, reason: str, suggestions: tuple[str, ...] = ()) -> None:
        super().__init__(reason)
        self.suggestions = suggestions


@dataclass(frozen=True)
class Chart:
    """The columns for a bar chart. Its values are all in one unit."""

    label: str
    value: str


@dataclass(frozen=True)
class Answer:
    reading: str | None = None
    """How the question was understood; None for SQL, and for a refusal."""
    sql: str | None = None
    columns: tuple[str, ...] = ()
    rows: list[dict[str, Any]] = field(default_factory=list)
    refused: str | None = None
    suggestions: tuple[str, ...] = ()
    """Whole questions that can be answered."""
    is_cut: bool = False
    """Whether there were more rows than the row limit."""
    chart: Chart | None = None
    model: str | None = None
    """The model that read the question, if the vocabulary could not."""
