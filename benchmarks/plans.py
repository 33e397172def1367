"""Scaling of the Dask task graph for tf-idf: task count, and task input and output bytes.

python -m benchmarks.plans [--corpus FILE.parquet]
"""

import argparse
import time
from collections import Counter

import cloudpickle
import dask.dataframe as dd
import pandas as pd
from dask.callbacks import Callback
from dask.sizeof import sizeof
from dask.utils import key_split

from benchmarks import corpora
from benchmarks.archive import compute_tf_idf

PARTITION_KILOBYTES = 100  # of text in a partition


def measure_graph(texts: pd.Series, partition_count: int) -> str:
    """Return a table row for `partition_count`. Bytes are multiples of the text size."""

    def make_partition(index: int) -> pd.DataFrame:
        partition = corpora.make_frame(corpora.suffix_long_words(texts, index))
        return partition.assign(doc=partition["doc"] + index * len(partition))

    source = dd.from_map(make_partition, range(partition_count), meta=make_partition(0).head(0))
    start = time.perf_counter()
    scored = compute_tf_idf(source)
    graph = dict(scored.__dask_graph__())
    seconds, sizes, output_bytes, input_bytes = time.perf_counter() - start, {}, Counter(), []

    def record_task_sizes(key: object, result: object, _: object, state: dict, __: object) -> None:
        sizes[key] = sizeof(result)
        output_bytes[key_split(key)] += sizes[key]
        input_bytes.append(
            sum(sizes.get(dependency, 0) for dependency in state["dependencies"][key])
        )

    with Callback(posttask=record_task_sizes):
        scored.map_partitions(len).compute(scheduler="sync")
    text_bytes = corpora.measure_megabytes(make_partition(1)) * 1e6
    cells = [
        f"{partition_count:,}",
        f"{len(graph) / partition_count:.0f}",
        f"{len(cloudpickle.dumps(graph)) / partition_count / 1000:.1f} kB",
        f"{seconds:.2f} s",
        f"{max(input_bytes) / text_bytes:.1f}",
        *(
            f"{output_bytes[name] / text_bytes / partition_count:.1f}"
            for name in ("compress", "shuffle")
        ),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    """Run at 10, 100 and 1,000 partitions."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus")
    frame = corpora.make_documents(corpora.load_corpus(parser.parse_args().corpus))
    texts = frame["text"][frame["text"].str.len().cumsum() <= PARTITION_KILOBYTES * 1000]
    print(
        "| partitions | tasks each | graph each | planning | largest input | stored | exchanged |"
    )
    print("| --- " * 7 + "|")
    for partition_count in 10, 100, 1000:
        print(measure_graph(texts, partition_count), flush=True)


if __name__ == "__main__":
    main()
