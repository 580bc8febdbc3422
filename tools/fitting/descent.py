"""Gradient descent on the network's weights."""

from collections.abc import Iterator, Sequence
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from invoice_assets.extraction.ranking.graph import Graph
from invoice_assets.extraction.ranking.network import Weights, log_odds
from invoice_assets.extraction.ranking.roles import TITLES
from invoice_assets.extraction.ranking.words import BUCKETS, CONCEPT_BUCKETS, SLOTS
from tools.fitting.examples import COLUMNS, NO, PERHAPS, UNKNOWN, YES, Example

WORD_WIDTH, STATE_WIDTH, SHOWN_WIDTH, HIDDEN_WIDTH, ROUNDS = 32, 80, 28, 128, 4
# Documents are packed into batches of one size, so that the step is compiled once.
BATCH_CANDIDATES, BATCH_WORDS = 2048, 36_000
# Each of these has one value in a document, so its candidates compete.
SINGLE = np.isin(
    list(COLUMNS), (*TITLES, "gross", "subtotal", "tax", "invoice_id", "invoice_date", "due_date", "supplier")
)
EMPHASIS = np.array([0.2 if role[0] == "@" or role.endswith(("block", "item")) else 0.5 for role in COLUMNS])
MATRICES = ("in", "state", "show", "see", "learn")
DECAY = 0.06


def initial_weights(example: Example, chance: np.random.Generator) -> Weights:
    graph = example.graph
    seen = STATE_WIDTH + SHOWN_WIDTH * (graph.links.shape[1] + graph.groups.shape[1] + 1)
    shapes = {
        "in": (graph.features.shape[1] + WORD_WIDTH * (len(SLOTS) + 2), HIDDEN_WIDTH),
        "state": (HIDDEN_WIDTH, STATE_WIDTH),
        "show": (ROUNDS, STATE_WIDTH, 2 * SHOWN_WIDTH),
        "see": (ROUNDS, seen, HIDDEN_WIDTH),
        "learn": (ROUNDS, HIDDEN_WIDTH, STATE_WIDTH),
        "out": (STATE_WIDTH, len(COLUMNS)),
    }
    weights = {name: chance.normal(0, 0.7 * shape[-2] ** -0.5, shape) for name, shape in shapes.items()}
    weights |= {"words": np.zeros((BUCKETS, WORD_WIDTH)), "out bias": np.full(len(COLUMNS), -4.0)}
    weights |= {"in bias": np.zeros(HIDDEN_WIDTH), "see bias": np.zeros((ROUNDS, HIDDEN_WIDTH))}
    return {name: values.astype(np.float32) for name, values in weights.items()}


def descend(
    weights: Weights, examples: Iterator[Example], steps: int, rate: float, chance: np.random.Generator
) -> Weights:
    moments = [{name: jnp.zeros_like(values) for name, values in weights.items()} for _ in range(2)]
    weights = {name: jnp.array(values) for name, values in weights.items()}
    for step, batch in zip(range(steps), _batches(examples, chance), strict=False):
        now = rate * min((step + 1) / 30, 1, 1.4 * (1 - step / steps))
        weights, *moments = _step(weights, *moments, batch, now, step + 1)
    return {name: np.array(values) for name, values in weights.items()}


def fits_batch(example: Example) -> bool:
    return len(example.targets) < BATCH_CANDIDATES and len(example.graph.word_places) <= BATCH_WORDS


def _batches(examples: Iterator[Example], chance: np.random.Generator) -> Iterator[Example]:
    packed: list[Example] = []
    count = words = 0
    for example in filter(fits_batch, examples):
        sizes = len(example.targets), len(example.graph.word_places)
        if count + sizes[0] >= BATCH_CANDIDATES or words + sizes[1] > BATCH_WORDS:
            yield _joined(packed)
            packed, count, words = [], 0, 0
        packed.append(Example(_shifted(_veiled(example.graph, chance), count), example.targets))
        count, words = count + sizes[0], words + sizes[1]


