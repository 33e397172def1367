"""The PDFs in `files` are model-made for this project."""

import os
import re
import subprocess
import sys

import pytest
from helpers import TEST_DIRECTORY, get_rows, import_or_skip, read_words

import tidytf
from tidytf._cli import main
from tidytf._io.documents import scheduler
from tidytf._io.pdf import page_assembly, task_planning

import_or_skip("pypdfium2")

FILES = TEST_DIRECTORY / "files"
IMAGE = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
GLYPH_NUMBERS = "BT /Bare 12 Tf 50 400 Td <0037004b0048000300460052005800510046004c004f> Tj ET"
FONTS = """/Plain <</Type/Font /Subtype/Type1 /BaseFont/Helvetica>>
    /Bare <</Type/Font /Subtype/Type0 /BaseFont/X /Encoding/Identity-H /DescendantFonts [
    <</Type/Font /Subtype/CIDFontType2 /BaseFont/X>>]>>"""
RESOURCES = """/XObject<</Nested 999 0 R>>
    /ExtGState<</Translucent<</ca 0.4>> /Multiply<</BM/Multiply>>>>"""


def draw_text(height, text, left=50):
    return f"BT /Plain 12 Tf {left} {height} Td ({text}) Tj ET "


def write_pdf(path, *pages, box="/MediaBox[0 0 600 800]", annotations="", stream=("", "")):
    """Write one page per content stream in `pages`. `stream` is object 999: entries and data."""
    kids = " ".join(f"{3 + 2 * i} 0 R" for i in range(len(pages)))
    objects = [
        "<</Type/Catalog /Pages 2 0 R>>",
        f"<</Type/Pages /Count {len(pages)} /Kids[{kids}]>>",
    ]
    for page in pages:
        objects += [
            f"<</Type/Page /Parent 2 0 R {box} /Contents {len(objects) + 2} 0 R "
            f"/Annots[{annotations}] /Resources<</Font<<{FONTS}>> {RESOURCES}>>>>",
            f"<</Length {len(page)}>> stream\n{page}\nendstream",
        ]
    body = "".join(f"{i} 0 obj {text} endobj\n" for i, text in enumerate(objects, start=1))
    entries, data = stream
    body += f"999 0 obj <<{entries} /Length {len(data)}>> stream\n{data}\nendstream endobj\n"
    path.write_bytes(f"%PDF-1.4\n{body}trailer <</Root 1 0 R>>".encode())
    return path


@pytest.fixture(params=["in process", "in workers"], autouse=True)
def _set_execution_mode(request, monkeypatch):
    if request.param == "in workers":
        monkeypatch.setattr(task_planning, "SHARD_BYTES", 10)
        monkeypatch.setattr(scheduler, "_get_min_parallel_bytes", lambda *_: 10)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("form.pdf", "your comment the night bus is unsafe"),
        ("locked-for-editing.pdf", "fares rise in may"),
        ("choices.pdf", "q1 strongly agree q2 bus tram q3 q4 plain"),
        ("copied-form.pdf", "q1 strongly agree q2 bus tram q3 q4 plain"),
        ("typewriter.pdf", "your view typed answer"),
        ("hyphen.pdf", "the council approved the transport budget"),
        ("hebrew.pdf", "המחירים עלו 15 פעמים השנה"),
    ],
)
def test_read_pdf_extracts_visible_text_and_form_fields(capfd, name, expected):
    assert read_words(FILES / name) == expected
    assert capfd.readouterr() == ("", "")


def test_read_pdf_joins_cells_and_dehyphenates(tmp_path):
    lines = ["A long-term, anti-", "French and long-", "term trans-", "port bud-"]
    first = "".join(draw_text(700 - 14 * i, line) for i, line in enumerate(lines))
    path = write_pdf(
        tmp_path / "a.pdf", first, draw_text(700, "get for") + draw_text(700, "May", left=120)
    )
    assert get_rows(tidytf.read_texts(path, unit="page")[["page", "text"]]) == [
        (1, "A long-term, anti-French and long-term transport budget"),
        (2, "for May"),
    ]


def test_drop_headers_footers_preserves_body_text(tmp_path):
    words = ["Fares rose by 5.", "Pools open.", "Trams", "12"]
    pages = [
        draw_text(780, "Minutes")
        + draw_text(750, text)
        + draw_text(400, "Agreed.")
        + draw_text(30, f"Page {i + 7} of 99")
        for i, text in enumerate(words)
    ]
    frame = tidytf.read_texts(
        write_pdf(tmp_path / "a.pdf", *pages), unit="page", drop_boilerplate=True
    )
    assert frame["text"].tolist() == [f"{text}\nAgreed." for text in words]


