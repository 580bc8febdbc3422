"""Rules for turns of phrase that imply a measure, a count or a grouping without naming it."""

from dataclasses import replace

from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.english.filters import field_of
from invoice_assets.questions.english.periods import UNIT
from invoice_assets.questions.english.terms import Term, Terms

MOST = "extreme:most|extreme:least"


def read_beside_filters(terms: Terms) -> None:
    """What depends on the filter next to it, before the filters are taken out."""

    def counted(word: Term, chosen: Term) -> list[Term] | None:
        if not (set(chosen.lead) <= {"of", "the", "all", "these", "those"}) or (
            terms.after(chosen).fits("dimension|measure|money") and not terms.after(chosen).lead
        ):
            return None
        if field_of(chosen) == "item":
            return [*([] if word.kind == "count" else [word]), replace(word, kind="measure", value="quantity"), chosen]
        if field_of(chosen) == "state" and word.kind == "extreme":
            return [word, replace(word, kind="count", value="invoice"), chosen]
        return None

    def containing(invoice: Term, verb: Term | None, chosen: Term) -> list[Term] | None:
        if chosen.follows("both") and field_of(chosen) == "item":
            raise Refusal("Invoices can be chosen by any of several items, but not by all of them.")
        is_contained = verb or chosen.follows("with", "have", "has", "had")
        return (
            [replace(invoice, kind="containing"), invoice, chosen]
            if is_contained and field_of(chosen) == "item"
            else None
        )

    def what_it_costs(chosen: Term, cost: Term) -> list[Term] | None:
        if (
            field_of(chosen) == "item"
            and chosen.follows("do", "does")
            and not terms.has("aggregate|extreme|money:spend|money:paid|money:owed")
        ):
            return [chosen, replace(cost, kind="measure", value="unit_price")]
        return None

    terms.rewrite(
        f"count|{MOST} filter", lambda word, chosen: None if word.fits("count:invoice") else counted(word, chosen)
    )
    terms.rewrite("dimension:invoice including? filter", containing)
    terms.rewrite("filter money", what_it_costs)
    if not terms.has("measure"):
        terms.rewrite("money filter bought", _how_much_of)
    terms.rewrite("by:each? dimension:supplier filter", lambda *found: _all_but(terms, *found))
    if any(field_of(term) == "supplier" and term.value.is_negated for term in terms):
        terms.take("others")
    _refuse_two_questions(terms)
    terms.rewrite("money filter end", _how_much_is_it)
    terms.rewrite("filter by:each dimension:invoice", _each_bills)
    terms.rewrite("filter by:each end", lambda chosen, _, end: None if field_of(chosen) else [chosen, end])
    terms.rewrite("dimension:invoice", lambda noun: Term("money", "owed") if _is_the_bill(terms, noun) else None)
    terms.rewrite("what filter? dimension", _what_as_which)
    terms.rewrite("what dimension:invoice? filter end", _what_is_on_it)
    terms.rewrite("aggregate:sum dimension:invoice", lambda total, noun: _total_invoices(terms, total, noun))
    terms.rewrite(
        "by:per filter",
        lambda per, chosen: (
            [replace(per, kind="measure", value="unit_price"), chosen] if field_of(chosen) == "item" else None
        ),
    )


def _refuse_two_questions(terms: Terms) -> None:
    """Filters apply to every figure, so "the tax for Alder and the overall total" cannot be one query."""
    for link in terms.all("and"):
        later = [term for term in terms if term.position > link.position]
        if link.value == "" and terms.earlier(link, "filter") and any(term.follows("all", "overall") for term in later):
            raise Refusal("These are two questions. Ask one at a time.")


def _how_much_is_it(money: Term, chosen: Term, end: Term) -> list[Term] | None:
    is_price = field_of(chosen) == "item" and money.text.lower() == "how much" and chosen.follows("is", "are")
    return [replace(money, kind="measure", value="unit_price"), chosen, end] if is_price and not end.lead else None


def _is_the_bill(terms: Terms, noun: Term) -> bool:
    """In "what is our bill with Alder", it is all that is owed."""
    return noun.text.lower() == "bill" and all(term is noun or term.fits("what|filter|end") for term in terms)


