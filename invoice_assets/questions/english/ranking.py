"""Questions with a superlative, which may rank invoices, rank groups, or ask for one extreme figure."""

from dataclasses import replace

from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.english.draft import Draft
from invoice_assets.questions.english.figures import read_figures
from invoice_assets.questions.english.shapes import listing, unranked
from invoice_assets.questions.english.terms import Term, Terms, unplaced
from invoice_assets.questions.english.thresholds import ROWS
from invoice_assets.questions.query import Query, Ranking

LOWEST = "extreme:low|extreme:cheap|extreme:least|extreme:old"
BY_DATE = "extreme:new|extreme:old"
AVERAGES = "aggregate:average|aggregate:median"
# For "the largest invoices", with no number.
DEFAULT_PLACES = 10


def ranked(draft: Draft, head: Term | None, extreme: Term) -> Query:
    terms = draft.terms
    _refuse_two_steps(terms, extreme)
    rows = _ranked_rows(draft, head, extreme)
    places = _take_places(terms, extreme, rows or head)
    ranking = _ranking(terms, extreme, rows or head, places)
    if rows or extreme.fits(BY_DATE) or (not head and terms.has("measure:days_overdue")):
        query = _rank_rows(draft, head, extreme, ranking)
    elif head or (draft.groups and (places or _is_of_totals(terms))):
        query = _rank_groups(draft, head, extreme, ranking)
    elif places or ranking.first > 1 or terms.has(f"count|{AVERAGES}") or not terms.has(f"measure|money|{ROWS}"):
        raise unplaced(extreme)
    else:
        terms.rewrite("extreme", as_aggregate)
        return unranked(draft, None)
    return replace(query, overall="sum") if places and terms.has("together") else query


def as_aggregate(extreme: Term) -> Term | None:
    return None if extreme.fits(BY_DATE) else Term("aggregate", "min" if extreme.fits(LOWEST) else "max")


def _refuse_two_steps(terms: Terms, extreme: Term) -> None:
    """The tax on the largest invoice is not the largest tax."""
    before, described = terms.before(extreme), terms.after(extreme)
    is_introduced = (before if before.kind == "number" else extreme).follows("on", "of", "for", "from", "with", "to")
    described = terms.after(described) if described.kind == "number" else described
    figures = terms.earlier(extreme, "measure|count" if described.fits(ROWS) else f"measure|count|{AVERAGES}")
    if figures and is_introduced and described.kind == "dimension" and not extreme.fits(BY_DATE):
        raise Refusal(f'Ask first for the {extreme.text} {described.text}, and then for "{figures[0].text}".')


def _ranked_rows(draft: Draft, head: Term | None, extreme: Term) -> Term | None:
    """The word for invoices or lines, if it is they that are ranked."""
    terms = draft.terms
    is_average_of_top = not head and terms.has("number") and terms.earlier(extreme, AVERAGES)
    if not terms.has(ROWS) or terms.has("count") or (terms.has(AVERAGES) and not is_average_of_top):
        return None
    noun = terms.all(ROWS)[0]
    following, described = terms.after(noun), terms.after(extreme)
    if described.kind == "money" and not described.lead and not described.fits("money:spend|money:billed"):
        described = terms.after(described) if not terms.after(described).lead else described  # "highest-priced bill"
    is_amount = not following.lead and following.fits("money|aggregate:sum") and not following.fits("money:billed")
    if not head:
        is_first = not draft.groups and not terms.earlier(noun, "extreme|money|measure")
        if is_first or terms.before(noun).fits("which") or terms.has("number|ordinal|when"):
            return noun
        return noun if described is noun and (noun.is_plural or not (is_amount or draft.groups)) else None
    if described.fits("number|measure"):
        described = terms.after(described)
    if described is noun and is_amount and following.kind == "money":
        raise Refusal(f'Ask for the {head.value} with the "{extreme.text} spend", or the "{extreme.text} invoice".')
    return noun if described is noun and not is_amount else None


def _take_places(terms: Terms, extreme: Term, noun: Term | None) -> int | None:
    for number in terms.all("number"):
        is_beside = terms.after(number) in (extreme, noun) or terms.before(number) is extreme
        if is_beside and number.value == int(number.value) > 0:
            terms.remove(number)
            return int(number.value)
    return None


def _ranking(terms: Terms, extreme: Term, noun: Term | None, places: int | None) -> Ranking:
    is_descending = not extreme.fits(LOWEST)
    if not places and (nth := terms.before(extreme)).kind == "ordinal" and nth.value >= 1:
        terms.remove(nth)
        return Ranking(is_descending, int(nth.value), int(nth.value))
    is_several = noun and noun.is_plural and not extreme.follows("is", "was", "has")
    return Ranking(is_descending, last=places or (DEFAULT_PLACES if is_several else 1))


def _is_of_totals(terms: Terms) -> bool:
    """The highest monthly spend is one month's; the highest shipping by month has a row for each."""
    return terms.has("money:spend|aggregate|count|which|extreme:most|extreme:least|per:adjective")


def _rank_rows(draft: Draft, head: Term | None, extreme: Term, ranking: Ranking) -> Query:
    terms = draft.terms
    if (
        terms.are_all("what|extreme|dimension:invoice|end")
        and terms.has("what")
        and (extreme.follows("on", "in") or terms.all("end")[0].lead == ("for",))
    ):
        raise Refusal("Ask for the invoice first, and then by its number for what was on it.")
    # "The total of the 5 largest invoices".
    outer = terms.earlier(extreme, "aggregate:sum|aggregate:average") if ranking.last != ranking.first else []
    is_by_due_date = any(word.position >= extreme.position for word in terms.all("measure:due_date"))
    terms.remove(extreme, *outer[:1])
    if head and head.value in ("supplier", "month", "day"):
        terms.remove(head)  # a list shows these anyway
    if not extreme.fits(BY_DATE):
        query = listing(draft)
    elif is_by_due_date or "due_date" in draft.fields:
        query = listing(draft, "due_date")
    else:
        query = listing(draft, "invoice_date")
    overall = outer[0].value if outer else None
    return replace(query, ranking=replace(ranking, within=tuple(draft.groups)), overall=overall)


def _rank_groups(draft: Draft, head: Term | None, extreme: Term, ranking: Ranking) -> Query:
    terms = draft.terms
    terms.remove(extreme)
    default = "sum"
    if head and len(draft.chosen(head.value)) == 1 and head.value == "supplier":
        raise Refusal(f'Ask for the "{extreme.text}" {head.value} without naming one.')
    if head:
        ranking = replace(ranking, within=tuple(draft.groups))
        terms.take(f"dimension:{head.value}")
        draft.groups.append(head.value)
        default = "count" if head.value in ("hold", "status") else default
    if terms.has("measure:unit_price|measure:days_overdue"):
        default = "max" if ranking.is_descending else "min"
    figures = read_figures(draft, [default], is_implied=True)
    return replace(draft.start(), figures=figures, groups=tuple(draft.groups), ranking=ranking)
