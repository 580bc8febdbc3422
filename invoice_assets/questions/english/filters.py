"""Rules that turn names, states and spans into filters, with their lists and negations."""

from dataclasses import replace
from datetime import date

from invoice_assets.model.holds import HOLD_CODES
from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.catalog import Catalog
from invoice_assets.questions.english.tagging import REASONS
from invoice_assets.questions.english.terms import Term, Terms, unplaced
from invoice_assets.questions.english.thresholds import ROWS, is_present
from invoice_assets.questions.query import Choice, Filter, Period

DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD")
FIELDS = {"supplier": "supplier", "item": "item", "invoice_id": "invoice", "order_id": "order"}
CHARGES = "measure:tax|measure:shipping|measure:discount"
FAULT_WORDS = f"aggregate:sum|arithmetic|price|dimension:line|measure:net|{CHARGES}|between|and"
# Counted unless a question leaves them out, so "including" them changes nothing.
COUNTED_ANYWAY = "state:held|state:credit_note|state:exported|state:total_mismatch|state:cleared"


def read_filters(terms: Terms, catalog: Catalog, today: date) -> None:
    """Leaves terms of kind `filter`, with no conjunction or negation about them."""
    _read_faults(terms)
    _refuse_absences(terms)
    _read_charges(terms)
    _read_states(terms)
    _read_labels(terms)
    _read_spans(terms, catalog, today)
    terms.rewrite("currency", lambda currency: _choice("currency", (_currency_code(currency, catalog),)))
    terms.rewrite("state", lambda state: _choice("state", (state.value,)))
    terms.rewrite("|".join(FIELDS), lambda name: _choice(FIELDS[name.kind], name.value))
    terms.rewrite("between? filter and|versus? and? filter", lambda *found: _list(terms, *found))
    _read_negations(terms)
    _check_conjunctions(terms)


def field_of(term: Term) -> str | None:
    return term.value.field if term.kind == "filter" and isinstance(term.value, Choice | Period) else None


def _choice(field: str, values: tuple[str, ...], is_negated: bool = False) -> Term:
    return Term("filter", Choice(field, values, is_negated))  # type: ignore[arg-type]


def _currency_code(currency: Term, catalog: Catalog) -> str:
    if currency.value != "$":
        return currency.value
    dollars = [code for code in DOLLARS if code in catalog.currencies]
    if len(dollars) != 1:
        raise Refusal(f"Give the currency as a code. The invoices are in {', '.join(catalog.currencies) or 'none'}.")
    return dollars[0]


def _read_faults(terms: Terms) -> None:
    """The words around "wrong" or "does not match" say what is at fault."""
    for fault in terms.all("faulty"):
        about = []
        for step in (terms.before, terms.after):
            word = fault
            while step(word).fits(FAULT_WORDS) and not (step == terms.before and word.follows("of", "for")):
                about.append(word := step(word))
        while about and about[-1].kind == "and":
            about.pop()
        if any(word.kind == "price" for word in about):
            states: tuple[str, ...] = ("price_mismatch",)
        elif any(word.fits("aggregate:sum|arithmetic") for word in about) or fault.follows("figures"):
            states = ("total_mismatch",)
        elif fault.value == "mismatch" and not about and not terms.before(fault).fits("measure|dimension:order"):
            states = tuple(code for code in HOLD_CODES if code.endswith("mismatch"))
        else:
            continue
        terms.remove(*about)
        terms.rewrite("faulty", {fault: _choice("state", states)}.get)


def _refuse_absences(terms: Terms) -> None:
    """Suppliers with no held invoices are not the suppliers of the invoices that are not held."""
    for negation in terms.all("not"):
        nouns = [noun for noun in terms.earlier(negation, "dimension") if not terms.before(noun).fits("by")]
        is_of_groups = nouns and not any(noun.fits(f"{ROWS}|dimension:order") for noun in nouns)
        if is_of_groups and negation.value != "except" and not terms.after(negation).fits("supplier"):
            raise Refusal(f"Questions about {nouns[0].text} that lack something cannot be answered. Ask which have it.")


