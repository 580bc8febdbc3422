"""Running balances: each bill's claims against what the earlier bills have left of each slot."""

from pyspark.sql import DataFrame

from invoice_assets.matching.amounts import ratio
from invoice_assets.matching.duplicates.standings import UNSETTLED
from invoice_assets.matching.expressions import derive, grouped, pick, sql_list, typed

DISAGREEMENTS = ("po_supplier_mismatch", "currency_mismatch", "line_not_on_po", "price_mismatch", "amount_mismatch")
MAY_BE_LIFTED = "excused_by IS NOT NULL OR credits IS NOT NULL"
# What a posting claims, what it uses of that, and what was used before it.
MEASURES = (("quantity", "used_quantity", "quantity_before"), ("amount_minor", "used_minor", "minor_before"))
POSTED = """entry slot line po_id po_line bill is_credit is_single uses_balance is_tested turn
    direction limit_quantity limit_minor limit_received"""


def claimants(check: DataFrame, holds: DataFrame) -> DataFrame:
    """The bills that use balance or are tested against it. `holds` are all but those that the balances decide.

    A release counts here even if a hold of the balances then makes it lapse: the invoice only stays in the way.
    """
    held = grouped(
        holds,
        "entry",
        disagrees=f"bool_or(hold IN ({sql_list(DISAGREEMENTS)}) AND (po_id IS NOT NULL OR line IS NOT NULL))",
        is_released="bool_and(values_are_released AND was_released)",
        may_be_released=f"bool_and(values_are_released AND (was_released OR {MAY_BE_LIFTED}))",
    )
    bearers = pick(check.where("borne_by IS NOT NULL"), entry="borne_by", is_bearer="true").distinct()
    uses_balance = """CASE WHEN source <> 'document' OR is_bearer THEN true
        WHEN is_copy OR is_rejected OR is_posted THEN false
        WHEN is_credit THEN is_released IS NOT FALSE ELSE disagrees IS NOT TRUE OR may_be_released END"""
    return (
        check.where("export_entry IS NULL")
        .join(held, "entry", "left")
        .join(bearers, "entry", "left")
        .transform(
            pick,
            "entry bill cited_bill is_credit",
            # Among bills that are settled already, a credit note follows the invoices that it may be for.
            turn=f"CASE WHEN rank > {UNSETTLED} THEN rank ELSE int(is_credit) END",
            uses_balance=uses_balance,
            is_tested=f"rank > {UNSETTLED} AND NOT is_copy AND NOT is_credit",
        )
        .where("uses_balance OR is_tested")
    )


def postings(claims: DataFrame, claimants: DataFrame, limits: DataFrame) -> DataFrame:
    """Claims in the slot's own direction."""
    return derive(
        claimants.join(claims, "entry").join(limits, "slot"),
        quantity=typed("quantity", "if(direction < 0, -coalesce(quantity, 0), coalesce(quantity, 0))"),
        amount_minor="coalesce(amount_minor, 0) * direction",
    )


def ledger(postings: DataFrame) -> list[DataFrame]:
    """Adds what each posting uses, and what was used before it.

    Windows are slow, so only contested slots get a running sum. Elsewhere no order of the bills could break a limit,
    and each posting is taken as the first.
    """
    is_contested = """bool_or(is_credit) OR count(1) > 1 AND coalesce(
        sum(greatest(quantity, 0)) > min(least(limit_quantity, limit_received)),
        sum(greatest(amount_minor, 0)) > min(limit_minor))"""
    contested = grouped(postings, "slot", is_contested=is_contested).where("is_contested").select("slot")
    debits = derive(
        postings,
        **{used: f"if(uses_balance AND NOT is_credit, greatest({claimed}, 0), 0)" for claimed, used, _ in MEASURES},
    )
    alone = derive(debits.join(contested, "slot", "anti"), **{before: "0" for *_, before in MEASURES})
    running = _with_running_sums(_with_credits(debits.join(contested, "slot", "semi")))
    figures = {name: typed(name, name) for names in MEASURES for name in names}
    return [pick(each, POSTED, **figures) for each in (running, alone)]


def _with_credits(postings: DataFrame) -> DataFrame:
    """A credit note that cites an invoice follows it, and gives back no more than that invoice used.

    It returns a quantity only at the order's price or the invoice's; at any other it corrects the price.
    """
    family = "PARTITION BY slot, if(is_credit, cited_bill, bill)"
    so_far = f"OVER ({family} ORDER BY turn, entry ROWS UNBOUNDED PRECEDING)"
    cited_price = ratio("cited_amount_minor", "cited_quantity")
    return derive(
        postings,
        **{f"cited_{claimed}": f"sum({used}) OVER ({family})" for claimed, used, _ in MEASURES},
        cited_turn=f"max(CASE WHEN NOT is_credit THEN turn END) OVER ({family})",
        quantity=f"""CASE WHEN NOT is_credit THEN quantity
            WHEN returns_quantity OR abs(amount_minor - double(quantity) * {cited_price}) < 1
            THEN least(quantity, 0) ELSE 0 END""",
        amount_minor="if(is_credit, least(amount_minor, 0), amount_minor)",
        **{
            used: f"""CASE WHEN NOT is_credit THEN {used} WHEN cited_bill IS NULL THEN {claimed} ELSE least(0,
                greatest({claimed}, {claimed} - sum(if(is_credit, {claimed}, 0)) {so_far} - cited_{claimed})) END"""
            for claimed, used, _ in MEASURES
        },
        turn="if(is_credit, greatest(turn, cited_turn), turn)",
    )


def _with_running_sums(postings: DataFrame) -> DataFrame:
    """No balance falls below zero: taking off the lowest that a sum has been is the same as stopping it there."""
    in_turn = "OVER (PARTITION BY slot ORDER BY turn, is_credit, entry ROWS UNBOUNDED PRECEDING)"
    return derive(
        postings,
        **{f"{used}_so_far": f"sum({used}) {in_turn} - {used}" for _, used, _ in MEASURES},
        **{before: f"{used}_so_far - least(0, min({used}_so_far) {in_turn})" for _, used, before in MEASURES},
        **{used: f"greatest({used}, -{before})" for _, used, before in MEASURES},
    )
