"""Running balances: each bill's claims against what the earlier bills have left of each slot."""

from pyspark.sql import DataFrame

from invoice_assets.matching.amounts import NUMBER, ratio
from invoice_assets.matching.duplicates.standings import UNSETTLED
from invoice_assets.matching.expressions import columns, named, sql_list, stack
from invoice_assets.matching.findings import finding, in_money, in_numbers
from invoice_assets.matching.orders.citations import tolerated
from invoice_assets.matching.orders.slots import CHARGES_LINE, UNPLACED_LINE
from invoice_assets.matching.verdicts import DECIDED, IS_COVERED, VALUES_ARE_RELEASED

DISAGREEMENTS = ("po_supplier_mismatch", "currency_mismatch", "line_not_on_po", "price_mismatch", "amount_mismatch")
MAY_BE_LIFTED = "excused_by IS NOT NULL OR credits IS NOT NULL"
NEAREST_LOOKALIKES = 3
# Spreading a bill over an order's lines rounds each quantity.
DUST = "0.00001"
MEASURES = {"quantity": NUMBER, "amount_minor": "BIGINT"}


def claimants(check: DataFrame, invoices: DataFrame, holds: DataFrame) -> DataFrame:
    """Each bill, and whether it uses balance. `holds` are all but those that the balances decide.

    A release counts here even if a hold of the balances then makes it lapse: the invoice only stays in the way.
    """
    decided = invoices.select(*DECIDED)
    held = (
        holds.join(decided, "entry")
        .groupBy("entry")
        .agg(
            *named(
                disagrees=f"bool_or(hold IN ({sql_list(DISAGREEMENTS)}) AND (po_id IS NOT NULL OR line IS NOT NULL))",
                is_covered=f"bool_and({IS_COVERED})",
                is_covered_but_for_lookalikes=f"bool_and({MAY_BE_LIFTED} OR {IS_COVERED})",
            )
        )
    )
    bearers = check.where("borne_by IS NOT NULL").select(*named(entry="borne_by", is_bearer="true")).distinct()
    uses_balance = f"""CASE
        WHEN source <> 'document' THEN true
        WHEN batch IS NOT NULL THEN false
        WHEN is_bearer THEN true
        WHEN is_copy OR is_rejected OR is_posted THEN false
        WHEN is_credit THEN is_covered IS NULL OR (is_covered AND {VALUES_ARE_RELEASED})
        ELSE NOT coalesce(disagrees, false) OR (is_covered_but_for_lookalikes AND {VALUES_ARE_RELEASED}) END"""
    return (
        check.join(decided, "entry", "left")
        .join(held, "entry", "left")
        .join(bearers, "entry", "left")
        .select(
            *("entry", "bill", "cited_bill", "is_credit", "borne_by", "source"),
            *named(
                # Among bills that are settled already, a credit note follows the invoices that it may be for.
                turn=f"CASE WHEN rank > {UNSETTLED} THEN rank ELSE int(is_credit) END",
                uses_balance=uses_balance,
                is_tested=f"rank > {UNSETTLED} AND NOT is_copy AND NOT is_credit",
            ),
        )
    )


def postings(claims: DataFrame, claimants: DataFrame, limits: DataFrame, shares: DataFrame) -> DataFrame:
    """Claims in the slot's own direction. A bill in the register counts once: as its document, where that is known."""
    rows = claims.join(claimants.where("uses_balance OR is_tested"), "entry").join(limits, "slot")
    rows = rows.withColumns(
        columns(
            quantity=f"CAST(coalesce(quantity, 0) * direction AS {NUMBER})",
            amount_minor="coalesce(amount_minor, 0) * direction",
        )
    )
    registered = claimants.where("source = 'register'").select("entry", "bill", "borne_by", "is_credit")
    repeated = (
        registered.join(shares.select("entry", "po_id", "gross_minor"), "entry")
        .join(shares.select("po_id", *named(borne_by="entry", is_borne="true")), ["borne_by", "po_id"], "left")
        .withColumns(
            columns(
                place="row_number() OVER (PARTITION BY bill, po_id, gross_minor ORDER BY is_borne NULLS LAST, entry)"
            )
        )
        .where("is_borne OR place > 1")
    )
    return rows.join(repeated.select("entry", "po_id"), ["entry", "po_id"], "anti").drop("borne_by", "source")


