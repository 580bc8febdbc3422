"""Signs of life from a process that reads, by which its supervisor tells a long document from a hang."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

MODEL_LOAD_SECONDS = 900.0

listeners: list[Callable[[float], None]] = []
"""Each is told how many seconds beyond a page's allowance the next step may take."""


def restart_clock(extra_seconds: float = 0.0) -> None:
    for listener in listeners:
        listener(extra_seconds)


@contextmanager
def loading_models() -> Iterator[None]:
    """The time that the models take to load is not held against the page that first needs them."""
    restart_clock(MODEL_LOAD_SECONDS)
    yield
    restart_clock()
