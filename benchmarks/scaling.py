"""Time and memory at one size and at ten times that, including pathological inputs.

python -m benchmarks.scaling [--huge]
"""

import argparse
import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd

import tidytf
from benchmarks import corpora
from benchmarks.harness import format_duration, measure_peak_memory

MILLION = 1_000_000


def make_prose(size: int) -> pd.Series:
    """Return documents from the bundled novels that total about `size` bytes."""
    texts = corpora.make_documents(corpora.load_corpus(None))["text"]
    rows = np.arange(size * len(texts) // (4 * MILLION))
    return pd.concat([texts] * (len(rows) // len(texts) + 1), ignore_index=True).head(len(rows))


def make_repeater(unit: str, start: str = "") -> Callable[[int], list[str]]:
    """Return a function that builds one text of `size` bytes: `start`, then `unit` repeated."""
    return lambda size: [start + unit * (size // len(unit.encode()))]


def make_single_text(size: int) -> list[str]:
    """Return about `size` bytes of prose as one text."""
    return [" ".join(make_prose(size))]


def make_distinct_words(size: int) -> list[str]:
    """Return one text in which no word repeats."""
    return [" ".join(map("w{:08x}".format, range(size // 10)))]


def make_nested_html(size: int) -> list[str]:
    """Return one HTML page in which each element contains the next."""
    return ["<div>a" * (size // 12) + "</div>" * (size // 12)]


make_combining_marks = make_repeater("\u0301\u0323", start="a")
# Values are (text factory, smaller size in bytes, options of `count_tokens`).
CASES: dict[str, tuple[Callable[[int], object], int, dict[str, object]]] = {
    "ordinary documents": (make_prose, 36 * MILLION, {}),
    "one huge text": (make_single_text, 36 * MILLION, {}),
    "one huge text, sentences": (make_single_text, 10 * MILLION, {"token": "sentences"}),
    "one huge word": (make_repeater("a"), 36 * MILLION, {}),
    "`a.a.a.…`": (make_repeater("a."), 36 * MILLION, {}),
    "`é.é.é.…`": (make_repeater("é."), 4 * MILLION, {}),
    "`a.a.a.…`, sentences": (make_repeater("a."), 4 * MILLION, {"token": "sentences"}),
    "`@a.a.a.…`, tweets": (make_repeater("a.", start="@"), MILLION, {"token": "tweets"}),
    "combining marks": (make_combining_marks, MILLION, {}),
    "combining marks, characters": (make_combining_marks, MILLION, {"token": "characters"}),
    "Chinese without a stop": (make_repeater("我们喜欢北京的春天"), 4 * MILLION, {}),
    "all words distinct": (make_distinct_words, 10 * MILLION, {}),
    "nested HTML": (make_nested_html, MILLION, {"format": "html"}),
}


def measure_case(name: str, size: int) -> tuple[float, float | None]:
    """Return the seconds and peak bytes of `count_tokens` on the case `name` at `size` bytes."""
    make_texts, _, options = CASES[name]
    frame = corpora.make_frame(make_texts(size))
    tidytf.count_tokens(corpora.make_frame(["é 中文"]), "word", "text", **options)
    start = time.perf_counter()
    memory = measure_peak_memory(lambda: tidytf.count_tokens(frame, "word", "text", **options))
    return time.perf_counter() - start, memory


def main() -> None:
    """Print one row per case, measuring each size in a separate process."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--huge", action="store_true", help="also count a column of 2.4 GB")
    parser.add_argument("--only", default="", help="run only cases whose name contains this")
    options = parser.parse_args()
    runs = [(name, (n, 10 * n)) for name, (_, n, _) in CASES.items() if options.only in name]
    if options.huge:
        runs.append(("ordinary documents", (240 * MILLION, 2400 * MILLION)))
    print(
        "| text | size | time | at 10x | memory | at 10x |\n| --- | --- | --- | --- | --- | --- |"
    )
    for name, sizes in runs:
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as process:
            seconds, memory = zip(*process.map(measure_case, [name] * 2, sizes), strict=True)
        cells = [
            *map(format_duration, seconds),
            *(f"{(peak or 0) / 1e6:,.0f} MB" for peak in memory),
        ]
        print(f"| {name} | {sizes[0] / 1e6:g} MB | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
