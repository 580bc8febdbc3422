"""The supplier list, and who a supplier is where a table gives it by ID or by name."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from invoice_assets.matching import keys
from invoice_assets.matching.expressions import derive, fingerprint, first_by, pick


def supplier_directory(suppliers: DataFrame) -> DataFrame:
    """Entries with one tax ID are one party, unless the list has those digits from several countries."""
    is_shared = "min(country) OVER (PARTITION BY tax_key) <> max(country) OVER (PARTITION BY tax_key)"
    names = "array_compact(concat(array(name), coalesce(aliases, array())))"
    return derive(
        suppliers,
        listing="xxhash64(supplier_id, name, problem)",
        name_key=keys.name_key("name"),
        released_name=keys.released_name_key("name"),
        numerals=keys.numerals("name"),
        name_keys=f"transform({names}, each -> {keys.name_key('each')})",
        spellings=f"transform({names}, each -> {keys.spelling('each')})",
        tax_key=keys.tax_key("tax_id"),
        accounts=f"transform(coalesce(ibans, array()), each -> {keys.compact('each')})",
        country=keys.tax_country("tax_id"),
        party=f"coalesce('tax:' || if({is_shared}, coalesce(country, ''), '') || tax_key, 'id:' || supplier_id)",
    )


def own_keys(tax_key: str, name_key: str) -> str:
    """The identities of a supplier that is not in the list."""
    return f"array_compact(array('tax:' || {tax_key}, 'name:' || {name_key}, 'id:' || supplier_id))"


def identified(rows: DataFrame, directory: DataFrame) -> DataFrame:
    """Adds a supplier's identity to rows of a table, which give it in `supplier_id` by ID or by name.

    A row from the records has the name and tax ID of its day too. Those outrank its ID, which may be another's by now.
    """
    given = ("supplier_id", "supplier_name", "supplier_tax_id")
    rows = derive(rows, sender=fingerprint(*given))
    by_id = f"'id:' || supplier_id, 'code:' || {keys.joined_number_key('supplier_id')}"
    by_record = "CASE WHEN is_recorded THEN by_spelling END, CASE WHEN is_recorded THEN by_name END"
    handles = f"array(by_country, 'tax:' || given_tax_key, {by_record}, {by_id}, by_spelling, by_name)"
    senders = derive(
        rows.select("sender", *given).distinct(),
        is_recorded="supplier_name IS NOT NULL",
        given_name="coalesce(supplier_name, supplier_id)",
        given_name_key=keys.name_key("given_name"),
        given_tax_key=keys.tax_key("supplier_tax_id"),
        by_country=f"'tax:' || {keys.tax_country('supplier_tax_id')} || given_tax_key",
        by_spelling=f"'spelling:' || {keys.spelling('given_name')}",
        by_name="'name:' || given_name_key",
        own_keys=own_keys("given_tax_key", "given_name_key"),
    ).select(
        *("sender", "given_name_key", "given_tax_key", "own_keys", "is_recorded"),
        F.posexplode(F.expr(handles)).alias("preference", "handle"),
    )
    listed = f"""concat(array('tax:' || tax_key, party, {by_id}),
        transform(spellings, each -> 'spelling:' || each), transform(name_keys, each -> 'name:' || each))"""
    listings = pick(directory, "party name_key tax_key accounts", listed_name="name", handle=f"explode({listed})")
    is_reused = f"handle RLIKE '^(id|code):' AND {keys.tax_ids_conflict('tax_key', 'given_tax_key')}"
    identities = (
        senders.join(listings, "handle", "left")
        .where(f"({is_reused}) IS NOT TRUE")
        # A name that fits two listings could be either, and a bill under it a duplicate of either's.
        .transform(derive, parties="array_sort(collect_set(party) OVER (PARTITION BY sender, preference))")
        .transform(first_by, "sender", "party IS NULL, preference, party, listed_name")
        .transform(
            pick,
            "sender accounts listed_name",
            party="coalesce(party, get(own_keys, CASE WHEN is_recorded THEN 0 ELSE size(own_keys) - 1 END))",
            identities="""CASE WHEN party IS NULL THEN own_keys
                WHEN is_recorded THEN array_distinct(concat(parties, own_keys)) ELSE parties END""",
            is_listed="party IS NOT NULL",
            name_key="coalesce(name_key, given_name_key)",
            tax_key="coalesce(CASE WHEN size(parties) = 1 THEN tax_key END, given_tax_key)",
        )
    )
    return identities.join(rows, "sender")
