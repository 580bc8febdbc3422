import io
import re
import string
from concurrent.futures import ThreadPoolExecutor

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.lib.colors import white as white_paper
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader

from tests.reading.pages import (
    SIZE,
    TEXTS,
    assert_boxes_fit,
    error,
    invoice,
    invoice_and,
    lines,
    pdf,
    picture,
    read,
    texts,
)

SECRET = (200, 90, "9,999.99")


def test_lines_are_split_at_columns_and_come_in_reading_order():
    data = pdf(invoice)
    [page] = read(data).pages
    assert [(line.text, line.source) for line in page.lines] == [(text, "text") for text in TEXTS]
    assert [word.text for word in page.lines[1].words] == ["Invoice", "number"]
    assert page.lines[2].box.left == pytest.approx(300, abs=0.5)
    assert_boxes_fit(data, page)


@settings(max_examples=60)
@given(
    words=st.lists(
        st.text(string.ascii_letters + string.digits + ".,-/'():", min_size=1, max_size=7), min_size=1, max_size=4
    ),
    font=st.sampled_from(["Helvetica", "Times-Roman", "Times-Italic", "Courier", "Helvetica-Bold"]),
    size=st.floats(5, 14),
    offset=st.floats(0, 1),
    grey=st.sampled_from([0, 0.4, 0.7]),
)
def test_no_visible_character_is_lost(words, font, size, offset, grey):
    def draw(canvas):
        canvas.setFont(font, size)
        canvas.setFillGray(grey)
        canvas.drawString(30 + offset, 90 + offset, " ".join(words))

    assert " ".join(words) in texts(invoice_and(draw))


def white(canvas):
    canvas.setFillGray(1)
    canvas.drawString(*SECRET)


def nearly_white(canvas):
    canvas.setFillGray(0.97)
    canvas.drawString(*SECRET)


def covered(canvas):
    canvas.drawString(*SECRET)
    canvas.setFillGray(1)
    canvas.rect(195, 85, 80, 20, stroke=0, fill=1)


def redacted(canvas):
    canvas.drawString(*SECRET)
    canvas.rect(195, 85, 80, 20, stroke=0, fill=1)


def clipped(canvas):
    path = canvas.beginPath()
    path.rect(0, 0, 10, 10)
    canvas.clipPath(path, stroke=0)
    canvas.drawString(*SECRET)


def invisible(canvas):
    canvas.drawString(*SECRET, mode=3)


def transparent(canvas):
    canvas.setFillAlpha(0)
    canvas.drawString(*SECRET)


def off_the_page(canvas):
    canvas.drawString(500, 90, SECRET[2])


def microscopic(canvas):
    canvas.setFontSize(1)
    canvas.drawString(*SECRET)


def white_in_a_form(canvas):
    canvas.beginForm("inner")
    white(canvas)
    canvas.endForm()
    canvas.doForm("inner")


def invisible_over_the_total(canvas):
    canvas.drawString(300, 40, SECRET[2], mode=3)


@pytest.mark.parametrize(
    "hide",
    [
        white,
        nearly_white,
        covered,
        redacted,
        clipped,
        invisible,
        transparent,
        off_the_page,
        microscopic,
        white_in_a_form,
        invisible_over_the_total,
    ],
)
def test_hidden_text_is_not_read(hide):
    assert texts(invoice_and(hide)) == TEXTS


def test_an_amount_printed_over_a_covered_one_replaces_it():
    def draw(canvas):
        covered(canvas)
        canvas.setFillGray(0)
        canvas.drawString(200, 90, "1,234.56")

    assert set(texts(invoice_and(draw))) == {*TEXTS, "1,234.56"}


@pytest.mark.parametrize("left", [200, 200.3, 200.6])
def test_one_covered_digit_is_left_out(left):
    def draw(canvas):
        canvas.drawString(left, 90, "8450.00")
        canvas.setFillGray(1)
        canvas.rect(left - 2, 85, 8.1, 20, stroke=0, fill=1)

    assert set(texts(invoice_and(draw))) == {*TEXTS, "450.00"}


def test_white_text_on_a_dark_band_is_read():
    def draw(canvas):
        canvas.rect(195, 85, 80, 20, stroke=0, fill=1)
        white(canvas)

    assert SECRET[2] in texts(invoice_and(draw))


def test_text_drawn_twice_for_boldness_is_read_once():
    assert texts(invoice_and(lambda canvas: canvas.drawString(300.3, 40, "1,184.50"))) == TEXTS


