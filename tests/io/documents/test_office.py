import io
import shlex
import zipfile

import pytest
from helpers import import_or_skip, read_words, write_files

import tidytf
from tidytf._io.documents.office import microsoft, rich_text

import_or_skip("anydoc")
office_oxide = import_or_skip("office_oxide")

NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in [("o", "office"), ("t", "text"), ("s", "style")]
)


def make_zip(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def make_odt(body):
    styles = {
        "hidden": 't:display="none"',
        "raised": 's:text-position="super 58%"',
        "struck": 's:text-line-through-style="solid"',
    }
    definitions = "".join(
        f'<s:style s:name="{name}" s:family="text"><s:text-properties {value}/></s:style>'
        for name, value in styles.items()
    )
    content = (
        f"<o:document-content {NAMESPACES}><o:automatic-styles>{definitions}</o:automatic-styles>"
        f"<o:body><o:text>{body}</o:text></o:body></o:document-content>"
    )
    return make_zip({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def make_epub(body):
    return make_zip(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfiles><rootfile full-path="a.opf"/>'
            "</rootfiles></container>",
            "a.opf": '<package><manifest><item id="a" href="a.xhtml" '
            'media-type="application/xhtml+xml"/></manifest><spine><itemref idref="a"/></spine>'
            "</package>",
            "a.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>',
        }
    )


@pytest.fixture
def slides_path(tmp_path):
    writer = office_oxide.PptxWriter()
    for title in ("Fares", "Draft", "Routes"):
        writer.set_slide_title(writer.add_slide(), title)
    writer.save(str(path := tmp_path / "a.pptx"))
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = "ppt/slides/slide2.xml"
    members[name] = members[name].replace(b"<p:sld ", b'<p:sld show="0" ')
    path.write_bytes(make_zip(members))
    return path


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"a {\v b }{\deleted c }\v d \v0 e", "a e"),
        (r"{\strike a} re{\i do} 1{\i 2}", "a redo 12"),
        (r"4.5{\super 7} 1{\super st}", "4.5 7 1st"),
        (r"a{\footnote note} b{\header head}", "a b note"),
        (r"caf\'e9 a\\v b", "café a v b"),
        (r"a {\pict\bin3 \v } b", "a b"),
        (r'18{\field{\*\fldinst SYMBOL 45 \\f "Symbol" \\s 12}{\fldrslt\f3\fs24}}24', "18 24"),
    ],
)
def test_read_rtf_extracts_visible_text(tmp_path, body, expected):
    write_files(tmp_path, {"a.rtf": rf"{{\rtf1\ansi {body}\par}}"})
    assert read_words(tmp_path) == expected


def test_read_odt_extracts_visible_text(tmp_path):
    body = (
        '<t:p>4.5<t:span t:style-name="raised">7</t:span><t:span t:style-name="hidden">x</t:span>'
        '<t:note t:id="n"><t:note-body><t:p>note</t:p></t:note-body></t:note> '
        '<t:span t:style-name="struck">struck</t:span></t:p>'
        '<t:section t:display="none"><t:p>x</t:p></t:section>'
        "<t:list><t:list-item><t:p>item</t:p></t:list-item></t:list>"
    )
    write_files(tmp_path, {"a.odt": make_odt(body)})
    assert read_words(tmp_path) == "4.5 7 struck item note"


def test_read_epub_extracts_visible_text(tmp_path):
    body = (
        "<p>4.5<sup>7</sup> <s>struck</s> <ruby>学校<rt>がっこう</rt></ruby></p>"
        '<p style="display:none">x</p><table><tr><td>a</td><td><a href="#b">b</a></td></tr></table>'
    )
    write_files(tmp_path, {"a.epub": make_epub(body)})
    assert read_words(tmp_path) == "4.5 7 struck 学校 a b"


def test_read_slides_skips_hidden_slide(slides_path):
    assert tidytf.read_texts(slides_path)["text"].tolist() == ["Fares\n\nRoutes"]
    pages = tidytf.read_texts(slides_path, unit="page")
    assert pages[["page", "text"]].to_numpy().tolist() == [[1, "Fares"], [3, "Routes"]]


def test_read_doc_detects_format_from_content(tmp_path):
    document = import_or_skip("docx").Document()
    document.add_paragraph("Fares")
    document.save(tmp_path / "a.doc")
    write_files(tmp_path, {"b.doc": r"{\rtf1 Fares}", "c.doc": "<!DOCTYPE html>\n<html><p>Fares"})
    assert tidytf.read_texts(tmp_path)["text"].tolist() == ["Fares"] * 3


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.rtf", rb"{\rtf1 Far"),
        ("b.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)),
        ("b.odt", make_odt("<t:p>")),
        ("b.epub", make_epub("Fares")[:200]),
        ("b.pptx", make_zip({"a.txt": "Fares"})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_read_texts_applies_on_error_to_damaged_file(tmp_path, name, content):
    write_files(tmp_path, {"a.txt": "Fares", name: content})
    with pytest.raises(ValueError, match=f"{name}: it is damaged"):
        tidytf.read_texts(tmp_path)
    assert tidytf.read_texts(tmp_path, on_error="keep")["text"].isna().tolist() == [False, True]


def test_read_texts_rejects_oversized_package(tmp_path, slides_path, monkeypatch):
    for module in (microsoft, rich_text):
        monkeypatch.setattr(module, "MAX_XML_BYTES", 100)
    write_files(tmp_path, {"b.odt": make_odt(""), "c.epub": make_epub("")})
    problems = tidytf.read_texts(tmp_path, on_error="keep")["problem"]
    assert problems.str.contains("the limit is").tolist() == [True] * 3


def test_read_texts_rejects_part_with_too_many_elements(tmp_path):
    write_files(tmp_path, {"a.epub": make_epub("<a/>" * 2_000_000)})
    with pytest.raises(ValueError, match="has 2,000,002 elements"):
        tidytf.read_texts(tmp_path)


@pytest.mark.parametrize(("name", "target"), [("Ann's $notes.wpd", "docx"), ("a.key", "pptx")])
def test_read_texts_gives_conversion_command(tmp_path, name, target):
    write_files(tmp_path, {name: "x"})
    with pytest.raises(ValueError, match="LibreOffice") as error:
        tidytf.read_texts(tmp_path)
    assert "format=" not in str(error.value)
    command = shlex.split(str(error.value).partition("LibreOffice: ")[2])
    assert command == ["soffice", "--headless", "--convert-to", target, str(tmp_path / name)]
