"""Small documents drawn for the reading tests."""

import io

import numpy as np
import pypdfium2
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from invoice_assets.model.limits import Limits, ReadOptions
from invoice_assets.reading.document import read_document
from invoice_assets.reading.render import page_picture

SIZE = (420, 300)
ROWS = [
    (30, 265, "Harbour Paper Supplies Ltd"),
    (30, 240, "Invoice number"),
    (300, 240, "INV-20114"),
    (30, 215, "Date of issue"),
    (300, 215, "14 March 2026"),
    (30, 150, "Copy paper, box of five reams"),
    (300, 150, "1,100.00"),
    (30, 125, "Delivery to the warehouse"),
    (300, 125, "84.50"),
    (30, 40, "Total to pay"),
    (300, 40, "1,184.50"),
]
TEXTS = [text for _, _, text in ROWS]


def pdf(*pages, size=SIZE, **options):
    """Each page is a function that draws on the canvas."""
    file = io.BytesIO()
    canvas = Canvas(file, size, pageCompression=0, invariant=True, **options)
    for draw in pages:
        canvas.setFont("Helvetica", 11)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def invoice(canvas):
    for row in ROWS:
        canvas.drawString(*row)


def invoice_and(draw):
    return pdf(lambda canvas: (invoice(canvas), draw(canvas)))


def picture(draw=invoice, size=SIZE, scale=2.5):
    with pypdfium2.PdfDocument(pdf(draw, size=size)) as document:
        return document[0].render(scale=scale).to_pil().convert("RGB")


def saved(image, file_format="PNG", **options):
    file = io.BytesIO()
    image.save(file, file_format, **options)
    return file.getvalue()


def blank(size):
    return Image.new("L", size, 255)


def read(data, ocr="auto", **limits):
    return read_document(data, ReadOptions(ocr, Limits(**limits)))


def lines(data, **options):
    reading = read(data, **options)
    assert [content.error for content in reading.contents if content.error] == []
    return [line for page in reading.pages for line in page.lines]


def texts(data, **options):
    return [line.text for line in lines(data, **options)]


def error(data, **limits):
    [content] = read(data, **limits).contents
    return content.error


def assert_boxes_fit(data, page):
    """Every box holds ink, and the boxes hold nearly all the ink, on the page as it is shown to a user."""
    image = Image.open(io.BytesIO(page_picture(data, page.view, Limits(), 900)[0]))
    assert image.width == 900
    scale = image.width / page.view.width
    is_ink = np.asarray(image.convert("L")) < 110
    is_ink[:12] = is_ink[-12:] = is_ink[:, :12] = is_ink[:, -12:] = False
    unboxed = is_ink.copy()
    for line in page.lines:
        left, top, right, bottom = (round(side * scale) for side in line.box)
        assert is_ink[top:bottom, left:right].mean() > 0.03, line.text
        unboxed[top - 4 : bottom + 4, left - 6 : right + 6] = False
    assert unboxed.sum() < 0.02 * is_ink.sum()
