"""The holds that need nothing but the invoice and the supplier list."""

from dataclasses import replace

from pyspark.sql import DataFrame

from invoice_assets.matching.expressions import pick
from invoice_assets.matching.findings import Rule, bad_row, findings, in_money, rule
from invoice_assets.model.holds import DAYS_TOO_FAR_AHEAD


def essential(field: str, when: str, reason: str) -> Rule:
    """A value that no invoice clears without. Where the reader doubts that field, its words take the place of ours."""
    when = f"{when} AND array_contains(doubts.field, '{field}') IS NOT TRUE"
    return rule("needs_review", when, reason, field=f"'{field}'", found=f"'{reason}'")


def _is_far_ahead(field: str) -> str:
    return f"datediff({field}, arrived_on) >= {DAYS_TOO_FAR_AHEAD[field]}"


OF_DOCUMENTS = (
    rule("on_hold", "hold_reason IS NOT NULL", "{found}", found="hold_reason"),
    rule("extraction_error", "error IS NOT NULL", detail="error"),
    rule(
        "not_an_invoice",
        "document_type = 'other'",
        "The page is neither an invoice nor a credit note",
        field="'document_type'",
    ),
)
OF_BILLS = (
    essential("supplier_name", "party IS NULL", "No supplier was found"),
    essential("currency", "currency IS NULL", "The currency is not settled"),
    essential("gross", "gross_minor = 0", "The total is zero"),
    essential("document_type", "document_type IS NULL", "It is not known to be an invoice"),
    essential("gross", "document_type = 'credit_note' AND gross_minor > 0", "A credit note has a positive total"),
    essential("invoice_date", _is_far_ahead("invoice_date"), "It is dated a year or more ahead"),
    essential("due_date", _is_far_ahead("due_date"), "It is due five years or more ahead"),
    bad_row(),
    rule(
        "total_mismatch",
        "mismatch IS NOT NULL",
        detail="mismatch",
        field="'gross'",
        **in_money("calculated_minor", "gross_minor"),
    ),
    rule("wrong_buyer", "wrong_buyer IS NOT NULL", "The page bills {found}", found="wrong_buyer"),
    rule("already_paid", "payment_notice IS NOT NULL", "The page says: {found}", found="payment_notice"),
    rule(
        "unknown_supplier",
        "unknown_supplier IS NOT NULL",
        "No entry of the supplier list is clearly this one: {found}",
        field="'supplier_name'",
        found="nullif(unknown_supplier, '')",
        advice="'The nearest entry is ' || likely_supplier || '.'",
    ),
    rule(
        "supplier_mismatch",
        "contradicting_supplier IS NOT NULL",
        "Intake gives {expected}, but the page is from {found}",
        field="'supplier_name'",
        expected="concat_ws(' ', supplier_id, supplier_name)",
        found="contradicting_supplier",
    ),
    rule(
        "bank_account_changed",
        "payee IS NOT NULL AND (size(listed_ibans) > 0 AND size(bank_accounts) > 0) IS NOT TRUE",
        "It is to be paid to {found}, not to the seller, and no account for that is in the supplier list",
        field="'payee'",
        found="payee",
    ),
    rule(
        "currency_mismatch",
        "contradicted_currency IS NOT NULL",
        "Intake gives {expected}, but the page shows {found}",
        field="'currency'",
        expected="contradicted_currency",
        found="coalesce(currency, 'the sign of another currency')",
    ),
)


def invoice_findings(invoices: DataFrame) -> list[DataFrame]:
    of_bills = (replace(each, when=f"is_bill AND {each.when}") for each in OF_BILLS)
    doubts = pick(invoices.where("is_bill"), "entry", doubt="explode(doubts)")
    doubted = rule("needs_review", "true", detail="doubt.reason", field="doubt.field", found="doubt.reason")
    return [findings(invoices, *OF_DOCUMENTS, *of_bills), findings(doubts, doubted)]