def _veiled(graph: Graph, chance: np.random.Generator) -> Graph:
    """With some of its words, labels and features hidden, so that none is relied on alone."""
    is_concept = graph.word_buckets < CONCEPT_BUCKETS
    concept_share, word_share = chance.choice([0.03, 0.2, 1], p=[0.7, 0.2, 0.1]), chance.choice([0.03, 0.1, 0.3])
    draws = chance.random(4096)[graph.word_buckets % 4096]
    is_shown = draws > np.where(is_concept, concept_share, word_share)
    is_shown &= (chance.random(len(graph.features) * len(SLOTS)) > word_share / 2)[graph.word_places]
    features = graph.features * (chance.random(graph.features.shape[1]) > 0.03)
    return graph._replace(features=features, word_weights=graph.word_weights * is_shown)


def _shifted(graph: Graph, by: int) -> Graph:
    links, previous = (np.where(others < 0, -1, others + by) for others in (graph.links, graph.previous_page))
    places = graph.word_places + by * len(SLOTS)
    return graph._replace(links=links, previous_page=previous, groups=graph.groups + by, word_places=places)


def _joined(examples: Sequence[Example]) -> Example:
    def padded(parts: Sequence[np.ndarray], length: int, filler: int) -> np.ndarray:
        kind = {"f": np.float32, "b": np.bool_}.get(parts[0].dtype.kind, np.int32)
        whole = np.full((length, *parts[0].shape[1:]), filler, kind)
        np.concatenate(parts, out=whole[: sum(map(len, parts))])
        return whole

    graph = {
        name: padded(
            parts, BATCH_WORDS if "word" in name else BATCH_CANDIDATES, (BATCH_CANDIDATES - 1) * (name == "groups")
        )
        for name, parts in zip(Graph._fields, zip(*(example.graph for example in examples), strict=True), strict=True)
    }
    return Example(Graph(**graph), padded([example.targets for example in examples], BATCH_CANDIDATES, UNKNOWN))


def _loss(weights: Weights, batch: Example) -> jax.Array:
    graph, targets = batch
    is_possible = jnp.pad(graph.kinds, ((0, 0), (0, len(COLUMNS) - graph.kinds.shape[1])), constant_values=True)
    odds = log_odds(weights, graph._replace(kinds=is_possible), jnp, jax.ops.segment_sum)
    each = jnp.where(targets == YES, jax.nn.softplus(-odds), jnp.where(targets == NO, jax.nn.softplus(odds), 0))
    raised, single = jnp.exp(jnp.clip(odds[:, SINGLE], -30, 30)), targets[:, SINGLE]
    right, every = (
        jax.ops.segment_sum(raised * among, graph.groups[:, -1], BATCH_CANDIDATES)
        for among in ((single == YES) | (single == PERHAPS), single != UNKNOWN)
    )
    # Where no candidate is right, the choice of none is, whose odds are 1.
    together = jnp.log1p(every) - jnp.log(jnp.where(right > 0, right, 1))
    return ((each * is_possible * EMPHASIS).sum() + together.sum()) / 100


def _orthogonal(matrices: jax.Array) -> jax.Array:
    """Muon's update: a few Newton-Schulz steps bring all singular values near 1."""
    is_tall = matrices.shape[-2] > matrices.shape[-1]
    x = matrices.mT if is_tall else matrices
    x /= jnp.linalg.norm(x, axis=(-2, -1), keepdims=True) + 1e-7
    for _ in range(4):
        square = x @ x.mT
        x = 3.4445 * x + (-4.775 * square + 2.0315 * square @ square) @ x
    return (x.mT if is_tall else x) * 0.2 * max(matrices.shape[-2:]) ** 0.5


@partial(jax.jit, donate_argnums=(0, 1, 2))
def _step(
    weights: Weights, means: Weights, squares: Weights, batch: Example, rate: float, step: int
) -> tuple[Weights, ...]:
    """Muon for the matrices, and Adam for the rest."""
    gradients = jax.grad(_loss)(weights, batch)
    length = jnp.sqrt(sum((gradient**2).sum() for gradient in gradients.values()))
    weights, means, squares = dict(weights), dict(means), dict(squares)
    for name, gradient in gradients.items():
        gradient /= jnp.maximum(length, 1)
        means[name] = 0.9 * means[name] + 0.1 * gradient
        if name in MATRICES:
            change = _orthogonal(0.9 * means[name] + 0.1 * gradient)
        else:
            squares[name] = 0.995 * squares[name] + 0.005 * gradient**2
            change = means[name] / (jnp.sqrt(squares[name] / (1 - 0.995**step)) + 1e-5) * (3 if name == "words" else 1)
        weights[name] -= rate * (change + DECAY * weights[name] * ("bias" not in name))
    return weights, means, squares
