"""Rules for turns of phrase that imply a measure, a count or a grouping without naming it."""

from dataclasses import replace

from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.english.filters import field_of
from invoice_assets.questions.english.periods import UNIT
from invoice_assets.questions.english.terms import Term, Terms

MOST = "extreme:most|extreme:least"
UNIT_PRICE = Term("measure", "unit_price")


def read_beside_filters(terms: Terms) -> None:
    """What depends on the filter next to it, before the filters are taken out."""

    def counted(word: Term, chosen: Term) -> list[Term] | None:
        following = terms.after(chosen)
        if word.value == "invoice" or set(chosen.lead) - {"of", "the", "all", "these", "those"}:
            return None
        if following.fits("dimension|measure|money") and not following.lead:
            return None
        if field_of(chosen) == "item":
            return [*([] if word.kind == "count" else [word]), replace(word, kind="measure", value="quantity"), chosen]
        is_most_held = field_of(chosen) == "state" and word.kind == "extreme" and chosen.is_plural
        return [word, replace(word, kind="count", value="invoice"), chosen] if is_most_held else None

    def how_much_of(money: Term, chosen: Term, verb: Term) -> list[Term] | None:
        """How much glue was bought is a quantity or an amount, so both are given."""
        is_both = field_of(chosen) == "item" and money.text.lower() == "how much" and not terms.has("measure")
        return (
            [Term("measure", "quantity"), *([Term("and"), money] if not verb.fits("arrival") else []), chosen, verb]
            if is_both
            else None
        )

    def what_as_which(what: Term, chosen: Term | None, noun: Term) -> list[Term] | None:
        return None if (chosen or noun).lead else [replace(what, kind="which"), *filter(None, (chosen, noun))]

    def total_invoices(total: Term, noun: Term) -> list[Term] | None:
        """It is a count to some people and an amount to others, so both are given."""
        if noun.lead or not noun.is_plural or total.text.lower() != "total" or terms.has("money|measure|count|share"):
            return None
        return [total, Term("and"), replace(noun, kind="count")]

    terms.rewrite(f"count|{MOST} filter", counted)
    terms.rewrite("money filter bought|arrival|money:billed", how_much_of)
    terms.rewrite("by:per filter", lambda _, chosen: [UNIT_PRICE, chosen] if field_of(chosen) == "item" else None)
    terms.rewrite("what filter? dimension", what_as_which)
    terms.rewrite("aggregate:sum dimension:invoice|dimension:document|dimension:order", total_invoices)
    for link in terms.all("and"):
        # Filters apply to every figure, so "the tax for Alder and the overall total" cannot be one query.
        later = [term for term in terms if term.position > link.position and not term.fits("end")]
        is_asked_again = terms.after(link).fits("count|money|what|which|aggregate") and any(map(field_of, later))
        is_wider = any(term.follows("all", "overall") for term in later)
        if link.value == "" and terms.earlier(link, "filter") and (is_asked_again or is_wider):
            raise Refusal("These are two questions. Ask one at a time.")


def read_phrasing(terms: Terms, items: list[Term]) -> None:
    has_noun = any(not terms.before(noun).fits("by") for noun in terms.all("dimension"))
    is_spent_on = terms.all("end")[0].lead[-1:] in (("on",), ("for",)) and terms.has("money")
    is_bought = terms.has("bought") and not terms.has("money|price|aggregate|count")
    if not has_noun and not items and (is_spent_on or is_bought):
        terms.rewrite("what", lambda what: [replace(what, kind="which"), replace(what, kind="dimension", value="item")])
    elif terms.all("end")[0].lead[-1:] == ("for",) and terms.are_all("what|dimension:invoice|end"):
        terms.rewrite("what", lambda what: replace(what, kind="dimension", value="line"))
    if terms.has("bought") and terms.has("dimension:item") and not terms.has("money|measure|price"):
        terms.rewrite(MOST, lambda most: [most, replace(most, kind="measure", value="quantity")])
    _read_prices(terms, items)
    _read_counts(terms)
    _read_groups(terms)
    terms.rewrite("relative:last|ordinal number? dimension:invoice", _by_date)
    terms.rewrite("when relative:last", lambda when, last: _by_date(last, when, Term("dimension", "invoice")))