@pytest.mark.parametrize(("page", "problem"), [(IMAGE, "a picture"), (GLYPH_NUMBERS, "no letters")])
def test_read_pdf_reports_unreadable_pages(tmp_path, page, problem):
    with pytest.raises(ValueError, match="a.pdf: .*a scan. Run OCR"):
        tidytf.read_texts(write_pdf(tmp_path / "a.pdf", page))
    path = write_pdf(tmp_path / "b.pdf", draw_text(700, "Fares"), page)
    with pytest.warns(UserWarning, match=f"b.pdf: .*{problem} on page 2"):
        assert read_words(path) == "fares"
    (tmp_path / "c.pdf").write_text("not a PDF")
    frame = tidytf.read_texts(tmp_path, on_error="keep", unit="page")
    assert frame["problem"].notna().tolist() == [True, False, True, True]


def test_read_pdf_warns_about_stamped_scan(tmp_path):
    with pytest.warns(UserWarning, match="a picture on page 1"):
        assert (
            read_words(write_pdf(tmp_path / "a.pdf", IMAGE + " " + draw_text(20, "Exhibit 7")))
            == "exhibit 7"
        )


def test_to_logical_order_preserves_numbers_and_latin_words():
    from tidytf._io.pdf.pdfium.bidi import _to_logical_order

    assert (
        _to_logical_order([*"1,500 20 Tel Aviv", *"לפי הדוח "[::-1]])
        == "לפי הדוח Tel Aviv 20 1,500"
    )
    assert (
        _to_logical_order([*"He said ", *"שלום לכם"[::-1], *" to us"]) == "He said שלום לכם to us"
    )


def run_script(directory, script):
    write_pdf(directory / "a.pdf", *[draw_text(700, "Fares")] * 50)
    start = "tidytf._io.documents.scheduler."
    start += f"_get_min_parallel_bytes = lambda *_: {task_planning.SHARD_BYTES}"
    (directory / "script.py").write_text(f"import tidytf\n{start}\n{script}")
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(directory), *sys.path])}
    command = [sys.executable, "script.py"]
    return subprocess.check_output(command, cwd=directory, env=env, text=True, timeout=100).split()


