from collections import Counter
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from helpers import get_rows, use_small_blocks
from hypothesis import given
from hypothesis import strategies as st

strings = (
    st.none() | st.text("ab\x00é\U0001f600", max_size=3) | st.text("ab", min_size=9, max_size=12)
)


@given(st.lists(st.tuples(st.integers(-2, 2), strings, strings), max_size=40), st.booleans())
def test_count_equals_reference_counter(table, sort):
    counted = sorted(Counter(table).items(), key=lambda item: [(k is None, k) for k in item[0]])
    if sort:
        counted.sort(key=lambda item: -item[1])
    with use_small_blocks(4):
        result = pd.DataFrame(table, columns=list("abc")).tidytf.count("a", "b", "c", sort=sort)
    assert get_rows(result) == [(*key, n) for key, n in counted]


def test_count_supports_weights_and_no_keys():
    frame = pd.DataFrame({"k": list("aab"), "w": [0.5, np.nan, 0], "big": [2**60, 1, 0]})
    assert get_rows(frame.tidytf.count("k", wt="w")) == [("a", 0.5), ("b", 0)]
    assert get_rows(frame.tidytf.count(["k"], wt="big")) == [("a", 2**60 + 1), ("b", 0)]
    assert get_rows(frame.tidytf.count()) == [(3,)]
    with pytest.raises(ValueError, match="name="):
        frame.tidytf.count("k", name="k")
    with pytest.raises(TypeError, match="explode"):
        pd.DataFrame({"k": [[1], [2]]}).tidytf.count("k")


@given(
    st.lists(
        st.tuples(st.integers(0, 2), st.sampled_from([None, -np.inf, 0, 1, 2.5])), max_size=60
    ),
    st.integers(0, 4),
    st.booleans(),
)
def test_slice_max_matches_reference_implementation(table, n, with_ties):
    table = [(group, value, row) for row, (group, value) in enumerate(table)]
    expected = []
    for group in dict.fromkeys(row[0] for row in table):
        group_rows = [row for row in table if row[0] == group]
        group_rows.sort(key=lambda row: (row[1] is None, -(row[1] or 0)))
        top_values = [row[1] for row in group_rows[:n]]
        expected += (
            [row for row in group_rows if row[1] in top_values] if with_ties else group_rows[:n]
        )
    frame = pd.DataFrame(table, columns=["g", "v", "row"])
    assert get_rows(frame.tidytf.slice_max("v", n, by="g", with_ties=with_ties)) == expected


def test_joins_match_across_dtypes_and_add_no_columns():
    frame = pd.DataFrame({"id": [1, 2, 3], "word": pd.Categorical(["a", "B", None])})
    other = pd.DataFrame({"id": [1.0, 1.0, 2.0, 3.0], "word": ["a", "a", "b", None], "x": 0})
    assert frame.tidytf.semi_join(other)["id"].tolist() == [1, 3]
    assert frame.tidytf.anti_join(other)["id"].tolist() == [2]
    assert frame.tidytf.anti_join(other, on="id").empty
    with pytest.raises(ValueError, match="share no column"):
        frame.tidytf.anti_join(other[["x"]])


def test_remove_stopwords_supports_multiple_columns_and_languages():
    frame = pd.DataFrame({"a": ["Der", "Bus", "Bus", None], "b": ["Zug", "UND", "Zug", "Zug"]})
    assert frame.tidytf.remove_stopwords(["a", "b"], language="de").index.tolist() == [2, 3]
    assert frame.tidytf.remove_stopwords("a", pd.Series(["BUS", None])).index.tolist() == [0, 3]


def test_counts_accept_index_level_and_any_numeric_dtype():
    frame = pd.DataFrame({"d": 1, "w": ["a", "b"], "n": [Decimal(1), Decimal(3)]})
    assert frame.set_index("n").tidytf.bind_tf_idf("w", "d")["tf"].tolist() == [0.25, 0.75]
    huge = frame.assign(n=np.array([2**63, 0], np.uint64))
    assert huge.tidytf.count("d", wt="n")["n"].tolist() == [2.0**63]


DAY = pd.Timestamp("2020-01-01")


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (["1", "a"], [1]),
        (pd.Categorical([1.0]), ["1.0"]),
        ([DAY], ["2020-01-01"]),
        ([DAY], [DAY.date()]),
        ([DAY], [DAY.tz_localize("UTC")]),
    ],
)
def test_anti_join_rejects_incomparable_key_types(left, right):
    with pytest.raises(TypeError, match="'key' holds .* can never be equal"):
        pd.DataFrame({"key": left}).tidytf.anti_join(pd.DataFrame({"key": right}))


def test_joins_accept_column_name_mapping():
    pairs = pd.DataFrame({"a": ["the", "bus", "of"], "b": ["of", "the", "of"]})
    stopwords = pd.DataFrame({"word": ["the", "of"]})
    assert pairs.tidytf.anti_join(stopwords, on={"a": "word"}).index.tolist() == [1]
    assert pairs.tidytf.semi_join(stopwords, {"a": "word", "b": "word"}).index.tolist() == [2]


def test_remove_stopwords_rejects_untokenized_texts():
    frame = pd.DataFrame({"text": ["the " * 20, "the\n" * 21]})
    assert frame.head(1).tidytf.remove_stopwords("text").empty
    with pytest.raises(ValueError, match="row 1: .*unnest_tokens"):
        frame.tidytf.remove_stopwords("text")


def test_count_rejects_series_as_key():
    frame = pd.DataFrame({"a": [1, 2], "text": "x"})
    for call_verb in (
        lambda: frame.tidytf.count("text", frame["a"]),
        lambda: frame.tidytf.count([frame["a"], "text"]),
        lambda: frame.tidytf.count_tokens("word", "text", by=frame["a"]),
    ):
        with pytest.raises(TypeError, match=r"not be a Series. Add it with \.assign"):
            call_verb()