def _all_but(terms: Terms, every: Term | None, noun: Term, chosen: Term) -> list[Term] | None:
    """The total for every supplier except one is a single figure."""
    if field_of(chosen) != "supplier" or not chosen.value.is_negated or not terms.has("money|measure|aggregate"):
        return None
    is_asked_for = terms.has("extreme|sort|split|having") or terms.before(noun).fits("by|which|count")
    return [chosen] if (every.text.lower() == "every" if every else not is_asked_for) else None


def _how_much_of(money: Term, chosen: Term, bought: Term) -> list[Term] | None:
    """How much glue was bought is a quantity or an amount, so both are given."""
    if field_of(chosen) != "item" or money.text.lower() != "how much":
        return None
    return [replace(money, kind="measure", value="quantity"), replace(money, kind="and"), money, chosen]


def _what_as_which(what: Term, chosen: Term | None, noun: Term) -> list[Term] | None:
    return None if (chosen or noun).lead else [replace(what, kind="which"), *filter(None, (chosen, noun))]


def _what_is_on_it(what: Term, noun: Term | None, chosen: Term, end: Term) -> list[Term] | None:
    is_on_invoice = field_of(chosen) == "invoice" and (noun or chosen).follows("on", "in")
    return [replace(what, kind="dimension", value="line"), chosen, end] if is_on_invoice else None


def _total_invoices(terms: Terms, total: Term, noun: Term) -> list[Term] | None:
    """It is a count to some people and an amount to others, so both are given."""
    if noun.lead or not noun.is_plural or total.text.lower() != "total" or terms.has("money|measure|count|share"):
        return None
    return [total, replace(total, kind="and", value=""), replace(noun, kind="count")]


def read_phrasing(terms: Terms, has_items: bool) -> None:
    _read_questions(terms, has_items)
    _read_prices(terms, has_items or bool(terms.all("dimension:item|dimension:line")))
    _read_counts(terms)
    _read_groups(terms)
    terms.rewrite("relative:last number? dimension:invoice", lambda last, *rest: _by_date(last, "new", *rest))
    terms.rewrite(
        "ordinal number? dimension:invoice", lambda nth, *rest: _by_date(nth, "old", *rest) if nth.value == 1 else None
    )
    if terms.has("sort:high") and not terms.has("sort:low"):
        terms.rewrite("and? which? ordinal number", _first_few)
    terms.rewrite("when relative:last", lambda when, last: _by_date(last, "new", when, Term("dimension", "invoice")))


def _first_few(_: Term | None, __: Term | None, first: Term, number: Term) -> list[Term] | None:
    return [replace(first, kind="extreme", value="high"), number] if first.value == 1 else None


def _by_date(word: Term, end: str, *rest: Term | None) -> list[Term]:
    return [replace(word, kind="extreme", value=end), *filter(None, rest)]


def _read_questions(terms: Terms, has_items: bool) -> None:

    has_noun = any(not terms.before(noun).fits("by") for noun in terms.all("dimension"))
    is_spent_on = terms.all("end")[0].lead[-1:] == ("on",) and terms.has("money")
    is_bought = terms.all("bought") and not terms.has("money|price|aggregate|count")
    if not has_noun and not has_items and (is_spent_on or is_bought):
        terms.rewrite("what", lambda what: [replace(what, kind="which"), replace(what, kind="dimension", value="item")])
    if terms.has("bought") and terms.has("dimension:item") and terms.has(MOST) and not terms.has("money|measure|price"):
        terms.rewrite(MOST, lambda most: [most, replace(most, kind="measure", value="quantity")])


def _read_prices(terms: Terms, has_items: bool) -> None:
    is_unit_price = has_items and not terms.has("dimension:invoice|dimension:line")
    is_superlative = (
        terms.all("extreme:dear|extreme:cheap") and not terms.has("measure|money:spend") and not terms.has(UNIT)
    )
    is_typical_cost = terms.all("aggregate:average|aggregate:median") and not terms.has(f"measure|money:spend|{UNIT}")
    if is_unit_price and (is_superlative or (is_typical_cost and terms.has("money"))):
        terms.rewrite("end", lambda end: [Term("measure", "unit_price"), end])
    terms.rewrite("aggregate:sum price", lambda total, _: total)
    terms.rewrite("price", lambda price: _price(price, has_items))


