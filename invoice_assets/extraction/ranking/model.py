"""The fitted numbers. `python -m tools.fit` writes them."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from invoice_assets.extraction.ranking.network import Weights

MODEL_FILE = Path(__file__).with_name("model.npz")
TRUST = "trust"


class Model(NamedTuple):
    networks: tuple[Weights, ...]
    """Fitted apart, so that their mean is surer than any one, and their disagreement is a warning."""
    trust: Weights
    """By field: the least probability that is trusted, and then the weight of each witness."""


def save_model(model: Model, path: Path) -> None:
    arrays = {f"{TRUST}/{field}": values for field, values in model.trust.items()}
    for index, weights in enumerate(model.networks):
        arrays |= {f"{index}/{name}": values.astype(np.float16) for name, values in weights.items()}
    with path.open("wb") as file:
        np.savez(file, **arrays)


@cache
def load_model(path: Path = MODEL_FILE) -> Model:
    groups: dict[str, dict[str, np.ndarray]] = {}
    with np.load(path, allow_pickle=False) as saved:
        for key, values in saved.items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = values.astype(np.float32) if group != TRUST else values
    return Model(tuple(weights for group, weights in groups.items() if group != TRUST), groups[TRUST])
