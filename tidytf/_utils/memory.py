"""Memory limits, and checks that raise before an oversized result is allocated."""

import contextlib
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
import pyarrow as pa

_MAX_UNCHECKED_BYTES = 1 << 26  # bytes; smaller results skip the system calls that read the limit
_ESTIMATE_TOLERANCE = 2  # a sampled estimate is rejected only above this multiple of the limit
_PROBE_CHUNK_BYTES = 16 << 20
_THREAD_BYTES = 16 << 20  # of address space for each of Arrow's threads, mostly its stack
_PROCESS_CGROUP_FILE, _CGROUP_ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


class TooLargeError(MemoryError, ValueError):
    """The requested result would exceed the memory limit.

    The message states the size and the remedy.

    See Also
    --------
    count_tokens : Counts without a row for each token.

    Examples
    --------
    >>> book = pd.DataFrame({"text": ["word " * 1000]})
    >>> book.tidytf.unnest_skip_ngrams("gram", "text", n=30, k=9)
    Traceback (most recent call last):
    tidytf.TooLargeError: These n-grams would take about ...
    """

    __module__ = "tidytf"  # the public path, for tracebacks


def get_max_result_bytes() -> int:
    """Return half the process's memory limit in bytes: building a result takes twice its size."""
    import psutil

    return _get_memory_limit(psutil.Process().memory_info().vms) // 2


def _get_memory_limit(used_address_space: int = 0) -> int:
    """Return the lowest of the physical, control group and remaining address space limits."""
    import psutil

    limits = [psutil.virtual_memory().total, *_read_cgroup_limits()]
    if (address_space := _get_address_space_limit()) is not None:
        limits.append(address_space - used_address_space)
    return int(min(limits))


def _get_address_space_limit() -> int | None:
    """Return the `ulimit -v` limit in bytes, or None if there is none."""
    if sys.platform == "win32":
        return None
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return None if limit == resource.RLIM_INFINITY else limit


def _read_cgroup_limits() -> list[int]:
    """Return the memory limits in bytes of this process's Linux cgroup and its ancestors."""
    files = [_CGROUP_ROOT / "memory.max", _CGROUP_ROOT / "memory/memory.limit_in_bytes"]
    with contextlib.suppress(OSError, ValueError):
        for line in _PROCESS_CGROUP_FILE.read_text(encoding="utf-8").splitlines():
            _, controllers, name = line.split(":", 2)
            process_cgroup = PurePosixPath(name.lstrip("/"))
            for cgroup in (process_cgroup, *process_cgroup.parents):
                if not controllers:  # cgroup v2 has one hierarchy for all controllers
                    files.append(_CGROUP_ROOT / cgroup / "memory.max")
                elif "memory" in controllers.split(","):
                    files.append(_CGROUP_ROOT / "memory" / cgroup / "memory.limit_in_bytes")
    limits = []
    for file in files:
        with contextlib.suppress(OSError, ValueError):  # an unlimited cgroup contains "max"
            limits.append(int(file.read_text(encoding="ascii")))
    return limits


def is_within_limit(size: float) -> bool:
    """Return whether a result of `size` bytes is within the result size limit."""
    return size <= _MAX_UNCHECKED_BYTES or size <= get_max_result_bytes()


def check_result_size(size: float, description: str, remedy: str) -> None:
    """Raise `TooLargeError`, with `description` and `remedy`, if `size` bytes exceed the limit."""
    if not is_within_limit(size):
        raise TooLargeError(
            f"{description} would take about {_format_gigabytes(size)}, and the limit is "
            f"{_format_gigabytes(get_max_result_bytes())} (half of the memory). {remedy}"
        )


def check_free_memory(size: float) -> None:
    """Raise `MemoryError` if `size` more resident bytes would exceed the process's memory limit.

    At a physical or control group limit, allocation succeeds and the kernel kills the process.
    """
    if size <= _MAX_UNCHECKED_BYTES:
        return
    import psutil

    required, limit = psutil.Process().memory_info().rss + size, _get_memory_limit()
    if required > limit:
        raise MemoryError(
            f"at least {_format_gigabytes(required)} is required, and the limit is "
            f"{_format_gigabytes(limit)}"
        )


def probe_arrow_memory(size: int) -> None:
    """Raise `MemoryError` unless Arrow can allocate `size` bytes and start its threads.

    Arrow's parsers abort the process if either fails. Only an allocation can tell, because the
    pool's unused reservations count towards `ulimit -v`.
    """
    check_free_memory(size)
    if _get_address_space_limit() is None:
        return
    chunks = [
        pa.allocate_buffer(min(remaining, _PROBE_CHUNK_BYTES))
        for remaining in range(size, 0, -_PROBE_CHUNK_BYTES)
    ]
    np.empty(_THREAD_BYTES * (pa.cpu_count() + 2), np.uint8)
    del chunks


def probe_heap_memory(size: int) -> None:
    """Raise `MemoryError` unless `size` bytes can be allocated outside Arrow's memory pool."""
    check_free_memory(size)
    np.empty(size, np.uint8)


@contextlib.contextmanager
def translate_memory_errors(path: object) -> Iterator[None]:
    """Convert a `MemoryError` raised while reading `path` to a `TooLargeError` that names it."""
    try:
        yield
    except TooLargeError:
        raise
    except MemoryError as error:
        traceback.clear_frames(error.__traceback__)  # release the data that was read so far
        detail = f" ({error})" if type(error) is MemoryError and error.args else ""
        raise TooLargeError(
            f"Reading {path} exceeds the available memory{detail}. Read fewer or smaller files at "
            "a time, raise the memory limit, or read a table in partitions with Dask."
        ) from None


def is_estimate_within_limit(estimate: float) -> bool:
    """Return whether a sampled size `estimate` is within the limit, allowing for sampling error."""
    return is_within_limit(estimate / _ESTIMATE_TOLERANCE)


class MemoryBudget(NamedTuple):
    """The memory cost per result row, and the remedy to report if the rows exceed the limit."""

    row_description: str
    bytes_per_row: int
    remedy: str

    def check_row_count(self, row_count: float) -> None:
        """Raise `TooLargeError` if `row_count` rows exceed the result size limit."""
        check_result_size(
            float(row_count) * self.bytes_per_row,
            f"About {row_count:,.0f} {self.row_description}",
            self.remedy,
        )

    def check_estimate(self, row_count: float) -> None:
        """Raise `TooLargeError` if an estimated `row_count` exceeds the limit beyond tolerance."""
        if not is_estimate_within_limit(row_count * self.bytes_per_row):
            self.check_row_count(row_count)


def _format_gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size < 1e18 else f"{size / 1e9:.0e} GB"
