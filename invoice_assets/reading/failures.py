"""The two ways in which reading fails."""

from collections.abc import Iterator
from contextlib import contextmanager

from invoice_assets.model.limits import Limits


class UnreadableError(Exception):
    """The document's own fault. The message is a sentence for a clerk."""


class PastLimitError(UnreadableError):
    """The files inside a file are too many, too large or too deep, so none of them is read."""


class ModelError(RuntimeError):
    """The OCR models did not load. No document is to blame, so the run stops."""


@contextmanager
def damage_reported(thing: str) -> Iterator[None]:
    """Around a library that parses a stranger's bytes, and may raise anything at damaged ones."""
    try:
        yield
    except (UnreadableError, MemoryError):
        raise
    except Exception as error:
        raise UnreadableError(f"The {thing} is damaged or incomplete") from error


def check_page_count(count: int, limits: Limits) -> None:
    if count > limits.pages:
        raise UnreadableError(f"The file has more pages than the limit of {limits.pages:,} (limits.pages)")


def check_image_size(width: int, height: int, limits: Limits) -> None:
    if (megapixels := width * height / 1e6) > limits.image_megapixels:
        raise UnreadableError(
            f"An image has {megapixels:,.1f} megapixels; "
            f"the limit is {limits.image_megapixels:g} (limits.image_megapixels)"
        )