def test_letter_spaced_text_keeps_its_words():
    assert "TAX INVOICE" in texts(invoice_and(lambda canvas: canvas.drawString(30, 90, "TAX INVOICE", charSpace=3)))


@pytest.mark.parametrize("angle", [0, 35, 90])
def test_a_watermark_stays_out_of_the_rows(angle):
    def draw(canvas):
        canvas.translate(100, 125)
        canvas.rotate(angle)
        canvas.setFont("Helvetica", 50)
        canvas.setFillGray(0.8)
        canvas.drawString(0, 0, "COPY")

    assert sorted(
        texts(pdf(lambda canvas: (canvas.saveState(), draw(canvas), canvas.restoreState(), invoice(canvas))))
    ) == sorted([*TEXTS, "COPY"])


@pytest.mark.parametrize("ocr", ["auto", "always"])
def test_filled_form_fields_are_read(ocr):
    def draw(canvas):
        canvas.acroForm.textfield(name="total", value="3,440.26", x=300, y=80, width=90, height=20, borderWidth=0)
        canvas.acroForm.textfield(
            name="spare", value="7,777.77", x=150, y=80, width=90, height=20, annotationFlags="hidden"
        )

    found = texts(invoice_and(draw), ocr=ocr)
    assert "3,440.26" in found
    assert "7,777.77" not in found


def with_field(**options):
    return invoice_and(
        lambda canvas: canvas.acroForm.textfield(
            value="3,440.26", x=300, y=80, height=20, borderWidth=0, fillColor=white_paper, **options
        )
    )


def test_a_field_with_no_stored_appearance_is_read():
    assert "3,440.26" in texts(with_field().replace(b"/AP <<", b"/XX <<"))


def test_a_field_that_is_not_shown_on_screen_is_not_read():
    assert texts(with_field(annotationFlags=4 | 32)) == TEXTS


def test_a_field_on_a_turned_and_cropped_page_keeps_its_place():
    def change(document):
        document[0].set_rotation(90)
        document[0].set_cropbox(20, 20, 410, 290)

    data = resaved(with_field(), change)
    [page] = read(data).pages
    [field] = [line for line in page.lines if line.text == "3,440.26"]
    assert (page.view.width, field.box.left) == (390, pytest.approx(283, abs=4))
    assert_boxes_fit(data, page)


def with_font_map(mapping, draw=invoice, font=b"Helvetica"):
    """An invoice whose font tells the text layer other characters than it draws."""
    pairs = "".join(f"<{ord(shown):02x}> <{ord(told):04x}>\n" for shown, told in mapping.items())
    codes = "1 begincodespacerange <00> <ff> endcodespacerange"
    font_map = f"begincmap {codes} {len(mapping)} beginbfchar\n{pairs}endbfchar endcmap"
    stream = f"99 0 obj\n<< /Length {len(font_map)} >>\nstream\n{font_map}\nendstream\nendobj\n".encode()
    data = pdf(draw).replace(b"/BaseFont /" + font, b"/ToUnicode 99 0 R /BaseFont /" + font)
    return re.sub(rb"(?m)^xref$", lambda _: stream + b"xref", data)


@pytest.mark.parametrize(
    "mapping",
    [
        {letter: chr(ord(letter) + 3) for letter in string.ascii_letters},
        {letter: chr(0xE000 + ord(letter)) for letter in string.ascii_letters + string.digits},
        {"8": "3"},
        {"1": "7"},
    ],
    ids=["shifted", "private", "eight-as-three", "one-as-seven"],
)
def test_a_font_map_that_lies_is_replaced_by_ocr(mapping):
    data = with_font_map(mapping)
    with pypdfium2.PdfDocument(data) as document:
        assert not all(text in document[0].get_textpage().get_text_range() for text in TEXTS)
    assert [(line.text, line.source) for line in lines(data)] == [(text, "ocr") for text in TEXTS]


def test_only_the_lines_with_an_unmapped_digit_go_to_ocr():
    expected = [(text, "ocr" if "4" in text else "text") for text in TEXTS]
    assert [(line.text, line.source) for line in lines(with_font_map({"4": "\ue004"}))] == expected


