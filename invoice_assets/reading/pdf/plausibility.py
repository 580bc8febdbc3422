"""Whether a text layer says what its glyphs show.

A broken font map can give printable nonsense in any language, so no dictionary is used. Instead each character must
have about the shape of the letter it claims to be: a `p` hangs below the line, an `e` is short, a full stop is tiny.
"""

import numpy as np

from invoice_assets.reading.pdf.characters import Characters

MIN_JUDGED = 4
MAX_HEIGHT_IN_SIZES = 2.5
MAX_BAR_HEIGHT = 24.0
MAX_MISSHAPEN_SHARE = 0.25
MAX_UNMAPPED_SHARE = 0.2
_SHORT, _TALL, _HANGING, _DOTS = (
    [ord(letter) for letter in letters]
    for letters in ("acemnorsuvwxz", "ABCDEFGHIKLMNOPRSTUVWXYZbdhkl0123456789", "gpqy", ".,")
)


def implausible_characters(characters: Characters) -> np.ndarray | None:
    """A flag for each of the upright characters, or None if not even their places can be trusted.

    Font by font, as the amounts may be all that a broken font prints.
    """
    is_level = characters.directions[:, 0] > 0.99
    level = characters[is_level]
    flags = np.zeros(len(characters), bool)
    flags[is_level] = _is_unmapped_figure(level)
    for name in np.unique(level.fonts):
        font = level[level.fonts == name]
        heights = font.ink[:, 3] - font.ink[:, 1]
        is_towering = np.median(heights / font.sizes) > MAX_HEIGHT_IN_SIZES
        # A bar code's glyphs do tower, but some Type 3 fonts give boxes that have nothing to do with their size.
        if is_towering and heights.max() > MAX_BAR_HEIGHT:
            return None
        if is_towering or _is_broken(font):
            flags |= characters.fonts == name
    return flags


def is_unmapped(codes: np.ndarray) -> np.ndarray:
    """Control codes, private use and the replacement character."""
    is_control = (codes < 0x20) | ((codes >= 0x7F) & (codes < 0xA0))
    return is_control | ((codes >= 0xD800) & (codes <= 0xF8FF)) | (codes >= 0xFFFD)


def _is_broken(font: Characters) -> bool:
    unmapped = is_unmapped(font.codes)
    # Bullets and icons have no meaning either, but they stand alone.
    if (
        unmapped.mean() > MAX_UNMAPPED_SHARE
        and np.count_nonzero(_touches_next(font) & unmapped[1:] & (np.diff(font.codes) != 0)) >= 2
    ):
        return True
    rise = (font.origins[:, 1] - font.ink[:, 1]) / font.sizes
    drop = (font.ink[:, 3] - font.origins[:, 1]) / font.sizes
    short, tall, hanging, dots = (np.isin(font.codes, codes) for codes in (_SHORT, _TALL, _HANGING, _DOTS))
    capital = np.percentile(rise[tall], 75) if tall.any() else rise.max()
    misshapen = (
        (short & ((rise > 0.9 * capital) | (rise < 0.4 * capital) | (drop > 0.12)) & tall.any())
        | (tall & ((rise < 0.78 * capital) | (drop > 0.12)))
        | (hanging & (drop < 0.08))
        | (dots & (rise > 0.5 * capital) & (rise > 0.3))
    )
    judged = int((short | tall | hanging | dots).sum())
    return judged >= MIN_JUDGED and misshapen.sum() > MAX_MISSHAPEN_SHARE * judged


def _is_unmapped_figure(characters: Characters) -> np.ndarray:
    """A glyph of unknown meaning against a digit may be another digit, a minus or a currency sign.

    It is flagged wherever else it stands too.
    """
    unmapped, is_digit = is_unmapped(characters.codes), (characters.codes >= ord("0")) & (characters.codes <= ord("9"))
    is_mixed = (unmapped[1:] & is_digit[:-1]) | (unmapped[:-1] & is_digit[1:])
    pairs = np.flatnonzero(is_mixed & _touches_next(characters))
    return unmapped & np.isin(characters.codes, characters.codes[np.r_[pairs, pairs + 1]])


def _touches_next(characters: Characters) -> np.ndarray:
    ends = np.c_[characters.cells[:-1, 2], characters.origins[:-1, 1]]
    return np.asarray(np.abs(characters.origins[1:] - ends).max(axis=1) < 1)
