"""Which bills look alike. Only bills that share a block are compared, and in a large block only neighbours."""

from pyspark.sql import DataFrame

from invoice_assets.matching import keys
from invoice_assets.matching.duplicates.bills import with_is_distinct
from invoice_assets.matching.expressions import derive, grouped, pick, prefixed, stack

NEIGHBOURS = 10
NUMBERING_RESTART_DAYS = 300
# Among short numbers, 12 and 21 are simply two invoices.
SHORTEST_NUMBER_WITH_A_SLIP = 4

BLOCKED = """entry party document_id sha256 first_page is_credit number joined_number stem currency gross_minor
    lines_digest particulars"""
COMPARED = f"""{BLOCKED} source key export_entry identities supplier_id is_listed name_key tax_key accounts invoice_date
    has_all_lines order_keys deliveries sites period_start period_end period_text cited_number"""
TAX_IDS_CONFLICT = keys.tax_ids_conflict("a_tax_key", "b_tax_key")
# Lines that were not read whole show nothing, and a page and its XML often word the same lines differently.
LINES_DIFFER = """a_lines_digest <> b_lines_digest AND a_has_all_lines IS NOT FALSE AND b_has_all_lines
    AND (a_first_page > 0) = (b_first_page > 0)"""
SAME_TOTAL = ("identity", "currency", "gross_minor")
# A bill is in no block whose last value it lacks. The narrower blocks of one total find a re-sent invoice that is too
# far in date to be a neighbour.
BLOCKS = (
    ("identity", "is_credit", "number"),
    ("identity", "is_credit", "nullif(joined_number, number)"),
    SAME_TOTAL,
    *((*SAME_TOTAL, narrower) for narrower in ("lines_digest", "stem", "particulars")),
    ("currency", "gross_minor", "number"),
    ("first_page", "sha256"),
    ("first_page", "document_id"),
)


def shared_blocks(bills: DataFrame) -> DataFrame:
    blocks = grouped(_members(bills), "block", block_size="count(1)", a_entry="min(entry)", b_entry="max(entry)")
    return blocks.where("a_entry < b_entry")


def candidate_pairs(bills: DataFrame, blocks: DataFrame) -> DataFrame:
    """Each bill meets its neighbours by date in each of its blocks, and the earliest bill of each kind."""
    by_date = "OVER (PARTITION BY block ORDER BY is_rejected, invoice_date, number, entry)"
    earliest = "min(CASE WHEN {} THEN entry END) OVER (PARTITION BY block)".format
    kinds = ("source <> 'register' AND NOT is_rejected", "source = 'register'", "is_rejected")
    others = [*(f"lag(entry, {step}) {by_date}" for step in range(1, NEIGHBOURS + 1)), *map(earliest, kinds)]
    neighbours = (
        pick(blocks.where("block_size > 2"), "block")
        .join(_members(bills, "source is_rejected invoice_date"), "block")
        .distinct()
        .transform(pick, "entry", others=f"array({', '.join(others)})")
        .transform(pick, "entry", other_entry="explode(others)")
        .where("entry <> other_entry")
        .transform(pick, a_entry="least(entry, other_entry)", b_entry="greatest(entry, other_entry)")
    )
    # Most blocks are of two, and windows are slow on so many.
    return stack(pick(blocks.where("block_size = 2"), "a_entry b_entry"), neighbours).distinct()


def likeness_links(bills: DataFrame, pairs: DataFrame, decisions: DataFrame) -> DataFrame:
    """The pairs that are twins or look alike, both ways round, with the `likeness` that they show."""
    return (
        pairs.join(prefixed(bills, "a", COMPARED), "a_entry")
        .join(prefixed(bills, "b", COMPARED), "b_entry")
        .where("NOT (a_entry <=> b_export_entry) AND (b_source = 'document' OR a_source <> b_source)")
        .transform(with_is_distinct, decisions, "a_key", "b_key")
        .transform(derive, days_apart="abs(datediff(a_invoice_date, b_invoice_date))", **_agreements())
        .transform(pick, "a_entry b_entry a_source b_source a_gross_minor b_gross_minor", likeness=_likeness())
        # Not a filter, into which Sail would copy the whole expression.
        .transform(derive, is_a="explode(CASE WHEN likeness IS NOT NULL THEN array(true, false) END)")
        .transform(
            pick,
            "likeness",
            entry="if(is_a, a_entry, b_entry)",
            other_entry="if(is_a, b_entry, a_entry)",
            other_source="if(is_a, b_source, a_source)",
            same_gross="a_gross_minor = b_gross_minor",
        )
    )


