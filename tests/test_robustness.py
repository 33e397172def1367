import csv
import io
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from helpers import import_or_skip, tokenize_text, use_small_blocks

import tidytf
from tidytf._utils import parallel, progress

LINES = tidytf.austen_books().head(1500).assign(doc=lambda f: f.index * 7 % 40)


def run_pipeline(_=None):
    words = LINES.tidytf.unnest_tokens("word", "text").assign(w=lambda f: f.index / 7)
    counts = words.tidytf.count("doc", "word", wt="w")
    return counts.tidytf.bind_tf_idf("word", "doc", "n", norm="l2")


@pytest.mark.parametrize(("block", "threads"), [(500, 1), (500, 3), (4000, 8)])
def test_results_do_not_depend_on_threads_or_blocks(block, threads):
    with use_small_blocks(block, threads, batch=20_000):
        result = run_pipeline()
    pd.testing.assert_frame_equal(result, run_pipeline(), check_exact=True)


def test_verbs_are_thread_safe():
    expected = run_pipeline()
    with use_small_blocks(2000, threads=2, batch=10**6), ThreadPoolExecutor(4) as pool:
        assert all(result.equals(expected) for result in pool.map(run_pipeline, range(8)))


@pytest.mark.skipif(sys.platform != "linux", reason="fork is safe only on Linux")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_verbs_run_after_fork():
    with use_small_blocks(2000, threads=2, batch=10**6):
        expected = run_pipeline()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.apply_async(run_pipeline).get(60).equals(expected)


def test_multi_block_result_is_writable_and_picklable():
    with use_small_blocks(500, threads=2, batch=20_000):
        result, unmodified = run_pipeline(), run_pipeline()
    numeric_columns = result.select_dtypes("number").columns
    result.loc[:, numeric_columns] = 0
    assert not pickle.loads(pickle.dumps(result, 5))[numeric_columns].to_numpy().any()
    pd.testing.assert_frame_equal(unmodified, run_pipeline())


def test_stream_blocks_bounds_prefetch_for_slow_consumer():
    processed = []
    with use_small_blocks(threads=2):
        results = parallel.stream_blocks(processed.append, range(1000))
        next(results)
        time.sleep(0.05)
        assert len(processed) < 20
        assert len(list(results)) == 999


def test_map_blocks_supports_nested_calls():
    def multiply_row(i):
        return parallel.map_blocks(lambda j: i * j, range(5))

    with use_small_blocks(threads=2):
        assert parallel.map_blocks(multiply_row, range(9)) == [
            [i * j for j in range(5)] for i in range(9)
        ]


def test_map_blocks_raises_errors_in_block_order():
    def fail_block(block):
        time.sleep(0.02 if block < 2 else 0)
        if block:
            raise ValueError(f"block {block}")

    with use_small_blocks(threads=3), pytest.raises(ValueError, match="block 1$"):
        parallel.map_blocks(fail_block, range(50))


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_map_blocks_cancels_pending_blocks_on_sigint(request):
    started = []

    def process_block(block):
        started.append(block)
        if block == 20:
            os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.005)

    original_handler = signal.signal(
        signal.SIGINT, signal.default_int_handler
    )  # a background job has none
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, original_handler))
    with use_small_blocks(threads=2):
        with pytest.raises(KeyboardInterrupt):
            parallel.map_blocks(process_block, range(1000))
        parallel.map_blocks(abs, range(2))  # queued after any remaining blocks
    assert len(started) < 1000


@pytest.mark.parametrize(
    ("value", "error", "cause"),
    [
        (b"bytes", TypeError, "is bytes, not text"),
        (3.5, TypeError, "3.5 is float, not text"),
        (["a"], TypeError, "is list, not text"),
        ("a\ud83d", ValueError, "lone surrogate"),
    ],
)
def test_unnest_tokens_reports_row_of_non_text_value(value, error, cause):
    frame = pd.DataFrame({"body": pd.Series(["fine", None, value], dtype=object)}).set_axis(
        [*"xyz"]
    )
    with pytest.raises(error, match=rf"input='body', row 2 \(index 'z'\): .*{cause}"):
        frame.tidytf.unnest_tokens("word", "body")


def test_count_distinguishes_keys_with_surrogates_and_nuls():
    frame = pd.DataFrame({"k": pd.Series(["a\ud83d", "a\0b", "a\0c", "a\0b"], dtype=object)})
    assert frame.tidytf.count("k")["n"].tolist() == [2, 1, 1]


def test_unnest_tokens_does_not_split_long_words():
    marks = "a" + "\u0301\u0323" * 50_000
    assert [len(word) for word in tokenize_text(f"{'a.' * 50_000} {marks}")] == [99_999, 100_000]


def test_unnest_tokens_rejects_deep_html_with_many_unmatched_end_tags():
    with pytest.raises(ValueError, match="2,000 end tags that close nothing"):
        tokenize_text("<b>a" * 2000 + "</i>" * 2000, format="html")


@pytest.mark.parametrize(("is_terminal", "delay"), [(True, 0), (False, 0), (True, 60)])
def test_track_shows_bar_only_on_terminal_after_delay(monkeypatch, is_terminal, delay):
    stderr = io.StringIO()
    stderr.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stderr)
    monkeypatch.setattr(progress, "DELAY_SECONDS", delay)
    assert list(progress.track_progress(range(5), 5)) == list(range(5))
    assert ("%|" in stderr.getvalue()) == (is_terminal and delay == 0)


@pytest.mark.parametrize(
    "schedule",
    [
        "threading.Thread(target=lambda: (threading.main_thread().join(), run_verbs())).start()",
        "atexit.register(run_verbs)",
    ],
)
def test_verbs_run_after_main_thread_returns(schedule):
    import_or_skip("sklearn")
    script = f"""
import atexit, threading, pyarrow, tidytf
pyarrow.set_cpu_count(2)
def run_verbs():
    books = tidytf.austen_books()
    print(books.tidytf.count_tokens("word", "text").set_index("word")["n"].idxmax())
    print(tidytf.Vectorizer().fit_transform(["bus fares"]).shape)
{schedule}
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (process.stdout, process.stderr) == ("the\n(1, 2)\n", "")


def test_read_table_is_independent_of_csv_field_size_limit(tmp_path, request):
    path = tmp_path / "long.csv"
    path.write_text("text,id\n" + f"{'word ' * 40_000},1\n" * 3)
    original_limit = csv.field_size_limit()
    request.addfinalizer(lambda: csv.field_size_limit(original_limit))

    def read_with_limit(_):
        return len(tidytf.read_table(path, ["text", "id"])), csv.field_size_limit()

    csv.field_size_limit(10)
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(read_with_limit, range(24))) == {(3, 10)}
