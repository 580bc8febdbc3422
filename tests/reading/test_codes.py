import numpy as np
import pytest
import zxingcpp
from PIL import Image
from reportlab.lib.utils import ImageReader

from invoice_assets.model.document_tables import OCR_LINES
from invoice_assets.reading.line_rows import line_rows, reading_from_rows
from tests.reading.pages import SIZE, TEXTS, invoice, invoice_and, pdf, picture, read, saved

TRANSFER = "BCD\n002\n1\nSCT\n\nHafenpapier Müller\nDE89370400440532013000\nEUR1184.50"
LEFT, BOTTOM, SIDE = 180, 50, 70


def modules(text):
    code = zxingcpp.create_barcode(text, zxingcpp.QRCode).to_image(add_quiet_zones=False)
    return np.asarray(code) < 128


def squares(text):
    step = SIDE / len(modules(text))
    return [(LEFT + x * step, BOTTOM + SIDE - (y + 1) * step, step, step) for y, x in np.argwhere(modules(text))]


def as_squares(canvas, text=TRANSFER):
    for square in squares(text):
        canvas.rect(*square, stroke=0, fill=1)


def as_one_path(canvas, text=TRANSFER):
    path = canvas.beginPath()
    for square in squares(text):
        path.rect(*square)
    canvas.drawPath(path, stroke=0, fill=1)


def as_strokes(canvas, text=TRANSFER):
    canvas.setLineWidth(squares(text)[0][2])
    canvas.lines([(x, y + side / 2, x + side, y + side / 2) for x, y, side, _ in squares(text)])


def as_image(canvas, text=TRANSFER):
    canvas.drawImage(ImageReader(Image.fromarray(~modules(text)).convert("L")), LEFT, BOTTOM, SIDE, SIDE)


def in_a_pasted_slip(canvas):
    slip = picture(as_one_path, scale=4).crop((600, 700, 1160, 1020))
    canvas.drawImage(ImageReader(slip), 150, 45, 140, 80)


def assert_has_the_code(page, unit=1.0):
    [code] = page.codes
    assert code.text == TRANSFER
    place = np.array([LEFT, SIZE[1] - BOTTOM - SIDE, LEFT + SIDE, SIZE[1] - BOTTOM])
    assert code.box == pytest.approx(place * unit, abs=3)
    assert [line.text for line in page.lines] == TEXTS


@pytest.mark.parametrize("draw", [as_squares, as_one_path, as_strokes, as_image, in_a_pasted_slip])
def test_a_code_is_found_however_it_is_drawn(draw):
    assert_has_the_code(*read(invoice_and(draw)).pages)


@pytest.mark.parametrize("draw", [as_one_path, as_image])
def test_a_code_as_dense_as_a_signed_one_is_decoded(draw):
    text = "eyJhbGciOiJSUzI1NiJ9" * 45
    [page] = read(invoice_and(lambda canvas: draw(canvas, text))).pages
    assert [code.text for code in page.codes] == [text]


def test_a_code_keeps_its_place_on_a_page_that_is_turned():
    def draw(canvas):
        canvas.transform(0, 1, -1, 0, SIZE[1], 0)
        invoice(canvas)
        as_squares(canvas)

    assert_has_the_code(*read(pdf(draw, size=SIZE[::-1])).pages)


def test_a_code_in_a_scan_keeps_its_place():
    scan = picture(lambda canvas: (invoice(canvas), as_one_path(canvas))).rotate(180)
    assert_has_the_code(*read(saved(scan, "JPEG")).pages, unit=2.0)


def test_a_code_that_is_covered_by_another_is_not_read():
    def draw(canvas):
        as_one_path(canvas, "https://example.com/the-one-beneath")
        as_image(canvas)

    assert_has_the_code(*read(invoice_and(draw)).pages)


def test_a_code_is_stored_as_a_row_without_text():
    reading = read(invoice_and(as_image))
    rows = OCR_LINES.from_rows(line_rows(reading)).to_pylist()
    assert [(row["text"], row["qr_code"]) for row in rows if row["source"] == "qr_code"] == [(None, TRANSFER)]
    assert_has_the_code(*reading_from_rows(rows).pages)
