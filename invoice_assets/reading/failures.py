"""The two ways in which reading fails."""

from invoice_assets.model.limits import Limits


class UnreadableError(Exception):
    """The document's own fault. The message is a sentence for a clerk."""


class ModelError(RuntimeError):
    """The OCR models did not load. No document is to blame, so the run stops."""


def check_page_count(count: int, limits: Limits) -> None:
    if count > limits.pages:
        raise UnreadableError(f"The file has more pages than the limit of {limits.pages:,} (limits.pages)")


def check_image_size(width: int, height: int, limits: Limits) -> None:
    if (megapixels := width * height / 1e6) > limits.image_megapixels:
        raise UnreadableError(
            f"An image has {megapixels:,.1f} megapixels; "
            f"the limit is {limits.image_megapixels:g} (limits.image_megapixels)"
        )
