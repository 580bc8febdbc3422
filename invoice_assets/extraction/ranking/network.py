"""The network. In each round, every candidate looks at its neighbours and at the groups that it is in."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from invoice_assets.extraction.ranking.graph import Graph
from invoice_assets.extraction.ranking.words import SLOTS

Weights = Mapping[str, Any]
IMPOSSIBLE = -30.0
# The links to the cell before and to the head of the column, whose words a candidate sees from the start.
CAPTIONS = np.array([1, 5])


def sum_by_group(values: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    width = values.shape[1]
    places = groups.astype(np.intp)[:, None] * width + np.arange(width)
    return np.bincount(places.ravel(), values.ravel(), count * width).astype(values.dtype).reshape(count, width)


def log_odds(weights: Weights, graph: Graph, xp: Any = np, summed: Callable[..., Any] = sum_by_group) -> Any:
    """By candidate and role. Fitting passes its own array library as `xp`, so that both run the same code."""
    count = len(graph.features)

    def scaled(state: Any) -> Any:
        return state / xp.sqrt((state * state).mean(axis=1, keepdims=True) + 1e-5)

    def linked(shown: Any, others: Any) -> Any:
        return xp.concatenate([shown, xp.zeros_like(shown[:1])])[others].reshape(count, -1)

    entries = weights["words"][graph.word_buckets] * graph.word_weights[:, None]
    words = summed(entries, graph.word_places, count * len(SLOTS)).reshape(count, -1)
    captions = linked(words[:, : entries.shape[1]], graph.links[:, CAPTIONS])
    hidden = xp.maximum(
        xp.concatenate([graph.features, words, captions], axis=1) @ weights["in"] + weights["in bias"], 0
    )
    state = hidden @ weights["state"]
    for step in range(len(weights["show"])):
        own = scaled(state)
        to_links, to_groups = xp.split(own @ weights["show"][step], 2, axis=1)
        raised = xp.exp(xp.clip(to_groups, -15, 15))
        # The logarithm of a sum of exponentials is a soft maximum: whether any in the group shows a thing.
        pooled = [xp.log(summed(raised, group, count)[group]) / 2 for group in graph.groups.T]
        seen = [own, linked(to_links, graph.links), *pooled, linked(pooled[-2], graph.previous_page)]
        hidden = xp.maximum(xp.concatenate(seen, axis=1) @ weights["see"][step] + weights["see bias"][step], 0)
        state = state + hidden @ weights["learn"][step]
    odds = scaled(state) @ weights["out"] + weights["out bias"]
    return xp.where(graph.kinds, odds[:, : graph.kinds.shape[1]], IMPOSSIBLE)
