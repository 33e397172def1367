"""The gain from a second thread, the serial fraction, and the gain that it allows on more cores.

python -m benchmarks.threads FILE.parquet [--only NAME]

The serial fraction is the time outside the thread pool, plus the time inside it that holds the GIL,
which py-spy samples. The projection treats both as serial, and ignores memory bandwidth.
"""

import argparse
import json
import multiprocessing
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pyarrow as pa

import tidytf
from benchmarks import corpora
from benchmarks.harness import TIME_BUDGET_SECONDS, format_duration, measure_median_seconds
from tidytf._utils import parallel

CORE_COUNTS = np.array([8, 16])
SAMPLES_PER_SECOND = 200
JOBS: dict[str, Callable[[pd.DataFrame], object]] = {
    "text to tf-idf": lambda frame: tidytf.bind_tf_idf(
        tidytf.count_tokens(frame, "word", "text", by="doc"), "word", "doc", "n"
    ),
    "bind_copies": lambda frame: tidytf.bind_copies(frame, "text", "doc"),
    "unnest_names": lambda frame: tidytf.unnest_names(frame, "name", "text"),
    "unnest_sentiments": lambda frame: tidytf.unnest_sentiments(frame, "text"),
}
load_corpus = cache(corpora.load_corpus)


class SimulatedPool:
    """Runs blocks serially, and sums their time and what `CORE_COUNTS` cores would save."""

    def __init__(self) -> None:
        self.pool_seconds, self.saved_seconds = 0.0, np.zeros(len(CORE_COUNTS))

    def simulate_map(self, function: Callable, blocks: Sequence) -> Iterator:
        """Yield `function(block)` for each block. A call lasts at least as long as each block."""
        results, work, critical_path = [], 0.0, np.zeros(len(CORE_COUNTS))
        pool_seconds, saved_seconds = self.pool_seconds, self.saved_seconds
        for block in blocks:
            self.saved_seconds = np.zeros(len(CORE_COUNTS))  # by the calls that this block nests
            start = time.perf_counter()
            results.append(function(block))
            seconds = time.perf_counter() - start
            work += seconds
            critical_path = np.maximum(critical_path, seconds - self.saved_seconds)
        self.pool_seconds = pool_seconds + work
        self.saved_seconds = saved_seconds + work - np.maximum(work / CORE_COUNTS, critical_path)
        return iter(results)


def simulate_job(path: str, name: str, output_path: str) -> None:
    """Repeat a job on a `SimulatedPool`, and write the total, pool and saved seconds as JSON."""
    job = partial(JOBS[name], load_corpus(path))
    pa.set_cpu_count(int(CORE_COUNTS.max()))  # which determines the block sizes
    job()
    pool, start = SimulatedPool(), time.perf_counter()
    with mock.patch.object(parallel, "_map_concurrently", pool.simulate_map):
        job()
        while (seconds := time.perf_counter() - start) < 2 * TIME_BUDGET_SECONDS:
            job()
    Path(output_path).write_text(json.dumps([seconds, pool.pool_seconds, *pool.saved_seconds]))


def measure_serial_fractions(path: str, name: str) -> tuple[float, float, np.ndarray]:
    """Return the fractions outside the pool and holding the GIL in it, and the projected gains."""
    with tempfile.TemporaryDirectory() as directory:
        stacks, timings = Path(directory, "stacks"), Path(directory, "timings")
        program = f"import benchmarks.threads as t; t.simulate_job(*{(path, name, str(timings))})"
        profiler = [Path(sys.executable).with_name("py-spy"), "record", "--gil", "--format=raw"]
        options = [f"--rate={SAMPLES_PER_SECOND}", f"--output={stacks}"]
        # py-spy's exit status is unreliable when its child exits first.
        subprocess.run(
            [*profiler, *options, "--", sys.executable, "-c", program], stdout=subprocess.DEVNULL
        )
        seconds, pool_seconds, *saved_seconds = json.loads(timings.read_text())
        lines = stacks.read_text().splitlines()
    sample_count = sum(int(line.split()[-1]) for line in lines if "simulate_map" in line)
    gil_seconds = sample_count / SAMPLES_PER_SECOND
    projected_seconds = seconds - np.array(saved_seconds) * (1 - gil_seconds / pool_seconds)
    return 1 - pool_seconds / seconds, gil_seconds / seconds, seconds / projected_seconds


def run_with_threads(thread_count: int, job: Callable[[], object]) -> object:
    """Return the result of `job` on `thread_count` threads."""
    pa.set_cpu_count(thread_count)
    return job()


def run_serial_job(path: str, name: str) -> None:
    """Run a job on one thread."""
    run_with_threads(1, partial(JOBS[name], load_corpus(path)))


def measure_thread_seconds(path: str, name: str) -> list[float]:
    """Return the seconds on one thread, on two, and of one thread in each of two processes.

    The last shows what the machine's second core can add when nothing is shared.
    """
    job = partial(JOBS[name], load_corpus(path))
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as processes:
        contenders = {str(count): partial(run_with_threads, count, job) for count in (1, 2)}
        contenders["processes"] = lambda: [*processes.map(run_serial_job, [path] * 2, [name] * 2)]
        return [*measure_median_seconds(contenders).values()]


def main() -> None:
    """Print one row per job."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="Parquet with `text` and optionally `doc`")
    parser.add_argument("--only", default="", help="run only jobs whose name contains this")
    options = parser.parse_args()
    header = ["job", "1 thread", "2 threads", "gain", "gain from two processes"]
    header += ["outside the pool", "GIL in the pool"]
    header += [f"projected gain on {count} cores" for count in CORE_COUNTS]
    print(f"| {' | '.join(header)} |\n{'| --- ' * len(header)}|")
    for name in filter(lambda name: options.only in name, JOBS):
        one_thread, two_threads, two_processes = measure_thread_seconds(options.corpus, name)
        *fractions, gains = measure_serial_fractions(options.corpus, name)
        cells = [name, format_duration(one_thread), format_duration(two_threads)]
        cells += [f"{one_thread / two_threads:.2f}", f"{2 * one_thread / two_processes:.2f}"]
        cells += [*map("{:.0%}".format, fractions)]
        print(f"| {' | '.join([*cells, *map('{:.1f}'.format, gains)])} |", flush=True)


if __name__ == "__main__":
    main()
