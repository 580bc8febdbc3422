"""Rules that turn names, states and spans into filters, with their lists and negations."""

from dataclasses import replace

from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.catalog import Catalog
from invoice_assets.questions.english.terms import Term, Terms, unplaced
from invoice_assets.questions.english.thresholds import ROWS, is_present
from invoice_assets.questions.query import STAGES, Choice, DateField, Filter, Period

BY_DATE = 'To go by the invoice date, say "dated".'
DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD")
FIELDS = {"supplier": "supplier", "item": "item", "invoice_id": "invoice", "order_id": "order", "state": "state"}
CHARGES = "measure:tax|measure:shipping|measure:discount"
STAGE = "|".join(f"state:{stage}" for stage in STAGES)
# Each happens on a day, which is not the invoice's date.
EVENTS = "state:held|state:cleared|state:released|state:rejected|state:untouched|state:match"


def read_filters(terms: Terms, catalog: Catalog) -> None:
    """Leaves terms of kind `filter`, with no conjunction or negation about them."""
    _refuse_absences(terms)
    _read_charges(terms)
    terms.rewrite("because|due|state:held state", _cause)
    terms.rewrite("label|dimension supplier|item|invoice_id|order_id", lambda *found: _labelled(terms, *found))
    terms.rewrite("supplier money|dimension:invoice versus", lambda name, noun, versus: [noun, name, versus])
    terms.rewrite(f"{STAGE} and count|money? dimension:invoice? {STAGE}", lambda *found: _stages(terms, *found))
    terms.rewrite("by supplier", lambda by, name: name if by.value == "" else None)
    for span in terms.all("span"):
        terms.put(span, Term("filter", Period((span.value,), _date_field(terms, span, catalog))))
    for currency in terms.all("currency"):
        terms.put(currency, _choice("currency", (_currency_code(currency, catalog),)))
    for term in terms.all("|".join(FIELDS)):
        terms.put(term, _choice(FIELDS[term.kind], (term.value,) if term.kind == "state" else term.value))
    terms.rewrite("between? filter and|versus? and? filter", lambda *found: _list(terms, *found))
    terms.rewrite("not dimension:invoice? filter", lambda *found: _negated(terms, *found))
    _check_conjunctions(terms)


def field_of(term: Term) -> str | None:
    return term.value.field if term.kind == "filter" and isinstance(term.value, Choice | Period) else None


def asks_which_suppliers(terms: Terms) -> bool:
    """And not for their figures or their ranks."""
    has_figures = terms.has("extreme|aggregate|measure|money:spend|by:per")
    return bool(terms.find("which|count dimension:supplier")) and not has_figures


def _choice(field: str, values: tuple[str, ...]) -> Term:
    return Term("filter", Choice(field, values))  # type: ignore[arg-type]


def _currency_code(currency: Term, catalog: Catalog) -> str:
    if currency.value != "$":
        return currency.value
    dollars = [code for code in DOLLARS if code in catalog.currencies]
    if len(dollars) != 1:
        raise Refusal(f"Give the currency as a code. The invoices are in {', '.join(catalog.currencies) or 'none'}.")
    return dollars[0]


def _refuse_absences(terms: Terms) -> None:
    """Suppliers with no held invoices are not the suppliers of the invoices that are not held."""
    for negation in terms.all("not|state:no_order"):
        nouns = [noun for noun in terms.earlier(negation, "dimension") if not terms.before(noun).fits("by")]
        is_of_groups = nouns and not any(noun.fits(ROWS) for noun in nouns)
        is_own = terms.after(negation).fits("supplier|state:needs_order|state:open|state:closed|state:no_order")
        if is_of_groups and negation.value != "except" and not is_own:
            raise Refusal(f"Questions about {nouns[0].text} that lack something cannot be answered. Ask which have it.")


def _read_charges(terms: Terms) -> None:
    """In "which invoices have shipping" and "how many have no VAT", the charge chooses the invoices."""

    def chosen(negation: Term | None, verb: Term | None, charge: Term, _: Term | None) -> list[Term] | None:
        first = negation or verb or charge
        if negation and (negation.fits("not:no") or not terms.earlier(first, "money|aggregate|extreme")):
            return [is_present(charge, is_negated=True)]
        if negation or charge.follows("their", "its") or terms.earlier(first, "money|aggregate|extreme|by|sort|and"):
            return None
        is_had = verb or charge.follows("with", "have", "has", "had")
        if not (is_had and terms.earlier(first, "dimension|count") and not terms.has("extreme")):
            return None
        return [is_present(charge), *([] if terms.has("count|share") else [charge])]

    terms.rewrite(f"not? containing|money? {CHARGES} money?", chosen)


def _cause(word: Term, cause: Term) -> list[Term] | None:
    """Many invoices have no order, and only some are held for it."""
    if not (word.fits("because") or cause.follows("to" if word.fits("due") else "for")):
        return None
    cause = replace(cause, value="missing_po") if cause.value == "no_order" else cause
    return [cause] if word.kind != "state" else [word, cause]


def _stages(terms: Terms, one: Term, link: Term, again: Term | None, _: Term | None, other: Term) -> list[Term] | None:
    """Nothing is both cleared and held, so a figure for "cleared and held" is one for each."""
    is_same_figure = not again or terms.earlier(one, again.kind)
    is_each = link.value == "" and one.value != other.value and is_same_figure and not terms.before(one).fits("not")
    return [one, replace(link, kind="versus"), other] if is_each and terms.has("count|money|aggregate") else None


def _labelled(terms: Terms, label: Term, name: Term) -> Term | None:
    """As in "the supplier Alder" and "PO number 501"."""
    is_label = label.kind == "label" or name.kind.startswith(label.value)
    is_asked_for = terms.before(label).fits("by|which|what|extreme|count") and not label.lead
    is_beside = set(name.lead) <= {"named", "called"} and label.lead != ("a",)
    return name if is_label and is_beside and not (label.is_plural or is_asked_for) else None


