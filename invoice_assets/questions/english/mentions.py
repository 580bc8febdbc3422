"""Which supplier or items a run of words names."""

from collections.abc import Sequence
from dataclasses import dataclass

from invoice_assets.questions.english.vocabulary import vocabulary
from invoice_assets.questions.names import LEGAL_STEMS, NameIndex, core_words
from invoice_assets.questions.words import singular

JOINERS = ("and", "of")
# Alone, each of these is far likelier to be a part of the question than of a name.
QUESTION_KINDS = ("filler", "month", "edge", "not", "by", "and", "relative", "compare", "versus")


@dataclass(frozen=True)
class Mention:
    length: int
    """How many words it takes."""
    names: tuple[str, ...]
    is_exact: bool
    is_from_start: bool
    """Whether it begins as the name does."""


def is_ordinary(word: str) -> bool:
    return vocabulary().meaning(word) is not None or not word.isalpha()


def find_mention(words: Sequence[str], index: NameIndex, is_capitalised: bool = False) -> Mention | None:
    """The longest run, from the first word on, whose words are all in one name."""
    best = None
    run: list[set[str]] = []
    typed: list[str] = []
    positions: set[int] = set()
    for length, word in enumerate(words, 1):
        if run and (word in JOINERS or not word[0].isalnum()) and not _goes_on(index, positions, run, word):
            continue
        choices = index.words_for(word, is_lenient=not vocabulary().knows(word))
        positions = positions & index.holding(choices) if run else index.holding(choices)
        if not positions:
            break
        run.append(choices)
        typed.append(word)
        if found := _credible(index, positions, run, typed, is_capitalised):
            best = Mention(
                length,
                tuple(sorted({index.names[position] for position in found})),
                is_exact=all(singular(word) in choices for word, choices in zip(typed, run, strict=True)),
                is_from_start=any(run[0] & {*core_words(index.spellings[position])[:1]} for position in found),
            )
    return best


def with_legal_form(words: Sequence[str], length: int) -> int:
    """People guess at Ltd or Inc, so any legal form after a name is taken as part of it."""
    following = words[length : length + 2]
    for count, word in enumerate(following, 1):
        is_inclusion = word == "inc" and vocabulary().meaning(*following[count:]) == "measure:tax"
        if singular(word) in LEGAL_STEMS and word != "as" and not is_inclusion:
            return length + count
        if word != ",":
            break
    return length


def _goes_on(index: NameIndex, positions: set[int], run: list[set[str]], joiner: str) -> bool:
    return any(index.has_run(position, [*run, {joiner}]) for position in positions)


def _credible(
    index: NameIndex, positions: set[int], run: list[set[str]], typed: list[str], is_capitalised: bool
) -> set[int]:
    """Words that mean something else in a question need more evidence that they are a name."""
    whole = {position for position in positions if _is_whole(index, position, run)}
    ordinary = [word for word in typed if is_ordinary(word)]
    if not ordinary:
        return whole or positions
    if len(ordinary) == len(typed):
        if len(typed) > 1 and any(word.isalpha() for word in typed):
            return {position for position in whole if index.has_run(position, run)}
        is_proper_noun = is_capitalised and not _is_of_question(typed[0])
        return whole if is_proper_noun else set()
    if whole or _is_of_question(typed[0]) or _is_of_question(typed[-1]):
        return {position for position in whole if index.has_run(position, run)} or whole
    if all(word[0].isdigit() for word in ordinary):
        return positions
    return {position for position in positions if index.has_run(position, run)}


def _is_whole(index: NameIndex, position: int, run: list[set[str]]) -> bool:
    words = index.words[position]
    return len(words) == len(run) or (len(words) - len(run) <= 3 and _is_core(index.spellings[position], run))


def _is_core(spelling: str, run: list[set[str]]) -> bool:
    core = core_words(spelling)
    named = [choices for choices in run if not choices & {"the", "and"}]
    return len(core) == len(named) and all(word in choices for word, choices in zip(core, named, strict=True))


def _is_of_question(word: str) -> bool:
    return (vocabulary().meaning(word) or "").partition(":")[0] in QUESTION_KINDS
