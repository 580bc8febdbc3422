"""The text of an Outlook message, which keeps even HTML as compressed RTF (MS-OXRTFCP and MS-OXRTFEX)."""

import re
from typing import NamedTuple

import compressed_rtf

from invoice_assets.reading.containers.parts import Allowance, decoded
from invoice_assets.reading.failures import damage_reported

TOKEN = re.compile(rb"\\([a-z]+)(-?\d{1,9})? ?|((?:\\'[\da-fA-F]{2})+)|\\(.)|([{}])|([^\\{}\r\n]+)", re.DOTALL)
UNSHOWN_GROUPS = {b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict", b"object", b"pntext"}
CHARACTERS = {
    **dict.fromkeys((b"par", b"line", b"row", b"\n", b"\r"), "\n"),
    **dict.fromkeys((b"tab", b"cell"), "\t"),
    **{b"~": "\xa0", b"_": "-", b"endash": "–", b"emdash": "—", b"lquote": "‘", b"rquote": "’"},
    **{b"\\": "\\", b"{": "{", b"}": "}"},
}


class Group(NamedTuple):
    is_unshown: bool = False
    is_rtf_only: bool = False
    is_hidden: bool = False
    fallback_length: int = 1
    """How many characters follow a Unicode one, for readers that do not know it."""


def rtf_text(compressed: bytes, allowance: Allowance) -> tuple[str, bool]:
    """Also gives whether it is HTML."""
    allowance.check(0, int.from_bytes(compressed[4:8], "little"))
    with damage_reported("message's text"):
        rtf = compressed_rtf.decompress(compressed)
    groups, texts, charset, to_skip = [Group()], [], None, 0
    for word, number, hexadecimal, symbol, brace, plain in map(re.Match.groups, TOKEN.finditer(rtf)):
        group, text = groups[-1], CHARACTERS.get(word or symbol, "")
        if brace:
            groups[-1:], to_skip = [group, group] if brace == b"{" else [] if groups[1:] else [group], 0
        elif word == b"ansicpg":
            charset = f"cp{int(number or 0)}"
        elif word == b"u":
            text, to_skip = chr(int(number or 0) % 0x10000), group.fallback_length
        elif hexadecimal or plain:
            text = decoded(plain or bytes.fromhex(hexadecimal.replace(b"\\'", b"").decode()), charset or "cp1252")
            text, to_skip = text[to_skip:], max(0, to_skip - len(text))
        else:
            groups[-1] = _changed(group, word or symbol, number)
        if not (group.is_unshown or group.is_rtf_only or group.is_hidden):
            texts.append(text)
    return "".join(texts), b"\\fromhtml" in rtf[:200]


def _changed(group: Group, word: bytes, number: bytes | None) -> Group:
    if word == b"*" or word in UNSHOWN_GROUPS:
        return group._replace(is_unshown=True)
    if word == b"htmltag":
        return Group(fallback_length=group.fallback_length)
    if word == b"htmlrtf":
        return group._replace(is_rtf_only=number != b"0")
    if word == b"v":
        return group._replace(is_hidden=number != b"0")
    return group._replace(fallback_length=int(number or 1)) if word == b"uc" else group