def _price(price: Term, has_items: bool) -> Term | None:
    if has_items:
        return Term("measure", "unit_price")
    return None if price.text.lower().startswith("rate") else Term("money")


def _read_counts(terms: Terms) -> None:
    def count_of(count: Term, distinct: Term | None, noun: Term) -> Term | None:
        if count.value not in ("", noun.value):
            return None
        if noun.value == "item" and not distinct and not noun.text.lower().startswith(("product", "sku")):
            raise Refusal(f'"{noun.text}" could be units, different items or invoice lines. Say which.')
        return Term("count", noun.value)

    def most_of(most: Term, distinct: Term | None, noun: Term) -> list[Term] | None:
        if (distinct or noun).lead or not noun.is_plural:
            return None
        count = count_of(Term("count"), distinct, noun)
        return [most, replace(noun, kind="count")] if count else None

    def noun_count(noun: Term, count: Term) -> Term | None:
        is_compound = not (count.lead or count.value or terms.before(noun).fits("by|which"))
        return Term("count", noun.value) if is_compound and not count.text.lower().startswith("how") else None

    terms.rewrite("count aggregate:sum", lambda count, _: count)
    if terms.has("measure:quantity") and not terms.has("dimension|and"):
        terms.remove(*(count for count in terms.all("count") if not count.value))
    terms.rewrite("count measure:quantity", lambda count, units: None if count.value else units)
    terms.rewrite(
        "measure:quantity dimension:invoice",
        lambda word, noun: Term("count", "invoice") if noun.lead == ("of",) else None,
    )
    terms.rewrite(
        "count distinct? dimension",
        lambda count, distinct, noun: None if noun.follows("in", "on", "for") else count_of(count, distinct, noun),
    )
    terms.rewrite("dimension count", noun_count)
    terms.rewrite(f"{MOST}|comparative|having distinct? dimension", most_of)
    terms.rewrite(
        "by dimension:invoice",
        lambda by, noun: [by, replace(noun, kind="count")] if noun.is_plural and terms.has("extreme|sort") else None,
    )


def _each_bills(chosen: Term, each: Term, word: Term) -> list[Term] | None:
    """In "how much did Alder and Corvane each bill", the last word is a verb."""
    if field_of(chosen) != "supplier" or not chosen.follows("did", "do") or each.lead or word.is_plural:
        return None
    return [chosen, each, replace(word, value="supplier"), Term("money", "spend")]


def _read_groups(terms: Terms) -> None:
    """Leaves terms of kind `group`, and `per` where an average may be of the groups' totals."""

    def group(by: Term, noun: Term) -> list[Term] | None:
        is_sort_key = noun.value == "invoice" and by.value == "" and terms.after(noun).fits("money|aggregate|measure")
        if is_sort_key:
            return [noun]
        grouped = replace(noun, kind="group")
        return (
            [replace(by, kind="per"), grouped]
            if by.value in ("per", "adjective") or (by.value == "each" and noun.fits(UNIT))
            else [grouped]
        )

    def a_month(unit: Term) -> list[Term] | None:
        is_rate = unit.lead[-1:] == ("a",) or terms.before(unit).fits("aggregate:average")
        is_free = not (unit.is_plural or terms.before(unit).fits("by"))
        return [replace(unit, kind="by", value="per"), unit] if is_rate and is_free else None

    terms.rewrite(UNIT, a_month)
    terms.rewrite("by by:each", lambda _, each: each)
    terms.rewrite("by:each dimension:invoice", lambda each, noun: noun if each.text.lower() == "every" else None)
    terms.rewrite("by distinct? dimension", lambda by, _, noun: group(by, noun))
    terms.rewrite(
        "group and dimension",
        lambda first, _, noun: None if noun.value == "invoice" or noun.lead else [first, replace(noun, kind="group")],
    )
    terms.rewrite("group and per? group", lambda first, _, __, second: [first, second])
    terms.rewrite(
        "by money|measure|aggregate|count", lambda by, key: None if by.value else [replace(key, lead=("by",))]
    )
    if terms.has("group"):
        terms.remove(*(each for each in terms.all("by:each") if terms.after(each).follows("them")))
    has_time = any(group.value in ("day", "week", "month", "quarter", "year") for group in terms.all("group"))
    terms.rewrite("trend", lambda _: [] if has_time else Term("group", "month"))
