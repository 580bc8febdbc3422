"""What may be a name: a whole line, or a part of an address line or of a sentence."""

import re
from collections import Counter
from collections.abc import Iterator

from invoice_assets.extraction.layout.sheet import Cell, Sheet, count_letters
from invoice_assets.values.names import LEGAL_FORM, has_legal_form

# Symbol fonts put their bullets in the private use area, and some letterheads set a capital I for a bar.
SEPARATOR = re.compile(
    r"\s*(?:[:：|•·●▪–—∙⋅◦■♦◆¦│©\uf000-\uf0ff]|,(?= )| [-*/~»Il] "
    r"|\.(?= All )| (?=\(?\+?\d{2}|\(\w*\d|www\.|御中|様))[\s\d]*?(?=\S)"
)
CAPITALISED = re.compile(r"(?<=[a-z\d,©] )[A-ZÀ-Þ][\w&'.-]*(?:,? (?:[A-ZÀ-Þ&][\w&'.-]*|(?:and|of|de|y)(?= [A-Z])))*")
STREET = re.compile(r" \S+(?:straße|strasse|str\.|weg|platz|allee|straat|laan) \d")
WORD = re.compile(r"[^\W\d_]{4,}")
INTRODUCING = frozenset({"supplier", "buyer", "payee", "name", "issued_by", "salutation", "invoice_title"})
TITLES = frozenset({"invoice_title", "credit_title"})
LONGEST = 80
# Words are compared by this many letters, so that a name is found in its web address too.
STEM = 5


def recurring_words(sheet: Sheet) -> set[str]:
    counts = Counter(stem for cell in sheet.cells for stem in {word[:STEM] for word in WORD.findall(cell.text.lower())})
    return {stem for stem, count in counts.items() if count > 1}


def name_spans(cell: Cell, recurring: set[str]) -> Iterator[tuple[int, int]]:
    if cell.letters < 2:
        return
    text = cell.text
    for start, end in _spans(cell, recurring):
        name = text[start:end].lstrip(" :.,-©").rstrip(" ,:!/-·•|")
        is_capitalised = not name[:1].islower() or len(name.split()) < 6
        if 2 <= count_letters(name) >= 0.5 * len(name) and len(name) <= LONGEST and is_capitalised:
            start = text.index(name, start)
            yield start, start + len(name)


def _spans(cell: Cell, recurring: set[str]) -> Iterator[tuple[int, int]]:
    text = cell.text
    if ":" not in text:
        yield 0, len(text)
    if " " not in text and ":" not in text and "：" not in text:
        return
    cuts = list(SEPARATOR.finditer(text))
    starts = [0, *(cut.end() for cut in cuts if cut[0].strip()[:1] in (":", "：", "©"))][:3]
    starts += [label.end for label in cell.labels[:2] if label.concepts & INTRODUCING and cell.opens_with(label)]
    forms = list(LEGAL_FORM.finditer(text))
    for start in dict.fromkeys(starts):
        cut = next((cut for cut in cuts if cut.start() > start), None)
        if cut is None or cut[0].strip()[:1] not in (":", "："):
            yield start, cut.start() if cut else len(text)
        if cut and cut[0].isspace() and (comma := text.find(", ", cut.end())) > 0:  # a name with a year in it
            yield start, comma
        if start and cut and len(text) - start < LONGEST / 2:
            yield start, len(text)
    for form in forms[:3]:
        before = [cut.end() for cut in cuts if cut.end() < form.start() - 1]
        possible = (start for start in (*before[-1:], *starts) if start < form.start())
        yield from ((start, form.end()) for start in possible if ": " not in text[start : form.start()])
    yield from ((0, label.start) for label in cell.labels[-1:] if label.concepts & TITLES and label.end == len(text))
    yield from ((0, street.start()) for street in [STREET.search(text)] if street)
    for run in CAPITALISED.finditer(text):
        stem = run[0][:STEM].lower()
        is_known = (stem in recurring or f"@{stem}" in text) and (
            text[: run.start()].split()[-1].islower() or "©" in text
        )
        if has_legal_form(run[0]) or (is_known and len(text) < 2 * LONGEST):
            own = LEGAL_FORM.search(text, run.start(), run.end())
            yield run.start(), own.end() if own else run.start() + len(run[0].partition(". ")[0].rstrip("."))


def company_in(text: str) -> str | None:
    """The capitalised words that lead up to the first legal form."""
    form = LEGAL_FORM.search(text)
    name: list[str] = []
    for word in reversed(text[: form.start()].split() if form else ()):
        if word.islower() or word.endswith(":"):
            break
        name.insert(0, word)
    return " ".join([*name, form[0].rstrip(".") if form[0].count(".") == 1 else form[0]]) if form and name else None
