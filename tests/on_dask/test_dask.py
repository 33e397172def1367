"""The verbs return the same values on a cluster of worker processes as on pandas."""

import ctypes
import datetime
import importlib
import os
import platform
import time
from collections import Counter
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from helpers import get_rows, import_or_skip

import tidytf

dask = import_or_skip("dask")
dd = import_or_skip("dask.dataframe")
distributed = import_or_skip("distributed")
importlib.import_module("tidytf.dask")


def start_cluster():
    return distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )


@pytest.fixture(scope="module")
def client():
    with start_cluster() as cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


def make_posts():
    """Return posts whose documents span partitions, with nulls in keys of several dtypes."""
    lines = tidytf.austen_books().iloc[20:260].reset_index(drop=True)
    row = np.arange(len(lines))
    return pd.DataFrame(
        {
            "doc": pd.Series(row // 50).where(row // 50 != 2),
            "desk": pd.Categorical(
                np.where(row % 7, np.where(row < 130, "b", "a"), None), list("zba")
            ),
            "day": pd.to_datetime("2020-01-01") + pd.to_timedelta(row % 2, "D"),
            "text": lines["text"].where(row % 11 != 0),
            "row": row,
        }
    )


def make_dask_frame(frame):
    """Split `frame` into six partitions, one of which is empty."""
    boundaries = [0, *(len(frame) * eighths // 8 for eighths in (1, 3, 3, 4, 7, 8))]
    partitions = [frame.iloc[boundaries[i] : boundaries[i + 1]] for i in range(6)]
    return dd.from_map(
        lambda i: partitions[i], range(6), meta=frame.head(0), enforce_metadata=False
    )


def assert_same_rows(actual, expected):
    def get_sorted_rows(frame):
        rounded = [
            [round(v, 10) if isinstance(v, float) else v for v in r] for r in get_rows(frame)
        ]
        return sorted(rounded, key=repr)

    assert list(actual.columns) == list(expected.columns)
    assert get_sorted_rows(actual) == get_sorted_rows(expected)


def unnest_words(frame):
    return frame.tidytf.unnest_tokens("word", "text", keep_empty=True)


def count_words(frame):
    return frame.tidytf.count_tokens("word", "text", by=["desk", "day", "doc"])


def select_first_rows(frame):
    return frame[frame["row"] < 40]


PIPELINES = {
    "unnest": lambda f: tidytf.unnest_tokens(f, "word", "text", position="pos"),
    "wrapper": lambda f: f.tidytf.unnest_ngrams(["a", "b"], "text", n=2),
    "sections": lambda f: f.tidytf.unnest_sections("part", "text", "the"),
    "phrases": lambda f: f.tidytf.count_tokens("phrase", "text", "phrases", by="desk"),
    "keep": lambda f: f.tidytf.unnest_tokens("word", "text", keep={"dashwood": "mr* dashwood"}),
    "kwic": lambda f: f.tidytf.kwic("text", ["of the", "daughter*"]),
    "count_matches": lambda f: f.tidytf.count_matches("what", "text", ["the", "zzz"], by="desk"),
    "count_matches in all": lambda f: f.tidytf.count_matches("what", "text", {"a": "*ing"}),
    "count_matches in time": lambda f: f.tidytf.count_matches(
        "what", "text", ["the", "of", "-of the"], by="desk", time="row", freq=3
    ),
    "count_matches by day": lambda f: f.tidytf.count_matches("what", "text", "a*", time="day"),
    "keyness": lambda f: unnest_words(f).tidytf.keyness("word", "desk", "doc"),
    "keyness of themes": lambda f: f.tidytf.count_matches(
        "theme", "text", ["the", "his", "she", "mr"], by=["desk", "row"]
    ).tidytf.keyness("theme", "desk", "row"),
    "keyness by": lambda f: count_words(f).tidytf.keyness("word", "desk", "doc", by="day"),
    "collapse": lambda f: f.tidytf.unnest_sentences("sentence", "text", collapse="doc"),
    "collapse all": lambda f: f.tidytf.count_tokens("gram", "text", "ngrams", collapse=[]),
    "count": lambda f: unnest_words(f).tidytf.count("desk", "word", name="total"),
    "count weights": lambda f: f.tidytf.count("doc", wt="row", sort=True),
    "count nothing": lambda f: f.tidytf.count(),
    "count_tokens": count_words,
    "stop words": lambda f: unnest_words(f).tidytf.remove_stopwords("word"),
    "anti_join": lambda f: unnest_words(f).tidytf.anti_join(tidytf.stop_words()),
    "lazy anti_join": lambda f: unnest_words(f).tidytf.anti_join(
        unnest_words(select_first_rows(f)), on="word"
    ),
    "lazy semi_join": lambda f: unnest_words(f).tidytf.semi_join(count_words(select_first_rows(f))),
    "tf-idf of tokens": lambda f: unnest_words(f).tidytf.bind_tf_idf("word", "doc"),
    "tf-idf by": lambda f: count_words(f).tidytf.bind_tf_idf(
        "word", ["day", "doc"], by="desk", tf="augmented", idf="smooth", norm="l2"
    ),
    "lazy reference": lambda f: unnest_words(f).tidytf.bind_tf_idf(
        "word",
        "doc",
        reference=unnest_words(select_first_rows(f)).tidytf.bind_tf_idf("word", "row"),
    ),
    "reference": lambda f: unnest_words(f).tidytf.bind_tf_idf(
        "word",
        "doc",
        reference=unnest_words(select_first_rows(make_posts())).tidytf.bind_tf_idf("word", "row"),
    ),
    "bm25": lambda f: count_words(f).tidytf.bind_bm25("word", "desk", "n", by=["doc"]),
    "slice_max": lambda f: count_words(f).tidytf.slice_max("n", 3, by=["desk", "doc"]),
    "slice_max ties": lambda f: f.tidytf.slice_max("day", 40, with_ties=False),
}


@pytest.mark.parametrize("name", PIPELINES)
def test_pipeline_matches_pandas_values_and_meta_dtypes(client, name):
    with client.as_current():
        lazy = PIPELINES[name](make_dask_frame(make_posts()))
        result = lazy.compute(scheduler=client)
    assert_same_rows(result, PIPELINES[name](make_posts()))
    assert result.dtypes.astype(str).tolist() == lazy.dtypes.astype(str).tolist()


@pytest.mark.parametrize("partition_count", [1, 7])
@pytest.mark.parametrize("name", ["collapse", "tf-idf by", "lazy semi_join", "lazy reference"])
def test_pipeline_on_parquet_matches_pandas_without_cluster(tmp_path, name, partition_count):
    wide = make_posts().assign(
        **dict.fromkeys("uvwxyz", 0)
    )  # reading few columns merges partitions
    dd.from_pandas(wide, npartitions=partition_count).to_parquet(tmp_path)
    lazy = dd.read_parquet(tmp_path, columns=list(make_posts().columns))
    assert_same_rows(PIPELINES[name](lazy).compute(), PIPELINES[name](make_posts()))


@pytest.mark.parametrize("name", ["count_tokens", "tf-idf by", "lazy semi_join", "lazy reference"])
def test_result_supports_filter_and_assign(name):
    def assign_and_filter(frame):
        frame = frame.assign(size=frame["word"].str.len().fillna(0).astype(int))
        return frame[frame["size"] > 6][["doc", "word", "size"]]

    lazy = assign_and_filter(PIPELINES[name](make_dask_frame(make_posts())))
    assert_same_rows(lazy.compute(), assign_and_filter(PIPELINES[name](make_posts())))
    assert len(lazy) == sum(len(partition.compute()) for partition in lazy.partitions)


def test_count_tokens_sorts_descending_into_balanced_partitions(client):
    lazy = make_dask_frame(make_posts()).tidytf.count_tokens("word", "text", sort=True)
    assert lazy.compute(scheduler=client)["n"].is_monotonic_decreasing
    sizes = lazy.map_partitions(len).compute(scheduler=client)
    assert sizes.max() < 2 * sizes.min()


@pytest.mark.parametrize("name", ["count_tokens", "collapse", "tf-idf by"])
def test_pipeline_accepts_different_categories_per_partition(name):
    frame = make_posts().astype({"desk": object}).assign(doc=lambda f: f["doc"].map("d{}".format))
    lazy = dd.from_pandas(frame, npartitions=5).astype({"desk": "category", "doc": "category"})
    assert_same_rows(PIPELINES[name](lazy).compute(), PIPELINES[name](frame))


def test_semi_join_matches_equal_numbers_of_different_types():
    numbers = pd.DataFrame({"k": range(40)})
    objects = pd.DataFrame({"k": [*map(Decimal, range(20)), *map(float, range(20, 40))]})
    with dask.config.set({"dataframe.shuffle.method": "tasks", "dataframe.convert-string": False}):
        left, right = (dd.from_pandas(frame, npartitions=9) for frame in (numbers, objects))
        assert len(left.tidytf.semi_join(right).compute()) == 40


@pytest.mark.parametrize("name", PIPELINES)
def test_pipeline_runs_no_task_before_compute(name):
    def fail_on_compute(*args, **kwargs):
        raise AssertionError("computed")

    with dask.config.set(scheduler=fail_on_compute):
        assert isinstance(PIPELINES[name](make_dask_frame(make_posts())), dd.DataFrame)


def test_invalid_arguments_raise_before_compute():
    frame = make_dask_frame(make_posts())
    with pytest.raises(TypeError, match=r"search does not run on Dask: call \.compute\(\) first"):
        frame.tidytf.search("the", "text")
    with pytest.raises(KeyError, match="Did you mean 'text'"):
        frame.tidytf.count_tokens("word", "txt")
    with pytest.raises(TypeError, match="not text"):
        frame.tidytf.unnest_tokens("word", "row")


def test_bind_tf_idf_avoids_partition_skew_on_frequent_term(client):
    frame = dd.from_pandas(
        pd.DataFrame({"doc": np.arange(4000) % 1999, "word": "the"}), npartitions=4
    )
    sizes = frame.tidytf.bind_tf_idf("word", "doc").map_partitions(len).compute(scheduler=client)
    assert sizes.sum() == 4000
    assert sizes.max() < 1300


def test_bind_tf_idf_recovers_from_worker_failure(tmp_path):
    def exit_worker_once(partition, partition_info=None):
        if partition_info and partition_info["number"] == 4 and not (tmp_path / "done").exists():
            (tmp_path / "done").touch()
            time.sleep(0.2)  # so that completed task results are lost with the worker
            os._exit(1)
        return partition

    with start_cluster() as cluster, distributed.Client(cluster):
        lazy = count_words(make_dask_frame(make_posts()))
        lazy = lazy.map_partitions(exit_worker_once, meta=lazy._meta)
        result = lazy.tidytf.bind_tf_idf("word", "doc", "n").compute()
    assert (tmp_path / "done").exists()
    assert_same_rows(result, count_words(make_posts()).tidytf.bind_tf_idf("word", "doc", "n"))


def run_six_verbs(frame):
    counted = frame.tidytf.count_tokens("word", "text", by="doc", collapse="doc", sort=True)
    return (
        counted.tidytf.semi_join(counted[counted["n"] > 1], on="word")
        .tidytf.bind_tf_idf("word", "doc")
        .tidytf.bind_bm25("word", "doc")
        .tidytf.slice_max("bm25", 5, by="doc")
        .tidytf.count("doc", "word", wt="n")
    )


def count_expression_paths(expression):
    return 1 + sum(map(count_expression_paths, expression.dependencies()))


@pytest.mark.parametrize(
    "pipeline", [*PIPELINES.values(), run_six_verbs], ids=[*PIPELINES, "six verbs"]
)
def test_optimized_expression_has_bounded_path_count(pipeline):
    assert count_expression_paths(pipeline(make_dask_frame(make_posts())).optimize().expr) < 40


def round_trip_files(lazy, directory, suffix):
    getattr(lazy, f"to_{suffix}")(directory / f"*.{suffix}" if suffix == "csv" else directory)
    read = getattr(pd, f"read_{suffix}")
    return pd.concat(filter(len, map(read, directory.glob(f"*.{suffix}"))))[list(lazy.columns)]


MATERIALIZERS = {
    "persist": lambda lazy, _: lazy.persist().compute(),
    "optimize": lambda lazy, _: lazy.optimize().compute(),
    "dask.optimize": lambda lazy, _: dask.optimize(lazy)[0].compute(),
    "dask.persist": lambda lazy, _: dask.persist(lazy)[0].compute(),
    "partitions": lambda lazy, _: pd.concat(dask.compute(*lazy.partitions)),
    "to_delayed": lambda lazy, _: dd.from_delayed(lazy.to_delayed(), lazy._meta).compute(),
    "head": lambda lazy, _: lazy.head(1000, npartitions=-1, compute=False).compute(),
    "to_csv": lambda lazy, directory: round_trip_files(lazy, directory, "csv"),
    "to_parquet": lambda lazy, directory: round_trip_files(lazy, directory, "parquet"),
}


@pytest.mark.filterwarnings("ignore:Insufficient elements")
@pytest.mark.parametrize("materializer", MATERIALIZERS)
@pytest.mark.parametrize("on_cluster", [False, True])
def test_materialized_result_matches_pandas(client, tmp_path, materializer, on_cluster):
    lazy = run_six_verbs(make_dask_frame(make_posts()))
    with dask.config.set(scheduler=client if on_cluster else "threads"):
        assert_same_rows(MATERIALIZERS[materializer](lazy, tmp_path), run_six_verbs(make_posts()))


@pytest.mark.parametrize("name", ["unnest", "stop words", "anti_join", "count_tokens", "bm25"])
@pytest.mark.parametrize("materializer", ["dask.optimize", "partitions"])
def test_materialized_result_matches_pandas_after_column_projection(tmp_path, name, materializer):
    wide = make_posts().assign(**dict.fromkeys("uvwxyz", 0))
    dd.from_pandas(wide, npartitions=7).to_parquet(tmp_path)
    lazy = PIPELINES[name](dd.read_parquet(tmp_path, columns=list(make_posts().columns)))
    assert_same_rows(MATERIALIZERS[materializer](lazy, None), PIPELINES[name](make_posts()))


def rescale_counts(frame):
    frame["n"] = frame["n"] * 2 - 1
    return frame


@pytest.mark.parametrize("step", [rescale_counts, lambda frame: frame[frame["n"] > 1]])
def test_bind_tf_idf_uses_counts_modified_after_count_tokens(step):
    def run_pipeline(frame):
        return step(count_words(frame)).tidytf.bind_tf_idf("word", ["desk", "day", "doc"], "n")

    assert_same_rows(
        run_pipeline(make_dask_frame(make_posts())).compute(), run_pipeline(make_posts())
    )


def test_bind_tf_idf_accepts_persisted_frame(client):
    with dask.config.set(scheduler=client), client.as_current():
        result = (
            count_words(make_dask_frame(make_posts()))
            .persist()
            .tidytf.bind_tf_idf("word", "doc", "n")
            .compute()
        )
    assert_same_rows(result, count_words(make_posts()).tidytf.bind_tf_idf("word", "doc", "n"))


def test_assign_aligns_duplicate_index_on_cluster(client):
    def bind_weights(frame):
        return frame.assign(bm25=frame.tidytf.bind_bm25("word", "doc")["bm25"])

    tokens = unnest_words(make_posts())[["doc", "word"]]
    tokens.index = tokens.index % 3
    with dask.config.set(scheduler=client), client.as_current():
        actual = bind_weights(make_dask_frame(tokens).persist()).persist().compute()
    pd.testing.assert_frame_equal(actual, bind_weights(tokens), check_dtype=False)


def is_large_block_mmapped():
    """Return whether glibc allocates a large block with mmap, and so unmaps it when it is freed."""
    libc = ctypes.CDLL(None)
    libc.malloc.restype = ctypes.c_void_p
    libc.malloc_trim(0)
    blocks = [libc.malloc(30 << 20) for _ in range(8)]  # more than the heap has free
    flags = ctypes.c_size_t.from_address(blocks[-1] - 8).value
    for block in blocks:
        libc.free(ctypes.c_void_p(block))
    return bool(flags & 2)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc's allocator is set")
def test_malloc_thresholds_are_raised_in_task_and_restored(client):
    def tokenize_to_mmap_flag(text):
        return [str(is_large_block_mmapped())]

    lazy = make_dask_frame(make_posts().dropna().head(16)).tidytf.count_tokens(
        "mapped", "text", tokenize_to_mmap_flag
    )
    assert lazy.compute(scheduler=client)["mapped"].tolist() == ["false"]
    assert set(client.run(is_large_block_mmapped).values()) == {True}


def test_mutable_arguments_are_copied_at_call_time():
    frame, stopwords = make_dask_frame(pd.DataFrame({"word": ["the", "bus"] * 4})), ["the"]
    from_iterator = frame.tidytf.remove_stopwords("word", map(str.lower, ["The"]))
    from_list = frame.tidytf.remove_stopwords("word", stopwords)
    tokens = frame.tidytf.count_tokens("token", "word", stopwords=iter(stopwords))
    stopwords.append("bus")
    assert set(from_iterator.compute()["word"]) == set(from_list.compute()["word"]) == {"bus"}
    assert get_rows(tokens.compute()) == [("bus", 4)]
    with pytest.raises(TypeError, match="words cannot be on Dask"):
        frame.tidytf.remove_stopwords("word", frame["word"])


OBJECT_KEYS = {
    "large": [2**53, 2**53 + 1, None, 2**70],
    "tuples": [(1, "a"), (1.0, "a"), (2, "b"), ()],
    "mixed": [1, "1", datetime.date(2020, 1, 1), None],
}


@pytest.mark.parametrize("method", ["p2p", "disk", "tasks"])
@pytest.mark.parametrize("keys", OBJECT_KEYS)
def test_shuffle_preserves_object_keys(client, method, keys):
    def run_pipeline(frame):
        return frame.tidytf.count("doc", "word").tidytf.bind_tf_idf("word", "doc")

    frame = pd.DataFrame(
        {"doc": pd.Series(OBJECT_KEYS[keys] * 6, dtype=object), "word": [*"abc"] * 8}
    )
    with dask.config.set({"dataframe.shuffle.method": method, "dataframe.convert-string": False}):
        result = run_pipeline(make_dask_frame(frame)).compute(
            scheduler="threads" if method == "disk" else client
        )
    assert Counter(get_rows(result)) == Counter(get_rows(run_pipeline(frame)))


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([datetime.date(2020, 1, day) for day in range(1, 31)], "date32[pyarrow]"),
        ([datetime.datetime(1969, 1, 1, 0, i, 0, 500) for i in range(30)], "M8[us]"),
        ([datetime.datetime(2020, 1, 1, 0, i) for i in range(30)], "timestamp[s][pyarrow]"),
        (list(pd.date_range("2020", periods=30, tz="UTC")), "datetime64[s, Asia/Tokyo]"),
        ([datetime.timedelta(hours=i) for i in range(30)], "m8[s]"),
    ],
)
def test_semi_join_matches_equal_times_of_different_dtypes(values, dtype):
    with dask.config.set({"dataframe.convert-string": False}):
        native, objects = (
            dd.from_pandas(
                pd.DataFrame({name: pd.Series(values, dtype=column_dtype)}), npartitions=12
            )
            for name, column_dtype in [("a", dtype), ("b", object)]
        )
        assert len(native.tidytf.semi_join(objects, {"a": "b"}).compute()) == 30


def test_unknown_categories_and_incomparable_keys_raise():
    frame = make_dask_frame(make_posts())
    with pytest.raises(ValueError, match="'text' has unknown categories"):
        frame.astype({"text": "category"}).tidytf.slice_max("text")
    with pytest.raises(TypeError, match="can never be equal"):
        frame.tidytf.anti_join(frame, on={"text": "row"})


def test_unnamed_count_column_is_detected_over_all_partitions():
    frame = pd.DataFrame({"doc": np.arange(16) // 2, "word": [*"ab"] * 8, "freq": [2, 1] * 8})
    with pytest.raises(ValueError, match="'freq' looks like counts"):
        make_dask_frame(frame).tidytf.bind_tf_idf("word", "doc").compute()
    one_repeat = frame.assign(word=[*"ab"] * 7 + ["a", "a"])
    positions = frame.assign(doc=0, word=list("abcdefghijklmnop"), freq=range(16))
    for table in (one_repeat, positions):
        lazy = make_dask_frame(table).tidytf.bind_tf_idf("word", "doc")
        assert_same_rows(lazy.compute(), table.tidytf.bind_tf_idf("word", "doc"))
