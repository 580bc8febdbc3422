"""Who a supplier is: from a page, or from the ID or name in a table.

A *party* is a company. Entries of the supplier list that share a tax ID are one party, so they share duplicates.
"""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from invoice_assets.matching import keys
from invoice_assets.matching.expressions import columns, fingerprint, named, nulls, stack

SENDER = ("supplier_name", "supplier_tax_id", "bank_accounts", "intake_supplier_id", "chosen_supplier_id")
SHORTEST_NAME_WITH_A_SLIP = 12
ENTRY_COLUMNS = (
    "supplier_id",
    "name",
    "party",
    "name_key",
    "tax_key",
    "accounts",
    "currency",
    "po_required",
    "payment_method",
)


def names_are_alike(left: str, right: str) -> str:
    """Of two name keys: one adds a word to the other, or a few letters set them apart.

    Depot 1 and Depot 2, or Depot A and Depot B, are not alike: such an ending is there to tell them apart.
    """
    digits = "regexp_replace({}, '[^0-9]', '')".format
    return f"""({digits(left)} = {digits(right)} AND (
        (abs(length({left}) - length({right})) > 2 AND (startswith({left}, {right}) OR startswith({right}, {left})))
        OR (right({left}, 2) = right({right}, 2)
            AND levenshtein({left}, {right}) * 5 <= least(length({left}), length({right})))))"""


def supplier_directory(suppliers: DataFrame, learnt_aliases: DataFrame) -> DataFrame:
    learnt = learnt_aliases.groupBy("supplier_id").agg(*named(learnt_keys=f"collect_set({keys.name_key('alias')})"))
    return (
        suppliers.join(learnt, "supplier_id", "left")
        .withColumns(columns(names="array_compact(concat(array(name), coalesce(aliases, array())))"))
        .withColumns(
            columns(
                name_key=keys.name_key("name"),
                name_keys=f"transform(names, each -> {keys.name_key('each')})",
                spellings=f"transform(names, each -> {keys.spelling('each')})",
                learnt_keys="coalesce(learnt_keys, array())",
                tax_key=keys.tax_key("tax_id"),
                listed_accounts="ibans",
                accounts=f"transform(coalesce(ibans, array()), each -> {keys.compact('each')})",
            )
        )
        .withColumns(columns(party="coalesce('tax:' || tax_key, 'id:' || supplier_id)"))
    )


def distinct_senders(invoices: DataFrame) -> DataFrame:
    """Each way in which a supplier is given, so that it is resolved once however many invoices it sends."""
    accounts = "coalesce(bank_accounts, array())"
    return (
        invoices.select("sender", *SENDER)
        .dropDuplicates(["sender"])
        .withColumns(
            columns(
                printed_name_key=keys.name_key("supplier_name"),
                printed_spelling=keys.spelling("supplier_name"),
                printed_tax_key=keys.tax_key("supplier_tax_id"),
                printed_accounts=f"array_distinct(transform({accounts}, each -> {keys.compact('each')}))",
            )
        )
        .drop("bank_accounts")
    )


def best_entries(senders: DataFrame, directory: DataFrame) -> DataFrame:
    """For each sender, the entry of the list that its page points to most strongly, and whether that is clear."""
    scored = (
        _candidates(senders, directory)
        .withColumns(
            columns(
                by_tax="coalesce(tax_key = printed_tax_key, false)",
                by_choice="coalesce(array_contains(learnt_keys, printed_name_key), false)",
                by_name="coalesce(array_contains(name_keys, printed_name_key), false)",
                by_spelling="coalesce(array_contains(spellings, printed_spelling), false)",
                by_account="coalesce(arrays_overlap(accounts, printed_accounts), false)",
                is_alike=f"coalesce({names_are_alike('name_key', 'printed_name_key')}, false)",
                # A changed letter often makes another name, as Marlow and Harlow; a lost or doubled one seldom does.
                by_slip=f"""coalesce(length(name_key) >= {SHORTEST_NAME_WITH_A_SLIP}
                    AND length(name_key) <> length(printed_name_key) AND levenshtein(name_key, printed_name_key) = 1
                    AND {_numerals("name")} = {_numerals("supplier_name")}, false)""",
                has_other_tax_id=f"coalesce({keys.tax_ids_conflict('tax_key', 'printed_tax_key')}, false)",
            )
        )
        .where("by_tax OR by_choice OR by_name OR by_spelling OR is_alike")
        .withColumns(
            columns(
                is_eligible="""by_tax OR by_choice OR by_account
                    OR ((by_name OR by_spelling OR by_slip) AND NOT has_other_tax_id)""",
                score="""16 * int(by_tax) + 8 * int(by_choice) + 4 * int(by_name OR by_spelling)
                    + 2 * int(by_spelling) + int(by_account)""",
            )
        )
    )
    ranking = "OVER (PARTITION BY sender ORDER BY score DESC, is_eligible DESC, supplier_id NULLS LAST)"
    whole = "OVER (PARTITION BY sender)"
    return (
        scored.withColumns(
            columns(
                place=f"row_number() {ranking}",
                next_score=f"lead(score) {ranking}",
                next_party=f"lead(party) {ranking}",
                is_anyone_named=f"max(by_name OR by_spelling) {whole}",
                is_tax_owner_named=f"max(by_tax AND (by_name OR by_spelling OR by_choice OR is_alike)) {whole}",
                keyless_problem=f"max(CASE WHEN supplier_id IS NULL THEN problem END) {whole}",
            )
        )
        .where("place = 1")
        .withColumns(
            columns(
                is_credible="is_eligible AND (NOT by_tax OR is_tax_owner_named OR NOT is_anyone_named)",
                is_tied="coalesce(next_score = score, false)",
            )
        )
        .select(
            *("sender", "by_tax", "keyless_problem"),
            *named(
                page_supplier_id="CASE WHEN is_credible AND NOT is_tied THEN supplier_id END",
                page_party="CASE WHEN is_credible AND (NOT is_tied OR next_party = party) THEN party END",
                likely_supplier="concat_ws(' ', supplier_id, name)",
            ),
        )
    )


