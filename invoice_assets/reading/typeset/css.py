"""The few declarations of a web page's own style sheets that say what is shown, and where."""

import re
from collections.abc import Iterable
from contextlib import suppress

import cssselect2
import tinycss2
from cssselect2 import ElementWrapper

from invoice_assets.reading.typeset.blocks import Style

Declarations = dict[str, str]

# A page's 515 points hold as much as a window of some 820 pixels.
POINTS = {"px": 0.625, "": 0.625, "pt": 0.83, "rem": 10, "mm": 2.36, "cm": 23.6, "in": 60}
LENGTH = re.compile(r"(\d{0,6}\.?\d{1,6})\s*([a-z%]*)")
SMALLEST, LARGEST = 6, 26
NAMED_SIZES = {"x-small": 7, "small": 8, "medium": 10, "large": 11.5, "x-large": 15, "xx-large": 20}
BROWSER_STYLES = """
head, script, style, template, title, svg, select, xml, iframe, object, [hidden], input[type=hidden] { display: none }
html, body, div, p, h1, h2, h3, h4, h5, h6, ul, ol, li, dl, dt, dd, pre, hr, address, article, aside, blockquote,
caption, center, fieldset, figure, footer, form, header, main, nav, section { display: block }
table { display: table } tr { display: table-row } td, th { display: table-cell }
thead, tbody { display: table-row-group } tfoot { display: table-footer-group } colgroup, col { display: none }
b, strong, th, h1, h2, h3, h4, h5, h6 { font-weight: bold }
h1 { font-size: 2em } h2 { font-size: 1.5em } h3 { font-size: 1.17em } small { font-size: 0.83em }
table { text-align: left } center, caption { text-align: center } pre { white-space: pre }
"""


class Cascade:
    def __init__(self, style_sheets: Iterable[str]) -> None:
        self._browser, self._author = _matcher([BROWSER_STYLES]), _matcher(style_sheets)

    def of(self, element: ElementWrapper) -> Declarations:
        attributes = element.etree_element.attrib
        align = "float" if element.local_name in ("table", "img") else "text-align"
        hints = {align: attributes.get("align", "").lower(), "width": attributes.get("width", "")}
        stated = [
            *(each for match in self._browser.match(element) for each in match[-1]),
            *((False, name, value) for name, value in hints.items() if value),
            *(each for match in self._author.match(element) if not match[2] for each in match[-1]),
            *_declarations(attributes.get("style", "")),
        ]
        return {name: value for _, name, value in sorted(stated, key=lambda each: each[0])}


def is_hidden(css: Declarations) -> bool:
    is_shut = css.get("overflow") == "hidden" and any(length(css.get(name)) == 0 for name in ("height", "max-height"))
    return (
        css.get("display") == "none" or css.get("visibility") == "hidden" or length(css.get("opacity")) == 0 or is_shut
    )


def inherited(css: Declarations, parent: Style) -> Style:
    """A size of 0 is kept, as such text is not shown but its children's may be."""
    stated = css.get("font-size", "")
    size = NAMED_SIZES.get(stated) or length(stated, parent.size)
    weight, spacing = css.get("font-weight"), css.get("white-space")
    return Style(
        parent.size if size is None else 0 if size < 1 else min(max(size, SMALLEST), LARGEST),
        parent.is_bold if weight is None else weight in ("bold", "bolder", "600", "700", "800", "900"),
        parent.is_fixed if spacing is None else spacing.startswith("pre"),
        "right" if css.get("float") == "right" else css.get("text-align", parent.align).replace("end", "right"),
    )


def length(value: str | None, whole: float = 10) -> float | None:
    """In points. `whole` is what 100% or 1em comes to."""
    found = LENGTH.fullmatch(value or "")
    unit = found and (POINTS | {"em": whole, "%": whole / 100}).get(found[2])
    return None if not found or unit is None else float(found[1]) * unit


def _matcher(style_sheets: Iterable[str]) -> cssselect2.Matcher:
    """Rules for one medium, such as a telephone or a printer, are left out."""
    matcher = cssselect2.Matcher()
    for rule in (rule for text in style_sheets for rule in tinycss2.parse_stylesheet(text, True, True)):
        with suppress(cssselect2.SelectorError):
            for selector in cssselect2.compile_selector_list(rule.prelude) if rule.type == "qualified-rule" else ():
                matcher.add_selector(selector, _declarations(rule.content))
    return matcher


def _declarations(source: object) -> list[tuple[bool, str, str]]:
    """Whether each is important, its name and its value."""
    parsed = tinycss2.parse_blocks_contents(source, True, True) if source else ()
    return [
        (each.important, each.lower_name, tinycss2.serialize(each.value).strip().lower())
        for each in parsed
        if each.type == "declaration"
    ]
