"""Bytes in, positioned lines out, in this process."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from invoice_assets.model.limits import ReadOptions
from invoice_assets.model.pages import Content, Page, Reading
from invoice_assets.reading.failures import ModelError, UnreadableError, check_page_count
from invoice_assets.reading.file_types import file_type, other_format
from invoice_assets.reading.progress import restart_clock

SCAN_PIXELS = 3_000_000

PageJob = Callable[[], Page]
"""The OCR that a page still needs once its pixels are decoded. Any thread may do it."""


def read_document(data: bytes, options: ReadOptions, threads: int = 1) -> Reading:
    """A bad document gives a content with an error. Only a model that does not load raises (ModelError).

    `threads` is how many pages may be in OCR at once.
    """
    if error := options.limits.size_error(len(data)):
        return Reading((Content(error=error),))
    reader = _Reader(options, threads)
    try:
        return Reading(reader.contents(data))
    except MemoryError:
        return Reading((Content(error="The machine ran out of memory while reading the file"),), is_machine_fault=True)


class _Reader:
    """Numbers the pages of one document, which run on through the attachments of an e-mail."""

    def __init__(self, options: ReadOptions, threads: int) -> None:
        self.options = options
        self.threads = threads
        self.page_count = 0

    def contents(self, data: bytes, attachment_name: str | None = None) -> tuple[Content, ...]:
        try:
            return self._email(data) if file_type(data) == "email" else (self._file(data),)
        except UnreadableError as error:
            message = str(error)
        except (ModelError, MemoryError, ImportError):
            raise
        except Exception as error:  # noqa: BLE001 - one document must not stop the others
            message = f"The file could not be read ({type(error).__name__}: {error})"
        return (Content(error=f"Attachment {attachment_name}: {message}" if attachment_name else message),)

    def _email(self, data: bytes) -> tuple[Content, ...]:
        from invoice_assets.reading.emails import attachments

        contents = tuple(content for name, file in attachments(data) for content in self.contents(file, name))
        if not contents:
            raise UnreadableError("The e-mail has no attachment that could be an invoice")
        return contents

    def _file(self, data: bytes) -> Content:
        match file_type(data):
            case "xml":
                return Content(xml=data)
            case "pdf":
                content = self._pdf(data)
            case "image":
                content = self._image(data)
            case _:
                raise UnreadableError(_unknown_type_message(data))
        if content.xml is None and not any(page.lines for page in content.pages):
            return replace(content, error="The document is blank, or has no legible text")
        return content

    def _pdf(self, data: bytes) -> Content:
        from invoice_assets.reading.pdf.files import embedded_invoice, open_pdf
        from invoice_assets.reading.pdf.pages import page_job

        with open_pdf(data) as pdf:
            numbers = self._page_numbers(pdf.page_count)
            jobs = (page_job(pdf, index, number, self.options) for index, number in enumerate(numbers))
            return Content(self._pages(jobs, len(numbers)), embedded_invoice(pdf, self.options.limits))

    def _image(self, data: bytes) -> Content:
        from invoice_assets.reading.images import frame_pixels, open_image, page_frames
        from invoice_assets.reading.ocr.scans import read_scan

        image, limits = open_image(data), self.options.limits
        frames = page_frames(image, limits)
        jobs = (
            partial(read_scan, frame_pixels(image, frame, limits, "RGB", SCAN_PIXELS), number)
            for frame, number in zip(frames, self._page_numbers(len(frames)), strict=True)
        )
        return Content(self._pages(jobs, len(frames)))

    def _page_numbers(self, count: int) -> range:
        check_page_count(self.page_count + count, self.options.limits)
        self.page_count += count
        return range(self.page_count - count + 1, self.page_count + 1)

    def _pages(self, jobs: Iterable[PageJob], count: int) -> tuple[Page, ...]:
        pages = []
        for page in _side_by_side(jobs, self.threads) if min(self.threads, count) > 1 else (job() for job in jobs):
            pages.append(page)
            restart_clock()
        return tuple(pages)


def _side_by_side(jobs: Iterable[PageJob], threads: int) -> Iterator[Page]:
    """Takes a job only when a thread is about to be free, since each holds a page of pixels."""
    with ThreadPoolExecutor(threads) as executor:
        running: deque[Future[Page]] = deque()
        for job in jobs:
            running.append(executor.submit(job))
            if len(running) > threads:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def _unknown_type_message(data: bytes) -> str:
    if not data:
        return "The file is empty"
    if name := other_format(data):
        return f"The file is {name}, which is not read. Save the invoice as a PDF"
    return "The file is not a PDF, an image (PNG, JPEG, TIFF, WebP), an XML e-invoice or an e-mail"