def _members(bills: DataFrame, shown: str = "") -> DataFrame:
    """An exported document that still reads as it was frozen is left to its export to stand for."""
    blocks = [
        f"CASE WHEN {values[-1]} IS NOT NULL AND {'identity <=> party' if 'identity' not in values else 'true'} "
        f"THEN xxhash64({', '.join(values)}) END"
        for values in BLOCKS
    ]
    bills = pick(bills.where("is_frozen IS NOT TRUE"), BLOCKED, shown, identity="explode_outer(identities)")
    return pick(bills, "entry number", shown, block=f"explode(array_compact(array({', '.join(blocks)})))")


def _likeness() -> str:
    """The first that applies. An export or a row of the register is always side `a`, as its entry is negative."""
    is_recent = f"(same_total OR (days_apart > {NUMBERING_RESTART_DAYS}) IS NOT TRUE)"
    return f"""CASE
        WHEN a_sha256 = b_sha256 AND a_first_page = b_first_page AND a_document_id <> b_document_id THEN 'bytes'
        WHEN is_distinct THEN NULL
        WHEN same_supplier AND same_number AND {is_recent} THEN 'number'
        WHEN b_source <> 'document' THEN NULL
        WHEN a_document_id = b_document_id AND a_source = 'export' AND a_sha256 <> b_sha256 THEN 'document'
        WHEN may_be_same_supplier AND same_number AND {is_recent} THEN 'supplier'
        WHEN NOT same_total THEN NULL
        WHEN same_number AND ({_suppliers_differ()}) IS NOT TRUE THEN 'supplier'
        WHEN NOT (same_supplier OR may_be_same_supplier) THEN NULL
        WHEN days_apart = 0 AND {_lacks_prefix()} THEN 'slip'
        WHEN {_particulars_differ()} THEN NULL
        WHEN {_has_suffix()} THEN 'suffix'
        WHEN {_has_slip()} THEN 'slip'
        WHEN days_apart = 0 AND {LINES_DIFFER} THEN NULL
        WHEN same_period THEN 'period'
        WHEN arrays_overlap(a_deliveries, b_deliveries) OR arrays_overlap(a_sites, b_sites) THEN 'delivery'
        WHEN a_lines_digest = b_lines_digest THEN 'lines'
        WHEN days_apart = 0 THEN 'date'
        WHEN (a_number IS NULL OR b_number IS NULL) AND days_apart IS NULL THEN 'unnumbered'
    END"""


def _agreements() -> dict[str, str]:
    shares_key = f"arrays_overlap(a_identities, b_identities) AND {TAX_IDS_CONFLICT} IS NOT TRUE"
    tests = {
        "same_supplier": f"""a_party = b_party
            OR ({shares_key} AND (a_source <> 'document' OR a_supplier_id = b_supplier_id))""",
        "may_be_same_supplier": f"{shares_key} AND (a_supplier_id = b_supplier_id) IS NOT FALSE",
        "same_number": """a_is_credit = b_is_credit AND (a_number = b_number OR a_joined_number = b_joined_number
            OR a_number = b_joined_number OR a_joined_number = b_number)""",
        "same_total": "a_gross_minor = b_gross_minor AND (a_currency = b_currency) IS NOT FALSE",
    }
    # One month may be billed from the 1st to the 1st, so periods are one only if they share most of the shorter.
    shared = "datediff(least(a_period_end, b_period_end), greatest(a_period_start, b_period_start)) + 1"
    shorter = "least(datediff(a_period_end, a_period_start), datediff(b_period_end, b_period_start)) + 1"
    same_period = f"""CASE WHEN a_period_start IS NULL OR b_period_start IS NULL THEN a_period_text = b_period_text
        ELSE 2 * ({shared}) > {shorter} END"""
    return {name: f"({test}) IS TRUE" for name, test in tests.items()} | {"same_period": same_period}


