"""Everything that an invoice could be a duplicate of, in one shape: documents, frozen exports and the register."""

from pyspark.sql import DataFrame

from invoice_assets.matching import keys
from invoice_assets.matching.amounts import digits_of, minor
from invoice_assets.matching.canonical.details import SAME_PAGES, bound_to
from invoice_assets.matching.canonical.directory import identified
from invoice_assets.matching.canonical.invoices import line_digest
from invoice_assets.matching.expressions import Expression, derive, grouped, nulls, pick
from invoice_assets.model.matching_tables import CANONICAL_INVOICES, SETTLED_BILLS
from invoice_assets.model.record_tables import BINDING_KEY

# Decisions store this, so it must never change form.
DOCUMENT_KEY = "concat(document_id, '@', left(coalesce(sha256, ''), 12), ':', first_page, '-', last_page)"
EXPORT_ENTRY = f"-1 - abs(xxhash64('export', {DOCUMENT_KEY}) % 1000000000000000000)"
CITED_BILL = "xxhash64(party, cited_number)"
MOST_ENTRIES = 10**12
PRINTED_PARTICULARS = "document_type billing_period delivery_ids site_ids"
AS_COMPARED = "xxhash64(bill, series, joined_number, invoice_date, lines_digest, particulars)"
ONLY_OF_DOCUMENTS = """arrival rejected_at_arrival export_entry split_from is_frozen
    has_all_lines replacement_notice po_required"""


def document_bills(invoices: DataFrame, settled: DataFrame) -> DataFrame:
    stated = (name for name in SETTLED_BILLS.names if name in CANONICAL_INVOICES.names)
    bills = pick(invoices, *stated, PRINTED_PARTICULARS, "is_bill")
    keyed = _keyed(
        _exported_parts(invoices, settled).join(bills, "entry", "right").where("is_bill OR batch IS NOT NULL"),
        source="'document'",
        key=DOCUMENT_KEY,
        is_rejected="is_rejected AND batch IS NULL",
    )
    return derive(keyed, is_frozen=f"frozen_digest = {AS_COMPARED}").select(*SETTLED_BILLS.names)


def export_bills(exports: DataFrame, directory: DataFrame) -> DataFrame:
    described = f"coalesce({keys.text_key('item.description')}, {keys.text_key('item.item_code')})"
    digests = pick(exports, entry=EXPORT_ENTRY, item="explode(lines)").transform(
        grouped, "entry", lines_digest=line_digest(described, "item.quantity", "item.net_minor")
    )
    orders = f"concat(coalesce({keys.split_orders('po_id')}, array()), coalesce(usage.po_id, array()))"
    return _keyed(
        derive(identified(exports, directory), entry=EXPORT_ENTRY).join(digests, "entry", "left"),
        source="'export'",
        key=DOCUMENT_KEY,
        is_rejected="false",
        po_ids=f"array_distinct({orders})",
        net_minor="gross_minor - coalesce(tax_minor, 0) - coalesce(shipping_minor, 0)",
        **nulls(ONLY_OF_DOCUMENTS, "problem"),
    )


def register_bills(posted: DataFrame, directory: DataFrame) -> DataFrame:
    """The register gives no tax, so a row's total stands in for its net."""
    lacking = "part sha256 first_page last_page batch lines_digest cited_invoice_id period_start period_end"
    return _keyed(
        identified(posted, directory),
        entry="-1 - abs(xxhash64('register', row_id) % 1000000000000000000)",
        source="'register'",
        key="'register:' || row_id",
        document_id="row_id",
        is_rejected="false",
        po_ids=keys.split_orders("po_id"),
        currency_digits=digits_of("currency"),
        gross_minor=minor("gross_amount"),
        net_minor="gross_minor",
        **nulls(ONLY_OF_DOCUMENTS, PRINTED_PARTICULARS, lacking),
    )


def with_is_distinct(pairs: DataFrame, decisions: DataFrame, one: str = "key", other: str = "other_key") -> DataFrame:
    """Whether a person has marked the bills with these keys as two, from either side."""
    both = "least({0}, {1}) || ' ' || greatest({0}, {1})".format
    marked = pick(decisions, key=DOCUMENT_KEY, other_key="explode(distinct_from)")
    marked = pick(marked, handle=both("key", "other_key"), is_distinct="true").distinct()
    return derive(pairs, handle=both(one, other)).join(marked, "handle", "left")


def _keyed(bills: DataFrame, **stated: Expression) -> DataFrame:
    """With the keys by which bills are compared."""
    bare = f"each -> {keys.bare_number('each')}"
    return derive(
        derive(bills, **stated),
        is_credit="(document_type = 'credit_note' OR gross_minor < 0) IS TRUE",
        order_keys=f"transform(po_ids, {bare})",
        deliveries=f"array_sort(transform(delivery_ids, {bare}))",
        sites=f"array_sort(transform(site_ids, {bare}))",
        period_text=f"CASE WHEN period_start IS NULL THEN nullif({keys.compact('billing_period')}, '') END",
        cited_number=f"nullif({keys.number_key('cited_invoice_id')}, '')",
        stem=keys.without_suffix("invoice_id"),
        series="xxhash64(party, currency, gross_minor)",
        printed_number=keys.number_key("invoice_id"),
        particulars="nullif(coalesce(string(period_start), period_text, array_join(deliveries, ',')), '')",
        number=f"CASE WHEN {keys.is_number('printed_number')} THEN printed_number END",
        joined_number=f"CASE WHEN number IS NOT NULL THEN {keys.joined_number_key('invoice_id')} END",
        bill="xxhash64(party, coalesce(number, key))",
    )


def _exported_parts(invoices: DataFrame, settled: DataFrame) -> DataFrame:
    """The batch of each part that is exported, even if its pages are now read or split otherwise.

    Where an export's pages now make several parts, the likest is the export. The others are `split_from` its batch.
    """
    bound = bound_to(
        invoices.select("entry", "invoice_id", "gross_minor", "set_aside", *BINDING_KEY),
        settled.where("source = 'export'"),
        "batch",
        export_entry="entry",
        frozen_id="invoice_id",
        frozen_minor="gross_minor",
        frozen_digest=AS_COMPARED,
    )
    score = f"4 * int({SAME_PAGES}) + 2 * int(invoice_id <=> frozen_id) + int(gross_minor <=> frozen_minor)"
    return (
        grouped(
            bound,
            "export_entry batch frozen_digest",
            best=f"min(entry + (7 - ({score})) * {MOST_ENTRIES}) % {MOST_ENTRIES}",
            parts="collect_list(entry)",
        )
        .transform(derive, entry="explode(parts)")
        .transform(
            grouped,
            "entry",
            batch="min(CASE WHEN entry = best THEN batch END)",
            export_entry="min(CASE WHEN entry = best THEN export_entry END)",
            frozen_digest="min(CASE WHEN entry = best THEN frozen_digest END)",
            split_from="min(CASE WHEN entry <> best THEN batch END)",
        )
    )