def ledger(postings: DataFrame) -> DataFrame:
    """Adds what each posting uses, and what was used before it. No balance falls below zero.

    Windows are slow, so only contested slots get a running sum. Elsewhere no order of the bills could break a limit,
    and each posting is taken as the first.
    """
    quantity, amount = "sum(greatest(quantity, 0))", "sum(greatest(amount_minor, 0))"
    is_contested = f"""bool_or(is_credit) OR count(1) > 1 AND coalesce(
        {quantity} > min(least(limit_quantity, limit_received)), {amount} > min(limit_minor))"""
    contested = postings.groupBy("slot").agg(*named(is_contested=is_contested)).where("is_contested").select("slot")
    debits = postings.where("NOT is_credit").withColumns(
        columns(
            use_quantity=f"CAST(CASE WHEN uses_balance THEN greatest(quantity, 0) ELSE 0 END AS {NUMBER})",
            use_amount_minor="CASE WHEN uses_balance THEN greatest(amount_minor, 0) ELSE 0 END",
        )
    )
    uncontested = debits.join(contested, "slot", "anti").withColumns(
        columns(quantity_before=f"CAST(0 AS {NUMBER})", amount_minor_before="0L")
    )
    running = _with_running_sums(stack(debits.join(contested, "slot", "semi"), _credits(postings, debits)))
    return stack(uncontested, running).drop("cited_bill", "returns_quantity")


def balance_findings(ledger: DataFrame, shares: DataFrame) -> DataFrame:
    """Each shows what was left and what is billed, so a release covers the excess that it was given for."""
    terms = shares.select("entry", "po_id", "currency_digits", "same_currency", "tolerance_pct", "tolerance_minor")
    tested = ledger.where(f"is_tested AND NOT (po_line <=> '{UNPLACED_LINE}')")
    by_quantity = tested.where("quantity > 0 AND limit_quantity IS NOT NULL")
    by_amount = tested.where(
        "limit_quantity IS NULL AND amount_minor > greatest(limit_minor - amount_minor_before, 0)"
    ).join(terms.where("same_currency"), ["entry", "po_id"])
    place = {"line": "line", "po_id": "po_id", "po_line": "po_line"}
    amounts = in_money("limit_minor - amount_minor_before", "amount_minor")
    is_charge = f"po_line <=> '{CHARGES_LINE}'"
    return stack(
        finding(
            by_quantity.where(f"quantity_before + quantity > limit_quantity + {DUST}"),
            "po_overbilled",
            detail="concat('It bills {found} of order line ', po_line, ', but the order has {expected} left to bill')",
            **place,
            **in_numbers("limit_quantity - quantity_before", "quantity"),
        ),
        finding(
            by_quantity.where(f"quantity_before + quantity > limit_received + {DUST}"),
            "awaiting_receipt",
            detail="concat('It bills {found} of order line ', po_line, ', but receipts leave {expected} to bill')",
            **place,
            **in_numbers("limit_received - quantity_before", "quantity"),
        ),
        finding(
            by_amount.where(f"NOT ({is_charge}) AND (amount_minor_before > 0 OR NOT is_single)").where(
                f"amount_minor_before + amount_minor - limit_minor > {tolerated('limit_minor')}"
            ),
            "po_overbilled",
            "It bills {found}, but the order has {expected} left to bill",
            **place,
            **amounts,
        ),
        _whole_order_findings(ledger, shares),
        finding(
            by_amount.where(is_charge),
            "unexpected_charge",
            "Shipping and fees come to {found}, but the order allows {expected}",
            field="'shipping'",
            po_id="po_id",
            **in_money("greatest(limit_minor - amount_minor_before, 0)", "amount_minor"),
        ),
    )


def unexcused(holds: DataFrame, ledger: DataFrame) -> DataFrame:
    """Drops a possible duplicate where the order and its receipts cover both, and keeps the nearest of the rest."""
    suspects = holds.where("excused_by IS NOT NULL").select("entry", "other_bill", "excused_by").distinct()
    has_room = """CASE WHEN limit_quantity IS NULL THEN amount_minor_before + amount_minor <= limit_minor
        ELSE quantity_before + quantity <= least(limit_quantity, limit_received) END"""
    goods = ledger.where(f"NOT (po_line <=> '{CHARGES_LINE}')")
    counted = goods.where("uses_balance").select("slot", *named(other_bill="bill", is_counted="true"))
    excused = (
        suspects.join(goods, "entry")
        .join(counted, ["slot", "other_bill"], "left")
        .groupBy("entry", "other_bill", "excused_by")
        .agg(
            *named(
                is_covered=f"bool_and(is_counted IS NOT NULL AND {has_room})",
                is_received="bool_or(limit_received IS NOT NULL)",
            )
        )
        .where("is_covered AND (excused_by = 'order' OR is_received)")
    )
    nearest = "OVER (PARTITION BY entry ORDER BY days_apart NULLS FIRST, other_key)"
    lookalikes = (
        holds.where("hold = 'possible_duplicate'")
        .join(excused, ["entry", "other_bill", "excused_by"], "anti")
        .withColumns(columns(place=f"row_number() {nearest}"))
        .where(f"place <= {NEAREST_LOOKALIKES}")
        .drop("place")
    )
    return stack(holds.where("hold <> 'possible_duplicate'"), lookalikes)


