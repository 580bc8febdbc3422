"""Each invoice's status, from its holds and what people decided, and the tables that publish it."""

from pyspark.sql import DataFrame

from invoice_assets.matching.expressions import derive, first_by, grouped, looked_up, nulls, pick, sql_list
from invoice_assets.model.holds import CLEARED_CODES, HOLD_CODES, HOLDS
from invoice_assets.model.matching_tables import CANONICAL_INVOICES
from invoice_assets.model.published_tables import INVOICES, RECONCILIATION

CODES = f"array({sql_list(HOLD_CODES)})"
PUBLISHED = dict.fromkeys((*RECONCILIATION.names, *INVOICES.names))
PRINTED_ORDERS = "nullif(array_join(po_ids, ', '), '')"


def verdicts(invoices: DataFrame, check: DataFrame, holds: DataFrame, citations: DataFrame | None) -> DataFrame:
    """`citations` is None where the company has no orders table."""
    documents = check.where("source = 'document'").select("entry", "duplicate_of", "batch")
    held = grouped(holds, "entry", first_hold=f"min(array_position({CODES}, hold))", were_released="min(was_released)")
    known = held.join(documents, "entry", "full")
    if citations is None:
        po_id, passed = PRINTED_ORDERS, "'validated'"
    else:
        known = known.join(citations.where("is_main").select("entry", "order_list"), "entry", "left")
        po_id = f"coalesce(order_list, CASE WHEN NOT is_bill THEN {PRINTED_ORDERS} END)"
        passed = "if(order_list IS NULL, 'no_po_required', 'match')"
    stated = pick(
        invoices,
        *(name for name in PUBLISHED if name in CANONICAL_INVOICES.names),
        "entry po_ids is_bill is_rejected mismatch released_values values_are_released",
    )
    return derive(
        known.join(stated, "entry", "right"),
        po_id=po_id,
        difference_minor="gross_minor - calculated_minor",
        is_consistent="mismatch IS NULL",
        status=f"""CASE WHEN batch IS NOT NULL THEN 'exported' WHEN is_rejected THEN 'rejected'
            WHEN values_are_released AND were_released IS NOT FALSE THEN 'released'
            WHEN first_hold IS NOT NULL THEN element_at({CODES}, int(first_hold)) ELSE {passed} END""",
        is_cleared=f"status IN ({sql_list(CLEARED_CODES)})",
        is_open=f"status IN ({sql_list(HOLD_CODES)})",
        is_real="is_bill AND status <> 'rejected' AND duplicate_of IS NULL",
        has_lapsed_release="is_open AND released_values IS NOT NULL",
    ).select(*PUBLISHED, "entry", "is_open", "is_real")


def published_lines(verdicts: DataFrame, lines: DataFrame, billed: DataFrame | None) -> DataFrame:
    if billed is None:
        paired = derive(lines, **nulls("po_id", "po_line"))
    else:
        paired = billed.select("entry", "line", "po_id", "po_line").join(lines, ["entry", "line"], "right")
    return verdicts.where("is_real").select("entry", "document_id", "part", "currency").join(paired, "entry")


def published_holds(verdicts: DataFrame, holds: DataFrame) -> DataFrame:
    """An exported invoice keeps only the holds that it was released from: the others came too late to matter."""
    remedy = looked_up("hold", {hold.code: hold.remedy for hold in HOLDS})
    return (
        holds.join(pick(verdicts, "entry document_id part status is_open"), "entry")
        .where("status <> 'exported' OR was_released")
        .transform(first_by, "entry hold_digest", "detail")
        .transform(derive, remedy=f"concat_ws(' ', {remedy}, advice)")
    )
