"""Rent and subscriptions: bills of one supplier and total that come at a regular beat."""

from pyspark.sql import DataFrame

from invoice_assets.matching.expressions import derive, pick

SHORTEST_BEAT_DAYS = 6
SHORTEST_MONTH_DAYS = 28
# Billing days move for weekends and holidays.
DRIFT_DAYS = 4

# Three bills show a beat. Two are enough only on the same day of different months, with numbers that are not alike.
RECURS = f"""(
    (beat IS NOT NULL
        AND abs(datediff(invoice_date, other_invoice_date)) >= greatest(beat - {DRIFT_DAYS}, {SHORTEST_BEAT_DAYS}))
    OR (likeness IN ('lines', 'delivery') AND invoice_date <> other_invoice_date AND (
        day(invoice_date) = day(other_invoice_date)
        OR (invoice_date = last_day(invoice_date) AND other_invoice_date = last_day(other_invoice_date))
    )))"""


def with_beat(suspects: DataFrame, bills: DataFrame) -> DataFrame:
    """Adds `beat`: the days, up to a month, between the bills of a series in whose step the suspect's date falls."""
    by_date = "OVER (PARTITION BY series ORDER BY invoice_date)"
    beats = (
        bills.where("invoice_date IS NOT NULL AND NOT is_rejected")
        .join(suspects.select("series"), "series", "semi")
        .select("series", "invoice_date")
        .distinct()
        .transform(
            derive,
            gap=f"datediff(invoice_date, lag(invoice_date) {by_date})",
            gap_before=f"lag(gap) {by_date}",
            next_gap=f"lead(gap) {by_date}",
            last_gap=f"lead(gap, 2) {by_date}",
        )
        .where(f"""CASE WHEN gap IS NULL THEN {_in_step("next_gap", "last_gap")}
            ELSE {_in_step("gap", "coalesce(gap_before, next_gap)")} END""")
        .transform(pick, "series invoice_date", beat=f"least(coalesce(gap, next_gap), {SHORTEST_MONTH_DAYS})")
    )
    return suspects.join(beats, ["series", "invoice_date"], "left")


def _in_step(gap: str, other: str) -> str:
    """Equal gaps, or whole months both, so that a series may skip one."""
    are_equal = f"{gap} >= {SHORTEST_BEAT_DAYS} AND abs({gap} - {other}) <= 1"
    return f"({are_equal}) OR ({_is_months(gap)} AND {_is_months(other)})"


def _is_months(days: str) -> str:
    return f"({days} > 20 AND abs({days} - 30.44D * round({days} / 30.44D)) <= {DRIFT_DAYS})"
