"""What a cached reading depends on."""

import hashlib
from functools import cache
from importlib.metadata import version

from invoice_assets.model.limits import ReadOptions

READER_VERSION = 8
"""Raised whenever the same bytes would be read differently."""


@cache
def model_version() -> str:
    """The models are files of the RapidOCR package, so its version is theirs."""
    return version("rapidocr")


def reader_key(options: ReadOptions) -> str:
    limits = options.limits
    # The time limit is left out: a reading that it cut short is never cached.
    sizes = (float(limits.file_megabytes), limits.pages, float(limits.image_megapixels))
    return hashlib.sha256(repr((READER_VERSION, model_version(), options.ocr, sizes)).encode()).hexdigest()[:16]