def _by_date(word: Term, *rest: Term | None) -> list[Term] | None:
    end = "new" if word.kind == "relative" else "old" if word.value == 1 else None
    return [replace(word, kind="extreme", value=end), *filter(None, rest)] if end else None


def _read_prices(terms: Terms, items: list[Term]) -> None:
    has_items = bool(items) or terms.has("dimension:item|dimension:line")
    terms.rewrite("price", lambda _: UNIT_PRICE if has_items else None)
    if not has_items or terms.has(f"dimension:invoice|dimension:line|measure|money:spend|aggregate:sum|{UNIT}"):
        return
    is_present_tense = any(word.follows("do", "does", "is", "are") for word in (*items, *terms.all("money:paid")))
    is_typical = is_present_tense or terms.has("aggregate:average|aggregate:median")
    if terms.has("extreme:dear|extreme:cheap") or (is_typical and terms.has("money")):
        terms.rewrite("end", lambda end: [UNIT_PRICE, end])


def _read_counts(terms: Terms) -> None:
    def count_of(count: Term, distinct: Term | None, noun: Term) -> Term | None:
        if count.value not in ("", noun.value) or noun.follows("in", "on", "for"):
            return None
        if noun.fits(UNIT):
            raise Refusal("The time between two days is not worked out, apart from days overdue.")
        if noun.value == "item" and not distinct and not noun.text.lower().startswith(("product", "sku")):
            raise Refusal(f'"{noun.text}" could be units, different items or invoice lines. Say which.')
        return Term("count", noun.value)

    def most_of(most: Term, distinct: Term | None, noun: Term) -> list[Term] | None:
        is_counted = (
            not (distinct or noun).lead
            and (noun.is_plural or most.fits("having"))
            and count_of(Term("count"), distinct, noun)
        )
        return [most, replace(noun, kind="count")] if is_counted else None

    def noun_count(noun: Term, count: Term) -> Term | None:
        is_compound = not (count.lead or count.value or terms.before(noun).fits("by|which"))
        return Term("count", noun.value) if is_compound and not count.text.lower().startswith("how") else None

    terms.rewrite("count measure:quantity", lambda count, units: None if count.value else units)
    terms.rewrite("count distinct? dimension", count_of)
    terms.rewrite("dimension count", noun_count)
    terms.rewrite(f"{MOST}|comparative|having distinct? dimension", most_of)


def _read_groups(terms: Terms) -> None:
    """Leaves terms of kind `group`, and `per` where an average may be of the groups' totals."""

    def group(by: Term, noun: Term) -> list[Term] | None:
        if noun.value == "invoice" and by.value == "":  # it says what to rank by
            is_amount = terms.after(noun).fits("money|aggregate|measure")
            return [noun] if is_amount else [replace(noun, kind="count")] if noun.is_plural else None
        is_rate = by.value in ("per", "adjective") or (by.value == "each" and noun.fits(UNIT))
        return [*([replace(by, kind="per")] if is_rate else []), replace(noun, kind="group")]

    def a_month(unit: Term) -> list[Term] | None:
        is_rate = unit.lead[-1:] == ("a",) and not terms.before(unit).fits("by")
        return [replace(unit, kind="by", value="per"), unit] if is_rate else None

    def second(first: Term, _: Term, noun: Term) -> list[Term] | None:
        return None if noun.value == "invoice" or noun.lead else [first, replace(noun, kind="group")]

    terms.rewrite(UNIT, a_month)
    terms.rewrite("by dimension", group)
    terms.rewrite("group and dimension|group", second)
    terms.rewrite(
        "by money|measure|aggregate|count", lambda by, key: None if by.value else [replace(key, lead=("by",))]
    )
    has_time = any(group.value in ("day", "week", "month", "quarter", "year") for group in terms.all("group"))
    terms.rewrite("trend", lambda _: [] if has_time else Term("group", "month"))
