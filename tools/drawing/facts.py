"""Captions with their values, in the ways that forms set them."""

from collections.abc import Sequence

from tools.drawing.boxes import CENTRE, LEFT, RIGHT, Box, grid, spread, stack
from tools.drawing.house_style import HouseStyle

Fact = tuple[str, str]


def beside(style: HouseStyle, facts: Sequence[Fact], aligns: Sequence[float], gap: float, last: float = 1) -> Box:
    """`last` is the size of the last row's type."""
    is_apart = style.colon and aligns[1] == LEFT and style.chance(0.25)
    colon, before = ("", style.choice([": ", ":", ":    "])) if is_apart else (style.colon, "")
    pens = [style.pen] * (len(facts) - 1) + [style.pen.sized(last, last > 1)]
    rows = [
        [pen.text(caption and caption + colon, 230, aligns[0]), pen.text(value and before + value, 200)]
        for pen, (caption, value) in zip(pens, facts, strict=True)
    ]
    return grid(rows, aligns, gap, style.choice([0, 0, 2, 5, 9]))


def inline(style: HouseStyle, fact: Fact) -> str:
    return f"{fact[0]}{style.colon or style.choice(['', ':'])} {fact[1]}".strip()


def stacked(style: HouseStyle, facts: Sequence[Fact], align: float) -> Box:
    small, gap = style.pen.sized(style.uniform(0.7, 1.05)), style.choice([0, 0, 3])
    pairs = ([small.text(caption + style.colon, 170), style.pen.text(value, 170)] for caption, value in facts)
    return stack([stack(pair, gap, align) for pair in pairs], style.uniform(1, 12), align)


def under(style: HouseStyle, facts: Sequence[Fact], width: float, across: int) -> Box:
    """A grid with a row of values under each row of captions."""
    small, gap = style.pen.sized(style.uniform(0.65, 1.05), True), style.uniform(0, 7)
    upper, lower = style.pick({(LEFT, LEFT): 5, (CENTRE, CENTRE): 3, (RIGHT, RIGHT): 1, (LEFT, RIGHT): 1})
    colon, order = style.colon * style.chance(0.3), -1 if style.chance(0.02) else 1
    bands = []
    for start in range(0, len(facts), across):
        band = facts[start : start + across]
        share = width / (across if style.chance(0.5) else len(band)) - 10
        captions = [stack([small.text(c + colon, share, upper)], align=upper, width=share) for c, _ in band]
        values = [stack([style.pen.text(value, share)], align=lower, width=share) for _, value in band]
        bands.append(grid([captions, values][::order], [LEFT] * across, 10, gap))
    return stack(bands, gap + style.uniform(0, 8)).within(width)


def narrow(style: HouseStyle, facts: Sequence[Fact], align: float) -> Box:
    """In any way that fits a part of the page's width."""
    way = style.pick({"beside": 6, "inline": 3, "stacked": 1.2 * (len(facts) < 7), "under": 1}) if facts else "inline"
    if way == "beside":
        aligns = style.pick({(LEFT, LEFT): 5, (LEFT, RIGHT): 3, (RIGHT, RIGHT): 2, (RIGHT, LEFT): 2})
        return beside(style, facts, aligns, style.uniform(4, 55))
    if way == "inline":
        return style.pen.lines([inline(style, fact) for fact in facts], 280, align)
    return stacked(style, facts, align) if way == "stacked" else under(style, facts, 240, style.randint(2, 3))


def wide(style: HouseStyle, facts: Sequence[Fact], width: float) -> Box:
    way = style.pick({"under": 5, "halves": 3, "spread": 1, "run on": 0.5, "far": 0.5})
    if way == "halves" and len(facts) > 1:
        halves = (
            (facts[::2], facts[1::2]) if style.chance(0.5) else (facts[: len(facts) // 2], facts[len(facts) // 2 :])
        )
        gap = style.uniform(5, 50)
        return spread([beside(style, half, (LEFT, LEFT), gap) for half in halves], width, LEFT)
    if way == "spread":
        texts = [style.pen.text(inline(style, fact)) for fact in facts]
        return stack([spread(texts[start : start + 3], width) for start in range(0, len(texts), 3)], 3)
    if way == "run on":
        return style.pen.text(style.choice([" | ", "  ", ", ", " · "]).join(inline(style, f) for f in facts), width)
    if way == "far":
        return beside(style, facts, (LEFT, LEFT), style.uniform(40, 200)).within(width)
    return under(style, facts, width, min(len(facts), style.randint(3, 6)))
