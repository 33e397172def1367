import zipfile

import pytest
from helpers import import_or_skip, read_words

import tidytf

TRANSITIONAL = "http://schemas.openxmlformats.org/{}/2006/{}"
STRICT = "http://purl.oclc.org/ooxml/{}/{}"
DANGLING_RELATIONSHIP = ("image", "../NULL")


def make_run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def make_note(note_type, number, text):
    return f'<w:{note_type} w:id="{number}"><w:p>{make_run(text)}</w:p></w:{note_type}>'


def write_docx(path, paragraph, dialect):
    """Write a DOCX with `paragraph`, plus notes, styles and an altChunk that it can reference."""
    link = dialect.format("officeDocument", "relationships")
    namespaces = f'xmlns:w="{dialect.format("wordprocessingml", "main")}" xmlns:r="{link}"'
    parts = {
        "document": f"<w:body><w:p>{paragraph}</w:p></w:body>",
        "footnotes": make_note("footnote", 1, "foot") + make_note("footnote", 2, "unused"),
        "endnotes": make_note("endnote", 1, "end"),
        "styles": '<w:style w:styleId="a"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="b"><w:basedOn w:val="a"/></w:style>',
    }

    def make_relationships(targets):
        elements = (f'<Relationship Id="{k}" Type="{link}/{k}" Target="{v}"/>' for k, v in targets)
        namespace = TRANSITIONAL.format("package", "relationships")
        return f'<Relationships xmlns="{namespace}">{"".join(elements)}</Relationships>'

    content_types = {"xml": "application/xml", "htm": "text/html"}
    types = "".join(
        f'<Default Extension="{k}" ContentType="{v}"/>' for k, v in content_types.items()
    )
    with zipfile.ZipFile(path, "w") as archive:
        namespace = TRANSITIONAL.format("package", "content-types")
        archive.writestr("[Content_Types].xml", f'<Types xmlns="{namespace}">{types}</Types>')
        archive.writestr(
            "_rels/.rels", make_relationships([("officeDocument", "word/document.xml")])
        )
        related = [
            *((name, f"{name}.xml") for name in [*parts][1:]),
            ("chunk", "a.htm"),
            DANGLING_RELATIONSHIP,
        ]
        archive.writestr("word/_rels/document.xml.rels", make_relationships(related))
        archive.writestr("word/a.htm", "<p>embedded")
        for name, xml in parts.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {namespaces}>{xml}</w:{name}>")
    return path


PLACEHOLDER = (
    f"<w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{make_run('Click here')}</w:sdtContent>"
)
RUBY = f"<w:rt>{make_run('がっこう')}</w:rt><w:rubyBase>{make_run('学校')}</w:rubyBase>"
CITED = '<w:r><w:endnoteReference w:id="1"/><w:footnoteReference w:id="1"/></w:r>'
CHOICE = '<w:result w:val="1"/><w:listEntry w:val="yes"/><w:listEntry w:val="no"/>'
PARAGRAPHS = {
    "dropdown": (f"<w:r><w:ffData><w:ddList>{CHOICE}</w:ddList></w:ffData></w:r>", "no"),
    "note mark": (make_run("4.5") + make_run("7", '<w:vertAlign w:val="superscript"/>'), "4.5 7"),
    "ordinal": (make_run("1") + make_run("st", '<w:vertAlign w:val="superscript"/>'), "1st"),
    "breaks": (make_run("a") + '<w:r><w:br w:type="column"/></w:r>' + make_run("b"), "a b"),
    "hidden": (
        make_run("a ") + make_run("b ", "<w:vanish/>") + make_run("c", '<w:vanish w:val="0"/>'),
        "a c",
    ),
    "hidden by style": (make_run("a ") + make_run("b", '<w:rStyle w:val="b"/>'), "a"),
    "placeholder": (make_run("a ") + f"<w:sdt>{PLACEHOLDER}</w:sdt>", "a"),
    "deleted": (
        make_run("re") + "<w:del><w:r><w:noBreakHyphen/></w:r></w:del>" + make_run("do"),
        "redo",
    ),
    "ruby": (f"<w:r><w:ruby>{RUBY}</w:ruby></w:r>", "学校"),
    "notes": (make_run("a") + CITED + make_run(" b"), "a b end foot"),
    "chunk": (
        make_run("a") + '</w:p><w:altChunk r:id="chunk"/><w:p>' + make_run("b"),
        "a embedded b",
    ),
}


@pytest.mark.parametrize("dialect", [TRANSITIONAL, STRICT], ids=["transitional", "strict"])
@pytest.mark.parametrize("name", PARAGRAPHS)
def test_read_docx_extracts_visible_text(tmp_path, name, dialect):
    paragraph, expected = PARAGRAPHS[name]
    assert read_words(write_docx(tmp_path / "a.docx", paragraph, dialect)) == expected


def test_read_docx_extracts_table_cells(tmp_path):
    document = import_or_skip("docx").Document()
    document.add_paragraph("Fares ").add_run("rise")
    document.add_table(1, 1).cell(0, 0).text = "in a cell"
    document.save(tmp_path / "a.docx")
    assert tidytf.read_texts(tmp_path)["text"].tolist() == ["Fares rise\n\nin a cell"]


def test_read_docx_decodes_emoji_symbol(tmp_path):
    path = write_docx(
        tmp_path / "a.docx",
        make_run("great") + '<w:r><w:symEx w:char="1F60A"/></w:r>',
        TRANSITIONAL,
    )
    assert tidytf.read_texts(path)["text"][0] == "great😊"


@pytest.mark.parametrize(
    ("font", "code", "expected"),
    [
        ("Symbol", "F02D", "–"),
        ("Symbol", "F06D", "μ"),
        ("Symbol", "00B1", "±"),
        ("Wingdings", "F0E0", " "),
        ("Arial", "2014", "—"),
    ],
)
def test_read_docx_decodes_symbol(tmp_path, font, code, expected):
    symbol = f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'
    path = write_docx(tmp_path / "a.docx", make_run("18") + symbol + make_run("24"), TRANSITIONAL)
    assert tidytf.read_texts(path)["text"][0] == f"18{expected}24"
