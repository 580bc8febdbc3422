"""Rules that turn the terms about time into spans of days."""

from dataclasses import dataclass, replace
from datetime import date

from invoice_assets.publishing.figures import DUE_SOON_DAYS
from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.calendar_spans import DAY, months_span, read_date, shifted, span_name, unit_span
from invoice_assets.questions.english.terms import Term, Terms
from invoice_assets.questions.query import Period, Span

UNIT = "dimension:day|dimension:week|dimension:month|dimension:quarter|dimension:year"
RANGE_WORDS = ("to", "-", "–", "—")
# Other numbers of four digits are taken as amounts.
YEARS = range(2010, 2100)


@dataclass(frozen=True)
class Undated:
    """A day or some months of a year that is not yet known."""

    month: int
    months: int = 1
    day: int | None = None

    def of(self, year: int) -> Span:
        if self.day is None:
            return months_span(year, self.month, self.months)
        return Span(date(year, self.month, self.day), date(year, self.month, self.day))


def read_periods(terms: Terms, today: date, days: list[date]) -> None:
    """Leaves terms of kind `span`, and filters for what is overdue. `days` tell the year of a bare month."""
    try:
        _read_overdue(terms, today)
        _read_years(terms, days)
        _read_parts_of_years(terms, days)
        _read_relative(terms, today)
        _give_years(terms, today, days)
        _read_ranges(terms, today)
    except (ValueError, OverflowError) as error:
        raise Refusal(f"The question has a date that does not exist: {error}.") from error


def _span(first: date | None, last: date | None) -> Term:
    if first and last and first > last:
        raise Refusal(f"The period from {first} to {last} ends before it starts.")
    return Term("span", Span(first, last))


def _undated(month: int, months: int = 1, day: int | None = None) -> Term:
    return Term("undated", Undated(month, months, day))


def _whole(number: Term) -> int:
    if number.value != int(number.value):
        raise ValueError(f"{number.text} is not a whole number")
    return int(number.value)


def _read_overdue(terms: Terms, today: date) -> None:
    def due_between(first: date | None, last: date | None) -> Term:
        return Term("filter", Period((Span(first, last),), "due_date"))

    def late_by(compare: Term, number: Term, unit: Term) -> Term | None:
        day = shifted(today, -_whole(number), unit.value)
        ends = {">": (None, day - DAY), ">=": (None, day), "<": (day + DAY, today - DAY), "<=": (day, today - DAY)}
        return due_between(*ends[compare.value]) if compare.value in ends else None

    terms.rewrite(f"compare number {UNIT} overdue", lambda compare, number, unit, _: late_by(compare, number, unit))
    terms.rewrite(
        "compare number measure:days_overdue",
        lambda compare, number, _: late_by(compare, number, Term("dimension", "day")),
    )
    terms.rewrite(f"overdue by? compare number {UNIT}", lambda _, __, *rest: late_by(*rest))
    ends = {
        "overdue": (None, today - DAY),
        "soon": (today, today + DUE_SOON_DAYS * DAY),
        "upcoming": (today, None),
        "matured": (None, today),
    }
    for word in terms.all("|".join(ends)):
        terms.put(word, due_between(*ends[word.kind]))


def _read_years(terms: Terms, days: list[date]) -> None:
    def year(number: Term) -> Term | None:
        before = terms.before(number)
        if not (number.text.isdigit() and number.value in YEARS) or terms.after(number).fits("bound"):
            return None
        if before.text.lower() == "over" and number.value in {day.year for day in days}:
            raise Refusal(f'"over {number.text}" could be an amount or a year. Say "in" or "above".')
        return None if before.fits("compare") else Term("year", int(number.value))

    terms.rewrite("number", year)
    terms.rewrite(
        "q|half number", lambda part, number: None if number.lead else _nth_part(number, 3 if part.kind == "q" else 6)
    )
    terms.rewrite("date", lambda text: _span(read_date(text.value), read_date(text.value)))
    terms.rewrite("year number", _numeric_month)


def _numeric_month(year: Term, month: Term) -> Term | None:
    return Term("span", months_span(year.value, _whole(month), 1)) if month.lead == ("-",) else None


