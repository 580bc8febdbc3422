"""A question as a row of terms, which rules rewrite until each is accounted for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from invoice_assets.questions.answer import Refusal


@dataclass(frozen=True, eq=False)
class Term:
    kind: str
    value: Any = ""
    text: str = ""
    """The words as they were typed."""
    lead: tuple[str, ...] = ()
    """The filler words just before it."""
    position: int = 0

    @property
    def is_plural(self) -> bool:
        return self.text.lower().endswith("s") and not self.text.lower().endswith(
            ("status", "does", " is", "has", "whos", "'s", "’s")
        )

    def fits(self, pattern: str) -> bool:
        """Whether it is any of the alternatives, such as `money|measure:tax`."""
        alternatives = (alternative.partition(":") for alternative in pattern.split("|"))
        return any(kind == self.kind and value in ("", self.value) for kind, _, value in alternatives)

    def follows(self, *words: str) -> bool:
        return any(word in self.lead for word in words)


NOTHING = Term("nothing")
Rewriter = Callable[..., Term | list[Term] | None]


class Terms:
    """A pattern is a row of alternatives, each optional if it ends in `?`: `not dimension:invoice? filter`."""

    def __init__(self, terms: list[Term], text: str) -> None:
        self.text = text
        self._terms = terms

    def __iter__(self) -> Iterator[Term]:
        return iter(list(self._terms))

    def all(self, pattern: str) -> list[Term]:
        return [term for term in self._terms if term.fits(pattern)]

    def has(self, pattern: str) -> bool:
        return bool(self.all(pattern))

    def are_all(self, pattern: str) -> bool:
        return all(term.fits(pattern) for term in self._terms)

    def put(self, old: Term, new: Term) -> None:
        self._terms[self._terms.index(old)] = _in_place_of(new, [old])

    def take(self, pattern: str) -> list[Term]:
        taken = self.all(pattern)
        self.remove(*taken)
        return taken

    def remove(self, *terms: Term) -> None:
        self._terms = [term for term in self._terms if term not in terms]

    def before(self, term: Term) -> Term:
        index = self._terms.index(term)
        return self._terms[index - 1] if index else NOTHING

    def after(self, term: Term) -> Term:
        return (*self._terms, NOTHING)[self._terms.index(term) + 1]

    def earlier(self, term: Term, pattern: str) -> list[Term]:
        return [other for other in self._terms[: self._terms.index(term)] if other.fits(pattern)]

    def find(self, pattern: str) -> list[Term | None] | None:
        return next(filter(None, (self._match(pattern.split(), start) for start in range(len(self._terms)))), None)

    def rewrite(self, pattern: str, rewriter: Rewriter) -> None:
        """Replaces each match with what the rewriter makes of its terms. If that is None, the match stays."""
        start = 0
        while start < len(self._terms):
            found = self._match(pattern.split(), start)
            made = rewriter(*found) if found else None
            if found and made is not None:
                old = [term for term in found if term]
                new = made if isinstance(made, list) else [_in_place_of(made, old)]
                self._terms[start : start + len(old)] = new
                # What was made may begin another match, as in a list of names, so long as the row gets shorter.
                start += 0 if len(new) < len(old) else len(new)
            else:
                start += 1

    def _match(self, elements: list[str], start: int) -> list[Term | None] | None:
        if not elements:
            return []
        element, *rest = elements
        if start < len(self._terms) and self._terms[start].fits(element.removesuffix("?")):
            tail = self._match(rest, start + 1)
            if tail is not None:
                return [self._terms[start], *tail]
        tail = self._match(rest, start) if element.endswith("?") else None
        return None if tail is None else [None, *tail]


def _in_place_of(made: Term, old: list[Term]) -> Term:
    # One phrase may have made several terms, and the last of them has all its words.
    first, *others = {term.position: term for term in old}.values()
    words = [first.text, *(word for term in others for word in (*term.lead, term.text))]
    return replace(made, text=" ".join(dict.fromkeys(words)), lead=old[0].lead, position=old[0].position)


def unplaced(*terms: Term) -> Refusal:
    quoted = " and ".join(dict.fromkeys(f'"{term.text}"' for term in terms))
    return Refusal(f"It is not clear how {quoted} fits the rest of the question, and an answer would ignore it.")
