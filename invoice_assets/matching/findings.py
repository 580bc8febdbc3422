"""A finding is one reason to hold an invoice, as a rule states it. Here it becomes a hold."""

from dataclasses import dataclass

from pyspark.sql import DataFrame

from invoice_assets.matching.amounts import NUMBER, major
from invoice_assets.matching.expressions import derive, digest, pick, sql_list, typed
from invoice_assets.model.holds import HOLDS
from invoice_assets.model.matching_tables import WORDED_FINDINGS

# The wording is left out, so that a release outlives a change to it. Format 1 called the accounts `iban`.
RELEASED_FACTS = (
    *("hold", "replace(field, 'bank_accounts', 'iban')", "line", "expected", "found"),
    *("other_key", "po_id", "po_line"),
)
UNRELEASABLE = sql_list(hold.code for hold in HOLDS if not hold.is_releasable)


@dataclass(frozen=True)
class Rule:
    when: str
    facts: dict[str, str]
    """SQL for each column of the finding."""


def rule(hold: str, when: str, sentence: str | None = None, **facts: str) -> Rule:
    """The sentence may quote {found}, {expected}, or that as what is {left}. Where it varies, give `detail` instead."""
    return Rule(when, {"hold": sql_list([hold])} | ({"detail": sql_list([sentence])} if sentence else {}) | facts)


def bad_row(when: str = "true", problem: str = "problem") -> Rule:
    advice = "'Put the row right and run again.'"
    when = f"{when} AND {problem} IS NOT NULL"
    return rule("needs_review", when, "It depends on a bad row: {found}", found=problem, advice=advice)


def findings(rows: DataFrame, *rules: Rule) -> DataFrame:
    """One for each row and rule that it breaks. However many the rules are, the rows are read once."""
    broken = ", ".join(f"CASE WHEN {each.when} THEN {index} END" for index, each in enumerate(rules))
    stated = {
        name: " ".join(
            f"WHEN {index} THEN {each.facts[name]}" for index, each in enumerate(rules) if name in each.facts
        )
        for name in dict.fromkeys(name for each in rules for name in each.facts)
    }
    return derive(rows, broken=f"explode(array_compact(array({broken})))").transform(
        pick, "entry", **{name: typed(name, f"CASE broken {cases} END") for name, cases in stated.items()}
    )


def in_money(expected_minor: str, found_minor: str) -> dict[str, str]:
    return in_numbers(major(expected_minor), major(found_minor), "currency_digits")


def in_numbers(expected: str, found: str, places: str = "0") -> dict[str, str]:
    return {
        "expected_number": f"try_cast({expected} AS {NUMBER})",
        "found_number": f"try_cast({found} AS {NUMBER})",
        "places": places,
    }


def hold_digest(**facts: str) -> str:
    """Of the hold that has just these facts."""
    return digest(*(facts.get(name, "''") for name in RELEASED_FACTS))


def as_holds(found: DataFrame, invoices: DataFrame) -> DataFrame:
    """With numbers printed, the sentence filled in, and the digest that a release must name."""
    sentence = "replace(detail, '{left}', if(expected_number > 0, '{expected}', 'nothing'))"
    sentence = f"replace({sentence}, '{{expected}}', coalesce(expected, 'none'))"
    return derive(
        found.join(invoices.select("entry", "released_holds", "values_are_released"), "entry"),
        expected=f"coalesce(expected, {_printed('expected_number')})",
        found=f"coalesce(found, {_printed('found_number')})",
        difference=f"try_cast(found_number - expected_number AS {NUMBER})",
        detail=f"replace({sentence}, '{{found}}', coalesce(found, 'none'))",
        hold_digest=digest(*RELEASED_FACTS),
        was_released=f"(hold NOT IN ({UNRELEASABLE}) AND array_contains(released_holds, hold_digest)) IS TRUE",
    ).select(*WORDED_FINDINGS.names)


def _printed(number: str) -> str:
    """Of its six decimals, zeros beyond `places` are dropped."""
    text = f"CAST({number} AS STRING)"
    kept = f"greatest(length(rtrim('0', {text})), length({text}) - 6 + places)"
    return f"rtrim('.', left({text}, CAST({kept} AS INT)))"