def _read_charges(terms: Terms) -> None:
    """Words such as "with shipping" and "without tax" either choose invoices or say what an amount includes."""

    def without(negation: Term, charge: Term, _: Term | None) -> Term | None:
        is_after_invoices = terms.before(negation).fits("dimension:invoice")
        has_amount = terms.earlier(negation, "money|aggregate|extreme")
        if negation.fits("not:no") or not has_amount or (negation.value == "" and is_after_invoices):
            return is_present(charge, is_negated=True)
        if negation.fits("not:without") and is_after_invoices and terms.before(negation).is_plural:
            raise Refusal(f'Say "with no {charge.text}" to choose invoices, or "excluding {charge.text}" to deduct it.')
        return None if charge.value == "discount" else Term("measure", f"gross_less_{charge.value}")

    def including(_: Term | None, charge: Term, __: Term | None) -> Term | None:
        if terms.earlier(charge, "dimension:invoice|count") and not terms.earlier(charge, "money:spend|aggregate"):
            is_asked = terms.earlier(charge, "count|which") or (charge.follows("with") and not _)
            return is_present(charge) if is_asked and not terms.earlier(charge, "extreme|by|sort|and") else None
        is_had = not _ and charge.follows("with", "have", "had") and terms.before(charge).fits("dimension:invoice")
        return is_present(charge) if is_had else None

    terms.rewrite(f"not including|money:billed|money:paid {CHARGES}", lambda negation, _, charge: [negation, charge])
    terms.rewrite(f"{CHARGES} not:no end", lambda charge, negation, end: [negation, charge, end])
    terms.rewrite(f"not {CHARGES} money?", without)
    terms.rewrite(f"including? {CHARGES} money?", including)
    terms.rewrite(f"including {CHARGES} and {CHARGES}", lambda *_: Term("measure", "gross"))
    terms.rewrite(f"including {CHARGES}", lambda _, charge: _as_gross(terms, charge))
    terms.rewrite(f"money|aggregate {CHARGES}", lambda first, charge: _with_charge(first, charge))
    terms.rewrite(f"{CHARGES} including end", lambda _, __, end: [Term("measure", "gross"), end])


def _as_gross(terms: Terms, charge: Term) -> Term | None:
    return None if terms.has("measure:net") or charge.follows("for", "in", "as") else Term("measure", "gross")


def _with_charge(first: Term, charge: Term) -> list[Term] | None:
    return [first, replace(charge, value="gross")] if charge.lead == ("with",) else None


def _read_states(terms: Terms) -> None:
    def has_order(invoice: Term, order: Term) -> list[Term] | None:
        is_had = order.follows("with", "have", "has", "against") and not terms.after(order).fits("order_id")
        return [invoice, _choice("state", ("no_order",), is_negated=True)] if is_had else None

    terms.rewrite("by state:held", lambda by, held: [by, replace(held, kind="dimension", value="hold")])
    terms.rewrite(
        "flagged", lambda _: [] if terms.has("state") or "state" in map(field_of, terms) else Term("state", "held")
    )
    terms.rewrite("state:held state:copy", lambda *_: Term("state", "duplicate_invoice"))
    terms.rewrite("including:containing state", lambda _, state: state)
    terms.rewrite(
        "because|due state", lambda word, state: state if word.kind == "because" or state.follows("to") else None
    )
    terms.rewrite("dimension:status state", lambda word, state: None if terms.before(word).fits("by|what") else state)
    terms.rewrite("state dimension:status", lambda state, word: None if word.lead else state)
    terms.rewrite(f"including {COUNTED_ANYWAY}", lambda word, _: [] if word.value == "" else None)
    terms.rewrite("not dimension:order|label", lambda negation, _: Term("state", "no_order"))
    terms.rewrite("dimension:invoice dimension:order", has_order)


def _read_labels(terms: Terms) -> None:
    """As in "the supplier Alder" and "PO number 501"."""

    def labelled(label: Term, name: Term) -> Term | None:
        is_label = label.kind == "label" or name.kind.startswith(label.value)
        is_asked_for = terms.before(label).fits("by|which|what|extreme|count")
        is_beside = set(name.lead) <= {"named", "called"} and label.lead != ("a",)
        return name if is_label and is_beside and not (label.is_plural or is_asked_for) else None

    terms.rewrite("count|not:no invoice_id|order_id", lambda word, name: name if len(word.text) <= 2 else None)
    terms.rewrite("label|dimension supplier|item|invoice_id|order_id", labelled)
    terms.rewrite("supplier dimension:supplier", lambda name, label: None if label.lead or label.is_plural else name)
    terms.rewrite("dimension:invoice label", lambda invoice, _: invoice)
    terms.rewrite("supplier dimension:invoice|money:owed", lambda name, verb: _supplier_as_subject(terms, name, verb))
    terms.rewrite("by supplier", lambda by, name: name if by.value == "" else None)


