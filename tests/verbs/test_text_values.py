"""`bind_matches`, `bind_sentiment` and `bind_text_stats`."""

import numpy as np
import pandas as pd
import pytest
from helpers import get_rows, use_small_blocks

import tidytf
from tidytf._utils import memory

THEMES = {"bus": "bus*", "road": ["road*", "-road trip"]}
PLATYPUS = "The Australian platypus is seemingly a hybrid of a mammal and reptilian creature."


def make_texts(*texts):
    return pd.DataFrame({"text": texts})


def make_speeches():
    speeches = tidytf.inaugural_addresses().tail(5)
    return speeches[["year"]].assign(text=speeches["text"].str[:1500])


def test_bind_matches_flags_each_label():
    answers = make_texts("Buses, buses", "A road trip", "Bus roads", "?", None)
    flagged = tidytf.bind_matches(answers, "text", THEMES)
    assert flagged.dtypes[["bus", "road"]].tolist() == ["boolean"] * 2
    expected = [(True, False), (False, False), (True, True), (None, None), (None, None)]
    assert get_rows(flagged[["bus", "road"]]) == expected


def test_bind_matches_columns_have_independent_masks():
    flagged = tidytf.bind_matches(make_texts("bus"), "text", THEMES)
    flagged["bus"].array[0] = pd.NA
    assert flagged["road"].tolist() == [False]


@pytest.mark.parametrize("label", ["text", "bus", "id"])
def test_bind_matches_rejects_label_of_existing_column(label):
    answers = make_texts("bus").assign(bus="yes").rename_axis("id")
    with pytest.raises(ValueError, match=f"two columns named '{label}'. Rename"):
        tidytf.bind_matches(answers, "text", {label: "bus"})


def test_bind_matches_strips_urls_by_default():
    posts = make_texts("See https://example.com/bus")
    assert tidytf.bind_matches(posts, "text", "bus")["bus"].tolist() == [False]
    assert tidytf.bind_matches(posts, "text", "bus", strip_url=False)["bus"].tolist() == [True]


def test_bind_matches_rejects_result_over_memory_limit(monkeypatch):
    monkeypatch.setattr(memory, "_MAX_UNCHECKED_BYTES", 0)
    monkeypatch.setattr(memory, "get_max_result_bytes", lambda: 100_000)
    patterns = [f"word{index}" for index in range(100)]
    with pytest.raises(tidytf.TooLargeError, match="100 Boolean columns of 1,000 rows"):
        tidytf.bind_matches(make_texts(*["bus"] * 1000), "text", patterns)


def test_bind_sentiment_distinguishes_neutral_from_empty_text():
    posts = make_texts("a good clean bus", "not good", "the bus", "?", None)
    scores = tidytf.bind_sentiment(posts, "text")["sentiment"]
    assert scores.tolist() == pytest.approx([0.5, -0.5, 0, np.nan, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    "options", [{}, {"lexicon": "vader", "negation": 0, "names": True, "ignore": ["great"]}]
)
def test_bind_sentiment_equals_unnest_sentiments_per_word(options):
    speeches = make_speeches()
    sums = tidytf.unnest_sentiments(speeches, "text", **options).groupby("year")["value"].sum()
    expected = sums / tidytf.unnest_tokens(speeches, "word", "text").groupby("year").size()
    with use_small_blocks(1000, batch=4000):
        scores = tidytf.bind_sentiment(speeches, "text", **options)["sentiment"]
    assert scores.tolist() == pytest.approx(expected.tolist())


def test_bind_text_stats_counts_equal_tokenizers():
    speeches = make_speeches()
    with use_small_blocks(1000, batch=4000):
        stats = tidytf.bind_text_stats(speeches, "text")
    pd.testing.assert_frame_equal(stats, tidytf.bind_text_stats(speeches, "text"))
    for name, token in {"word_count": "words", "sentence_count": "sentences"}.items():
        tokens = tidytf.unnest_tokens(speeches, "token", "text", token=token)
        assert stats[name].tolist() == tokens.groupby("year").size().tolist()


@pytest.mark.parametrize("to_lower", [True, False])
def test_bind_text_stats_reproduces_published_grade(to_lower):
    """Wikipedia's example has 13 words and 24 syllables."""
    stats = tidytf.bind_text_stats(make_texts(PLATYPUS), "text", to_lower=to_lower)
    assert stats["flesch_kincaid"].round(1).tolist() == [11.3]


@pytest.mark.parametrize(
    ("text", "language"),
    [("Le chat dort.", "fr"), ("Кошка спит.", "en"), ("12 34", "en"), ("?", "en"), (None, "en")],
)
def test_bind_text_stats_has_no_grade_without_english(text, language):
    stats = tidytf.bind_text_stats(make_texts(text), "text", language=language)
    assert stats["flesch_kincaid"].isna().all()


def test_bind_text_stats_has_no_diversity_for_text_shorter_than_window():
    stats = tidytf.bind_text_stats(make_texts("a a b", "a A b b", "a b c d"), "text", window=4)
    assert get_rows(stats[["mattr", "mtld"]]) == [(None, None), (0.5, 2), (1, None)]


def test_bind_text_stats_strips_markup_and_urls():
    page = make_texts("<p>Read <b>this</b> https://example.com/a.b now.</p>")
    stats = tidytf.bind_text_stats(page, "text", format="html")
    assert get_rows(stats[["word_count", "sentence_count"]]) == [(3, 1)]


def test_bind_text_stats_rejects_window_below_two():
    with pytest.raises(ValueError, match="window"):
        tidytf.bind_text_stats(make_texts("a"), "text", window=1)
