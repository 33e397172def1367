"""Tuning of glibc's malloc, so that freed memory is retained for the duration of a task.

Dask starts its workers with `MALLOC_TRIM_THRESHOLD_`, which makes glibc return each freed array to
the operating system immediately. The resulting page faults would take half of the run time.
"""

import ctypes
import multiprocessing
import os
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # mallopt parameters, from malloc.h
_TASK_THRESHOLDS = {_M_TRIM_THRESHOLD: 256 << 20, _M_MMAP_THRESHOLD: 32 << 20}
_lock = threading.Lock()
_active_task_count = 0


@cache
def _get_initial_thresholds() -> dict[int, int]:
    """Return the worker's thresholds, or `{}` if they are dynamic and so cannot be restored."""
    trim, mmap = (os.environ.get(f"MALLOC_{name}_THRESHOLD_", "") for name in ("TRIM", "MMAP"))
    if not trim.isdecimal() or platform.libc_ver()[0] != "glibc":
        return {}
    # A nanny also sets the variable in its own process, after glibc has read the environment.
    if multiprocessing.parent_process() is None:
        return {}
    return {
        _M_TRIM_THRESHOLD: int(trim),
        _M_MMAP_THRESHOLD: int(mmap) if mmap.isdecimal() else 128 << 10,
    }


@contextmanager
def retain_freed_memory() -> Iterator[None]:
    """Raise the malloc thresholds, and restore them when the last active tidytf task ends."""
    _update_task_count(1)
    try:
        yield
    finally:
        _update_task_count(-1)


def _update_task_count(delta: int) -> None:
    global _active_task_count
    with _lock:
        _active_task_count += delta
        if _get_initial_thresholds():
            libc = ctypes.CDLL(None)
            for threshold, size in (
                _TASK_THRESHOLDS if _active_task_count else _get_initial_thresholds()
            ).items():
                libc.mallopt(threshold, size)
