import pytest
from helpers import import_or_skip, tokenize_text, tokenize_texts


def test_html_format_preserves_rendered_paragraph_breaks():
    page = """<title>T</title><style>p {}</style><!-- no --><p>One
        two</p><ul><li>x</li><li>y &lt; 3</li></ul><table><tr><td>a</td><td>b</td></tr></table>"""
    assert tokenize_text(page, "paragraphs", format="html") == ["t", "one two", "x y < 3", "a b"]


def test_html_format_preserves_deeply_nested_text():
    assert tokenize_text("<div>" * 5000 + "deep" + "</div>" * 5000 + "end", format="html") == [
        "deep",
        "end",
    ]


def test_xml_format_extracts_text_from_documents_and_fragments():
    document = '<?xml version="1.0" encoding="latin-1"?><r><a>é</a><b><![CDATA[x&y]]></b></r>'
    assert tokenize_texts([document, "<a>1</a><a>2</a>"], format="xml") == [
        ["é", "x", "y"],
        ["1", "2"],
    ]


def test_xml_format_rejects_external_entities(tmp_path):
    (tmp_path / "other.txt").write_text("elsewhere")
    entity = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]><r>&e;</r>'
    with pytest.raises(ValueError, match="row 0: this is not well-formed XML"):
        tokenize_text(entity, format="xml")


def test_latex_format_strips_commands_math_and_comments():
    import_or_skip("pylatexenc")
    text = r"""\documentclass{article}\usepackage{x}\section*{Caf\'e} \emph{Fares} % no
    rise $x^2$ \cite[p.~1]{ann} in \href{https://x.org}{May}\label{a}, 5\%."""
    assert tokenize_text(text, format="latex", to_lower=False) == [
        "Café",
        "Fares",
        "rise",
        "in",
        "May",
        "5",
    ]
