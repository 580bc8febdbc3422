"""Who is paid: the accounts on an invoice against the supplier's."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import pyarrow as pa
from pyspark.sql import DataFrame

from invoice_assets.matching.expressions import columns, named, stack
from invoice_assets.matching.findings import finding
from invoice_assets.matching.verdicts import VALUES_ARE_RELEASED
from invoice_assets.values.accounts import is_same_account

COMPARED = "entry BIGINT, known_from STRING, known ARRAY<STRING>, bank_accounts ARRAY<STRING>"
HAS_LIST = "coalesce(size(listed_accounts) > 0, false)"


def account_findings(invoices: DataFrame, check: DataFrame) -> DataFrame:
    paid = invoices.where("is_bill AND size(bank_accounts) > 0")
    listed = paid.where(HAS_LIST).select("entry", "bank_accounts", *named(known="listed_accounts"))
    changed = (
        stack(_beside_earlier(paid.where(f"NOT {HAS_LIST}"), check), listed)
        .where("size(array_except(bank_accounts, known)) > 0")
        .select("entry", "known_from", "known", "bank_accounts")
        .mapInArrow(_unknown_only, COMPARED)
        .where("size(bank_accounts) > 0")
    )
    return stack(
        finding(
            changed,
            "bank_account_changed",
            detail="""coalesce('The page gives a bank account that is not on ' || known_from,
                'The page gives a bank account that the supplier list does not have')""",
            field="'bank_accounts'",
            expected="array_join(known, ', ')",
            found="array_join(bank_accounts, ', ')",
        ),
        finding(
            invoices.where(
                f"is_bill AND payee IS NOT NULL AND NOT ({HAS_LIST} AND coalesce(size(bank_accounts), 0) > 0)"
            ),
            "bank_account_changed",
            "It is to be paid to {found}, not to the seller, and no account for that is in the supplier list",
            field="'payee'",
            found="payee",
        ),
    )


def _beside_earlier(paid: DataFrame, check: DataFrame) -> DataFrame:
    """Each with the accounts of its supplier's last exported or released invoice.

    Before there is one, it is the first to be so afterwards or, failing that, the supplier's first invoice.
    """
    sent = (
        paid.join(check.select("entry", "batch", "is_credit"), "entry")
        .where("batch IS NOT NULL OR NOT is_rejected")
        .select(
            *("entry", "document_id", "bank_accounts", "is_credit"),
            *named(is_vouched=f"NOT is_credit AND (batch IS NOT NULL OR {VALUES_ARE_RELEASED})"),
            *named(identity="explode(identities)"),
        )
    )
    last_vouched = """max(CASE WHEN is_vouched THEN entry END)
        OVER (PARTITION BY identity ORDER BY entry ROWS UNBOUNDED PRECEDING)"""
    before = "lag(last_vouched) OVER (PARTITION BY identity ORDER BY entry)"
    varied = (
        sent.groupBy("identity")
        .agg(
            *named(
                is_varied="min(array_join(bank_accounts, ',')) <> max(array_join(bank_accounts, ','))",
                first="coalesce(min(CASE WHEN is_vouched THEN entry END), min(CASE WHEN NOT is_credit THEN entry END))",
            )
        )
        .where("is_varied")
    )
    earlier = paid.select(*named(earlier="entry", known_from="document_id", known="bank_accounts"))
    return (
        varied.join(sent, "identity")
        .withColumns(columns(last_vouched=last_vouched))
        .withColumns(columns(earlier=f"coalesce({before}, first)"))
        .join(earlier, "earlier")
        .select("entry", "bank_accounts", "known", "known_from")
    )


def _unknown_only(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        pairs = zip(batch["bank_accounts"].to_pylist(), batch["known"].to_pylist(), strict=True)
        unknown = [[account for account in printed if not _is_among(account, *known)] for printed, known in pairs]
        yield batch.set_column(3, "bank_accounts", pa.array(unknown, batch["bank_accounts"].type))


@lru_cache(maxsize=100_000)
def _is_among(account: str, *known: str) -> bool:
    return any(is_same_account(account, other) for other in known)