def _suppliers_differ() -> str:
    """Without tax IDs, two records differ unless alike names or the same lines suggest a supplier entered twice."""
    both_are_records = """(a_is_listed AND b_is_listed)
        OR (NOT a_is_listed AND NOT b_is_listed AND a_supplier_id <> b_supplier_id AND a_source <> 'export')"""
    are_alike = (
        f"(a_is_listed AND {keys.names_are_alike('a_name_key', 'b_name_key')}) OR a_lines_digest = b_lines_digest"
    )
    is_misread = (
        "a_name_key = b_name_key AND levenshtein(a_tax_key, b_tax_key) <= 2 AND NOT (a_is_listed AND b_is_listed)"
    )
    return f"""(({is_misread}) OR arrays_overlap(a_accounts, b_accounts)) IS NOT TRUE
        AND CASE WHEN a_tax_key = b_tax_key THEN false WHEN {TAX_IDS_CONFLICT} THEN true
            WHEN a_tax_key <> b_tax_key THEN {keys.names_are_alike("a_name_key", "b_name_key")} IS NOT TRUE
            ELSE ({both_are_records}) AND ({are_alike}) IS NOT TRUE END"""


def _particulars_differ() -> str:
    differ = "size(array_intersect(a_{0}, b_{0})) < least(size(a_{0}), size(b_{0}))".format
    return f"""(size(a_order_keys) > 0 AND size(b_order_keys) > 0 AND NOT arrays_overlap(a_order_keys, b_order_keys))
        OR {differ("deliveries")} OR {differ("sites")} OR NOT same_period
        OR (a_is_credit AND a_cited_number <> b_cited_number)"""


def _lacks_prefix() -> str:
    """One number is the other without its series, so nothing else on the two can make them two bills."""
    return "({} = b_joined_number OR {} = a_joined_number)".format(
        *map(keys.without_prefix, ("a_joined_number", "b_joined_number"))
    )


def _has_suffix() -> str:
    """Also where one of the two was read or keyed without its prefix."""
    bare = keys.without_prefix
    return " OR ".join(
        f"{one}_stem = {other}_number OR nullif({bare(f'{one}_stem')}, '') = {bare(f'{other}_number')}"
        for one, other in ("ab", "ba")
    )


def _has_slip() -> str:
    """Another prefix, a letter read for a digit, two characters swapped, or one dropped, added or mistyped.

    The last two digits are how the next invoices are numbered. One changed there is no slip, and a swap there is
    one only if date and lines agree.
    """
    a, b = "a_joined_number", "b_joined_number"
    bare_a, bare_b = keys.without_prefix(a), keys.without_prefix(b)
    as_digits = "translate({}, 'OILSB', '01158')".format
    unpadded = "replace({}, '0', '')".format
    letters = "translate({}, '0123456789', '')".format
    characters = "array_sort(split({}, ''))".format
    is_misread = f"{unpadded(as_digits(a))} = {unpadded(as_digits(b))} AND {letters(a)} <> {letters(b)}"
    is_unlike = "((days_apart > 0 OR a_lines_digest <> b_lines_digest) IS TRUE)"
    is_swapped = f"""levenshtein({a}, {b}) = 2 AND {characters(a)} = {characters(b)}
        AND NOT ({is_unlike} AND left({a}, length({a}) - 2) = left({b}, length({b}) - 2))"""
    is_mistyped = f"""levenshtein({a}, {b}) = 1 AND (length({a}) <> length({b})
        OR (right({a}, 2) = right({b}, 2) AND a_invoice_date = b_invoice_date))"""
    is_long = f"greatest(length({bare_a}), length({bare_b})) >= {SHORTEST_NUMBER_WITH_A_SLIP}"
    return f"{bare_a} = {bare_b} OR ({is_misread}) OR ({is_long} AND (({is_swapped}) OR ({is_mistyped})))"
