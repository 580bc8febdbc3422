"""What a company's name looks like, as opposed to an address or a sentence."""

import re

from invoice_assets.extraction.vocabulary import plain, squeezed

LEGAL_FORM = re.compile(
    r"(?<![\w&])(?:(?i:\(?pty\)?\.? ?ltd|pvt\.? ?(?:ltd|limited)|pte\.? ?ltd|sdn\.? ?bhd|co\.?,? ?ltd|ltd|limited|ltda|llc|l\.l\.c|llp|plc"
    r"|inc|incorporated|corp|corporation|gmbh(?: ?& ?co\.? ?kg)?|mbh|ohg|gbr|sarl|s\.a\.r\.l|sasu|eurl|s\.a\.s|s\.?r\.?l|s\.p\.a"
    r"|s\.n\.c|s\.l\.[up]|s\.l|s\.a\.? de c\.v|s\.a\.u|s\.a|b\.v|n\.v|v\.o\.f|bvba|sprl|lda|eireli|sp\.? ?z ?[o0]\.? ?[o0]|sp\. ?[jk]|s\.? ?r\.? ?o"
    r"|a\.s|a/s|aps|oyj|kft|zrt|d\.o\.o|ehf|e\.k|e\.v|berhad|partg(?: mbb)?|mbb|w\.l\.l|fze|fzco)|AG|KG|UG|SAS|SA|SpA|SL|BV|NV|AB|AS|ASA|Oy|OY|CC|SE|LP|Co|CO(?=\.|$)|Company|OÜ)"
    r"(?![\w-])\.?"
)
SHORT_FORMS = {"limited": "ltd", "corporation": "corp", "incorporated": "inc", "company": "co", "private": "pvt"}
LONG_FORM = re.compile("|".join(SHORT_FORMS))
STREET = re.compile(
    r"\b(?:street|st|road|rd|avenue|ave|av|avda|lane|ln|drive|dr|blvd|boulevard|way|suite|floor|box|highway|rue|chemin|via"
    r"|viale|piazza|calle|plaza|rua|ul|jalan|nagar|postfach|postbus)\b|(?:strasse|street|str|weg|platz|allee|straat|laan|gatan|vagen|vej|veien|gata|katu)\b"
)
CONTACT = re.compile(r"@|www\.|https?:|\d{3}[ ).-]+\d{3}|\d{4}")
SEPARATORS = re.compile(r"\s*[|•·●▪–—]\s*|\s+[-*/]\s+")
LINKING_WORDS = frozenset(
    "and of the for de du des la le les et und der von van y e di da do del au en i og och".split()
)


def has_legal_form(text: str) -> bool:
    return any(found.start() > 1 for found in LEGAL_FORM.finditer(text))


def name_in(text: str) -> str:
    """The name at the start of a line that may go on to an address."""
    first, *others = SEPARATORS.split(text.strip(" |•·©"))
    if len(others) == 1 and " - " in text and not has_legal_form(first) and not re.search(r"[\d@]|www", others[0]):
        first = text.strip()
    forms = [found for found in LEGAL_FORM.finditer(first) if found.start() > 1]
    for form, following in zip(forms, [*forms[1:], None], strict=False):
        rest = first[form.end() :]
        if (
            (following is None or following.start() - form.end() > 3)
            and not rest.strip().replace(" ", "").isalpha()
            or rest[:2].strip().islower()
        ):
            return first[: form.end()].strip()
    head, comma, rest = first.partition(",")
    return head.strip() if comma and not forms and any(map(str.isdigit, rest)) else first.strip(" ,:")


def looks_like_name(text: str) -> bool:
    letters = sum(map(str.isalpha, text))
    if letters < 2 or len(text) > 70 or ":" in text or "@" in text or text.lower().startswith(("www.", "http")):
        return False
    if has_legal_form(text) and not text[0].isdigit():
        return sum(word.islower() and word not in LINKING_WORDS for word in text.split()) <= 4
    if CONTACT.search(text) or (any(map(str.isdigit, text)) and (STREET.search(plain(text)) or len(text.split()) > 1)):
        return False
    small = sum(word.islower() and word not in LINKING_WORDS for word in text.split())
    return letters >= 0.6 * len(text) and len(text.split()) <= 7 and small <= 2 and text[-1] not in "!?,"


def looks_like_address(text: str) -> bool:
    has_digit = any(map(str.isdigit, text))
    return has_digit and bool(
        STREET.search(plain(text)) or re.search(r"^\d+\w?,? [^\W\d]{2}|[^\W\d]{3},? \d+\w?(?:,|$)", text)
    )


def name_key(name: str) -> str:
    """Without case, punctuation or legal form."""
    return squeezed(LEGAL_FORM.sub(lambda found: "" if found.start() > 1 else found[0], name).replace("&", "and"))


def is_same_name(one: str, other: str) -> bool:
    """Allows for a misread letter in a long name."""
    first, second = name_key(one), name_key(other)
    if first == second or min(len(first), len(second)) < 10 or abs(len(first) - len(second)) > 1:
        return bool(first) and first == second
    from rapidfuzz.distance import OSA  # slow to import

    return OSA.distance(first, second) <= 1


def is_sender_line(text: str) -> bool:
    """A name and its whole address on one line, as above the window of an envelope."""
    name = name_in(text)
    rest = text.partition(name)[2].strip(" ,-|•·") if name else ""
    has_postcode = re.search(r"\d \W{0,2}\s?(?:[A-Z]{1,2}-)?\d{4,5} [^\W\d]|, \d{4,5} [^\W\d]", rest)
    return looks_like_name(name) and bool(has_postcode or looks_like_address(rest))


def is_same_entity(one: str, other: str) -> bool:
    """Sister companies may differ only in their legal forms."""
    if not (has_legal_form(one) and has_legal_form(other)):
        return name_key(one) == name_key(other)
    first, second = (LONG_FORM.sub(lambda found: SHORT_FORMS[found[0]], squeezed(name)) for name in (one, other))
    return first == second
