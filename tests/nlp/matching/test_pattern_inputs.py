"""Tables, spreadsheet spellings, lists in one string, paths and acronyms as patterns."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from helpers import get_rows, tokenize_text

import tidytf

LEXICON = {"word": ["good", None, "fine ", "bad"], "tone": ["up", None, "up ", "down"]}


def count_labels(text, patterns, **options):
    counts = tidytf.count_matches(pd.DataFrame({"text": [text]}), "l", "text", patterns, **options)
    return dict(get_rows(counts[["l", "n"]]))


def find_keywords(text, pattern, **options):
    return tidytf.kwic(pd.DataFrame({"text": [text]}), "text", pattern, **options).keyword.tolist()


def create_polars_table(columns):
    return pytest.importorskip("polars").DataFrame(columns)


@pytest.mark.parametrize("create_table", [pd.DataFrame, pa.table, create_polars_table])
@pytest.mark.parametrize("names", [("word", "tone"), ("pattern", "label")])
def test_count_matches_keeps_table_labels(create_table, names):
    table = create_table(dict(zip(names, LEXICON.values(), strict=True)))
    assert count_labels("good fine bad", table) == {"up": 2, "down": 1}


def test_count_matches_converts_numeric_labels():
    table = pd.DataFrame({"value": [2, -3], "word": ["good", "bad"]})
    assert count_labels("good good bad", table) == {"2": 2, "-3": 1}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"theme": ["a"], "term": ["bus"]}, "'label' and 'pattern'"),
        ({"word": ["bus"], "tone": ["up"], "source": ["x"]}, "exactly one other"),
        ({"label": ["a", None], "pattern": ["bus", "tram"]}, "'tram' has no label"),
    ],
)
def test_count_matches_rejects_ambiguous_table(columns, message):
    with pytest.raises(ValueError, match=message):
        count_labels("bus", pd.DataFrame(columns))


@pytest.mark.parametrize("prefix", [" -", "\u2013", "\u2014 ", "\u2212", "'-", "\xa0\u2019\u2013"])
def test_count_matches_accepts_exception_spellings(prefix):
    patterns = {"a": ["security ", f"{prefix}social security\t"]}
    assert count_labels("social security, border security", patterns) == {"a": 1}


@pytest.mark.parametrize("entry", ["a, b", "tax*,bus", "a; b", "2019, 2020", "covid-19,flu"])
def test_count_matches_rejects_list_in_string(entry):
    with pytest.raises(ValueError, match="list in one string.*backslash"):
        count_labels("a", {"label": [entry]})


@pytest.mark.parametrize("path", ["lists/themes.csv", "themes.XLSX", "~/themes", Path("themes")])
def test_count_matches_rejects_path(path):
    with pytest.raises(ValueError, match="file's path.*read_table"):
        count_labels("a", path)


@pytest.mark.parametrize("text", ["$100,000", "and/or", "9/11", "24/7", "bbc.com", "'tis", "f**k"])
def test_count_matches_accepts_symbols(text):
    assert count_labels(f"A fork, tis {text} here", text) == {text: 1}


def test_count_matches_accepts_escaped_comma_and_file_name_in_list():
    counts = count_labels("Paris, Texas has robots.txt", [r"paris\, texas", "robots.txt"])
    assert counts == {"paris, texas": 1, "robots.txt": 1}


def test_kwic_leaves_regular_expression_unedited():
    assert find_keywords("a, b", "a, b", regex=True) == ["a, b"]


def test_count_matches_rejects_url_with_strip_url():
    url = "https://example.org/a"
    assert count_labels(f"See {url}", url) == {url: 1}
    with pytest.raises(ValueError, match="strip_url=False"):
        count_labels(f"See {url}", url, strip_url=True)


@pytest.mark.parametrize(
    ("text", "pattern", "expected"),
    [
        ("The F.B.I. and the FBI's men", "FBI", ["F.B.I", "FBI's"]),
        ("The F.B.I. is the FBI.", "F.B.I.", ["F.B.I.", "FBI"]),
        (
            "F.B.I. agents, FBI agents, the FBI. Agents",
            "F.B.I. agents",
            ["F.B.I. agents", "FBI agents"],
        ),
        ("Join us in the US or the U.S. JOIN US", "U.S.", ["US", "U.S."]),
        ("Join us in the U.S.", "us", ["us"]),
        ("I am up at 9 a.m. or 9 A.M.", "am", ["am"]),
        ("I am up, I AM up at 9 a.m.", "a.m.", ["a.m."]),
        ("It is I.T., so DO IT", "I.T.", ["I.T."]),
        ("The PM spoke at 3 p.m.", "PM", ["PM"]),
        ("We dare to", "D.A.R.E.", []),
    ],
)
def test_kwic_matches_acronyms(text, pattern, expected):
    assert find_keywords(text, pattern) == expected


def test_term_trends_matches_acronyms():
    table = pd.DataFrame({"year": 2020, "word": ["fbi", "f.b.i", "us", "u.s"]})
    assert table.tidytf.term_trends("word", "year", terms=["FBI", "U.S."]).n.tolist() == [2, 1]
    with pytest.raises(ValueError, match="'fbi' may be another word"):
        table.tidytf.term_trends("word", "year", terms="F.B.I.")


def test_term_trends_rejects_phrase_of_separate_terms():
    table = pd.DataFrame(
        {"year": 2020, "word": tokenize_text("New York bus fare", keep="new york")}
    )
    with pytest.raises(ValueError, match="separate term"):
        table.tidytf.term_trends("word", "year", terms="bus fare")
