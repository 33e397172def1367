"""Memory limits: oversized results raise, and results within the limit do not."""

import subprocess
import sys
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from helpers import tokenize_text, use_small_blocks, write_files

import tidytf
from tidytf._pandas.construction import STRING_DTYPE
from tidytf._utils import memory

BOOK = pd.DataFrame({"text": [" ".join(map(str, range(100_000)))]}, dtype=STRING_DTYPE)
IDENTICAL_DOCUMENTS = pd.DataFrame({"doc": np.arange(50_000), "word": "the"})
SPARSE_DATES = pd.DataFrame(
    {"g": np.arange(10_000) // 2, "t": pd.to_datetime(["2020", "2021"] * 5000), "w": "x"}
)


@pytest.mark.parametrize(
    ("call", "remedy"),
    [
        (lambda: BOOK.tidytf.unnest_tokens("word", "text", drop=False), "column 'text'"),
        (
            lambda: BOOK.assign(raw=BOOK["text"]).tidytf.unnest_tokens("word", "text"),
            "column 'raw'",
        ),
        (
            lambda: BOOK.assign(raw=BOOK["text"]).tidytf.kwic("text", "1", regex=True),
            "column 'raw'",
        ),
        (lambda: BOOK.tidytf.unnest_skip_ngrams("gram", "text", n=12, k=9), "smaller n or k"),
        (lambda: BOOK.tidytf.count_tokens("gram", "text", "skip_ngrams", n=9999), "smaller n or k"),
        (lambda: BOOK.tidytf.unnest_ngrams("gram", "text", n=50_000), "smaller n or k"),
        (lambda: IDENTICAL_DOCUMENTS.tidytf.pairwise_count("doc", "word"), "top_k= or min_value="),
        (lambda: IDENTICAL_DOCUMENTS.tidytf.search(["the"] * 500, "word", k=50_000), "smaller k"),
        (
            lambda: SPARSE_DATES.tidytf.term_trends("w", "t", terms="x", freq="min", by="g"),
            "longer freq",
        ),
        (
            lambda: BOOK.tidytf.kwic("text", [f"{'*' * i} *" for i in range(1, 300)]),
            "fewer patterns",
        ),
        (lambda: IDENTICAL_DOCUMENTS.tidytf.pairwise_cor("doc", "word"), "top_k= or min_value="),
    ],
)
def test_oversized_result_raises_with_remedy(monkeypatch, call, remedy):
    monkeypatch.setattr(memory, "get_max_result_bytes", lambda: 2 * 10**9)
    with pytest.raises(tidytf.TooLargeError, match=f"would take about .* GB.*{remedy}"):
        call()


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_result_limit_respects_address_space_limit():
    program = """
import resource, psutil, pandas as pd, tidytf
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2 * 10**9, -1))
pd.DataFrame({"text": ["word " * 20_000]}, dtype="string[pyarrow]").tidytf.unnest_tokens(
    "word", "text", drop=False
)
"""
    process = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "TooLargeError: One row for each token would take about 2.0 GB" in process.stderr


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(memory, "_MAX_UNCHECKED_BYTES", 0)
    monkeypatch.setattr(memory, "get_max_result_bytes", lambda: 2 * 10**6)


def test_pairwise_count_size_estimate_is_robust_to_one_frequent_item(small_limit):
    lines = np.arange(3000)
    frame = pd.DataFrame({"line": np.tile(lines, 2), "word": np.append(lines * 0, lines + 1)})
    repeated = pd.concat([frame.assign(line=frame["line"] + 3000 * i) for i in range(3)])
    assert len(repeated.tidytf.pairwise_count("word", "line")) == 6000


def test_kwic_size_estimate_does_not_extrapolate_from_one_block(small_limit):
    frame = pd.DataFrame({"text": ["bus " * 300] + ["x" * 1200] * 50})
    with use_small_blocks(1200):
        assert len(frame.tidytf.kwic("text", "bus", window=300)) == 300


def test_search_accepts_many_queries_with_few_hits(small_limit):
    frame = pd.DataFrame({"text": [f"word{i}" for i in range(1000)]})
    assert len(frame.tidytf.search(frame["text"], "text", k=1000)) == 1000


@pytest.mark.parametrize(("n", "n_min", "count"), [(8, 1, 3796), (12, 12, 1), (999, 11, 13)])
def test_skip_ngrams_of_short_text_fit_memory_limit(small_limit, n, n_min, count):
    assert (
        len(tokenize_text("a b c d e f g h i j k l", "skip_ngrams", n=n, n_min=n_min, k=10))
        == count
    )


def measure_peak_bytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_augment_topics_bounds_peak_memory():
    model = SimpleNamespace(
        components_=np.ones((500, 300)), transform=lambda _: np.ones((300, 500))
    )
    with use_small_blocks(50_000, threads=2):
        assert measure_peak_bytes(lambda: tidytf.augment_topics(model, np.ones((300, 300)))) < 20e6


def test_search_bounds_peak_memory_for_long_queries():
    words = [f"word{i}" for i in range(300)]
    index = tidytf.SearchIndex(pd.DataFrame({"text": words}), "text")
    with use_small_blocks(50_000, batch=10**7):
        assert measure_peak_bytes(lambda: index.search([" ".join(words)] * 50, k=300)) < 20e6


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("0::/jobs/7/step", "jobs/7/memory.max"),
        ("4:cpu,memory:/jobs/7/step", "memory/jobs/7/memory.limit_in_bytes"),
    ],
)
def test_result_limit_respects_nested_cgroup(tmp_path, monkeypatch, line, file):
    (tmp_path / "cgroup").write_text(f"{line}\n")
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text("1000000\n")
    (tmp_path / "memory.max").write_text("max\n")
    monkeypatch.setattr(memory, "_PROCESS_CGROUP_FILE", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_CGROUP_ROOT", tmp_path)
    assert memory.get_max_result_bytes() == 500_000


def write_large_input(directory, name):
    """Write about 20 MB of text in the format that the suffix of `name` selects."""
    frame = pd.DataFrame({"id": range(20_000)}).assign(
        text=lambda f: f["id"].astype(str) + " bus" * 250
    )
    path = directory / name
    if name.endswith(".parquet"):
        frame.to_parquet(path)
    elif name.endswith(".jsonl"):
        frame.to_json(path, orient="records", lines=True)
    else:
        frame.to_csv(path, index=False)
    return path


@pytest.fixture
def set_free_memory(monkeypatch):
    def set_limit(size):
        process = SimpleNamespace(memory_info=lambda: SimpleNamespace(rss=0))
        monkeypatch.setattr(psutil, "Process", lambda: process)
        monkeypatch.setattr(memory, "_MAX_UNCHECKED_BYTES", 0)
        monkeypatch.setattr(memory, "_read_cgroup_limits", lambda: [size])

    return set_limit


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.csv.zip", "a.jsonl", "a.parquet"])
def test_read_table_rejects_only_files_over_memory_limit(tmp_path, set_free_memory, name):
    path = write_large_input(tmp_path, name)
    set_free_memory(15 * 10**6)
    with pytest.raises(
        tidytf.TooLargeError, match=f"Reading .*{name}.* exceeds the available memory"
    ):
        tidytf.read_table(path, "text")
    set_free_memory(80 * 10**6)
    assert len(tidytf.read_table(path, "text")) == 20_000


def test_read_texts_checks_total_size_of_files(tmp_path, set_free_memory):
    write_files(tmp_path, {f"notes/{index}.txt": "bus " * 1000 for index in range(10)})
    set_free_memory(50_000)
    assert len(tidytf.read_texts(tmp_path / "notes/1.txt")) == 1
    with pytest.raises(tidytf.TooLargeError, match="notes exceeds"):
        tidytf.read_texts(tmp_path / "notes")


def test_read_texts_raises_memory_error_despite_on_error_keep(tmp_path, set_free_memory):
    write_files(tmp_path, {"a.md": "bus " * 1000})
    set_free_memory(1000)
    with pytest.raises(tidytf.TooLargeError, match="a.md exceeds"):
        tidytf.read_texts(tmp_path, on_error="keep")


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_read_table_raises_instead_of_aborting_at_address_space_limit(tmp_path):
    script = """
import resource, sys, psutil, pyarrow.csv, tidytf, w3lib.encoding
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 50 * 10**6, -1))
tidytf.read_table(sys.argv[1], "text")
"""
    command = [sys.executable, "-c", script, write_large_input(tmp_path, "a.csv")]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 1
    assert f"TooLargeError: Reading {tmp_path / 'a.csv'}" in process.stderr
