"""Everything that an invoice could be a duplicate of, in one shape: documents, frozen exports and the register."""

from pyspark.sql import DataFrame

from invoice_assets.matching import keys
from invoice_assets.matching.amounts import digits_of, minor
from invoice_assets.matching.canonical.details import bound_to
from invoice_assets.matching.canonical.invoices import line_digest
from invoice_assets.matching.canonical.suppliers import identified
from invoice_assets.matching.expressions import columns, named, nulls, stack
from invoice_assets.model.matching_tables import IDENTITY

SUPPLIER = tuple(column.name for column in IDENTITY)
STATED = ("invoice_id", "invoice_date", "currency")
PLACE = ("document_id", "part", "sha256", "first_page", "last_page")
PARTICULARS = (
    *("document_type", "gross_minor", "cited_invoice_id", "delivery_ids", "site_ids"),
    *("billing_period", "period_start", "period_end"),
)
# Decisions store this, so it must never change form.
DOCUMENT_KEY = "concat(document_id, '@', left(coalesce(sha256, ''), 12), ':', first_page, '-', last_page)"
MOST_ENTRIES = 10**12
EXPORT_ENTRY = f"-1 - abs(xxhash64('export', {DOCUMENT_KEY}) % 1000000000000000000)"


def exported_parts(invoices: DataFrame, exports: DataFrame) -> DataFrame:
    """The batch of each part that is exported, even if its pages are now read or split otherwise.

    Where an export's pages now make several parts, the likest is the export. The others are `split_from` its batch.
    """
    binding = ("document_id", "sha256", "first_page", "last_page")
    frozen = exports.select(
        *binding, "batch", *named(export_entry=EXPORT_ENTRY, frozen_id="invoice_id", frozen_minor="gross_minor")
    )
    bound = bound_to(invoices.select("entry", "invoice_id", "gross_minor", "set_aside", *binding), frozen)
    is_exact = "first_page = bound_first AND last_page = bound_last"
    likeness = f"4 * int({is_exact}) + 2 * int(invoice_id <=> frozen_id) + int(gross_minor <=> frozen_minor)"
    bound = bound.select("entry", "batch", "export_entry", *named(place=f"entry - ({likeness}) * {MOST_ENTRIES}"))
    return (
        bound.join(bound.groupBy("export_entry").agg(*named(best="min(place)")), "export_entry")
        .groupBy("entry")
        .agg(
            *named(
                batch="min(CASE WHEN place = best THEN batch END)",
                export_entry="min(CASE WHEN place = best THEN export_entry END)",
                split_from="min(CASE WHEN place <> best THEN batch END)",
            )
        )
    )


def document_bills(invoices: DataFrame, exported: DataFrame) -> DataFrame:
    return (
        invoices.join(exported, "entry", "left")
        .where("is_bill OR batch IS NOT NULL")
        .select(
            *("entry", *PLACE, *SUPPLIER, *STATED, *PARTICULARS, "supplier_id", "po_ids", "net_minor", "lines_digest"),
            *("arrival", "rejected_at_arrival", "distinct_from", "batch", "export_entry", "split_from"),
            *("has_all_lines", "replacement_notice", "po_required"),
            *named(source="'document'", key=DOCUMENT_KEY, is_rejected="is_rejected AND batch IS NULL"),
        )
        .withColumns(nulls(problem="STRING"))
    )


def export_bills(exports: DataFrame, decisions: DataFrame, directory: DataFrame) -> DataFrame:
    described = f"coalesce({keys.text_key('item.description')}, {keys.text_key('item.item_code')})"
    digests = (
        exports.select(*named(entry=EXPORT_ENTRY, item="explode(lines)"))
        .groupBy("entry")
        .agg(*named(lines_digest=line_digest(described, "item.quantity", "item.net_minor")))
    )
    orders = f"concat(coalesce({keys.split_orders('po_id')}, array()), coalesce(usage.po_id, array()))"
    return (
        identified(exports, directory)
        .select(
            *(*PLACE, *SUPPLIER, *STATED, *PARTICULARS, "supplier_id", "batch"),
            *named(
                entry=EXPORT_ENTRY,
                source="'export'",
                key=DOCUMENT_KEY,
                po_ids=f"array_distinct({orders})",
                net_minor="gross_minor - coalesce(tax_minor, 0) - coalesce(shipping_minor, 0)",
            ),
        )
        .join(digests, "entry", "left")
        .join(decisions.select("distinct_from", *named(key=DOCUMENT_KEY)), "key", "left")
    )


def register_bills(posted: DataFrame, directory: DataFrame) -> DataFrame:
    """The register gives no tax, so a row's total stands in for its net."""
    return (
        identified(posted, directory)
        .withColumns(columns(currency_digits=digits_of("currency")))
        .select(
            *(*SUPPLIER, *STATED, "supplier_id", "problem"),
            *named(
                entry="-1 - abs(xxhash64('register', row_id) % 1000000000000000000)",
                source="'register'",
                key="'register:' || row_id",
                document_id="row_id",
                po_ids=keys.split_orders("po_id"),
                gross_minor=minor("gross_amount"),
                net_minor=minor("gross_amount"),
            ),
        )
    )


def keyed_bills(*sources: DataFrame) -> DataFrame:
    """With the keys by which bills are compared."""
    return (
        stack(*sources)
        .withColumns(
            columns(
                number=keys.number_key("invoice_id"),
                is_credit="coalesce(document_type = 'credit_note' OR gross_minor < 0, false)",
                is_rejected="coalesce(is_rejected, false)",
                order_keys=f"transform(po_ids, each -> {keys.without_prefix(keys.joined_number_key('each'))})",
                period_text=f"CASE WHEN period_start IS NULL THEN nullif({keys.compact('billing_period')}, '') END",
                deliveries=_bare_numbers("delivery_ids"),
                sites=_bare_numbers("site_ids"),
            )
        )
        .withColumns(columns(number=f"CASE WHEN {keys.is_number('number')} THEN number END"))
        .withColumns(
            columns(
                joined_number=f"CASE WHEN number IS NOT NULL THEN {keys.joined_number_key('invoice_id')} END",
                stem=keys.without_suffix("invoice_id"),
                bill="xxhash64(party, coalesce(number, key))",
                cited_number=f"nullif({keys.number_key('cited_invoice_id')}, '')",
                series="xxhash64(party, currency, gross_minor)",
            )
        )
        .drop("document_type", "billing_period", "delivery_ids", "site_ids")
    )


def _bare_numbers(numbers: str) -> str:
    return f"array_sort(transform({numbers}, each -> {keys.without_prefix(keys.joined_number_key('each'))}))"
