"""Identifiers and names reduced to what stays the same however they are printed. Each takes and gives SQL."""

from collections.abc import Iterable

from invoice_assets.matching.expressions import looked_up, sql_list
from invoice_assets.values.names import BARE_FORMS, ONLY_WITH_MARKS
from invoice_assets.values.tax_ids import COUNTRY, ENOUGH_DIGITS, TAX_NAME

PLACEHOLDERS = ("", "0", "NA", "NONE", "NULL", "NIL", "TBD", "TBA", "TBC", "UNKNOWN", "NONUMBER", "NOPO", "NAN", "SN")
# Stored releases hold a digest of the name without exactly these, so this list must never change.
FORMS_IN_RELEASES = (
    *("ltd", "limited", "plc", "llp", "lp", "llc", "inc", "incorporated", "corp", "corporation", "co", "company"),
    *("pty", "pte", "pvt", "private", "gmbh", "mbh", "ag", "kg", "ug", "ohg", "gbr", "ek", "se", "sa", "sas", "sasu"),
    *("sarl", "eurl", "srl", "spa", "sl", "slu", "lda", "ltda", "bv", "nv", "vof", "bvba", "ab", "as", "asa", "aps"),
    *("oy", "oyj", "kft", "sro", "sp z oo", "kk", "sdn", "bhd", "and"),
)
SAME_COUNTRY = {"XI": "GB", "UK": "GB", "EL": "GR", "CHE": "CH"}
ACCENTED = "àáâãäåāąçćčďđèéêëēęěìíîïıłñńňòóôõöøőřśšşťùúûüůűýÿźżž"
PLAIN = "aaaaaaaacccddeeeeeeeiiiiilnnnooooooorssstuuuuuuyyzzz"
NOT_ALPHANUMERIC = r"'[^\\p{L}\\p{N}]+'"


def compact(text: str) -> str:
    return f"upper(regexp_replace({text}, {NOT_ALPHANUMERIC}, ''))"


def text_key(text: str) -> str:
    """A digest, as joins on millions of lines are far quicker by integer."""
    return f"CASE WHEN {text} IS NOT NULL THEN nullif(xxhash64({compact(text)}), xxhash64('')) END"


def number_key(number: str) -> str:
    """INV-2026-007 and inv 2026/7 are both INV20267."""
    return compact(_without_zeros(number))


def joined_number_key(number: str) -> str:
    """INV-2026-007 and INV2026007, whose zeros lead no run of digits, are both INV2026007."""
    return _without_zeros(compact(number))


def is_number(key: str) -> str:
    """Whether a number's key is not what people type for want of one."""
    return f"(({key} NOT IN ({sql_list(PLACEHOLDERS)})) IS TRUE)"


def without_prefix(key: str) -> str:
    return rf"regexp_replace({key}, '^\\p{{L}}+([0-9])', '$1')"


def bare_number(number: str) -> str:
    """DN-0042 and 42 are both 42."""
    return without_prefix(joined_number_key(number))


def without_suffix(number: str) -> str:
    """The number_key of INV-12, for INV-12-A, INV-12/1, INV-12R2 and INV-12 (copy)."""
    suffix = r"'([0-9])([^\\p{L}0-9]+[0-9]{1,2}|[^\\p{L}0-9]*\\p{L}+[^\\p{L}0-9]*[0-9]{0,2})[^\\p{L}0-9]*$'"
    return number_key(f"regexp_replace({number}, {suffix}, '$1')")


def spelling(name: str) -> str:
    """A name without case, accents and punctuation."""
    return _folded(_words(name))


def name_key(name: str) -> str:
    """The spelling, without the legal form too."""
    marked = "|".join(ONLY_WITH_MARKS).replace(".", "[.]")
    forms = (form.replace(" ", " *") for form in (*BARE_FORMS, "and"))
    return _without(forms, f"regexp_replace({name}, '(?i) ({marked})[. ]*$', '')")


def released_name_key(name: str) -> str:
    """The name as a release covers it."""
    return _without(FORMS_IN_RELEASES, name)


def names_are_alike(left: str, right: str) -> str:
    """Of two name keys: one adds a word to the other, or a few letters set them apart.

    Depot 1 and Depot 2, or Depot A and Depot B, are not alike: such an ending is there to tell them apart.
    """
    digits = "regexp_replace({}, '[^0-9]', '')".format
    return f"""({digits(left)} = {digits(right)} AND (
        (abs(length({left}) - length({right})) > 2 AND (startswith({left}, {right}) OR startswith({right}, {left})))
        OR (right({left}, 2) = right({right}, 2)
            AND levenshtein({left}, {right}) * 5 <= least(length({left}), length({right})))))"""


def numerals(name: str) -> str:
    return rf"array_join(regexp_extract_all({name}, '[0-9]+|\\b[IVX]+\\b', 0), ' ')"


def tax_key(tax_id: str) -> str:
    key = f"regexp_replace({compact(tax_id)}, '{COUNTRY}|{TAX_NAME}', '')"
    return f"CASE WHEN {tax_id} RLIKE '{ENOUGH_DIGITS}' THEN {key} END"


def tax_country(tax_id: str) -> str:
    """The prefix that its key leaves out."""
    prefix = f"nullif(regexp_extract({compact(tax_id)}, '{COUNTRY}', 0), '')"
    return f"coalesce({looked_up(prefix, SAME_COUNTRY)}, {prefix})"


def tax_ids_conflict(one_key: str, other_key: str) -> str:
    """IDs of different lengths are of different kinds, such as a VAT number and a company number."""
    return f"({one_key} <> {other_key} AND length({one_key}) = length({other_key}))"


def split_orders(text: str) -> str:
    return f"regexp_extract_all({text}, '[^,; ]([^,;]*[^,; ])?', 0)"


def _without_zeros(number: str) -> str:
    return f"regexp_replace({number}, '(^|[^0-9])0+([0-9])', '$1$2')"


def _without(forms: Iterable[str], name: str) -> str:
    return _folded(f"regexp_replace({_words(name)}, '^ *the |( ({'|'.join(forms)}))+ *$', '')")


def _words(name: str) -> str:
    # The characters after the accents have no counterpart, so translate drops them: S.A. becomes sa.
    plain = f"translate(replace(replace(lower({name}), '&', ' and '), 'ß', 'ss'), '{ACCENTED}./', '{PLAIN}')"
    return rf"regexp_replace(regexp_replace({plain}, '\\p{{M}}', ''), {NOT_ALPHANUMERIC}, ' ')"


def _folded(words: str) -> str:
    """Without spaces, which OCR loses, and with one letter for those that it confuses. Mueller is Müller."""
    return f"nullif(translate(regexp_replace({words}, '([aou])e', '$1'), '01i ', 'oll'), '')"
