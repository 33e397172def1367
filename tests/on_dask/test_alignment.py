"""Dask results align with their input, and do not depend on the partitioning."""

import importlib
import os
import pickle
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from helpers import import_or_skip

import tidytf

dd = import_or_skip("dask.dataframe")
importlib.import_module("tidytf.dask")


def make_posts(seed=0, row_count=24):
    """Return posts with interleaved documents and a duplicated index."""
    rng = np.random.default_rng(seed)
    vocabulary = ["the", "bus", "fare", "tax", "rail", "of", "late"]
    document = rng.integers(8, size=row_count)
    return pd.DataFrame(
        {
            "doc": document,
            "party": np.where(document % 2, "a", "b"),
            "year": rng.integers(2001, 2012, size=row_count),
            "text": [" ".join(rng.choice(vocabulary, rng.integers(6))) for _ in document],
            "word": rng.choice(vocabulary, row_count),
        },
        index=rng.integers(3, size=row_count),
    )


def split_frame(frame, boundaries=(5, 5, 14)):
    partitions = [frame.iloc[start:stop] for start, stop in pairwise([0, *boundaries, len(frame)])]
    return dd.from_map(partitions.__getitem__, range(len(partitions)), meta=frame.head(0))


def split_randomly(frame, seed):
    rng = np.random.default_rng(seed)
    return split_frame(frame, np.sort(rng.integers(len(frame) + 1, size=rng.integers(1, 7))))


def assert_equal(actual, expected):
    pd.testing.assert_frame_equal(actual, expected, check_dtype=False, check_index_type=False)


def assert_same_rows(actual, expected):
    assert_equal(*(f.sort_values(list(f.columns), ignore_index=True) for f in (actual, expected)))


def count_words(frame):
    return frame.tidytf.count_tokens("word", "text", by="doc")


def bind_weights(frame):
    scored = frame.tidytf.bind_tf_idf("word", "doc", norm="l2")
    bm25 = frame.tidytf.bind_bm25("word", "doc")
    return frame.assign(tf_idf=scored["tf_idf"], bm25=bm25["bm25"])