def _nth_part(number: Term, months: int) -> Term | None:
    return _undated((int(number.value) - 1) * months + 1, months) if 1 <= number.value <= 12 / months else None


def _first_day(day: Term, link: Term | None, last: Term) -> list[Term] | None:
    """As in "1 to 15 March"."""
    if not last.value.day or day.value >= last.value.day or not (link or last.follows(*RANGE_WORDS)):
        return None
    return [replace(day, kind="undated", value=replace(last.value, day=_whole(day))), *filter(None, (link, last))]


def _read_parts_of_years(terms: Terms, days: list[date]) -> None:
    def day_of(month: Term, number: Term) -> Term | None:
        is_beside = set(max(month, number, key=lambda term: term.position).lead) <= {"of", "the"}
        return _undated(int(month.value), day=_whole(number)) if is_beside and number.value <= 31 else None

    def day_after(month: Term, number: Term) -> Term | None:
        is_bare = number.kind == "number" and not terms.find("month number and:comma? year")
        if is_bare and number.value + 2000 in {day.year for day in days}:
            raise Refusal(f'"{month.text} {number.text}" could be a day or a year. Give the year in full.')
        return day_of(month, number)

    def ends_of_year(end: Term, number: Term | None, unit: Term, year: Term) -> list[Term] | None:
        months = (_whole(number) if number else 1) * {"month": 1, "quarter": 3}[unit.value]
        if not year.follows("of") or (end.kind == "ordinal" and end.value != 1):
            return None
        return [replace(end, kind="undated", value=Undated(1 if end.kind == "ordinal" else 13 - months, months)), year]

    terms.rewrite("ordinal dimension:quarter|half", lambda nth, part: _nth_part(nth, 6 if part.kind == "half" else 3))
    terms.rewrite("ordinal|relative:last number? dimension:month|dimension:quarter year", ends_of_year)
    terms.rewrite("number|ordinal month", lambda day, month: None if _is_limit(terms, day) else day_of(month, day))
    terms.rewrite("month number|ordinal", day_after)
    terms.rewrite("number|ordinal and|edge:until? undated", _first_day)
    terms.rewrite("month", lambda month: _undated(int(month.value)))
    terms.rewrite(f"{UNIT} undated|year", lambda unit, time: time if _names_its_unit(terms, unit, time) else None)


def _is_limit(terms: Terms, number: Term) -> bool:
    return terms.before(number).fits("extreme|compare")


def _names_its_unit(terms: Terms, unit: Term, time: Term) -> bool:
    """As in "the month of March" and "the year 2026"."""
    is_free = not terms.before(unit).fits("by|which|what|relative|extreme|number|count")
    return is_free and set(time.lead) <= {"of"} and (unit.value == "year") == (time.kind == "year")


def _read_relative(terms: Terms, today: date) -> None:
    def calendar(unit: str, offset: int) -> Term:
        day = shifted(today, offset, unit)
        return Term("year", day.year) if unit == "year" else Term("span", unit_span(day, unit))

    def rolling(count: int, unit: Term) -> Term:
        day = shifted(today, count, unit.value)
        return _span(today, day) if count > 0 else _span(day + DAY, today)

    def relative(which: Term, number: Term | None, unit: Term) -> Term | None:
        sign = {"this": 0, "last": -1, "past": -1, "next": 1}[which.value]
        if number or which.value == "past":
            return rolling(sign * (_whole(number) if number else 1), unit) if sign else None
        return None if unit.is_plural and not unit.text.endswith("'s") else calendar(unit.value, sign)

    def named(which: Term, undated: Term) -> Term | None:
        this_year = undated.value.of(today.year)
        years = {"this": 0, "last": -(this_year.last >= today), "next": int(this_year.first <= today)}
        return Term("span", undated.value.of(today.year + years[which.value])) if which.value in years else None

    def due_within(due: Term, number: Term, unit: Term) -> list[Term] | None:
        return [due, rolling(_whole(number), unit)] if number.follows("in", "within") else None

    terms.rewrite(f"relative number? {UNIT}", relative)
    terms.rewrite("relative undated", named)
    terms.rewrite("offset", lambda offset: calendar("day", int(offset.value)))
    terms.rewrite("relative:this? to_date", lambda _, unit: _span(unit_span(today, unit.value).first, today))
    terms.rewrite(f"number {UNIT} ago", lambda number, unit, _: calendar(unit.value, -_whole(number)))
    terms.rewrite(f"older number {UNIT}", lambda _, n, unit: _span(None, shifted(today, -_whole(n), unit.value) - DAY))
    for weekday in terms.all("weekday") if terms.has("due") else ():
        terms.put(weekday, calendar("day", (int(weekday.value) - today.isoweekday()) % 7))
    terms.rewrite(f"due number {UNIT}", due_within)
    terms.rewrite(f"side {UNIT}", lambda side, unit: [side, calendar(unit.value, 0)])


