"""The invoice's date and its due date, chosen together: the one does not come after the other."""

import re
from dataclasses import replace
from datetime import date
from itertools import islice, pairwise

from invoice_assets.extraction.candidates.spans import Candidate
from invoice_assets.extraction.header.date_order import days_between, is_day_first, year_first
from invoice_assets.extraction.layout.places import places_for
from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.extraction.ranking.choice import Choice, caption, first_choice, no_choice
from invoice_assets.extraction.ranking.coincidences import USUAL_TERMS
from invoice_assets.extraction.ranking.odds import ADDS_UP
from invoice_assets.extraction.ranking.ranking import NEGLIGIBLE, Option, Ranking
from invoice_assets.values.dates import PrintedDate, find_dates

LABELS = {"invoice_date": ("invoice_date", "date", "tax_point"), "due_date": ("due_date", "deadline", "due")}
NEARLY_DATE = re.compile(r"\w{1,4}[-./]\w{1,4}[-./]\w{0,4}")
# A missing invoice date is rare, so a guess is worth showing; a missing due date is not.
WORTH_SHOWING = {"invoice_date": 0.0, "due_date": 0.4}
LONGEST_TERM = 400
SURE = 0.95


def choose_dates(ranking: Ranking, country: str | None, currency: str | None) -> dict[str, Choice[date]]:
    sheet = ranking.sheet
    if not ranking.likely("due_date"):
        ends = _ends_of_terms(ranking)
        ranking = ranking.favouring(ends, "invoice_date", -ADDS_UP).favouring(ends, "due_date", 2 * ADDS_UP)
    issues = [option for option in _options(ranking, "invoice_date") if not _is_of_something_else(ranking, option)]
    issued = _printed(sheet, issues[0].candidate) if _is_shown(issues, "invoice_date") else None
    possible = ranking.likely("due_date", above=-ADDS_UP)
    early = [
        c for c in possible if issued and all(days < 0 for days in days_between(issued, _printed(sheet, c)).values())
    ]
    ranking = ranking.favouring(early, "due_date", -ADDS_UP / 2)
    if not ranking.likely("due_date"):
        ranking = ranking.favouring([c for c in possible if _is_called_due(c)], "due_date", ADDS_UP)
    dues = _options(ranking, "due_date")
    due = _printed(sheet, dues[0].candidate) if _is_shown(dues, "due_date") else None
    day_first = is_day_first(sheet, [printed for printed in (issued, due) if printed], country, currency)
    first, last = (
        _choice(ranking, r, o, day_first, currency) for r, o in (("invoice_date", issues), ("due_date", dues))
    )
    if first.value and last.value:
        days = (last.value - first.value).days
        doubt = None if 0 <= days <= LONGEST_TERM else f"It is dated {first.value}, but due on {last.value}"
        first = replace(first, is_confirmed=days in USUAL_TERMS, doubt=first.doubt or doubt)
        # One look at the page settles both.
        last = replace(last, is_confirmed=days in USUAL_TERMS, doubt=None if first.doubt else last.doubt)
    return {"invoice_date": first if first.value else _illegible(sheet, first), "due_date": last}


def _ends_of_terms(ranking: Ranking) -> list[Candidate]:
    """Of two that both seem to be the invoice's date, the one that is just after the other and a usual term later."""
    return [
        later
        for first, later in pairwise(ranking.likely("invoice_date", above=-ADDS_UP / 2))
        if later.cell.row - first.cell.row < 2
        and USUAL_TERMS & set(days_between(_printed(ranking.sheet, first), _printed(ranking.sheet, later)).values())
    ]


def _is_called_due(candidate: Candidate) -> bool:
    before = (label for label in candidate.cell.labels if 0 <= candidate.start - label.end < 3)
    return any(label.concepts & {"due_date", "deadline"} for label in before)


def _options(ranking: Ranking, role: str) -> list[Option]:
    """Without what has since turned out to be a bank's code."""
    dated = [c for c in ranking.likely(role, above=NEGLIGIBLE) if c.date in c.cell.dates or not find_dates(c.cell.text)]
    return ranking.options(role, lambda candidate: candidate.date and candidate.date[2:4], dated)


def _is_of_something_else(ranking: Ranking, option: Option) -> bool:
    """An order's or a payment's date may stand in for the invoice's, but a delivery's does not."""
    if option.chance < WORTH_SHOWING["due_date"] and ranking.odds(option.candidate, "due_date") > 0:
        return True
    other, stand_in = (caption(ranking, option.candidate, [concept]) for concept in ("other_date", "stand_in_date"))
    is_own = option.chance > SURE or caption(ranking, option.candidate, LABELS["invoice_date"])
    return bool(other) and not (stand_in or is_own)


def _is_shown(options: list[Option], role: str) -> bool:
    return bool(options) and options[0].chance >= WORTH_SHOWING[role]


def _printed(sheet: Sheet, candidate: Candidate) -> PrintedDate:
    assert candidate.date
    return year_first(candidate.date) if "sv" in sheet.languages else candidate.date


def _choice(ranking: Ranking, role: str, options: list[Option], day_first: bool | None, currency: str | None) -> Choice:
    def value(candidate: Candidate) -> date | None:
        printed = _printed(ranking.sheet, candidate)
        is_day_first = currency not in (None, "USD") if day_first is None else day_first
        return (printed.day_first if is_day_first else printed.month_first) or printed.day_first or printed.month_first

    if not _is_shown(options, role):
        return no_choice(options, value)
    best = options[0].candidate
    printed, doubt = _printed(ranking.sheet, best), None
    reread = [other for reading in best.cell.line.alternatives for other in find_dates(reading)]
    if printed.is_ambiguous and day_first is None:
        doubt = f"{best.text} may be {printed.day_first} or {printed.month_first}"
    elif best.cell.is_cut_off or (
        options[0].printings < 2 and {d[2:4] for d in reread} - {d[2:4] for d in (printed, *best.cell.dates)}
    ):
        doubt = "The date is hard to read"
    return replace(first_choice(ranking, role, options, value, LABELS[role]), doubt=doubt)


def _illegible(sheet: Sheet, missing: Choice[date]) -> Choice[date]:
    """Figures that are labelled as the invoice's date, but make none."""
    for cell, label in sheet.labelled("invoice_date", "date"):
        for place in islice(places_for(sheet, cell, label), 1):
            text = place.cell.text[place.start :]
            if place.cost < 1 and cell.opens_with(label) and not place.cell.dates and NEARLY_DATE.fullmatch(text):
                evidence = place.cell.evidence("Labelled as the date", place.start)
                return replace(missing, evidence=evidence, doubt=f"{text} is not a date")
    return missing
