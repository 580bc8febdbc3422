"""Finds terms in an e-invoice, whatever its syntax."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any

from lxml import etree

from invoice_assets.extraction.einvoice.syntax import Syntax, Way

# xsd:decimal, and no longer than money can be. Decimal() alone would also take NaN, 1e9 and 1_000.
NUMBER = re.compile(r"[+-]?(\d{1,24}(\.\d{0,40})?|\.\d{1,40})", re.ASCII)
DAY = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)", re.ASCII)
PLACEHOLDERS = {"NA", "N/A", "N.A.", "NONE", "-", "0"}  # UBL demands some IDs even where there is none

compiled = cache(etree.XPath)


class UnreadableXml(Exception):
    """The message is a sentence for a clerk."""


@dataclass(frozen=True)
class Node:
    element: etree._Element
    syntax: Syntax
    is_made: bool = False
    """It is a sum or a text that was made from the file's elements."""

    @property
    def name(self) -> str:
        return self.element.get("of") if self.is_made else self.element.tag

    @property
    def content(self) -> str:
        text = " ".join(self.element.itertext()) if len(self.element) else self.element.text or ""
        return " ".join(text.split())

    def all(self, term: str, currency: str | None = None, *, keeps_empty: bool = False) -> list["Node"]:
        """Empty elements do not count, nor do amounts marked as being in another currency than the one given."""
        for way in self.syntax.terms[term]:
            if nodes := [node for node in self.found(way, keeps_empty=keeps_empty) if node.is_in(currency)]:
                return nodes
        return []

    def found(self, way: Way, *, keeps_empty: bool = False) -> list["Node"]:
        if not isinstance(way, str):
            return self._made(way)
        result = compiled(way)(self.element, here=self.element)
        nodes = [
            self._text_node(each, getattr(each, "attrname", None) or self.name)
            if isinstance(each, str)
            else Node(each, self.syntax)
            for each in (result if isinstance(result, list) else [result])
        ]
        return [node for node in nodes if keeps_empty or any(map(str.strip, node.element.itertext()))]

    def _made(self, way: dict[str, Any]) -> list["Node"]:
        if "when" in way:
            return [self._text_node(way["text"], node.name) for node in self.found(way["when"], keeps_empty=True)[:1]]
        if "join" in way:
            found = [self.found(path) for path in (way["join"] if isinstance(way["join"], list) else [way["join"]])]
            nodes = [node for some in found for node in some] if found[-1] else []
            return [self._text_node(way["with"].join(node.content for node in nodes), _names(nodes))] if nodes else []
        added, taken = self.found(way["add"]), self.found(way["less"]) if "less" in way else []
        total = sum(node.as_number() for node in added) - sum(node.as_number() for node in taken)
        total = (total * Decimal(way["times"])).normalize() if "times" in way else total
        name = " less ".join(filter(None, (_names(added), _names(taken))))
        return [self._text_node(f"{total:f}", name)] if added or taken else []

    def _text_node(self, text: str, name: str) -> "Node":
        element = etree.Element("made", of=name)
        element.text = text
        return Node(element, self.syntax, is_made=True)

    def first(self, term: str, currency: str | None = None) -> "Node | None":
        return next(iter(self.all(term, currency)), None)

    def texts(self, term: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(node.content for node in self.all(term)))

    def text(self, term: str) -> str | None:
        return next(iter(self.texts(term)), None)

    def reference(self, term: str) -> str | None:
        return next((text for text in self.texts(term) if text.upper() not in PLACEHOLDERS), None)

    def flag(self, term: str) -> bool:
        return bool(self.all(term, keeps_empty=True))

    def number(self, term: str, currency: str | None = None) -> Decimal | None:
        node = self.first(term, currency)
        return node.as_number() if node else None

    def day(self, term: str) -> date | None:
        node = self.first(term)
        return node.as_day() if node else None

    def as_day(self) -> date | None:
        found = DAY.match(self.content)
        try:
            return date(*map(int, found.groups())) if found else None
        except ValueError:
            return None

    def as_number(self) -> Decimal:
        if not NUMBER.fullmatch(self.content):
            where = f"{self.name} on line {self.element.sourceline} of the e-invoice"
            raise UnreadableXml(f"{where} is not a number that can be read: {self.content[:40]}")
        return Decimal(self.content)

    @property
    def currency(self) -> str | None:
        return self.element.get("currencyID", "").strip().upper() or None

    def is_in(self, currency: str | None) -> bool:
        return currency is None or self.currency in (None, currency)


def _names(nodes: list[Node]) -> str:
    return " and ".join(dict.fromkeys(node.name for node in nodes))