def resolved_senders(senders: DataFrame, directory: DataFrame, learnt_aliases: DataFrame, has_list: bool) -> DataFrame:
    """A person's choice outranks intake, which outranks the page."""
    if has_list:
        pointed = senders.join(best_entries(senders, directory), "sender", "left")
    else:
        pointed = _with_learnt_supplier(senders, learnt_aliases)
    entries = directory.select(
        "supplier_id",
        "problem",
        *named(as_listed="listed_accounts", **{f"listed_{name}": name for name in ENTRY_COLUMNS}),
    )
    contradicts_intake = f"""
        chosen_supplier_id IS NULL AND intake_supplier_id IS NOT NULL AND CASE
            WHEN page_party IS NOT NULL THEN page_party <> listed_party
            ELSE {keys.tax_ids_conflict("listed_tax_key", "printed_tax_key")}
                OR NOT {names_are_alike("listed_name_key", "printed_name_key")}
        END"""
    return (
        pointed.withColumns(columns(supplier_id="coalesce(chosen_supplier_id, intake_supplier_id, page_supplier_id)"))
        .join(entries, "supplier_id", "left")
        .withColumns(
            columns(
                known_party="coalesce(listed_party, page_party)",
                own_keys=_own_keys("printed_tax_key", "printed_name_key"),
                printed="concat_ws(', ', supplier_name, supplier_tax_id)",
            )
        )
        .select(
            *("sender", "supplier_id", "likely_supplier", "printed_accounts"),
            *named(
                listed_name="listed_name",
                party="coalesce(known_party, get(own_keys, 0))",
                identities="CASE WHEN known_party IS NULL THEN own_keys ELSE array(known_party) END",
                is_listed="known_party IS NOT NULL",
                name_key="coalesce(listed_name_key, printed_name_key)",
                released_name=f"coalesce({', '.join(map(keys.released_name_key, ('listed_name', 'supplier_name')))})",
                tax_key="coalesce(listed_tax_key, printed_tax_key)",
                accounts="CASE WHEN size(listed_accounts) > 0 THEN listed_accounts ELSE printed_accounts END",
                supplier_currency="listed_currency",
                po_required="coalesce(listed_po_required, true)",
                supplier_problem="coalesce(problem, keyless_problem)",
                is_supplier_firm="""coalesce(chosen_supplier_id, intake_supplier_id) IS NOT NULL
                    OR coalesce(by_tax AND page_supplier_id IS NOT NULL, false)""",
                unknown_supplier=f"""CASE WHEN {has_list} AND listed_supplier_id IS NULL
                    THEN coalesce(supplier_id, printed) END""",
                contradicting_supplier=f"CASE WHEN {contradicts_intake} THEN printed END",
                listed_accounts="as_listed",
                supplier_payment_method="listed_payment_method",
            ),
        )
    )


