"""An invoice for several sites or contracts, each of which ends as a whole invoice would."""

from collections import defaultdict
from collections.abc import Sequence

from invoice_assets.extraction.ranking.odds import ADDS_UP, CERTAIN
from invoice_assets.extraction.ranking.ranking import Ranking
from invoice_assets.extraction.totals.figures import TOTALS, Figure, sum_of

# By what it is called: the role that a section's figure cannot have, and the one that it has.
DEMOTED = {"tax": ("tax", "tax_part"), "net": ("subtotal", "tax_base"), "subtotal": ("subtotal", "tax_base")}


def with_sections(ranking: Ranking, figures: Sequence[Figure]) -> Ranking:
    """Where totals under one caption add up to another total, they and their nets and taxes are only parts."""
    alike: dict[str, list[Figure]] = defaultdict(list)
    for figure in (figure for figure in figures if figure.is_beside and figure.called and figure.value):
        alike[figure.caption].append(figure)
    repeated = [group for group in alike.values() if len({figure.row for figure in group}) == len(group) > 1]
    wholes = {f.value for f in figures if f.called in ("gross", "total") and not f.is_prose and f.role == "gross"}
    totals = next((group for group in repeated if group[0].called in TOTALS and sum_of(group) in wholes), [])
    ranking = ranking.favouring([figure.candidate for figure in totals], "gross", -CERTAIN)
    for group in (group for group in repeated if len(group) == len(totals) and group[0].called in DEMOTED):
        (whole, part), candidates = DEMOTED[group[0].called or ""], [figure.candidate for figure in group]
        ranking = ranking.favouring(candidates, whole, -CERTAIN).favouring(candidates, part, ADDS_UP)
    return ranking
