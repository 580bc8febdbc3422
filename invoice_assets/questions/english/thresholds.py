"""Rules for numbers, and for the bounds that they set on amounts."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.english.periods import RANGE_WORDS
from invoice_assets.questions.english.terms import NOTHING, Term, Terms, unplaced
from invoice_assets.questions.query import Bound, Measure, Threshold

QUANTITY = "number|amount"
ROWS = "dimension:invoice|dimension:line|dimension:document"
MEASURE_WORDS = "measure|money|price|due|aggregate:sum"


def read_numbers(terms: Terms) -> None:
    """A number with a currency or a scale becomes an amount, and its currency a term at the end of the question."""
    currencies = []

    def priced(number: Term, currency: Term) -> Term | None:
        if max(number, currency, key=lambda term: term.position).lead or terms.before(number).fits("extreme"):
            return None
        currencies.append(currency)
        return Term("amount", number.value)

    terms.rewrite("number suffix", lambda number, _: Term("ordinal", number.value))
    terms.rewrite(f"{QUANTITY} scale", lambda number, scale: Term("amount", number.value * scale.value))
    terms.rewrite(f"currency {QUANTITY}", lambda currency, number: priced(number, currency))
    terms.rewrite(f"{QUANTITY} currency", priced)
    if len({currency.value for currency in currencies} - {"$"}) > 1:
        raise Refusal("Amounts in two currencies cannot be compared in one question.")
    terms.rewrite("end", lambda end: [end, *sorted(currencies, key=lambda term: term.value == "$")[:1]])


def read_thresholds(terms: Terms) -> None:
    """Leaves filters on rows, and terms of kind `having` for groups."""

    def from_to(low: Term, high: Term) -> Term | None:
        return _between(low, high) if high.follows(*RANGE_WORDS) else None

    terms.rewrite(f"between {QUANTITY} and? {QUANTITY}", lambda _, low, __, high: _between(low, high))
    terms.rewrite(f"{QUANTITY} {QUANTITY}", from_to)
    terms.rewrite(f"edge:until {QUANTITY}", lambda _, number: Term("limit", Bound("<=", number.value)))
    terms.rewrite(f"compare {QUANTITY}", lambda compare, number: Term("limit", Bound(compare.value, number.value)))
    terms.rewrite(f"{QUANTITY} bound", lambda number, bound: Term("limit", Bound(bound.value, number.value)))
    for amount in terms.all("amount") if terms.has("dimension:invoice") else ():
        if amount.lead in (("for",), ("of",)):
            terms.put(amount, Term("limit", Bound("=", amount.value)))
    previous = None
    for limit in terms.all("limit"):
        previous = _place(terms, limit, previous)


def _between(low: Term, high: Term) -> Term:
    if high.text[-1].isalpha() and high.value >= 1000 and low.kind == "number" and low.value * 1000 < high.value:
        raise Refusal(f'In "{low.text} to {high.text}", the first amount may or may not be in thousands.')
    return Term("limit", Bound("between", min(low.value, high.value), max(low.value, high.value)))


def _place(terms: Terms, limit: Term, previous: Threshold | None) -> Threshold | None:
    words = _measure_words(terms, limit)
    measures: set[Any] = {"unit_price" if word.kind == "price" and _has_items(terms) else word.value for word in words}
    measures &= {"unit_price", *(word.value for word in words if word.kind == "measure")}
    if "unit_price" not in measures and _is_on_groups(terms, limit):
        terms.put(limit, Term("having", limit.value))
        return None
    counted = terms.after(limit)
    is_count = (counted.kind == "dimension" and counted.value != "invoice") or counted.text.lower().startswith("hold")
    if is_count and not counted.lead:
        raise unplaced(limit, counted)
    is_second_bound = not words and previous and terms.before(limit).fits("and|but|filter")
    measure = measures.pop() if measures else previous.measure if is_second_bound and previous else None
    if measures:
        raise Refusal(f'It is not clear which figure "{limit.text}" is about.')
    if terms.earlier(words[0] if words else limit, "dimension|count|which|state"):
        terms.remove(*words)
    threshold = Threshold(measure or _default_measure(terms, limit), limit.value)
    terms.put(limit, Term("filter", threshold))
    return threshold


def _measure_words(terms: Terms, limit: Term) -> list[Term]:
    """Those on either side of it: "a shipping cost over 100", "more than 100 in tax"."""
    words: list[Term] = []
    word = terms.before(limit)
    while word.fits(MEASURE_WORDS):
        words.insert(0, word)
        word = terms.before(word) if set(word.lead) <= {"of"} else NOTHING
    word = terms.after(limit)
    while word.fits(MEASURE_WORDS) and set(word.lead) <= {"in", "of", "for", "on"}:
        words.append(word)
        word = terms.after(word)
    return words


def _is_on_groups(terms: Terms, limit: Term) -> bool:
    """Asking for "suppliers over 5,000" bounds their totals, and "suppliers with invoices over 5,000" each invoice."""
    dimensions = terms.earlier(limit, "dimension")
    if all(dimension.fits(ROWS) for dimension in dimensions):
        return False
    nearest = dimensions[-1]
    if nearest.fits(ROWS):
        return terms.before(nearest).fits("aggregate")
    return not (terms.before(nearest).fits("by") and terms.earlier(limit, f"{ROWS}|count"))


def _has_items(terms: Terms) -> bool:
    return bool(terms.all("item|dimension:item|dimension:line"))


def _default_measure(terms: Terms, limit: Term) -> Measure:
    if terms.earlier(limit, "dimension:line"):
        return "net"
    if _has_items(terms) and not terms.has("dimension:invoice"):
        raise Refusal(f"\"{limit.text}\" could be a unit price, a line's amount or an invoice's total. Say which.")
    return "gross"


def is_present(measure: Term, is_negated: bool = False) -> Term:
    """A filter for the invoices that state any of the measure."""
    threshold = Threshold(measure.value, Bound("=", Decimal(0)), is_negated=not is_negated)
    return replace(measure, kind="filter", value=threshold)
