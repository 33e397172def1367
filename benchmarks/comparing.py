"""Keyness and text reuse. `python -m benchmarks.comparing` measures how `bind_copies` scales."""

import time
from collections.abc import Iterator
from functools import partial

import pandas as pd
import polars as pl

import tidytf
from benchmarks import corpora, peers
from benchmarks.harness import Job, format_duration, measure_peak_memory


def make_comparison_jobs(corpus: pd.DataFrame) -> Iterator[Job]:
    """Yield jobs for `keyness` of twenty groups, `shared_passages` and `report`."""
    frame = corpora.make_documents(corpus)
    polars_frame, grouped = pl.from_pandas(frame), frame.assign(group=frame["doc"] % 20)
    counts = grouped.tidytf.count_tokens("word", "text", by=["group", "doc"])
    contenders = {
        "tidytf": lambda: counts.tidytf.keyness("word", "group", "doc"),
        "(`bind_tf_idf`)": lambda: counts.tidytf.bind_tf_idf("word", "doc"),
    }
    yield Job("`keyness`", contenders)
    contenders = {
        "tidytf": lambda: frame.tidytf.shared_passages("text", "doc"),
        "Polars, only marking the runs": lambda: peers.flag_reused_shingles_polars(polars_frame),
    }
    yield Job("`shared_passages`", contenders)
    contenders = {
        "tidytf": lambda: grouped.tidytf.report("text", "group", measure="keyness"),
        "(its `keyness` table, from text)": lambda: grouped.tidytf.count_tokens(
            "word", "text", by=["group", "doc"]
        ).tidytf.keyness("word", "group", "doc"),
    }
    yield Job("`report`", contenders)


def benchmark_near_duplicates() -> None:
    """Time `bind_copies` on copies of a 60-word letter that differ in one name."""
    words = tidytf.inaugural_addresses()["text"].iloc[-1].split()[100:160]
    for row_count in (100_000, 1_000_000):
        names = pd.Series(range(row_count)).astype("string[pyarrow]")
        letters = corpora.make_frame(
            " ".join(words[:30]) + " name" + names + " " + " ".join(words[30:])
        )
        bind, start = partial(tidytf.bind_copies, letters, "text", "doc"), time.perf_counter()
        memory, seconds = measure_peak_memory(bind) or 0, time.perf_counter() - start
        originals = bind()["original"].nunique()
        print(
            f"| {row_count:,} | {format_duration(seconds)} | {memory / 1e6:,.0f} MB | {originals} |"
        )


if __name__ == "__main__":
    benchmark_near_duplicates()
