"""Spans and boxes."""

from collections.abc import Sequence

from invoice_assets.model.pages import Box, PageView


def overlap(left: float, right: float, other_left: float, other_right: float) -> float:
    """Negative for the gap between spans that do not meet."""
    return (right if right < other_right else other_right) - (left if left > other_left else other_left)


def enclosing_box(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def page_fractions(box: Box, view: PageView) -> Box:
    sizes = (view.width, view.height, view.width, view.height)
    return Box(*(round(min(max(edge / size, 0.0), 1.0), 4) for edge, size in zip(box, sizes, strict=True)))