def identified(rows: DataFrame, directory: DataFrame) -> DataFrame:
    """Adds a supplier's identity to rows of a table, which give it in `supplier_id` by ID or by name.

    A row from the records has the name and tax ID of its day too. Those outrank its ID, which may be another's by now.
    """
    given = ("supplier_id", "supplier_name", "supplier_tax_id")
    rows = rows.withColumns(columns(reference=fingerprint(*given)))
    by_id = ["'id:' || supplier_id", f"'code:' || {keys.joined_number_key('supplier_id')}"]
    by_name = [f"'spelling:' || {keys.spelling('given_name')}", "'name:' || given_name_key"]
    by_record = [f"CASE WHEN supplier_name IS NOT NULL THEN {handle} END" for handle in ("spelt", "named")]
    handles = ["'tax:' || given_tax_key", *by_record, *by_id, "spelt", "named"]
    references = (
        rows.select("reference", *given, *named(given_name="coalesce(supplier_name, supplier_id)"))
        .distinct()
        .withColumns(columns(given_name_key=keys.name_key("given_name"), given_tax_key=keys.tax_key("supplier_tax_id")))
        .withColumns(columns(spelt=by_name[0], named=by_name[1]))
        .select(
            *("reference", "given_name_key", "given_tax_key"),
            *named(own_keys=_own_keys("given_tax_key", "given_name_key"), is_recorded="supplier_name IS NOT NULL"),
            F.posexplode(F.expr(f"array({', '.join(handles)})")).alias("preference", "handle"),
        )
    )
    entry_handles = f"""concat(array('tax:' || tax_key, {", ".join(by_id)}),
        transform(spellings, each -> 'spelling:' || each), transform(name_keys, each -> 'name:' || each))"""
    entries = directory.select(
        "party", "name_key", "tax_key", "accounts", *named(listed_name="name", handle=f"explode({entry_handles})")
    )
    is_reused = f"handle RLIKE '^(id|code):' AND {keys.tax_ids_conflict('tax_key', 'given_tax_key')}"
    best = "OVER (PARTITION BY reference ORDER BY party IS NULL, preference, party, listed_name)"
    tied = "OVER (PARTITION BY reference, preference)"
    identities = (
        references.join(entries, "handle", "left")
        .where(f"NOT coalesce({is_reused}, false)")
        # A name that fits two entries could be either, and a bill under it a duplicate of either's.
        .withColumns(columns(place=f"row_number() {best}", parties=f"array_sort(collect_set(party) {tied})"))
        .where("place = 1")
        .select(
            *("reference", "accounts", "listed_name"),
            *named(
                party="coalesce(party, get(own_keys, CASE WHEN is_recorded THEN 0 ELSE size(own_keys) - 1 END))",
                identities="""CASE WHEN party IS NULL THEN own_keys
                    WHEN is_recorded THEN array_distinct(concat(parties, own_keys)) ELSE parties END""",
                is_listed="party IS NOT NULL",
                name_key="coalesce(name_key, given_name_key)",
                tax_key="coalesce(CASE WHEN size(parties) = 1 THEN tax_key END, given_tax_key)",
            ),
        )
    )
    return identities.join(rows, "reference").drop("reference")


def _numerals(name: str) -> str:
    return rf"array_join(regexp_extract_all({name}, '[0-9]+|\\b[IVX]+\\b', 0), ' ')"


def _own_keys(tax_key: str, name_key: str) -> str:
    return f"array_compact(array('tax:' || {tax_key}, 'name:' || {name_key}, 'id:' || supplier_id))"


def _candidates(senders: DataFrame, directory: DataFrame) -> DataFrame:
    """Senders beside the entries that share a key with them, or, failing that, the start of their name."""
    entries = directory.withColumns(columns(listing="xxhash64(supplier_id, name, problem)"))
    entry_keys = "concat(array(tax_key), name_keys, spellings, learnt_keys, accounts)"
    sender_keys = "concat(array(printed_tax_key, printed_name_key, printed_spelling), printed_accounts)"
    by_key = senders.select("sender", *named(key=f"explode({sender_keys})")).join(
        entries.select("listing", *named(key=f"explode({entry_keys})")), "key"
    )
    by_start = (
        senders.join(by_key, "sender", "anti")
        .select("sender", *named(key="left(printed_name_key, 3)"))
        .join(entries.select("listing", *named(key="left(name_key, 3)")), "key")
    )
    return (
        stack(by_key, by_start).select("sender", "listing").distinct().join(senders, "sender").join(entries, "listing")
    )


def _with_learnt_supplier(senders: DataFrame, learnt_aliases: DataFrame) -> DataFrame:
    learnt = learnt_aliases.groupBy(*named(printed_name_key=keys.name_key("alias"))).agg(
        *named(page_supplier_id="max(supplier_id)")
    )
    nothing = nulls(page_party="STRING", likely_supplier="STRING", keyless_problem="STRING", by_tax="BOOLEAN")
    return senders.join(learnt, "printed_name_key", "left").withColumns(nothing)
