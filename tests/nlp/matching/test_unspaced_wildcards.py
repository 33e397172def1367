"""Wildcards on a part of a word, in scripts without spaces."""

import pandas as pd
import pytest

import tidytf

TEXTS = pd.DataFrame({"text": ["東京オリンピックの経済政策", "เราสามารถไป", "我们喜欢经济学家"]})


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*ック", "オリンピック"),
        ("オリン*", "オリンピック"),
        ("*リンピッ*", "オリンピック"),
        ("オリン*ック", "オリンピック"),
        ("オリン?ック", "オリンピック"),
        ("東京オリン*", "東京オリンピック"),
        ("*ックの経済政*", "オリンピックの経済政策"),
        ("สามาร*", "สามารถ"),
        ("经济*", "经济"),
    ],
)
def test_wildcard_matches_word_once_however_its_fragment_is_segmented(pattern, expected):
    assert tidytf.kwic(TEXTS, "text", pattern)["keyword"].tolist() == [expected]
    assert tidytf.count_matches(TEXTS, "label", "text", [pattern])["n"].tolist() == [1]


def test_wildcard_does_not_match_absent_fragment():
    assert tidytf.kwic(TEXTS, "text", ["オリンパ*", "*ピッグ"]).empty


def test_wildcard_on_fragment_applies_to_token_tables():
    words = tidytf.unnest_tokens(TEXTS, "word", "text").assign(year=2020)
    trends = tidytf.term_trends(words, "word", "year", terms=["オリン*"])
    assert trends["n"].tolist() == [1]
    assert (
        "オリンピック"
        not in tidytf.remove_stopwords(words, "word", words=["オリン*"])["word"].tolist()
    )
