"""`count_matches`: proportions, periods and exclusion patterns."""

import pandas as pd
import pytest
from helpers import get_rows, tokenize_text, use_small_blocks
from hypothesis import given
from hypothesis import strategies as st

import tidytf

SECURITY = "Social security matters. Border security too. Social-Security's cost. Social work."


def count_patterns(text, patterns):
    return get_rows(
        pd.DataFrame({"t": [text]}).tidytf.count_matches("w", "t", patterns)[["w", "n"]]
    )


def test_count_matches_share_excludes_rows_without_words():
    responses = pd.DataFrame(
        {"ward": list("aaaaab"), "t": ["Buses, more buses.", "Trams.", "A bus.", "?", None, ""]}
    )
    result = responses.tidytf.count_matches(
        "code", "t", {"bus": "bus*", "tram": "tram*"}, by="ward"
    )
    assert get_rows(result[["n", "texts", "share"]]) == [
        (3, 2, 2 / 3), (1, 1, 1 / 3), (0, 0, None), (0, 0, None),
    ]  # fmt: skip


@given(st.lists(st.tuples(st.integers(0, 4), st.text("ab ", max_size=9)), min_size=1, max_size=12))
def test_count_matches_by_period_equals_token_counts(posts):
    frame = pd.DataFrame(posts, columns=["year", "t"])
    with use_small_blocks(4, batch=30):
        result = frame.tidytf.count_matches("term", "t", ["a", "b"], time="year", freq=1)
    expected = []
    for year in range(frame["year"].min(), frame["year"].max() + 1):
        token_lists = [
            text.split() for post_year, text in posts if post_year == year and text.split()
        ]
        for word in "ab":
            n, texts = sum(t.count(word) for t in token_lists), sum(word in t for t in token_lists)
            expected.append(
                (year, word, n, texts, texts / len(token_lists) if token_lists else None)
            )
    assert get_rows(result[["time", "term", "n", "texts", "share"]]) == expected


def test_count_matches_freq_requires_time():
    with pytest.raises(ValueError, match="needs time="):
        pd.DataFrame({"t": ["a"]}).tidytf.count_matches("w", "t", "a", freq="M")


@pytest.mark.parametrize("exception", ["-social security", '-"social security"', "-“social sec*”"])
def test_exclusion_pattern_applies_only_within_label(exception):
    assert count_patterns(SECURITY, ["security", exception, "social"]) == [
        ("security", 1),
        ("social", 1),
    ]
    labels = {"a": ["security", exception], "b": "security"}
    assert count_patterns(SECURITY, labels) == [("a", 1), ("b", 3)]
    quotes = pd.DataFrame({"t": [SECURITY]}).tidytf.kwic("t", ["security", exception], window=1)
    assert quotes["before"].tolist() == ["Border"]


def test_count_matches_counts_match_partially_overlapping_exclusion():
    assert (
        count_patterns("social security guard", ["security guard", "-social security"])[0][1] == 1
    )


def test_exclusion_patterns_apply_to_keep_and_term_trends():
    result = tokenize_text("New York, New York Times", keep=["new york", "-new york times"])
    assert result == ["new york", "new", "york", "times"]
    words = pd.DataFrame({"word": ["bus", "buses", "business", "social"], "year": 1})
    trends = words.tidytf.term_trends("word", "year", terms=["bus*", "-business*", "-bust"])
    assert get_rows(trends[["term", "n"]]) == [("bus*", 2)]
    with pytest.raises(ValueError, match="cannot count 'social bus'"):
        words.tidytf.term_trends("word", "year", terms=["bus", "-social bus"])


@pytest.mark.parametrize("patterns", ["-bus", ["-bus"], {"a": "bus", "b": ["-bus"]}])
def test_count_matches_rejects_only_exclusion_patterns(patterns):
    with pytest.raises(ValueError, match="only says what to leave out"):
        count_patterns("bus", patterns)


def test_minus_in_number_or_regex_is_not_exclusion():
    assert count_patterns("It fell to -5, from 5.", ["-5"]) == [("-5", 1)]
    assert len(tidytf.kwic(pd.DataFrame({"t": ["run-up"]}), "t", ["-up"], regex=True)) == 1
