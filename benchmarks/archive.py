"""Parquet-to-Parquet tf-idf on an archive larger than worker memory: Dask versus Polars.

python -m benchmarks.archive [--corpus FILE.parquet] [--gigabytes 0.7 2.2]
"""

import argparse
import math
import multiprocessing
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import dask.dataframe as dd
import pandas as pd
import polars as pl
import psutil
import pyarrow.parquet as pq
from distributed import Client, LocalCluster

import tidytf.dask  # noqa: F401
from benchmarks import corpora, peers

FILE_MEGABYTES = 18


def write_archive(corpus: pd.DataFrame, directory: Path, megabytes: float) -> float:
    """Write copies of `corpus`, each with new long words, and return the megabytes written."""
    frame = corpora.make_documents(corpus)
    frame = pd.concat([frame] * math.ceil(FILE_MEGABYTES / corpora.measure_megabytes(frame)))
    shard_count = max(round(corpora.measure_megabytes(frame) / FILE_MEGABYTES), 1)
    written_megabytes, file_index = 0.0, 0
    while written_megabytes < megabytes:
        texts = frame["text"].iloc[file_index % shard_count :: shard_count]
        partition = corpora.make_frame(corpora.suffix_long_words(texts, file_index))
        partition["doc"] += file_index * len(frame)
        partition.to_parquet(directory / f"{file_index:04}.parquet")
        written_megabytes = written_megabytes + corpora.measure_megabytes(partition)
        file_index = file_index + 1
    return written_megabytes


def measure_time_and_rss(
    function: Callable[[], object], processes: list[psutil.Process]
) -> tuple[float, float]:
    """Return the seconds that `function` takes, and the peak RSS of any one of `processes`."""
    done, peaks = threading.Event(), [0]

    def sample_rss() -> None:
        while not done.wait(0.05):
            peaks.append(max(process.memory_info().rss for process in processes))

    threading.Thread(target=sample_rss, daemon=True).start()
    start = time.perf_counter()
    function()
    done.set()
    return time.perf_counter() - start, max(peaks)


def compute_tf_idf(frame: dd.DataFrame) -> dd.DataFrame:
    """Count the words of `frame` per document, and bind their tf-idf."""
    return frame.tidytf.count_tokens("word", "text", by="doc").tidytf.bind_tf_idf(
        "word", "doc", "n"
    )


def run_on_dask(source: Path, target: Path) -> tuple[float, float]:
    """Return `(seconds, peak_rss)` on two 2 GB workers. Raise if a worker is killed."""
    limits = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": "2GB"}
    with (
        LocalCluster(**limits, dashboard_address="127.0.0.1:0") as cluster,
        Client(cluster) as client,
    ):
        worker_pids = client.run(lambda: psutil.Process().pid)
        workers = [psutil.Process(pid) for pid in worker_pids.values()]
        result = measure_time_and_rss(
            lambda: compute_tf_idf(dd.read_parquet(source)).to_parquet(target, write_index=False),
            workers,
        )
        if client.run(lambda: psutil.Process().pid) != worker_pids:
            raise RuntimeError("A worker was killed.")
    return result


def run_on_polars(source: Path, target: Path) -> tuple[float, float]:
    """Return `(seconds, peak_rss)` in Polars' streaming engine, with no memory limit."""
    scored = peers.compute_tf_idf_polars(pl.scan_parquet(source), ["doc"])
    target.mkdir()
    return measure_time_and_rss(
        lambda: scored.sink_parquet(target / "0.parquet", engine="streaming"), [psutil.Process()]
    )


def main() -> None:
    """Run both engines at each archive size."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus")
    parser.add_argument("--gigabytes", type=float, nargs="+", default=[0.7, 2.2])
    options = parser.parse_args()
    print("| text | engine | rows out | time | throughput | peak memory of a process |")
    print("| --- | --- | --- | --- | --- | --- |")
    for size in options.gigabytes:
        with (
            tempfile.TemporaryDirectory() as source,
            tempfile.TemporaryDirectory() as output_directory,
        ):
            megabytes = write_archive(
                corpora.load_corpus(options.corpus), Path(source), size * 1000
            )
            for name, engine in {
                "tidytf on Dask": run_on_dask,
                "Polars streaming": run_on_polars,
            }.items():
                target = Path(output_directory, name)
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                    seconds, peak = process.submit(engine, Path(source), target).result()
                row_count = sum(pq.read_metadata(file).num_rows for file in target.iterdir())
                print(
                    f"| {megabytes:,.0f} MB | {name} | {row_count:,} | {seconds:.1f} s "
                    f"| {megabytes / seconds:.1f} MB/s | {peak / 1e9:.2f} GB |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
