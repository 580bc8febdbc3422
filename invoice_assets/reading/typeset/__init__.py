"""Sets HTML, Word files and plain text on pages, so that they are read and shown like any other. Nothing is fetched."""

from invoice_assets.model.limits import Limits
from invoice_assets.reading.containers.parts import Part, decoded
from invoice_assets.reading.failures import UnreadableError
from invoice_assets.reading.typeset.blocks import check_length, plain_blocks
from invoice_assets.reading.typeset.sheets import Sheet, sheets_of


def typeset(file: Part, limits: Limits) -> list[Sheet]:
    try:
        if file.kind == "word":
            from invoice_assets.reading.typeset.word import word_blocks

            return sheets_of(word_blocks(file.data, limits), limits)
        check_length(file.data, limits)
        if file.kind == "html":
            from invoice_assets.reading.typeset.html import html_blocks

            return sheets_of(html_blocks(file.data, is_utf8=file.is_message_text), limits)
        return sheets_of(plain_blocks(decoded(file.data, "utf-8" if file.is_message_text else None)), limits)
    except RecursionError as error:
        raise UnreadableError("Its elements are nested too deeply to be read") from error