ROW_PRESERVING_VERBS = {
    "bind_matches": lambda f: f.tidytf.bind_matches("text", {"transit": ["bus", "rail"]}),
    "bind_text_stats": lambda f: f.tidytf.bind_text_stats("text", window=3),
    "bind_tf_idf": lambda f: f.tidytf.bind_tf_idf("word", "doc", tf="augmented", norm="l1"),
    "bind_tf_idf by": lambda f: f.tidytf.bind_tf_idf("word", "doc", "year", by="party"),
    "pandas reference": lambda f: f.tidytf.bind_tf_idf(
        "word", "doc", reference=make_posts().tidytf.bind_tf_idf("word", "year")
    ),
    "lazy reference": lambda f: f.tidytf.bind_tf_idf(
        "word", "doc", reference=f.tidytf.bind_tf_idf("word", "year")
    ),
    "bind_bm25": lambda f: f.tidytf.bind_bm25("word", "doc"),
    "bind_stems": lambda f: f.tidytf.bind_stems("text"),
    "trim_terms": lambda f: f.tidytf.trim_terms("word", "doc", min_count=2, max_share=0.5),
    "trim_terms by": lambda f: f.assign(word=f["word"].where(f["word"] != "the")).tidytf.trim_terms(
        "word", "doc", max_terms=2, by="party"
    ),
    "assign": bind_weights,
    "anti_join": lambda f: f.tidytf.anti_join(f[f["year"] == 2003], on="word"),
}
OTHER_VERBS = {
    "collapse": lambda f: f.tidytf.unnest_ngrams("gram", "text", n=2, collapse="party"),
    "count": lambda f: f.tidytf.count("party", "word", wt="year", sort=True),
    "count_tokens": lambda f: bind_weights(count_words(f)),
    "count_matches": lambda f: f.tidytf.count_matches(
        "label", "text", ["bus", "ta*"], by="party", time="year", freq=3
    ),
    "count_matches with text times": lambda f: f.astype({"year": str}).tidytf.count_matches(
        "label", "text", "bus", time="year"
    ),
    "trim_terms": lambda f: bind_weights(
        count_words(f).tidytf.trim_terms("word", "doc", max_terms=3)
    ),
    "keyness": lambda f: f.tidytf.keyness("word", "party", "doc"),
    "kwic": lambda f: f.tidytf.kwic("text", "bus"),
    "slice_max": lambda f: f.tidytf.slice_max("doc", 2, by="party", with_ties=False),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", ROW_PRESERVING_VERBS)
def test_verb_keeps_order_and_index_for_any_partitioning(name, seed):
    frame, verb = make_posts(seed), ROW_PRESERVING_VERBS[name]
    assert_equal(verb(split_randomly(frame, seed)).compute(), verb(frame))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", OTHER_VERBS)
def test_verb_has_same_rows_and_unique_index_for_any_partitioning(name, seed):
    frame, verb = make_posts(seed), OTHER_VERBS[name]
    actual = verb(split_randomly(frame, seed)).compute()
    assert_same_rows(actual, verb(frame))
    assert actual.index.is_unique
    assert_equal(verb(split_randomly(frame, seed)).compute(scheduler="sync"), actual)


def make_matches():
    return make_posts().tidytf.count_matches("word", "text", ["bus", "tax"], by=["party", "doc"])


LENGTH_VERBS = [
    lambda f, **options: f.tidytf.bind_tf_idf("word", "doc", "n", **options),
    lambda f, **options: f.tidytf.bind_bm25("word", "doc", "n", **options),
    lambda f, **options: f.tidytf.keyness("word", "party", "doc", "n", **options),
]


@pytest.mark.parametrize("length", [None, False, "total"])
@pytest.mark.parametrize("verb", LENGTH_VERBS, ids=["bind_tf_idf", "bind_bm25", "keyness"])
def test_length_option_matches_pandas(verb, length):
    matches = make_matches()
    actual = verb(split_frame(matches, (3, 3, 8)), length=length).compute()
    assert_same_rows(actual, verb(matches, length=length))


def test_total_is_proven_over_all_partitions():
    verb, matches = LENGTH_VERBS[0], make_matches()
    matches.loc[0, "total"] = -1  # only the first partition shows that `total` is not a length
    assert_equal(verb(split_frame(matches, (2, 8))).compute(), verb(matches, length=False))
    matches = make_matches()
    matches.loc[:1, "rate"] = 7.0
    with pytest.raises(ValueError, match="only in some rows"):
        verb(split_frame(matches, (2, 8))).compute()


def test_counts_that_resemble_group_sizes_in_one_partition_are_accepted():
    frame = pd.DataFrame({"doc": [1, 2, 3], "text": ["bus bus", "bus bus", "bus tax"]})
    actual = count_words(split_frame(frame, (2,))).tidytf.bind_tf_idf("word", "doc")
    assert_same_rows(actual.compute(), count_words(frame).tidytf.bind_tf_idf("word", "doc"))


def test_bind_tf_idf_keeps_partitions_and_divisions():
    frame = dd.from_pandas(make_posts().reset_index(drop=True), npartitions=3)
    scored = frame.tidytf.bind_tf_idf("word", "doc")
    assert scored.divisions == frame.divisions
    for actual, expected in zip(scored.partitions, frame.partitions, strict=True):
        assert_equal(actual.compute()[list(frame.columns)], expected.compute())


def test_assign_aligns_persisted_result_of_count_tokens():
    counts = count_words(split_frame(make_posts()))
    scored = counts.tidytf.bind_bm25("word", "doc").persist()
    expected = count_words(make_posts()).tidytf.bind_bm25("word", "doc")
    assert_same_rows(counts.assign(bm25=scored["bm25"]).compute(), expected)


def test_assign_aligns_when_optimizer_merges_parquet_files(tmp_path):
    posts = make_posts().assign(**dict.fromkeys("stuvwxyz", 0))
    split_frame(posts, range(4, 24, 4)).to_parquet(tmp_path / "input", write_index=False)
    frame = dd.read_parquet(tmp_path / "input", columns=["doc", "word"])
    expected = bind_weights(posts[["doc", "word"]]).reset_index(drop=True)
    actual = bind_weights(frame)
    actual.to_parquet(tmp_path / "output", write_index=False)
    assert_equal(pd.read_parquet(tmp_path / "output"), expected)
    assert_equal(actual[["bm25"]].compute().reset_index(drop=True), expected[["bm25"]])
    assert_equal(
        actual.partitions[5].compute().reset_index(drop=True).set_axis(range(20, 24)), expected[20:]
    )


@pytest.mark.parametrize("name", ["lazy reference", "count_tokens", "keyness", "collapse"])
def test_lazy_result_round_trips_through_pickle(name):
    verb = (ROW_PRESERVING_VERBS | OTHER_VERBS)[name]
    lazy = verb(dd.from_pandas(make_posts(), npartitions=2))
    assert_equal(pickle.loads(pickle.dumps(lazy)).compute(), lazy.compute())


def test_plan_that_resolves_length_round_trips_through_pickle():
    verb = LENGTH_VERBS[2]
    lazy = pickle.loads(pickle.dumps(verb(dd.from_pandas(make_matches(), npartitions=2))))
    assert_same_rows(lazy.compute(), verb(make_matches()))


@pytest.mark.parametrize(
    "verb",
    [
        lambda f: f.groupby("party").tidytf.count("word"),
        lambda f: f.groupby(["party", "doc"]).tidytf.count_tokens("token", "text"),
        lambda f: f.groupby(f["party"]).tidytf.bind_tf_idf("word", "doc"),
        lambda f: f.groupby("party").tidytf.unnest_tokens("token", "text"),
        lambda f: tidytf.slice_max(f.groupby("party"), "year"),
    ],
)
def test_verb_on_grouped_frame_matches_pandas(verb):
    assert_same_rows(verb(split_frame(make_posts())).compute(), verb(make_posts()))


def test_grouping_by_computed_series_raises():
    frame = split_frame(make_posts())
    with pytest.raises(TypeError, match="no column"):
        frame.groupby(frame["year"] // 10).tidytf.count("word")


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root on Linux")
def test_tasks_run_after_process_drops_root():
    script = """
import os, dask.dataframe as dd, pandas as pd, tidytf
from tidytf._dask import malloc_tuning
frame = dd.from_pandas(pd.DataFrame({"word": ["a", "b", "a"]}), npartitions=2)
tidytf.count(frame, "word").compute()  # imports the modules while they are readable
malloc_tuning._get_initial_thresholds.cache_clear()
os.setuid(65534)
print(tidytf.count(frame, "word").compute()["n"].sum())
"""
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=False
    )
    assert result.stdout.strip() == "3", result.stderr
