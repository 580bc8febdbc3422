"""Bytes in, positioned lines out, in this process."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from invoice_assets.model.limits import ReadOptions
from invoice_assets.model.pages import NO_ATTACHMENT, Content, Page, Reading
from invoice_assets.reading.attachments import files_in
from invoice_assets.reading.containers.parts import Part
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
    """Numbers the pages of one document, which run on through its attachments."""

    def __init__(self, options: ReadOptions, threads: int) -> None:
        self.options = options
        self.threads = threads
        self.page_count = 0

    def contents(self, data: bytes) -> tuple[Content, ...]:
        try:
            files = files_in(data, self.options.limits)
        except Exception as error:  # noqa: BLE001 - one document must not stop the others
            return (Content(error=_message(error)),)
        if all(file.aside for file in files):
            is_mail = file_type(data) in ("email", "msg")
            return (Content(error=NO_ATTACHMENT if is_mail else "The file holds nothing that could be an invoice"),)
        return tuple(map(self._content, files))

    def _content(self, file: Part) -> Content:
        try:
            content = Content(error=file.error, aside=file.aside) if file.error or file.aside else self._file(file)
        except Exception as error:  # noqa: BLE001 - nor one attachment
            content = Content(error=_message(error))
        if file.name and content.error:
            content = replace(content, error=f"Attachment {file.name}: {content.error}")
        return replace(content, name=file.name, position=file.position, is_message_text=file.is_message_text)

    def _file(self, file: Part) -> Content:
        match file.kind:
            case "xml":
                return Content(xml=file.data)
            case "pdf":
                content = self._pdf(file.data)
            case "image":
                content = self._image(file.data)
            case "word":
                return self._typeset(file)  # it may be blank but for a picture, which is read on its own
            case "html" | "text":
                content = self._typeset(file)
            case _:
                raise UnreadableError(_unknown_type_message(file.data))
        if content.xml is None and not any(page.lines for page in content.pages):
            return replace(content, error="The document is blank, or has no legible text")
        return content

    def _typeset(self, file: Part) -> Content:
        from invoice_assets.reading.typeset import typeset

        sheets = typeset(file, self.options.limits)
        numbers = self._page_numbers(len(sheets))
        return Content(tuple(sheet.page(number) for sheet, number in zip(sheets, numbers, strict=True)))

    def _pdf(self, data: bytes) -> Content:
        from invoice_assets.reading.pdf.embedded import own_einvoice
        from invoice_assets.reading.pdf.files import open_pdf
        from invoice_assets.reading.pdf.pages import page_job

        with open_pdf(data) as pdf:
            numbers = self._page_numbers(pdf.page_count)
            jobs = (page_job(pdf, index, number, self.options) for index, number in enumerate(numbers))
            return Content(self._pages(jobs, len(numbers)), own_einvoice(pdf, self.options.limits))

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


def _message(error: Exception) -> str:
    """Raises it again where the machine is at fault, and not the document."""
    if isinstance(error, ModelError | MemoryError | ImportError):
        raise error
    if isinstance(error, UnreadableError):
        return str(error)
    return f"The file could not be read ({type(error).__name__}: {error})"


def _unknown_type_message(data: bytes) -> str:
    if not data:
        return "The file is empty"
    if name := other_format(data):
        return f"The file is {name}, which is not read. Save the invoice as a PDF"
    return "The file is not a PDF, an image, an XML e-invoice, an e-mail, a ZIP archive, a web page or a Word file"
