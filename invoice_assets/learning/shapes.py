"""The shape of a code, such as an invoice's number, as a pattern that its successors fit."""

import re

GROUP = re.compile(r"\d+|[^\W\d_]+|[\W_]+")
# A code stands alone: it is no part of a longer one, nor of an amount.
OPENS, CLOSES = r"(?<![\dA-Z])(?<!\d[-/.,])", r"(?!\w|[-/.,]\w)"
# With more changes between letters and digits than this, a code is drawn at random.
MOST_TURNS = 2


def spelling_pattern(code: str) -> str:
    """That very code, whatever its separators and case."""
    return r"(?<!\d)" + r"[\W_]{0,3}".join(f"(?i:{letter})" for letter in code if letter.isalnum()) + r"(?!\w)"


def series_pattern(code: str) -> str:
    """The same letters and groups. A number that is not padded may gain or lose a digit."""
    return "".join(map(_in_series, GROUP.findall(code)))


def shape_pattern(code: str, before: str = "", after: str = "") -> str:
    """Its series, or any code with letters and digits in the same places. `before` and `after` are its line's rest."""
    exact = "".join(map(_alike, re.split(r"([\W_]+)", code)))
    opens = "" if not re.search(f"{OPENS}$", before) else OPENS
    closes = r"(?!\w)" if not re.match(CLOSES, after) else CLOSES if after.strip() else r"(?=\W*$| [^\W\d]{3})"
    return f"{opens}(?:{series_pattern(code)}|{exact}){closes}"


def _in_series(group: str) -> str:
    if group.isdecimal():
        size = len(group)
        return rf"\d{{{size}}}" if group[0] == "0" else rf"\d{{{size - 1 if size > 4 else 1},{size + 1}}}"
    return f"(?i:{group})" if group.isalpha() else _separator(group)


def _alike(token: str) -> str:
    groups = GROUP.findall(token)
    if not token.isalnum():
        return token and _separator(token)
    if len(groups) > MOST_TURNS + 1:
        return rf"[^\W_]{{{len(token)}}}"
    return "".join(rf"\d{{{len(each)}}}" if each.isdecimal() else rf"[^\W\d_]{{{len(each)}}}" for each in groups)


def _separator(printed: str) -> str:
    """OCR adds and loses spaces, and has several dashes."""
    return rf" ?{re.escape(printed.strip()).replace(re.escape('-'), '[-–]')} ?" if printed.strip() else " ?"
