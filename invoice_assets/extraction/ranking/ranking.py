"""The candidates of some pages, with their odds in each role."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from math import exp
from typing import NamedTuple

import numpy as np

from invoice_assets.extraction.candidates.spans import Candidate, find_candidates
from invoice_assets.extraction.layout.sheet import Cell, Sheet
from invoice_assets.extraction.ranking.graph import build_graph
from invoice_assets.extraction.ranking.network import Weights, log_odds
from invoice_assets.extraction.ranking.roles import ROLES

# Log-odds below which a candidate is not worth weighing.
NEGLIGIBLE = -14.0


class Option(NamedTuple):
    """A value, by the likeliest of the places that print it."""

    candidate: Candidate
    chance: float
    printings: int


@dataclass(frozen=True)
class Ranking:
    sheet: Sheet
    candidates: Sequence[Candidate]
    log_odds: np.ndarray
    """By candidate and role."""
    spread: np.ndarray
    """How far the networks differ on each."""

    @cached_property
    def _positions(self) -> dict[Candidate | Cell, int]:
        both: tuple[Sequence[Candidate | Cell], ...] = (self.candidates, self.sheet.cells)
        return {each: index for listed in both for index, each in enumerate(listed)}

    def odds(self, subject: Candidate | Cell, role: str) -> float:
        """As a logarithm: above 0, it more likely has the role than not."""
        return self.log_odds.item(self._positions[subject], ROLES[role])

    def spread_of(self, candidate: Candidate, role: str) -> float:
        return self.spread.item(self._positions[candidate], ROLES[role])

    def likely(self, *roles: str, above: float = 0.0) -> list[Candidate]:
        """In any of the roles, in reading order."""
        indexes = np.flatnonzero(reduce(np.maximum, (self.log_odds[:, ROLES[role]] for role in roles)) > above).tolist()
        return sorted((self.candidates[index] for index in indexes), key=lambda c: (self._positions[c.cell], c.start))

    def cells(self, *roles: str) -> set[Cell]:
        return {candidate.cell for candidate in self.likely(*roles)}

    def options(
        self, role: str, value: Callable[[Candidate], Hashable], among: Iterable[Candidate] | None = None
    ) -> list[Option]:
        """For a role that has one value, the likeliest first. What their chances leave of 1 is that of none."""
        printed: dict[Hashable, list[tuple[float, Candidate]]] = {}
        for candidate in self.likely(role, above=NEGLIGIBLE) if among is None else among:
            printed.setdefault(value(candidate), []).append((exp(self.odds(candidate, role)), candidate))
        whole = 1 + sum(odds for places in printed.values() for odds, _ in places)
        options = [
            Option(
                max(places, key=lambda p: p[0])[1],
                sum(odds for odds, _ in places) / whole,
                len({c.cell for _, c in places}),
            )
            for places in printed.values()
        ]
        return sorted(options, key=lambda option: -option.chance)

    def favouring(self, candidates: Sequence[Candidate], role: str, by: float) -> "Ranking":
        """For what is known from elsewhere. CERTAIN fixes a candidate in the role, and its negative rules it out."""
        if not candidates:
            return self
        changed = self.log_odds.copy()
        changed[[self._positions[candidate] for candidate in candidates], ROLES[role]] += by
        return replace(self, log_odds=changed)


def rank(sheet: Sheet, networks: Sequence[Weights]) -> Ranking:
    candidates = find_candidates(sheet)
    if not candidates:
        return Ranking(sheet, candidates, np.zeros((0, len(ROLES))), np.zeros((0, len(ROLES))))
    graph = build_graph(sheet, candidates)
    graph = graph._replace(
        features=graph.features.astype(np.float32), word_weights=graph.word_weights.astype(np.float32)
    )
    each = np.array([log_odds(weights, graph) for weights in networks], np.float64)
    return Ranking(sheet, candidates, each.mean(axis=0).clip(-30, 30).round(3), np.ptp(each, axis=0).round(3))
