"""A typed query in words, so that the asker can see how the question was understood."""

from invoice_assets.model.holds import HOLD_CODES, STATUSES
from invoice_assets.questions.calendar_spans import span_name
from invoice_assets.questions.query import Bound, Choice, Figure, Filter, Period, Query, Ranking, Threshold
from invoice_assets.questions.statement import is_money, leaves_out_credits
from invoice_assets.questions.subjects import DATES, SUBJECTS, TIMES

MOST_NAMES = 6
MEASURES = {
    "gross": "amount with tax",
    "net": "net amount",
    "owed": "amount payable",
    "gross_less_tax": "amount less any stated tax",
    "gross_less_shipping": "amount less shipping",
    "quantity": "quantity",
    "ordered": "amount ordered",
    "billed": "amount billed",
    "remaining": "amount not yet billed",
    "received_not_invoiced": "value received but not invoiced",
}
AGGREGATES = {"sum": "total", "min": "lowest", "max": "highest"}
OPERATORS = {">": "above", ">=": "at least", "<": "below", "<=": "at most", "=": "equal to"}
STATES = {
    "held": "on hold",
    "cleared": "cleared and not yet exported",
    "owed": "still owed",
    "copy": "found to be a copy of another",
    "duplicate": "caught as a copy, a possible duplicate or already posted",
    "untouched": "cleared or exported with no decision by a person",
    "credit_note": "of the type credit note",
    "no_due_date": "without a due date",
    "no_order": "without an order",
    "open": "open, with something left to bill",
    "needs_order": "required to quote an order",
}
CHOICES = {
    "supplier": "from",
    "item": "with the item",
    "currency": "in",
    "invoice": "numbered",
    "document": "in the file",
    "order": "on order",
}
DATE_VERBS = {"invoice_date": "dated", "due_date": "due", "arrived_on": "received", "exported_on": "exported"}


def describe(query: Query, has_several_currencies: bool) -> str:
    conditions = " and ".join(map(_condition, query.filters))
    rows = f"{SUBJECTS[query.subject].name} {conditions}" if conditions else f"all {SUBJECTS[query.subject].name}"
    if query.figures:
        parts = [f"{' and '.join(map(_figure, query.figures))}, over {rows}"]
    else:
        parts = [f"list of {rows}", *[f"with the {' and '.join(map(_measure, query.listed))}"] * bool(query.listed)]
    if query.groups:
        groups = (f"{group} of {_words(query.calendar)}" if group in TIMES else group for group in query.groups)
        parts.append(f"by {' and '.join(groups)}")
    if query.having:
        parts.append(f"where that is {_bound(query.having)}")
    if query.share_of:
        parts.append(f"and the percentage of that {_condition(query.share_of)}")
    if query.has_shares:
        parts.append("with the percentage of each")
    if query.ranking:
        parts.append(_ranking(query.ranking, is_by_date=not {*query.listed[:1]}.isdisjoint(DATES)))
    if query.overall:
        parts.append(f"then the {query.overall} of those")
    sentence = ", ".join(parts)
    return " ".join((f"{sentence[0].upper()}{sentence[1:]}.", *_notes(query, has_several_currencies)))


def _words(name: str) -> str:
    return name.replace("_", " ")


def _measure(name: str) -> str:
    return MEASURES.get(name, _words(name))


def _figure(figure: Figure) -> str:
    if figure.aggregate == "count":
        plurals = {"currency": "currencies", "status": "statuses", "item": "different items"}
        return f"number of {plurals.get(figure.of, f'{_words(figure.of)}s')}"
    return f"{AGGREGATES.get(figure.aggregate, figure.aggregate)} {_measure(figure.of)}"


def _bound(bound: Bound) -> str:
    if bound.operator == "between":
        return f"from {bound.amount:,f} to {bound.upper or bound.amount:,f} inclusive"
    return f"{OPERATORS[bound.operator]} {bound.amount:,f}"


def _condition(chosen: Filter) -> str:
    negation = "not " if chosen.is_negated else ""
    match chosen:
        case Period():
            return f"{negation}{DATE_VERBS[chosen.field]} {' or '.join(map(span_name, chosen.spans))}"
        case Threshold():
            return f"whose {_measure(chosen.measure)} is {negation}{_bound(chosen.bound)}"
        case Choice(field="state"):
            states = list(map(_state, chosen.values))
            return f"neither {' nor '.join(states)}" if negation and states[1:] else negation + " or ".join(states)
    others = len(chosen.values) - MOST_NAMES
    names = " or ".join(chosen.values[:MOST_NAMES]) + (f" or {others} more" if others > 0 else "")
    return f"{negation}{CHOICES[chosen.field]} {names}"


def _state(state: str) -> str:
    if state in STATUSES:
        return f'with the {"hold" if state in HOLD_CODES else "status"} "{STATUSES[state].label}"'
    return STATES.get(state, _words(state))


def _ranking(ranking: Ranking, is_by_date: bool) -> str:
    end = (("lowest", "highest"), ("earliest", "latest"))[is_by_date][ranking.is_descending]
    if not ranking.last:
        return f"{end} first"
    places = f"the {end}" if ranking.last == 1 else f"the {ranking.last} {end}"
    if ranking.first > 1:
        places = f"place {ranking.first} from the {end}"
    return f"keeping {places} and any ties" + "".join(f" in each {_words(group)}" for group in ranking.within)


def _notes(query: Query, has_several_currencies: bool) -> list[str]:
    notes: list[str] = []
    if any(getattr(chosen, "field", "") in ("invoice", "document") for chosen in query.filters) and not query.figures:
        return notes
    chooses_states = any(isinstance(chosen, Choice) and chosen.field == "state" for chosen in query.filters)
    if query.subject in ("invoices", "lines"):
        credits = "are left out" if leaves_out_credits(query) else "count too, as negative amounts"
        held = "" if chooses_states else "Held and exported invoices count, as billed: payments are not recorded. "
        notes.append(f"{held}Copies count once. Credit notes {credits}.")
    if query.subject == "documents" and not chooses_states:
        notes.append("Documents include copies, rejected ones and those that could not be read.")
    if any(figure.aggregate in ("average", "median") and figure.of != "gross" for figure in query.figures):
        notes.append(f"Only {SUBJECTS[query.subject].name} that state the figure are averaged, each counting once.")
    if query.overall == "average" and query.groups:
        notes.append(f"A {_words(query.groups[0])} with nothing in it is not averaged.")
    has_amounts = any(map(is_money, query.figures)) or any(isinstance(each, Threshold) for each in query.filters)
    if has_several_currencies and (has_amounts or query.ranking):
        notes.append("Each currency is taken on its own; nothing is converted.")
    return notes
