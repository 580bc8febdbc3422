"""What speaks for a chosen value, as numbers."""

from math import log

from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.extraction.ranking.choice import Choice

SUREST = 0.9999


def witnesses(choice: Choice, sheet: Sheet) -> dict[str, float]:
    chance = min(max(choice.chance, 1 - SUREST), SUREST)
    line = choice.candidate.cell.line if choice.candidate else None
    # A misreading shows only where nothing else bears the value out.
    is_exposed = line is not None and line.source == "ocr" and not choice.is_repeated
    return {
        "base": 1.0,
        "odds": log(chance / (1 - chance)) / 2,
        "disagreement": min(choice.spread, 8) / 4,
        "is_missing": choice.value is None,
        "is_doubted": choice.doubt is not None,
        "is_repeated": choice.is_repeated,
        "is_short": is_exposed and len(str(choice.value)) < 3,
        "is_labelled": choice.is_labelled,
        "is_confirmed": choice.is_confirmed,
        "unclear_line": min(4 * (1 - line.confidence), 2) if line and is_exposed else 0.0,
        "unclear_page": 4 * sheet.unclear_share * is_exposed,
    }
