"""Questions about a named invoice or order, or about the supplier list. The answer is the record itself."""

from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.catalog import Catalog
from invoice_assets.questions.english.terms import Terms, unplaced
from invoice_assets.questions.query import Choice, Detail, Measure, Query

ASKING = "what|which|end|and|label|supplier|dimension:supplier|dimension:currency|dimension:status"
AMOUNTS = "measure:gross|measure:net|measure:gross_less_tax|measure:tax|measure:shipping|measure:discount"
# What each kind of record tells. A question with any other term is not answered by it.
OF_INVOICE = (
    f"{ASKING}|{AMOUNTS}|invoice_id|document_id|order_id|when|why|remedy|because|not|state|money|aggregate:sum|arrival|"
    "due|overdue|upcoming|measure:due_date|measure:invoice_date|measure:days_overdue|currency|"
    "dimension:invoice|dimension:document|dimension:order|dimension:hold"
)
OF_LINES = f"{ASKING}|invoice_id|document_id|dimension:invoice|dimension:line|dimension:item|bought|price|containing"
OF_ORDER = (
    f"{ASKING}|order_id|dimension:order|dimension:item|dimension:line|arrival|bought|price|count|state:open|"
    "state:closed|state:fully_billed|state:po_overbilled|state:awaiting_receipt|measure:quantity|measure:unit_price"
)
OF_SUPPLIER = f"{ASKING}|listing|state:needs_order"


def look_up(terms: Terms, catalog: Catalog) -> Query | None:
    suppliers = _chosen(terms, "supplier", "supplier")
    if terms.has("invoice_id|document_id") and not terms.has("not:except|not:without"):
        return _invoice(terms, catalog, suppliers)
    if terms.has("order_id") and terms.are_all(OF_ORDER):
        listed: tuple[Measure, ...] = ("ordered", "billed", "remaining")
        return Query("orders", listed=listed, details=("quantities",), filters=_chosen(terms, "order_id", "order"))
    if suppliers and terms.has("listing|state:needs_order") and terms.are_all(OF_SUPPLIER):
        return Query("suppliers", filters=suppliers)
    return None


def _invoice(terms: Terms, catalog: Catalog, suppliers: tuple[Choice, ...]) -> Query | None:
    named = (*_chosen(terms, "invoice_id", "invoice"), *_chosen(terms, "document_id", "document"))
    related = terms.all("state:credit_note|state:duplicate|state:copy")
    is_of_another = any(
        terms.after(word).follows("of", "for", "against", "on") and not terms.after(word).fits("end")
        for word in related
    )
    is_of_another = is_of_another or (terms.has("state:credit_note") and not terms.find("state:credit_note invoice_id"))
    if len(named) > 1 or is_of_another:
        raise unplaced(*terms.all("invoice_id|document_id|state"))
    # The supplier only tells like numbers apart, as it may be the very thing that is in doubt.
    suppliers = suppliers if catalog.is_shared(named[0]) else ()
    verb = "|money:billed" if any(term.follows("for") for term in terms) else ""  # "what were we billed for on"
    is_what_for = terms.has("what") and terms.are_all(
        f"what|dimension:invoice|invoice_id|document_id|supplier|end{verb}"
    )
    is_what_for = is_what_for and any(term.lead[-1:] in (("on",), ("in",), ("for",)) for term in terms)
    if is_what_for or (terms.are_all(OF_LINES) and terms.has("dimension:line|dimension:item|bought|price")):
        return Query("lines", listed=("quantity", "unit_price", "net"), filters=(*named, *suppliers))
    if len(terms.all("invoice_id")) > 1 and terms.has("aggregate:sum") and not terms.has("state"):
        return None
    if not terms.are_all(OF_INVOICE):
        if terms.has("state"):
            raise unplaced(*terms.all("state"))
        return None
    is_about_repeats = terms.has("state:duplicate|state:copy|state:possible_duplicate")
    if (
        any(terms.before(noun).fits("which") and terms.after(noun).lead for noun in terms.all("dimension:invoice"))
        and not is_about_repeats
    ):
        raise Refusal("Links between invoices are not known to questions.")
    measures: list[Measure] = [term.value for term in terms.all(f"{AMOUNTS}|measure:days_overdue")]
    measures += ["days_overdue"] if terms.has("overdue") else []
    subject = catalog.subject_of(named[0])
    measures += ["owed"] if subject == "invoices" and terms.has("money:owed") else []
    details: list[Detail] = ["due_date", "order", "reason"]
    details += ["remedy"] if terms.has("why|remedy") else []
    details += ["arrived_on"] if terms.has("arrival") else []
    details += ["exported_on"] if terms.has("state:exported") else []
    if terms.has("when") and terms.has("state") and not terms.has("state:exported"):
        raise unplaced(*terms.all("when"))
    return Query(
        subject,
        listed=tuple(dict.fromkeys([*measures, "gross"])),
        details=() if subject == "register" else tuple(details),
        filters=(*named, *suppliers),
    )


def _chosen(terms: Terms, kind: str, field: str) -> tuple[Choice, ...]:
    values = tuple(dict.fromkeys(value for term in terms.all(kind) for value in term.value))
    return (Choice(field, values),) if values else ()  # type: ignore[arg-type]
