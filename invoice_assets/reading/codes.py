"""Decoding the QR codes in a picture. What they hold is kept as text, and never followed."""

from collections.abc import Iterable

import numpy as np

from invoice_assets.model.pages import Box, Code


def find_codes(grey: np.ndarray, to_page: np.ndarray) -> list[Code]:
    """`to_page` is the homography from its pixels to the page."""
    import zxingcpp

    codes = []
    for found in zxingcpp.read_barcodes(
        grey,
        zxingcpp.BarcodeFormats(zxingcpp.QRCode),
        try_invert=False,
        try_denoise=True,
        text_mode=zxingcpp.TextMode.Plain,
    ):
        at = found.position
        corners = np.array([(p.x, p.y, 1) for p in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)])
        corners = corners @ to_page.T
        corners = corners[:, :2] / corners[:, 2:]
        codes.append(Code(found.text, Box(*np.round([*corners.min(axis=0), *corners.max(axis=0)], 1).tolist())))
    return codes


def distinct_codes(codes: Iterable[Code]) -> tuple[Code, ...]:
    """One for each place, from the top down."""
    kept: list[Code] = []
    for code in sorted(codes, key=lambda code: (code.box.top, code.box.left)):
        across, down = (code.box.left + code.box.right) / 2, (code.box.top + code.box.bottom) / 2
        if not any(box.left < across < box.right and box.top < down < box.bottom for _, box in kept):
            kept.append(code)
    return tuple(kept)