@pytest.mark.parametrize("rotation", [0, 90])
def test_only_the_lines_in_a_broken_font_go_to_ocr(rotation):
    def draw(canvas):
        invoice(canvas)
        canvas.setFont("Times-Roman", 12)
        canvas.drawString(30, 90, "Paid by card")

    data = with_font_map({letter: chr(0xE000 + ord(letter)) for letter in "Paidbycr"}, draw, b"Times-Roman")
    [page] = read(resaved(data, lambda document: document[0].set_rotation(rotation))).pages
    assert [line.text for line in page.lines if line.source == "text"] == TEXTS
    [line] = [line for line in page.lines if line.source == "ocr"]
    assert (line.text, line.box) == ("Paid by card", pytest.approx((30, 201, 90, 213), abs=4))


def test_replacement_text_does_not_stand_in_for_what_is_drawn():
    def draw(canvas):
        canvas.addLiteral("/Span << /ActualText (9,999.99) >> BDC")
        canvas.drawString(200, 90, "12.00")
        canvas.addLiteral("EMC")

    assert set(texts(invoice_and(draw))) == {*TEXTS, "12.00"}


@pytest.mark.parametrize("is_behind", [False, True])
def test_a_scanners_own_text_layer_is_ignored(is_behind):
    def draw(canvas):
        canvas.drawString(300, 40, "7,784.50", mode=0 if is_behind else 3)
        canvas.drawImage(ImageReader(picture()), 0, 0, *SIZE)

    assert texts(pdf(draw)) == TEXTS


def test_a_page_of_text_and_a_logo_gives_both():
    logo = picture(lambda canvas: canvas.drawString(8, 8, "Tidewater Mills"), size=(100, 24), scale=4)
    data = invoice_and(lambda canvas: canvas.drawImage(ImageReader(logo), 30, 75, 150, 36))
    [page] = read(data).pages
    assert [line.text for line in page.lines if line.source == "text"] == TEXTS
    assert [line.text for line in page.lines if line.source == "ocr"] == ["Tidewater Mills"]
    assert_boxes_fit(data, page)


def test_each_page_has_the_words_of_its_own_stamp():
    def stamped(word):
        stamp = picture(lambda canvas: (canvas.setFillColor("red"), canvas.drawString(8, 8, word)), (50, 24), 6)
        return lambda canvas: (invoice(canvas), canvas.drawImage(ImageReader(stamp), 150, 60, 100, 48))

    words = ["PAID", "COPY", "PAID"]
    pages = read(pdf(*map(stamped, words))).pages
    assert [[line.text for line in page.lines if line.source == "ocr"] for page in pages] == [[word] for word in words]


def resaved(data, change):
    file = io.BytesIO()
    with pypdfium2.PdfDocument(data) as document:
        change(document)
        document.save(file)
    return file.getvalue()


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_turned_page_is_read_and_shown_upright(rotation):
    data = resaved(pdf(invoice), lambda document: document[0].set_rotation(rotation))
    [page] = read(data).pages
    assert [(line.text, line.source) for line in page.lines] == [(text, "text") for text in TEXTS]
    assert (page.view.width, page.view.height) == SIZE
    assert_boxes_fit(data, page)


def test_text_outside_the_crop_box_is_not_read():
    data = resaved(pdf(invoice), lambda document: document[0].set_cropbox(15, 100, 410, 290))
    [page] = read(data).pages
    assert [line.text for line in page.lines] == TEXTS[:-2]
    assert_boxes_fit(data, page)


def test_the_embedded_e_invoice_is_found_among_other_attachments():
    xml = b'<rsm:CrossIndustryInvoice xmlns:rsm="urn:example"/>'

    def attach(document):
        document.new_attachment("a-timesheet.xml").set_data(b"<hours/>")
        document.new_attachment("factur-x.xml").set_data(xml)

    content, timesheet = read(resaved(pdf(invoice), attach)).contents
    assert timesheet.aside
    assert (content.xml, len(content.pages)) == (xml, 1)


@pytest.mark.parametrize("junk", [b"\xef\xbb\xbf\r\n", b"<!-- served by a web shop -->" * 100])
def test_bytes_before_the_header_are_passed_over(junk):
    assert texts(junk + pdf(invoice)) == TEXTS


def test_only_a_password_for_opening_locks_a_pdf():
    assert texts(pdf(invoice, encrypt=StandardEncryption("", "owner", canCopy=0))) == TEXTS
    assert error(pdf(invoice, encrypt=StandardEncryption("user", "owner"))) == "The PDF is locked: it needs a password"


def test_threads_can_read_at_once():
    data = pdf(invoice, invoice)
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(texts, [data] * 24)) == [TEXTS * 2] * 24
