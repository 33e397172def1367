from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from helpers import get_rows, use_small_blocks
from hypothesis import given
from hypothesis import strategies as st

from tidytf._arrow import dictionary_encoding, encoding_cache


@pytest.mark.parametrize(
    "transform",
    [
        lambda f: f.iloc[3:],
        lambda f: f.iloc[::-1],
        lambda f: pd.concat([f.iloc[5:], f.iloc[:2]]),
        lambda f: f.assign(word=f["word"].str.upper()),
        lambda f: f.assign(word=f["word"].where(f["word"] != "b")),
    ],
)
def test_encoding_cache_is_invalidated_when_column_changes(transform):
    with use_small_blocks(4):
        words = transform(
            pd.DataFrame({"t": ["a b c a b a d e a"]}).tidytf.unnest_tokens("word", "t")
        )
        counts = words.tidytf.count("word")
    assert dict(get_rows(counts)) == Counter(word for (word,) in get_rows(words))


def test_encoding_cache_entry_is_released_with_column():
    initial_keys = set(encoding_cache._entries)
    words = pd.DataFrame({"t": ["a b a"]}).tidytf.unnest_tokens("word", "t")
    assert dictionary_encoding.get_cached_encoding(
        words["word"].array.__arrow_array__()
    ).codes.tolist() == [
        0,
        1,
        0,
    ]
    del words
    assert set(encoding_cache._entries) <= initial_keys


def test_encoding_cache_misses_array_that_shares_only_offsets():
    words = pd.DataFrame({"t": ["ab cd ab"] * 200}).tidytf.unnest_tokens("w", "t")
    upper = pc.ascii_upper(words["w"].array.__arrow_array__())
    del words
    assert all(
        dictionary_encoding.get_cached_encoding(copy) is None
        for copy in [pc.ascii_upper(upper) for _ in range(10)]
    )


@given(st.lists(st.integers(0, 39), max_size=50), st.booleans())
def test_take_selects_rows_across_chunks(indices, ascending):
    strings = [None if i % 7 == 0 else str(i) for i in range(40)]
    column = pa.chunked_array([strings[:3], [], strings[3:25], strings[25:]], pa.large_string())
    indices = sorted(indices) if ascending else indices
    taken = dictionary_encoding.take_rows(column, np.array(indices, np.int64))
    assert taken.to_pylist() == [strings[i] for i in indices]


def test_count_sorts_large_vocabulary():
    words = [f"{'aéя'[i % 3]}{i * 7919 % 80_021}" for i in range(90_000)]
    counts = pd.DataFrame({"w": words}).tidytf.count("w")
    assert counts["w"].tolist() == sorted(set(words))