def test_read_pdf_tolerates_missing_main_guard_and_startup_output(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('hello')")
    output = run_script(tmp_path, "print(tidytf.read_texts('a.pdf')['text'][0].count('Fares'))")
    assert "".join(output).replace("hello", "") == "50"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_read_pdf_works_in_fork_during_concurrent_read(tmp_path):
    script = """
import os, threading
def count_fares():
    return tidytf.read_texts('a.pdf')['text'][0].count('Fares')
count_fares()
stop = threading.Event()
thread = threading.Thread(target=lambda: [count_fares() for _ in iter(stop.is_set, True)])
thread.start()
for _ in range(5):
    if not (child := os.fork()):
        os._exit(count_fares())
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
stop.set()
"""
    assert run_script(tmp_path, script) == ["50"] * 5


def draw_lines(*texts):
    return "".join(draw_text(700 - 14 * i, line) for i, line in enumerate(texts))


ROTATION = "0 1 -1 0 800 0 cm "
SUPERSCRIPT = (
    "BT /Plain 12 Tf 50 400 Td ({}) Tj /Plain 7 Tf 4 Ts ({}) Tj /Plain 12 Tf 0 Ts ({}) Tj ET"
)


@pytest.mark.parametrize(
    ("page", "box", "expected"),
    [
        (draw_text(400, "left") + draw_text(400, "right", 650), "[600 0 1200 800]", "right"),
        (
            draw_text(400, "left") + draw_text(400, "right", 650),
            "[0 0 1200 800]/CropBox[0 0 600 800]",
            "left",
        ),
        (
            draw_lines("one a", "two b", "three c"),
            "[0 0 600 800]/Rotate 90",
            "one a\ntwo b\nthree c",
        ),
        (
            draw_lines("one a", "two b", "three c"),
            "[0 0 600 800]/Rotate 180",
            "one a\ntwo b\nthree c",
        ),
        (ROTATION + draw_lines("one a", "two b"), "[0 0 800 800]", "one a\ntwo b"),
        (
            draw_lines("COVID-", "19 in US-", "based TRANS-", "PORT"),
            "",
            "COVID-19 in US-based TRANSPORT",
        ),
        (SUPERSCRIPT.format("by 4.5", "17", ", or"), "", "by 4.5 17, or"),
        (SUPERSCRIPT.format("", "7", "See"), "", "7 See"),
        (SUPERSCRIPT.format("the 1", "st", " time"), "", "the 1st time"),
    ],
)
def test_read_pdf_handles_cropping_rotation_and_superscripts(tmp_path, page, box, expected):
    path = write_pdf(tmp_path / "a.pdf", page, box=f"/MediaBox{box or '[0 0 600 800]'}")
    assert tidytf.read_texts(path)["text"][0] == expected


BILL = ["The board may grant a public", "health waiver to any trans-", "port district."] * 4


def draw_numbered_lines(texts, step=1):
    return "".join(
        draw_text(700 - 24 * n, n, 40) * (n % step == 0) + draw_text(700 - 24 * n, text, 72)
        for n, text in enumerate(texts, start=1)
    )


@pytest.mark.parametrize(
    "page",
    [
        draw_numbered_lines(BILL),
        draw_numbered_lines(BILL * 2, 5),
        draw_numbered_lines([""] * 12) + draw_lines(*BILL),
    ],
    ids=["each", "every fifth", "drawn apart"],
)
def test_drop_line_numbers_strips_numbered_prose(tmp_path, page):
    path = write_pdf(tmp_path / "a.pdf", page)
    assert set(read_words(path).split()) == set(
        "the board may grant a public health waiver to any transport district".split()
    )
    assert "10" in read_words(path, drop_boilerplate=False)


def test_drop_line_numbers_preserves_numbered_list(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", draw_numbered_lines(["Bus fares rise in May"] * 12))
    assert "12 bus" in read_words(path)


def test_read_pdf_suggests_ocr_command_for_scan(tmp_path):
    strips = " ".join(IMAGE.replace("800 0 0", f"200 0 {200 * i}") for i in range(4))
    path = write_pdf(tmp_path / "a b.pdf", strips + " " + draw_text(20, "Exhibit 7"))
    paths = "'.*a b.pdf' '.*a b-ocr.pdf'".replace("'", '"' if sys.platform == "win32" else "'")
    with pytest.warns(UserWarning, match=f"ocrmypdf --redo-ocr {paths}"):
        tidytf.read_texts(path)
    with pytest.warns(UserWarning, match="a picture on page 1"):
        tidytf.read_texts(FILES / "stamped-scan.pdf")


def test_read_pdf_extracts_portfolio_attachments(tmp_path):
    with import_or_skip("pypdfium2").PdfDocument(
        write_pdf(tmp_path / "cover", draw_text(700, "Open me"))
    ) as cover:
        cover.new_attachment("a.pdf").set_data(
            write_pdf(tmp_path / "a", draw_text(700, "Fares")).read_bytes()
        )
        cover.save(path := tmp_path / "all.pdf")
    with pytest.warns(UserWarning, match="1 attachment"):
        tidytf.read_texts(path)
    assert tidytf.read_texts(path, attachments=True)["text"].tolist() == ["Open me", "Fares"]


@pytest.mark.parametrize(
    ("name", "is_windows", "expected"),
    [
        ("a b.pdf", False, "'a b.pdf' 'a b-ocr.pdf'"),
        ("a b.pdf", True, '"a b.pdf" "a b-ocr.pdf"'),
        ("Q&A.pdf", True, '"Q&A.pdf" "Q&A-ocr.pdf"'),
        ("-a.pdf", True, '"./-a.pdf" "./-a-ocr.pdf"'),
        ("US$5.pdf", True, "INPUT.pdf OUTPUT.pdf"),
        ("5% or 6%.pdf", True, "INPUT.pdf OUTPUT.pdf"),
    ],
)
def test_ocr_hint_quotes_paths_for_platform(tmp_path, monkeypatch, name, is_windows, expected):
    monkeypatch.setattr(page_assembly, "_IS_WINDOWS", is_windows)
    write_pdf(tmp_path / name, IMAGE)
    monkeypatch.chdir(tmp_path)
    problem = tidytf.read_texts(name, on_error="keep")["problem"][0]
    assert problem.endswith(f"ocrmypdf --redo-ocr {expected}")


SENTENCE = draw_text(700, "The witness is Jane Doe today")
BOX = "128 696 55 16 re "  # over "Jane Doe"
BLACK_IMAGE = "q 55 0 0 16 128 696 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 00> EI Q "
OCR_LAYER = f"q 3 Tr {SENTENCE} Q "
SQUARE = "<</Subtype/Square /Rect[128 696 183 712] /IC[0 0 0] {}>>"
HIGHLIGHT = (
    "<</Subtype/Highlight /Rect[128 696 183 712] /C[{}] "
    "/QuadPoints[128 712 183 712 128 696 183 696]>>"
)
SOFT_HYPHEN_MAP = "1 beginbfchar <2D> <00AD> endbfchar"
FORM = "/Subtype/Form /BBox[0 0 600 800]"


@pytest.mark.parametrize(
    ("page", "options"),
    [
        pytest.param(SENTENCE + BOX + "f", {}, id="black box"),
        pytest.param(SENTENCE + BOX + "1 g f", {}, id="white box"),
        pytest.param(BOX + "f " + SENTENCE, {}, id="black on black"),
        pytest.param(f"q 0 0 0 1 k {BOX} f Q {SENTENCE}", {}, id="black on CMYK black"),
        pytest.param(SENTENCE + "16 w 128 704 m 183 704 l S", {}, id="wide stroke"),
        pytest.param(SENTENCE + BLACK_IMAGE, {}, id="image"),
        pytest.param(BLACK_IMAGE + SENTENCE, {}, id="black on image"),
        pytest.param(f"{IMAGE} {OCR_LAYER} {BOX} f", {}, id="box on OCR layer"),
        pytest.param(f"{SENTENCE} {IMAGE} {BOX} f", {}, id="box on text under scan"),
        pytest.param(SENTENCE, {"annotations": SQUARE.format("")}, id="square annotation"),
        pytest.param(SENTENCE, {"annotations": HIGHLIGHT.format("0 0 0")}, id="black highlight"),
        pytest.param(
            SENTENCE + "1 0 0 1 100 600 cm /Nested Do",
            {"stream": (FORM, "28 96 55 16 re f")},
            id="box in form XObject",
        ),
        pytest.param(
            ROTATION + SENTENCE + BOX + "f",
            {"box": "/MediaBox[0 0 800 800] /CropBox[20 30 700 750] /Rotate 90"},
            id="rotated and cropped",
        ),
    ],
)
def test_read_pdf_omits_text_under_opaque_box(tmp_path, page, options):
    path = write_pdf(tmp_path / "a.pdf", page, **options)
    with pytest.warns(UserWarning, match="a.pdf: .*opaque box on page 1"):
        assert tidytf.read_texts(path)["text"][0] == "The witness is today"


@pytest.mark.parametrize(
    ("page", "annotations"),
    [
        pytest.param(f"0.8 g {BOX} f 0 g {SENTENCE}", "", id="table shading"),
        pytest.param(f"0 690 600 30 re f 1 g {SENTENCE}", "", id="white on banner"),
        pytest.param(f"{SENTENCE} /Translucent gs {BOX} f", "", id="translucent overlay"),
        pytest.param(f"{SENTENCE} /Multiply gs 1 1 0 rg {BOX} f", "", id="blended overlay"),
        pytest.param(f"{SENTENCE} 0 0 9 9 re W n {BOX} f", "", id="clipped box"),
        pytest.param(f"{SENTENCE} 40 690 300 30 re 42 692 296 26 re f*", "", id="frame"),
        pytest.param(f"{SENTENCE} 128 703 55 1 re f", "", id="strikethrough"),
        pytest.param(f"{SENTENCE} 137 696 7 16 re f", "", id="one letter covered"),
        pytest.param(f"{SENTENCE} q 1 g 0 690 600 30 re f Q {SENTENCE}", "", id="drawn again"),
        pytest.param(SENTENCE, HIGHLIGHT.format("1 1 0"), id="yellow highlight"),
        pytest.param(SENTENCE, SQUARE.format("/F 2"), id="hidden annotation"),
        pytest.param(f"{IMAGE} {OCR_LAYER}", "", id="OCR layer"),
        pytest.param(f"{SENTENCE} {IMAGE}", "", id="text under scan"),
    ],
)
def test_read_pdf_retains_visible_text_and_ocr_layer(tmp_path, page, annotations):
    path = write_pdf(tmp_path / "a.pdf", page, annotations=annotations)
    frame = tidytf.read_texts(path, on_error="keep")
    assert frame["text"][0] == "The witness is Jane Doe today"
    assert "opaque" not in str(frame["problem"][0])


def test_read_pdf_retains_label_on_opaque_box(tmp_path):
    page = f"{SENTENCE} {BOX} f 1 g {draw_text(700, 'Exempt', 135)}"
    with pytest.warns(UserWarning, match="opaque box"):
        assert read_words(write_pdf(tmp_path / "a.pdf", page)) == "the witness is today exempt"


@pytest.mark.parametrize("drop_boilerplate", [False, True])
def test_read_pdf_reports_fully_covered_page(tmp_path, drop_boilerplate):
    path = write_pdf(tmp_path / "a.pdf", "", SENTENCE + "0 0 600 800 re f")
    with pytest.warns(UserWarning, match="empty"):
        frame = tidytf.read_texts(
            path, unit="page", on_error="keep", drop_boilerplate=drop_boilerplate
        )
    assert frame["text"].tolist() == ["", ""]
    assert frame["problem"].isna()[0]
    assert "opaque box on page 2" in frame["problem"][1]


@pytest.mark.parametrize(
    ("operators", "expected"),
    [
        ("(Th) Tj 3 Tc [(eh) 250] TJ 0 Tc (arbour) Tj", "The harbour"),
        ("3 Tc [(H) 250 (i) 250 (g) 250 (hd) 250 (u) 250 (e) 250 (s)] TJ", "High dues"),
        ("(Harbour) Tj [-120 (dues)] TJ", "Harbour dues"),
        ("3 Tc (HARBOURS) Tj", "HARBOURS"),
    ],
)
def test_read_pdf_splits_words_at_uneven_character_spacing(tmp_path, operators, expected):
    path = write_pdf(tmp_path / "a.pdf", f"BT /Plain 12 Tf 50 700 Td {operators} ET")
    assert tidytf.read_texts(path)["text"][0] == expected


def test_read_pdf_retains_hyphen_before_capitalized_word(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", draw_lines("Die US-", "Regierung tagt"))
    assert tidytf.read_texts(path)["text"][0] == "Die US-Regierung tagt"


def test_read_pdf_converts_drawn_soft_hyphen(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", draw_text(700, "long-term"), stream=("", SOFT_HYPHEN_MAP))
    path.write_bytes(path.read_bytes().replace(b"/Helvetica", b"/Helvetica /ToUnicode 999 0 R"))
    assert tidytf.read_texts(path)["text"][0] == "long-term"


@pytest.mark.parametrize(
    ("overlay", "is_watermark"),
    [
        ("BT /Plain 60 Tf .7 .7 -.7 .7 150 300 Tm (DRAFT) Tj ET", True),
        ("0.8 g BT /Plain 60 Tf 50 380 Td (DRAFT) Tj ET", True),
        ("/Translucent gs BT /Plain 60 Tf 50 380 Td (DRAFT) Tj ET", True),
        (".7 .7 -.7 .7 150 300 cm 5 0 0 5 -250 -1500 cm /Nested Do", True),
        ("0.8 g BT /Plain 60 Tf 50 500 Td (DRAFT) Tj ET", False),
        ("BT /Plain 9 Tf .7 .7 -.7 .7 150 300 Tm (DRAFT) Tj ET", False),
    ],
    ids=["diagonal", "pale", "translucent", "form XObject", "pale heading", "axis label"],
)
def test_drop_boilerplate_removes_watermarks(tmp_path, overlay, is_watermark):
    page = draw_text(400, "Fares rise in May") + overlay
    path = write_pdf(tmp_path / "a.pdf", page, stream=(FORM, draw_text(300, "DRAFT")))
    assert "draft" in read_words(path)
    expected = "fares rise in may" + ("" if is_watermark else " draft")
    assert read_words(path, drop_boilerplate=True) == expected


def test_read_pdf_extracts_attachment_annotations(tmp_path):
    annotation = "<</Subtype/FileAttachment /Rect[0 0 9 9] /FS<</F(a.txt) /EF<</F 999 0 R>>>>>>"
    path = write_pdf(
        tmp_path / "a.pdf", draw_text(700, "Cover"), annotations=annotation, stream=("", "Fares")
    )
    with pytest.warns(UserWarning, match="1 attachment"):
        tidytf.read_texts(path)
    assert tidytf.read_texts(path, attachments=True)["text"].tolist() == ["Cover", "Fares"]


@pytest.mark.parametrize("unit", ["file", "page"])
def test_cli_report_of_pdfs_groups_by_file_and_cites_page(tmp_path, unit):
    import_or_skip("jinja2")
    (directory := tmp_path / "minutes").mkdir()
    pages = [draw_text(700, text) for text in ("Caf\\351 news", "Other news", "The tram runs")]
    write_pdf(directory / "may.pdf", *pages)
    write_pdf(directory / "june.pdf", draw_text(700, "The bus runs"))
    assert main([str(directory), "--unit", unit, "--report", str(tmp_path / "r.html")]) == 0
    page = re.sub("</?bdi>", "", (tmp_path / "r.html").read_text("utf-8"))
    assert "in 2 groups by name" in page
    citations = dict(re.findall("<mark>(.*?)</mark>.*?<cite>(.*?)</cite>", page))
    assert (citations["tram"], citations["Other"]) == ("may, page 3", "may, page 2")
    assert citations["bus"] == "june, page 1"