def _supplier_as_subject(terms: Terms, name: Term, verb: Term) -> list[Term] | None:
    """In "what did Alder bill", the last word is a verb."""
    subject = terms.earlier(name, "dimension:supplier")[-1:] if terms.before(name).fits("not") else []
    is_asked_about = (subject or [name])[0].follows("did", "does", "do") and not name.follows(
        "a", "an", "the", "we", "i"
    )
    if verb.lead or verb.is_plural or not is_asked_about:
        return None
    if verb.kind == "money":
        raise Refusal(REASONS["receivables"])
    return [name, replace(verb, kind="money", value="billed")]


def _read_spans(terms: Terms, catalog: Catalog, today: date) -> None:
    def period(span: Term) -> Term:
        before = terms.before(span)
        while before.fits("supplier|span|and|versus|not"):
            before = terms.before(before)
        is_due = before.fits("due|measure:due_date") and not span.follows("for", "dated", "issued")
        # "Total due" is also what invoices call their total.
        if is_due and (catalog.days["due_date"] or not terms.before(before).fits("money:owed")):
            terms.remove(*([] if terms.after(span).fits("and|versus") else [before]))
            return Term("filter", Period((span.value,), "due_date"))
        if (
            span.value.first
            and span.value.first > today
            and span.value.first > max(catalog.days["invoice_date"] or [today])
        ):
            raise Refusal(f'No invoice is dated as late as "{span.text}". Ask what is due then.')
        return Term("filter", Period((span.value,)))

    terms.rewrite("measure:invoice_date span", lambda _, span: span)
    for span in terms.all("span"):
        terms.rewrite("span", {span: period(span)}.get)


def _list(
    terms: Terms, _: Term | None, first: Term, link: Term | None, __: Term | None, second: Term
) -> Term | list[Term] | None:
    field = field_of(first)
    if not field or field != field_of(second) or first.value.is_negated or second.value.is_negated:
        return None
    if not (link or (terms.all("versus") and second.follows("with", "to", "against"))):
        return None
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


def _read_negations(terms: Terms) -> None:
    def negated(negation: Term, noun: Term | None, chosen: Term) -> list[Term] | None:
        if noun and negation.value != "except":
            return None
        following = terms.after(chosen)
        if following.fits("dimension:invoice") and not following.lead:
            following = terms.after(following)
        is_qualified = following.kind == "filter" and (
            following is not terms.after(chosen) or noun or not following.lead
        )
        is_aside = not noun and following is terms.after(chosen) and field_of(following) == "invoice_date"
        if is_qualified and negation.value == "except" and not is_aside:
            raise Refusal(f'It is not clear whether "{negation.text}" also covers "{following.text}". Put it last.')
        if following.fits("and") and terms.after(following).kind == "filter" and not following.fits("and:comma"):
            raise Refusal(f'It is not clear whether "{negation.text}" also covers "{terms.after(following).text}".')
        return [
            replace(chosen, value=replace(chosen.value, is_negated=not chosen.value.is_negated), lead=negation.lead)
        ]

    terms.rewrite("but not", lambda _, negation: negation)
    terms.rewrite("leave filter faulty:out|excluded", lambda word, chosen, _: [_except(word), chosen])
    terms.rewrite("filter dimension:invoice? excluded", lambda chosen, _, word: [_except(word), chosen])
    terms.rewrite("but", lambda but: _except(but) if _follows_all(terms, but) else None)
    terms.rewrite(
        "not including|bought|money:billed filter",
        lambda negation, verb, chosen: None if terms.has("dimension:supplier") else [negation, chosen],
    )
    terms.rewrite("not dimension:invoice? filter", negated)


def _except(word: Term) -> Term:
    return replace(word, kind="not", value="except")


def _follows_all(terms: Terms, but: Term) -> bool:
    return but.follows("all", "any", "everyone", "everybody") or terms.before(but).fits("dimension:supplier")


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
    seen: dict[str | None, Term] = {}
    for term in terms.all("filter"):
        is_open = isinstance(term.value, Period) and not all(span.first and span.last for span in term.value.spans)
        if field_of(term) not in (None, "state") and not term.value.is_negated and not is_open:
            other = seen.setdefault(field_of(term), term)
            if other.value != term.value:
                raise Refusal(f'It is not clear how "{other.text}" and "{term.text}" go together.')
