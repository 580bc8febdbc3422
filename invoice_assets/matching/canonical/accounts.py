"""Who is paid: the accounts on an invoice against the supplier's."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import pyarrow as pa
from pyspark.sql import DataFrame

from invoice_assets.matching.expressions import derive, pick, stack
from invoice_assets.matching.findings import findings, rule
from invoice_assets.values.accounts import is_same_account

COMPARED = "entry BIGINT, bank_accounts ARRAY<STRING>, known_accounts ARRAY<STRING>, other_document_id STRING"
ACCOUNT_CHANGED = rule(
    "bank_account_changed",
    "size(bank_accounts) > 0",
    detail="""coalesce('The page gives a bank account that is not on ' || other_document_id,
        'The page gives a bank account that the supplier list does not have')""",
    field="'bank_accounts'",
    expected="array_join(known_accounts, ', ')",
    found="array_join(bank_accounts, ', ')",
)


def account_findings(invoices: DataFrame, check: DataFrame) -> list[DataFrame]:
    paid = invoices.where("is_bill AND size(bank_accounts) > 0")
    if paid.isEmpty():
        return []
    listed = pick(paid.where("size(listed_ibans) > 0"), "entry bank_accounts", known_accounts="listed_ibans")
    unknown = (
        stack(_beside_earlier(paid.where("(size(listed_ibans) > 0) IS NOT TRUE"), check), listed)
        .where("size(array_except(bank_accounts, known_accounts)) > 0")
        .mapInArrow(_unknown_only, COMPARED)
    )
    return [findings(unknown, ACCOUNT_CHANGED)]


def _beside_earlier(paid: DataFrame, check: DataFrame) -> DataFrame:
    """Each with the accounts of its supplier's last exported or released invoice.

    Before there is one, it is the first to be so afterwards or, failing that, the supplier's first invoice.
    """
    vouched = "CASE WHEN NOT is_credit AND (batch IS NOT NULL OR values_are_released) THEN entry END"
    whole = "OVER (PARTITION BY identity)"
    earlier = pick(paid, other_entry="entry", known_accounts="bank_accounts", other_document_id="document_id")
    return (
        pick(paid, "entry bank_accounts values_are_released", identity="explode(identities)")
        .join(check.where("NOT is_rejected").select("entry", "batch", "is_credit"), "entry")
        .transform(
            derive,
            so_far=f"max({vouched}) OVER (PARTITION BY identity ORDER BY entry ROWS UNBOUNDED PRECEDING)",
            other_entry=f"""coalesce(lag(so_far) OVER (PARTITION BY identity ORDER BY entry),
                min({vouched}) {whole}, min(CASE WHEN NOT is_credit THEN entry END) {whole})""",
        )
        .join(earlier, "other_entry")
        .select("entry", "bank_accounts", "known_accounts", "other_document_id")
    )


def _unknown_only(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        pairs = zip(batch["bank_accounts"].to_pylist(), batch["known_accounts"].to_pylist(), strict=True)
        unknown = [[account for account in printed if not _is_among(account, *known)] for printed, known in pairs]
        yield batch.set_column(1, "bank_accounts", pa.array(unknown, batch["bank_accounts"].type))


@lru_cache(maxsize=100_000)
def _is_among(account: str, *known: str) -> bool:
    return any(is_same_account(account, other) for other in known)
