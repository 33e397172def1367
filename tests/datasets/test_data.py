import pandas as pd
import pytest
from helpers import get_rows

import tidytf


@pytest.mark.parametrize(
    ("load", "row_count", "columns"),
    [
        (tidytf.austen_books, 73_422, ["text", "book"]),
        (tidytf.inaugural_addresses, 60, ["year", "president", "party", "text"]),
        (tidytf.stop_words, 1149, ["word", "lexicon"]),
        (tidytf.nma_words, 44, ["word", "modifier"]),
        (tidytf.get_stopwords, 175, ["word", "lexicon"]),
        (tidytf.get_sentiments, 6786, ["word", "sentiment"]),
        (lambda: tidytf.get_sentiments("afinn"), 2477, ["word", "value"]),
    ],
)
def test_loader_returns_complete_independent_copy(load, row_count, columns):
    table = load()
    assert (len(table), list(table.columns)) == (row_count, columns)
    assert table.notna().all(axis=None)
    expected = table.copy()
    table.iloc[0] = table.iloc[-1]
    pd.testing.assert_frame_equal(load(), expected)


def test_austen_books_orders_categories_by_publication():
    books = tidytf.austen_books()["book"].cat.categories
    assert (books[0], books[-1]) == ("Sense & Sensibility", "Persuasion")


def test_get_stopwords_selects_by_language_and_source():
    assert "null" in tidytf.get_stopwords("en", "stopwords-iso")["word"].tolist()
    assert "и" in tidytf.get_stopwords("russian", "nltk")["word"].tolist()
    assert get_rows(tidytf.get_stopwords("ga")) == get_rows(tidytf.get_stopwords("ir"))
    with pytest.raises(ValueError, match="use source='stopwords-iso'"):
        tidytf.get_stopwords("zh")
    with pytest.raises(ValueError, match="Did you mean 'snowball'"):
        tidytf.get_stopwords(source="snowbal")


def test_get_sentiments_parses_nrc_file(tmp_path):
    path = tmp_path / "nrc.txt"
    path.write_bytes(b"Terms of use\r\n\r\nnull\tfear\t1\r\nnull\tjoy\t0\r\ntrue\ttrust\t1\r\n")
    assert get_rows(tidytf.get_sentiments("nrc", path=path)) == [
        ("null", "fear"),
        ("true", "trust"),
    ]


def test_get_sentiments_parses_loughran_file(tmp_path):
    path = tmp_path / "lm.csv"
    path.write_text(
        "Word,Seq_num,Negative,Positive,Uncertainty,Litigious,Constraining\n"
        "NULL,1,2009,0,0,2011,0\nGONE,2,-2020,0,0,0,0\n"
    )
    lexicon = tidytf.get_sentiments("loughran", path=path)
    assert get_rows(lexicon) == [("null", "negative"), ("null", "litigious")]


def test_get_sentiments_requires_path_for_restricted_lexicon():
    with pytest.raises(ValueError, match=r"may not be redistributed.*path="):
        tidytf.get_sentiments("nrc")


@pytest.mark.parametrize("lexicon", ["nrc", "loughran"])
def test_get_sentiments_reads_tidy_csv(tmp_path, lexicon):
    (tmp_path / "a.csv").write_text('"","word","sentiment"\n"1","Null","fear"\n')
    assert get_rows(tidytf.get_sentiments(lexicon, path=tmp_path / "a.csv")) == [("null", "fear")]


def test_parts_of_speech_matches_tidytext():
    table = tidytf.parts_of_speech()
    assert (len(table), get_rows(table.head(1))) == (208_259, [("3-d", "Adjective")])
