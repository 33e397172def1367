import os
import signal
import subprocess
import sys
from functools import partial

import psutil
import pytest
from helpers import TEST_DIRECTORY, import_or_skip, write_files

from tidytf._io.common import run_calls

import_or_skip("loky")


def run_in_workers(*calls):
    return list(run_calls(calls, use_processes=True))


def test_run_calls_yields_results_and_errors_in_order():
    results = run_in_workers(*(partial(int, text) for text in ["1", "x", *"23" * 40]))
    assert isinstance(results[1], ValueError)
    assert [results[0], *results[2:]] == [1, *[2, 3] * 40]


def test_run_calls_isolates_worker_crash():
    first, crashed, last = run_in_workers(partial(int, "1"), partial(os._exit, 3), int)
    assert (first, last) == (1, 0)
    assert "damaged" in str(crashed)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_run_calls_raises_os_error_for_killed_worker():
    with pytest.raises(OSError, match="killed twice"):
        run_in_workers(partial(signal.raise_signal, signal.SIGKILL))


@pytest.mark.parametrize("method", ["terminate", "kill"])
def test_run_calls_workers_exit_with_parent(method):
    script = """
import functools, time
from tidytf._io.common import run_calls
for _ in run_calls([int, *[functools.partial(time.sleep, 600)] * 4], use_processes=True):
    print("started", flush=True)
"""
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        assert parent.stdout.readline().strip() == b"started"
        children = psutil.Process(parent.pid).children(recursive=True)
        getattr(parent, method)()
        try:
            # EOF requires every child to have closed the inherited pipe.
            assert parent.communicate(timeout=60)[0] == b""
        except subprocess.TimeoutExpired:
            for child in children:
                child.kill()
            raise
    assert children


def test_run_calls_continues_after_main_thread_returns():
    script = """
import threading
from tidytf._io.common import run_calls
started = threading.Event()
def consume_results():
    results = run_calls([int] * 1000, use_processes=True)
    next(results)
    started.set()
    threading.main_thread().join()
    print(list(results).count(0), list(run_calls([int], use_processes=True)))
threading.Thread(target=consume_results).start()
started.wait()
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (process.stdout, process.stderr) == ("999 [0]\n", "")


def test_command_workers_keep_garbage_collector_enabled(tmp_path):
    script = """
import gc, tidytf
from tidytf._io.common import run_calls
def get_gc_state():
    import tidytf
    return gc.isenabled()
print(gc.isenabled(), *run_calls([get_gc_state], use_processes=True))
"""
    write_files(tmp_path, {"bin/tidytf": script})
    process = subprocess.run(
        [sys.executable, tmp_path / "bin/tidytf", "notes", "--top", "3"],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPATH": str(TEST_DIRECTORY.parent)},
    )
    assert process.stdout == "False True\n"
