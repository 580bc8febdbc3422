"""Who sent an invoice: from its page, from intake, or as a person chose."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from invoice_assets.matching import keys
from invoice_assets.matching.canonical.details import PRINTED_SENDER
from invoice_assets.matching.canonical.directory import own_keys
from invoice_assets.matching.expressions import derive, first_by, grouped, nulls, pick, prefixed

SHORTEST_NAME_WITH_A_SLIP = 12
LISTED = """supplier_id name party name_key released_name tax_key accounts ibans
    currency po_required payment_method problem"""


def distinct_senders(circumstances: DataFrame, learnt_aliases: DataFrame) -> DataFrame:
    """So that a supplier is resolved once, however many invoices it sends."""
    senders = derive(
        circumstances.select("sender", *PRINTED_SENDER, "intake_supplier_id", "chosen_id").dropDuplicates(["sender"]),
        printed_name_key=keys.name_key("supplier_name"),
        printed_spelling=keys.spelling("supplier_name"),
        printed_tax_key=keys.tax_key("supplier_tax_id"),
        printed_accounts=f"array_distinct(transform(coalesce(bank_accounts, array()), each -> {keys.compact('each')}))",
    )
    aliases = derive(learnt_aliases, printed_name_key=keys.name_key("alias"))
    learnt = grouped(aliases, "printed_name_key", learnt_ids="collect_set(supplier_id)")
    return senders.join(learnt, "printed_name_key", "left")


def resolved_senders(senders: DataFrame, directory: DataFrame, has_list: bool) -> DataFrame:
    """A person's choice outranks intake, which outranks the page."""
    if has_list:
        pointed = senders.join(_best_listings(senders, directory), "sender", "left")
    else:
        nothing = nulls("party likely_supplier problem")
        pointed = derive(senders, page_id="array_max(learnt_ids)", by_tax="false", **nothing)
    printed = "concat_ws(', ', supplier_name, supplier_tax_id)"
    contradicts_intake = f"""chosen_id IS NULL AND intake_supplier_id IS NOT NULL AND CASE
        WHEN party IS NOT NULL THEN party <> listed_party
        ELSE {keys.tax_ids_conflict("listed_tax_key", "printed_tax_key")}
            OR NOT {keys.names_are_alike("listed_name_key", "printed_name_key")} END"""
    return (
        derive(pointed, supplier_id="coalesce(chosen_id, intake_supplier_id, page_id)")
        .join(prefixed(directory, "listed", LISTED), F.expr("supplier_id = listed_supplier_id"), "left")
        .transform(derive, known="coalesce(listed_party, party)", own=own_keys("printed_tax_key", "printed_name_key"))
        .transform(
            pick,
            "sender supplier_id likely_supplier printed_accounts",
            "listed_name listed_ibans listed_currency listed_payment_method",
            party="coalesce(known, get(own, 0))",
            identities="CASE WHEN known IS NULL THEN own ELSE array(known) END",
            is_listed="known IS NOT NULL",
            name_key="coalesce(listed_name_key, printed_name_key)",
            released_name=f"coalesce(listed_released_name, {keys.released_name_key('supplier_name')})",
            tax_key="coalesce(listed_tax_key, printed_tax_key)",
            accounts="CASE WHEN size(listed_accounts) > 0 THEN listed_accounts ELSE printed_accounts END",
            po_required="listed_po_required",
            problem="coalesce(listed_problem, problem)",
            is_supplier_firm="""chosen_id IS NOT NULL OR intake_supplier_id IS NOT NULL
                OR page_id IS NOT NULL AND by_tax""",
            unknown_supplier=f"""CASE WHEN {has_list} AND listed_supplier_id IS NULL
                THEN coalesce(supplier_id, {printed}) END""",
            contradicting_supplier=f"CASE WHEN {contradicts_intake} THEN {printed} END",
        )
    )


def _best_listings(senders: DataFrame, directory: DataFrame) -> DataFrame:
    """For each sender, the listing that its page points to most strongly, and whether that is clear."""
    clues = {
        "by_tax": "tax_key = printed_tax_key",
        "by_choice": "array_contains(learnt_ids, supplier_id)",
        "by_name": "array_contains(name_keys, printed_name_key) OR array_contains(spellings, printed_spelling)",
        "by_spelling": "array_contains(spellings, printed_spelling)",
        "by_account": "arrays_overlap(accounts, printed_accounts)",
        "is_alike": keys.names_are_alike("name_key", "printed_name_key"),
        # A changed letter often makes another name, as Marlow and Harlow; a lost or doubled one seldom does.
        "by_slip": f"""length(name_key) >= {SHORTEST_NAME_WITH_A_SLIP} AND length(name_key) <> length(printed_name_key)
            AND levenshtein(name_key, printed_name_key) = 1 AND numerals = {keys.numerals("supplier_name")}""",
        "has_other_tax_id": keys.tax_ids_conflict("tax_key", "printed_tax_key"),
    }
    clues = {name: f"({test}) IS TRUE" for name, test in clues.items()}
    whole, best = "OVER (PARTITION BY sender)", "score DESC, is_eligible DESC, supplier_id NULLS LAST"
    is_credible = "is_eligible AND (NOT by_tax OR is_tax_owner_named OR NOT is_anyone_named)"
    return (
        pick(_candidates(senders, directory), "sender supplier_id name party problem", **clues)
        .where("by_tax OR by_choice OR by_name OR is_alike")
        .transform(
            derive,
            is_eligible="by_tax OR by_choice OR by_account OR ((by_name OR by_slip) AND NOT has_other_tax_id)",
            score="16 * int(by_tax) + 8 * int(by_choice) + 4 * int(by_name) + 2 * int(by_spelling) + int(by_account)",
            is_anyone_named=f"max(by_name) {whole}",
            is_tax_owner_named=f"max(by_tax AND (by_name OR by_choice OR is_alike)) {whole}",
            problem=f"max(CASE WHEN supplier_id IS NULL THEN problem END) {whole}",
        )
        .transform(first_by, "sender", best, next_score="lead(score)", next_party="lead(party)")
        .transform(
            pick,
            "sender by_tax problem",
            page_id=f"CASE WHEN {is_credible} AND NOT (next_score <=> score) THEN supplier_id END",
            party=f"CASE WHEN {is_credible} AND (NOT (next_score <=> score) OR next_party = party) THEN party END",
            likely_supplier="concat_ws(' ', supplier_id, name)",
        )
    )


def _candidates(senders: DataFrame, directory: DataFrame) -> DataFrame:
    """Senders beside the listings that share a key with them, or, failing that, the start of their name."""
    listed = "concat(array(tax_key, 'id:' || supplier_id), name_keys, spellings, accounts)"
    printed = """concat(array(printed_tax_key, printed_name_key, printed_spelling), printed_accounts,
        transform(coalesce(learnt_ids, array()), each -> 'id:' || each))"""
    by_key = (
        pick(senders, "sender", handle=f"explode({printed})")
        .join(pick(directory, found="listing", handle=f"explode({listed})"), "handle")
        .select("sender", "found")
        .distinct()
    )
    return (
        senders.join(by_key, "sender", "left")
        .transform(derive, handle="CASE WHEN found IS NULL THEN left(printed_name_key, 3) ELSE string(found) END")
        .join(derive(directory, handle="explode(array(left(name_key, 3), string(listing)))"), "handle")
    )