def _date_field(terms: Terms, span: Term, catalog: Catalog) -> DateField:
    """Which day a period is about. Where that day is not recorded, the invoice's date does not stand in for it."""
    before = terms.before(span)
    while before.fits("supplier|span|filter|currency|and|versus|not"):
        before = terms.before(before)
    if terms.after(span).fits("measure:invoice_date") and terms.after(span).follows("of", "from"):
        raise unplaced(terms.after(span))
    is_dated = span.follows("dated", "issued", "for", "from") or before.fits("measure:invoice_date")
    # "Total due" is also what invoices call their total.
    if before.fits("due|measure:due_date") and not span.follows("dated", "issued") and catalog.days["due_date"]:
        return "due_date"
    first_run = min(catalog.days["arrived_on"], default=catalog.today)
    if terms.has("arrival") and not span.follows("dated", "issued"):
        # Invoices from before the first run arrived on days that nobody recorded.
        if not any((span.value.first or day) <= day < first_run for day in catalog.days["invoice_date"]):
            return "arrived_on"
        for verb in terms.all("arrival:exact"):
            dated = terms.text.replace(verb.text, "dated", 1)
            raise Refusal(f"Arrivals are known only from the first run, on {first_run}. Ask by invoice date.", (dated,))
    if before.fits("state:exported") and not is_dated:
        return "exported_on"
    is_balance = terms.has("money:owed") and not terms.earlier(span, "dimension:invoice") and not terms.has("due")
    if not is_dated and (before.fits(EVENTS) or "due" in terms.before(span).text.lower() or is_balance):
        raise Refusal(f'Only today\'s statuses and balances are known, not those of "{span.text}". {BY_DATE}')
    if (span.value.first or catalog.today) > max([catalog.today, *catalog.days["invoice_date"][-1:]]):
        raise Refusal(f'No invoice is dated as late as "{span.text}". Ask what is due then.')
    return "invoice_date"


def _list(
    terms: Terms, _: Term | None, first: Term, link: Term | None, __: Term | None, second: Term
) -> Term | list[Term] | None:
    field = field_of(first)
    if not field or field != field_of(second) or first.value.is_negated or second.value.is_negated:
        return None
    if not (link or terms.has("versus")):
        return None
    is_of_each = field != "supplier" and asks_which_suppliers(terms) and not terms.has("having|versus|comparative")
    if link and link.kind == "and" and not link.value and (is_of_each or terms.before(first).fits("containing")):
        raise Refusal('Here "and" could mean both or either. Say "or" for either.')
    if isinstance(first.value, Period):
        spans = (*first.value.spans, *second.value.spans)
        if not all(span.first and span.last for span in spans):
            return None
        merged: Filter = replace(first.value, spans=spans)
    elif field == "state" and not (link and link.fits("and:or|versus")) and not terms.before(first).fits("not"):
        return None
    else:
        merged = replace(first.value, values=tuple(dict.fromkeys((*first.value.values, *second.value.values))))
    listed = replace(first, value=merged, text=f"{first.text}, {second.text}")
    return [replace(link, kind="versus"), listed] if link and link.kind == "versus" else [listed]


def _negated(terms: Terms, negation: Term, noun: Term | None, chosen: Term) -> list[Term] | None:
    # An invoice that needs no order does not fail to match one.
    if (noun and negation.value != "except") or chosen.value == Choice("state", ("match",)):
        return None
    following = terms.after(chosen)
    if following.fits("dimension:invoice") and not following.lead:
        following = terms.after(following)
    is_qualified = following.kind == "filter" and (following is not terms.after(chosen) or noun or not following.lead)
    is_aside = not noun and following is terms.after(chosen) and field_of(following) == "invoice_date"
    if is_qualified and negation.value == "except" and not is_aside:
        raise Refusal(f'It is not clear whether "{negation.text}" also covers "{following.text}". Put it last.')
    if following.fits("and") and terms.after(following).kind == "filter" and not following.fits("and:comma"):
        raise Refusal(f'It is not clear whether "{negation.text}" also covers "{terms.after(following).text}".')
    return [replace(chosen, value=replace(chosen.value, is_negated=not chosen.value.is_negated), lead=negation.lead)]


def _check_conjunctions(terms: Terms) -> None:
    """Filters all apply at once, so "or" between two kinds, or two lists of one kind, would be misread."""
    for link in terms.all("and|but"):
        before, after = terms.before(link), terms.after(link)
        if "filter" in (before.kind, after.kind) and link.fits("and:or"):
            raise unplaced(link)
        if field_of(before) == field_of(after) == "state" and not (before.value.is_negated or after.value.is_negated):
            raise Refusal(f'Say "{before.text} or {after.text}" for either, or ask about each.')
        if after.kind != "filter":
            continue
        is_narrowing = after.value.is_negated or not isinstance(after.value, Choice)
        if is_narrowing if link.kind == "but" else before.kind == "filter":
            terms.remove(link)
    stages = [term for term in terms.all("filter") if term.value in [Choice("state", (stage,)) for stage in STAGES]]
    if len({term.value for term in stages}) > 1:
        raise unplaced(*stages)
    seen: dict[str | None, Term] = {}
    for term in terms.all("filter"):
        is_open = isinstance(term.value, Period) and not all(span.first and span.last for span in term.value.spans)
        if field_of(term) not in (None, "state") and not term.value.is_negated and not is_open:
            other = seen.setdefault(field_of(term), term)
            if other.value != term.value:
                raise Refusal(f'It is not clear how "{other.text}" and "{term.text}" go together.')
