"""How a document is read. Plain dataclasses, so that `extract` starts without loading the settings machinery."""

from dataclasses import dataclass
from typing import Literal

OcrMode = Literal["auto", "always"]


@dataclass(frozen=True)
class Limits:
    """Past one of these, a document is an `extraction_error` that names the limit."""

    file_megabytes: float = 100
    pages: int = 500
    image_megapixels: float = 100
    page_seconds: float = 120

    @property
    def file_bytes(self) -> int:
        return int(self.file_megabytes * 1_000_000)

    def size_error(self, size: int) -> str | None:
        if size <= self.file_bytes:
            return None
        return f"The file is {size / 1e6:,.1f} MB; the limit is {self.file_megabytes:g} MB (limits.file_megabytes)"


@dataclass(frozen=True)
class ReadOptions:
    ocr: OcrMode = "auto"
    limits: Limits = Limits()