def _whole_order_findings(ledger: DataFrame, shares: DataFrame) -> DataFrame:
    """Once money has gone to an order on no line that can be told, later bills must fit its total too."""
    is_unplaced = f"uses_balance AND po_line = '{UNPLACED_LINE}'"
    before = "sum({0}) OVER (PARTITION BY po_id ORDER BY turn, is_credit, entry ROWS UNBOUNDED PRECEDING) - {0}".format
    terms = ("entry", "po_id", "ordered_minor", "currency_digits", "tolerance_pct", "tolerance_minor")
    bills = (
        ledger.where(f"po_line <> '{CHARGES_LINE}'")
        .join(ledger.where(is_unplaced).select("po_id"), "po_id", "semi")
        .groupBy("po_id", "entry", "is_credit", "is_tested")
        .agg(
            *named(
                turn="max(turn)",
                billed="sum(amount_minor * direction)",
                used="sum(use_amount_minor * direction)",
                unplaced=f"sum(int({is_unplaced}))",
            )
        )
        .withColumns(columns(used_before=before("used"), unplaced_before=before("unplaced")))
        .where("is_tested AND unplaced_before > 0 AND billed > 0")
        .join(shares.where("same_currency").select(*terms), ["entry", "po_id"])
    )
    return finding(
        bills.where(f"used_before + billed - ordered_minor > {tolerated('ordered_minor')}"),
        "po_overbilled",
        "It bills {found}, but with what was billed on no known line, the order has {expected} left to bill",
        po_id="po_id",
        **in_money("ordered_minor - used_before", "billed"),
    )


def _with_running_sums(postings: DataFrame) -> DataFrame:
    """Taking off the lowest that a running sum has been is the same as stopping it at zero each time."""
    in_turn = "OVER (PARTITION BY slot ORDER BY turn, is_credit, entry ROWS UNBOUNDED PRECEDING)"
    sums = {f"sum_{name}": f"sum(use_{name}) {in_turn} - use_{name}" for name in MEASURES}
    before = {
        f"{name}_before": f"CAST(sum_{name} - least(0, min(sum_{name}) {in_turn}) AS {kind})"
        for name, kind in MEASURES.items()
    }
    return (
        postings.withColumns(columns(**sums))
        .withColumns(columns(**before))
        .withColumns(columns(**{f"use_{name}": f"greatest(use_{name}, -{name}_before)" for name in MEASURES}))
        .drop(*sums)
    )


def _credits(postings: DataFrame, debits: DataFrame) -> DataFrame:
    """A credit note that cites an invoice follows it, and gives back no more than that invoice used.

    It returns a quantity only at the order's price or the invoice's; at any other it corrects the price.
    """
    credits = postings.where("is_credit AND uses_balance")
    cited = (
        credits.select("slot", *named(bill="cited_bill"))
        .distinct()
        .join(debits, ["slot", "bill"])
        .groupBy("slot", *named(cited_bill="bill"))
        .agg(*named(cited_turn="max(turn)", **{f"cited_{name}": f"sum(use_{name})" for name in MEASURES}))
    )
    has_cited_price = f"abs(amount_minor - double(quantity) * {ratio('cited_amount_minor', 'cited_quantity')}) < 1"
    returned = f"CASE WHEN returns_quantity OR {has_cited_price} THEN least(quantity, 0) ELSE 0 END"
    so_far = "OVER (PARTITION BY slot, cited_bill ORDER BY turn, entry ROWS UNBOUNDED PRECEDING)"
    capped = {
        f"use_{name}": f"""CASE WHEN cited_bill IS NULL THEN {name}
            ELSE least(0, greatest({name}, {name} - sum({name}) {so_far} - coalesce(cited_{name}, 0))) END"""
        for name in MEASURES
    }
    return (
        credits.join(cited, ["slot", "cited_bill"], "left")
        .withColumns(
            columns(
                quantity=f"CAST({returned} AS {NUMBER})",
                amount_minor="least(amount_minor, 0)",
            )
        )
        .withColumns(columns(**capped))
        .withColumns(columns(turn="greatest(turn, cited_turn)", use_quantity=f"CAST(use_quantity AS {NUMBER})"))
        .drop("cited_turn", "cited_quantity", "cited_amount_minor")
    )
