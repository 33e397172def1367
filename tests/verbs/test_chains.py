"""Pipelines of verbs, checked against reference counts."""

from collections import Counter
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from helpers import get_rows, tokenize_text

import tidytf

SPEECHES = tidytf.inaugural_addresses().query("year > 1900")
WORDS = {year: Counter(tokenize_text(text)) for year, text in get_rows(SPEECHES[["year", "text"]])}
NAMES = ["lincoln", "jefferson", "china", "atom"]
MATCHES = SPEECHES.tidytf.count_matches("who", "text", NAMES, by=["party", "year"])
NAME_COUNTS = pd.DataFrame(
    {name: {y: w[name] + w[f"{name}'s"] for y, w in WORDS.items()} for name in NAMES}
)


def test_pairwise_count_and_pmi_accept_match_counts():
    cooccurrences = {
        (a, b): (NAME_COUNTS[[a, b]] > 0).all(axis=1).sum() for a, b in permutations(NAMES, 2)
    }
    result = MATCHES.tidytf.pairwise_count("who", "year")
    assert {(a, b): n for a, b, n in get_rows(result)} == {
        p: n for p, n in cooccurrences.items() if n
    }
    assert 0 in cooccurrences.values()
    assert get_rows(MATCHES.tidytf.pairwise_pmi("who", "year").iloc[:, :2]) == get_rows(
        result.iloc[:, :2]
    )


def test_pairwise_cor_includes_texts_without_matches():
    for a, b, r in get_rows(MATCHES.tidytf.pairwise_cor("who", "year")):
        assert r == pytest.approx(
            np.corrcoef(NAME_COUNTS[a] > 0, NAME_COUNTS[b] > 0)[0, 1], nan_ok=True
        )


def test_casts_accept_match_counts():
    years = {"rows": NAME_COUNTS.index, "columns": NAMES}
    present = MATCHES.tidytf.cast_sparse("year", "who", **years).matrix.toarray()
    np.testing.assert_array_equal(present, NAME_COUNTS > 0)
    counted = MATCHES.tidytf.cast_dtm("year", "who", **years).matrix.toarray()
    np.testing.assert_array_equal(counted, NAME_COUNTS)


def test_pairwise_verbs_ignore_zero_counts():
    for verb in (tidytf.pairwise_count, tidytf.pairwise_pmi):
        assert verb(MATCHES.assign(n=0), "who", "year").empty


def test_keyness_of_match_counts_uses_total_word_count():
    words = ["freedom", "business"]
    counts = SPEECHES.tidytf.count_tokens("word", "text", by=["party", "year"])
    expected = counts.tidytf.keyness("word", "party", "year").query("word in @words")
    matches = SPEECHES.assign(text=SPEECHES["text"].str.replace("['’]s", "x", regex=True))
    result = matches.tidytf.count_matches("word", "text", words, by=["party", "year"])
    result = result.tidytf.keyness("word", "party", "year")
    pd.testing.assert_frame_equal(
        result.drop(columns="q"), expected.drop(columns="q").reset_index(drop=True), rtol=1e-3
    )


def test_term_trends_equals_count_matches():
    terms = {"us": ["america", "nation"], "work": "work*"}
    words = SPEECHES.tidytf.unnest_tokens("word", "text")
    matches = SPEECHES.tidytf.count_matches("term", "text", terms, by="year")
    assert get_rows(words.tidytf.term_trends("word", "year", terms=terms)) == get_rows(
        matches.loc[:, :"rate"]
    )
    by_decade = words.tidytf.term_trends("word", "year", terms={"us": terms["us"]}, freq=10)
    assert get_rows(matches.tidytf.term_trends("term", "year", terms="us", freq=10)) == get_rows(
        by_decade
    )


def test_remove_stopwords_retains_phrases_and_keep_entries():
    phrases = SPEECHES.tidytf.count_tokens("term", "text", "phrases")
    assert "president of the united" in set(phrases["term"])
    pd.testing.assert_frame_equal(phrases.tidytf.remove_stopwords("term"), phrases)
    keep = ["we the people", "the united states"]
    words = SPEECHES.tidytf.count_tokens("term", "text", keep=keep)
    words = words.tidytf.remove_stopwords("term", keep=keep)
    assert {*keep} <= {*words["term"]}
    single_pass = SPEECHES.tidytf.count_tokens("term", "text", keep=keep, stopwords=True)
    assert get_rows(words) == get_rows(single_pass)


def test_term_weights_of_subset_use_total_word_count():
    words = ["freedom", "business"]
    counts = SPEECHES.tidytf.count_tokens("word", "text", by="party")
    counts["word"] = counts["word"].where(counts["word"].isin(words), "zzz")
    counts = counts.tidytf.count("party", "word", wt="n")
    totals = counts.groupby("party")["n"].transform("sum")
    subset = counts.assign(total=totals, rate=counts["n"] / totals).query("word in @words")
    for compute_weights in (
        lambda f: f.tidytf.bind_log_odds("party", "word")["log_odds_weighted"],
        lambda f: f.tidytf.bind_log_odds("party", "word", uninformative=True).iloc[:, -1],
        lambda f: f.tidytf.bind_tf_idf("word", "party")["tf"],
        lambda f: f.tidytf.bind_bm25("word", "party")["bm25"],
    ):
        pd.testing.assert_series_equal(
            compute_weights(subset), compute_weights(counts).loc[subset.index]
        )


@pytest.mark.parametrize(
    ("table", "term", "message"),
    [
        (SPEECHES.tidytf.kwic("text", NAMES), "pattern", "kwic.*count_matches"),
        (SPEECHES.head(4).tidytf.unnest_sentiments("text"), "word", "unnest_sentiments"),
        (MATCHES.drop(columns="rate"), "who", "unclear whether column 'total'"),
    ],
)
def test_keyness_and_term_trends_reject_partial_token_table(table, term, message):
    with pytest.raises(ValueError, match=message):
        table.tidytf.keyness(term, "party", "year")
    with pytest.raises(ValueError, match=message):
        table.tidytf.term_trends(term, "year", terms="china")


def test_term_trends_counts_overlapping_labels_once():
    labels = ["tax", "tax*"]
    matches = SPEECHES.tidytf.count_matches("term", "text", labels, by="year")
    assert get_rows(matches.tidytf.term_trends("term", "year", terms=labels)) == get_rows(
        matches.loc[:, :"rate"]
    )