def _give_years(terms: Terms, today: date, days: list[date]) -> None:
    def with_year(undated: Term, year: Term) -> Term:
        return Term("span", undated.value.of(year.value))

    terms.rewrite("undated and:comma? year", lambda undated, _, year: with_year(undated, year))
    if len(years := terms.all("year")) == 1 and terms.has("undated") and not terms.before(years[0]).fits("edge|not"):
        # In "2025 except Q4" and "2025 since March", the year is a filter of its own.
        if not terms.find("not|edge:since|edge:after|edge:before undated"):
            terms.remove(*years)
        terms.rewrite("undated", lambda undated: with_year(undated, years[0]))
    terms.rewrite("year", lambda year: Term("span", months_span(year.value, 1, 12)))
    for undated in reversed(terms.all("undated")):
        year = _borrowed_year(terms, undated) or _only_year(undated, today, days, terms.has("due"))
        terms.put(undated, Term("span", undated.value.of(year)))


def _borrowed_year(terms: Terms, undated: Term) -> int | None:
    """As in "November to February 2026" and "from March 2026 to May"."""
    for step, sign in ((terms.after, -1), (terms.before, 1)):
        link = step(undated)
        other = step(link) if link.fits("and|versus|edge:until") else link
        other = step(other) if other.kind == "side" else other
        if other.kind == "span" and (day := other.value.first):
            wraps = (day.month - undated.value.month) * sign > 0
            if wraps and link.fits("and|versus") and not terms.has("between"):
                return None
            return day.year + sign * wraps
    return None


def _only_year(undated: Term, today: date, days: list[date], is_due: bool) -> int:
    part = undated.value
    years = sorted({day.year for day in days if part.month <= day.month < part.month + part.months})
    if len(years) > 1:
        choices = " or ".join(span_name(part.of(year)) for year in years)
        raise Refusal(f'"{undated.text}" could be {choices}. Give the year.')
    return years[0] if years else today.year + (part.month < today.month if is_due else -(part.month > today.month))


def _read_ranges(terms: Terms, today: date) -> None:
    def joined(start: Term, end: Term) -> Term:
        return _span(start.value.first, end.value.last)

    def from_to(start: Term, until: Term | None, end: Term) -> Term | None:
        return joined(start, end) if until or (end.follows(*RANGE_WORDS) and not terms.has("versus")) else None

    def side(which: Term, span: Term) -> Term:
        day = span.value.first if which.value == "start" else span.value.last
        return _span(day, day)

    def beyond(edge: Term, span: Term) -> Term | None:
        first, last = span.value.first, span.value.last
        if not (first and last):
            return None
        ends = {"since": (first, None), "after": (last + DAY, None), "before": (None, first - DAY)}
        return _span(*ends.get(edge.value, (None, last)))

    terms.rewrite("side span", side)
    terms.rewrite("between span and? span", lambda _, start, __, end: joined(start, end))
    terms.rewrite("edge:since? span edge:until? span", lambda _, start, until, end: from_to(start, until, end))
    terms.rewrite("edge:since? span onward|now", lambda _, span, __: _span(span.value.first, None))
    terms.rewrite("edge|by span", lambda edge, span: None if edge.fits("by:each|by:per") else beyond(edge, span))
    if (last := terms.all("end")[0]).lead == ("on",) and terms.before(last).fits("span"):
        raise Refusal('Say "onwards" or "since" for a period with no end.')
