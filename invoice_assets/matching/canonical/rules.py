"""The holds that need nothing but the invoice and the supplier list."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from invoice_assets.matching.expressions import named, stack
from invoice_assets.matching.findings import finding, in_money

# Values that no invoice clears without, whether or not the reader doubts them: field, condition, what is wrong.
ESSENTIALS = (
    ("supplier_name", "party IS NULL", "No supplier was found"),
    ("currency", "currency IS NULL", "The currency is not settled"),
    ("gross", "gross_minor = 0", "The total is zero"),
    ("document_type", "document_type IS NULL", "It is not known to be an invoice"),
    ("gross", "document_type = 'credit_note' AND gross_minor > 0", "A credit note has a positive total"),
    ("invoice_date", "datediff(invoice_date, arrived_on) >= 365", "It is dated a year or more ahead"),
    ("due_date", "datediff(due_date, arrived_on) >= 5 * 365", "It is due five years or more ahead"),
)


def invoice_findings(invoices: DataFrame) -> DataFrame:
    bills = invoices.where("is_bill")
    return stack(
        finding(invoices.where("error IS NOT NULL"), "extraction_error", detail="error"),
        finding(
            invoices.where("document_type = 'other'"),
            "not_an_invoice",
            "The page is neither an invoice nor a credit note",
            field="'document_type'",
        ),
        _doubts(bills),
        bad_row(bills.where("problem IS NOT NULL")),
        finding(
            bills.where("mismatch IS NOT NULL"),
            "total_mismatch",
            detail="mismatch",
            field="'gross'",
            **in_money("calculated_minor", "gross_minor"),
        ),
        finding(bills.where("wrong_buyer IS NOT NULL"), "wrong_buyer", "The page bills {found}", found="wrong_buyer"),
        finding(
            bills.where("payment_notice IS NOT NULL"), "already_paid", "The page says: {found}", found="payment_notice"
        ),
        *_supplier_findings(bills),
        finding(
            bills.where("contradicted_currency IS NOT NULL"),
            "currency_mismatch",
            "Intake gives {expected}, but the page shows {found}",
            field="'currency'",
            expected="contradicted_currency",
            found="coalesce(currency, 'the sign of another currency')",
        ),
    )


def bad_row(rows: DataFrame) -> DataFrame:
    return finding(
        rows,
        "needs_review",
        "It depends on a bad row: {found}",
        found="problem",
        advice="'Put the row right and run again.'",
    )


def _doubts(bills: DataFrame) -> DataFrame:
    """The reader's own words take the place of ours where it doubts the same field."""
    lacking = ", ".join(
        f"""CASE WHEN {condition} AND NOT coalesce(array_contains(doubts.field, '{field}'), false)
            THEN named_struct('field', '{field}', 'reason', '{reason}') END"""
        for field, condition, reason in ESSENTIALS
    )
    is_lacking = " OR ".join(f"({condition})" for _, condition, _ in ESSENTIALS)
    doubts = stack(
        bills.select("entry", F.explode("doubts").alias("doubt")).select("entry", "doubt.field", "doubt.reason"),
        bills.where(is_lacking)
        .select("entry", *named(doubt=f"explode(array_compact(array({lacking})))"))
        .select("entry", "doubt.field", "doubt.reason"),
    )
    return finding(doubts, "needs_review", detail="reason", field="field", found="reason")


def _supplier_findings(bills: DataFrame) -> list[DataFrame]:
    return [
        finding(
            bills.where("unknown_supplier IS NOT NULL"),
            "unknown_supplier",
            "No entry of the supplier list is clearly this one: {found}",
            field="'supplier_name'",
            found="nullif(unknown_supplier, '')",
            advice="'The nearest entry is ' || likely_supplier || '.'",
        ),
        finding(
            bills.where("contradicting_supplier IS NOT NULL"),
            "supplier_mismatch",
            "Intake gives {expected}, but the page is from {found}",
            field="'supplier_name'",
            expected="concat_ws(' ', supplier_id, supplier_name)",
            found="contradicting_supplier",
        ),
    ]
