"""Default parameter values of verbs, and the options that override them."""

import numpy as np
import pandas as pd
import pytest
from helpers import get_rows, import_or_skip

import tidytf
from tidytf._utils import memory


def make_frame(*texts):
    return pd.DataFrame({"id": range(len(texts)), "text": texts})


def make_numbered_words(first, last):
    """Return the words `w<first>` to `w<last>`, joined by spaces."""
    return " ".join(f"w{number}" for number in range(first, last + 1))


def test_kwic_window_defaults_to_five():
    post = make_frame(make_numbered_words(1, 13))
    assert get_rows(post.tidytf.kwic("text", "w7")[["before", "after"]]) == [
        (make_numbered_words(2, 6), make_numbered_words(8, 12))
    ]
    assert post.tidytf.kwic("text", "w7", window=1)["after"].tolist() == ["w8"]


def test_shared_passages_min_words_defaults_to_eight():
    posts = make_frame(
        make_numbered_words(1, 20), make_numbered_words(1, 8), make_numbered_words(10, 16)
    )
    assert posts.tidytf.shared_passages("text", "id")["words"].tolist() == [8]
    assert posts.tidytf.shared_passages("text", "id", min_words=7)["words"].tolist() == [8, 7]


def test_bind_copies_min_words_defaults_to_five():
    posts = make_frame(
        make_numbered_words(1, 20), make_numbered_words(1, 5), make_numbered_words(10, 13) + " mine"
    )
    assert posts.tidytf.bind_copies("text", "id")["copied"].tolist() == [0, 1, 0]
    assert posts.tidytf.bind_copies("text", "id", min_words=4)["copied"].tolist() == [0, 1, 0.8]


def test_unnest_sentiments_negation_defaults_to_three():
    posts = make_frame("not so very good", "not at all so good")
    assert posts.tidytf.unnest_sentiments("text")["value"].tolist() == [-1, 1]
    assert posts.tidytf.unnest_sentiments("text", negation=4)["value"].tolist() == [-1, -1]


def test_unnest_sentiments_skips_names_by_default():
    post = make_frame("We met Mr. Love in Paris.")
    assert post.tidytf.unnest_sentiments("text").empty
    assert post.tidytf.unnest_sentiments("text", names=True)["word"].tolist() == ["love"]


def test_search_k_defaults_to_ten():
    posts = make_frame(*["bus"] * 12)
    assert len(posts.tidytf.search("bus", "text")) == 10
    assert len(tidytf.SearchIndex(posts, "text").search("bus")) == 10
    assert len(posts.tidytf.search("bus", "text", k=11)) == 11


@pytest.mark.parametrize(("count", "message"), [(1, "' finds"), (3, "and 2 more like it")])
def test_search_warns_once_for_queries_emptied_by_operators(count, message):
    with pytest.warns(UserWarning, match=message):
        make_frame("late bus").tidytf.search(["bus -late"] * count, "text")


def test_slice_max_ranks_nan_below_negative_infinity():
    frame = pd.DataFrame({"id": [1, 2, 3], "value": [np.nan, -np.inf, 0]})
    assert frame.tidytf.slice_max("value", 2)["id"].tolist() == [3, 2]


def test_term_trends_counts_hyphenated_phrase_in_bigrams():
    pairs = make_frame("long term plans", "short term").tidytf.unnest_ngrams("pair", "text", n=2)
    with pytest.warns(UserWarning, match="mid-term"):
        result = pairs.tidytf.term_trends("pair", "id", terms=["long-term", "mid-term"])
    assert result.groupby("term")["n"].sum().to_dict() == {"long-term": 1, "mid-term": 0}


def test_pairwise_delta_ignores_constant_feature():
    table = pd.DataFrame({"id": [1, 1, 2, 2], "word": ["a", "b"] * 2, "n": [1e-3, 1, 1e-3, 3]})
    for scale in (1e-12, 1, 1e12):
        result = table.assign(n=table["n"] * scale).tidytf.pairwise_delta("id", "word", "n")
        assert result["delta"].tolist() == pytest.approx([2**0.5] * 2)


def test_fit_topics_raises_above_memory_limit(monkeypatch):
    import_or_skip("sklearn")
    monkeypatch.setattr(memory, "_MAX_UNCHECKED_BYTES", 0)
    monkeypatch.setattr(memory, "get_max_result_bytes", lambda: 10_000)
    with pytest.raises(tidytf.TooLargeError, match="topic"):
        tidytf.fit_topics(np.eye(100), 50)
