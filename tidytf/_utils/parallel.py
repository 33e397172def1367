"""Block-wise parallelism: cache-sized blocks, processed on `pyarrow.cpu_count()` threads.

NumPy, SciPy and Arrow release the GIL, so threads are sufficient.
"""

# Its import fails once the main thread has returned, and scikit-learn, imported lazily, needs it.
import concurrent.futures.process  # noqa: F401
import math
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import islice, pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike

from tidytf._utils.progress import track_progress
from tidytf._utils.typing import Array, Ints

# A block and its temporary arrays should fit in the per-core cache.
BLOCK_BYTES = 1 << 20
BLOCK_ROWS = 1 << 18
BATCH_BYTES = 64_000_000  # text per batch, for a working set of a few hundred megabytes
_ROWS_PER_ENTRY = 8  # extra block rows per lookup table entry, to amortize the table's setup
_PREFETCH_BLOCKS = 4  # per thread; bounds the results buffered for a slow consumer
_MIN_BLOCK_FRACTION = 1 / 4  # with less work than this, a thread costs more than it saves
_MAX_SERIAL_COPY_BLOCKS = 2  # up to this size, a serial copy is faster than a parallel one


@cache
def _get_executor(worker_count: int, pid: int) -> ThreadPoolExecutor:
    """Return the thread pool, cached per `pid` because a forked process inherits no threads."""
    return ThreadPoolExecutor(worker_count, "tidytf")


@cache
def _raise_malloc_thresholds() -> None:
    """Avoid page faults on each block's temporary arrays, a fifth of the run time on glibc.

    glibc returns freed memory to the OS until the program has freed one larger allocation, which
    raises its mmap and trim thresholds. This array is never written, so it commits no pages.
    """
    np.empty(31 << 20, np.uint8)  # allocations over 32 MiB do not raise the thresholds


def stream_blocks[T, R](function: Callable[[T], R], blocks: Sequence[T]) -> Iterator[R]:
    """Yield `function(block)` for each block, in order."""
    _raise_malloc_thresholds()
    is_parallel = len(blocks) > 1 and pa.cpu_count() > 1
    return track_progress(
        _map_concurrently(function, blocks) if is_parallel else map(function, blocks), len(blocks)
    )


def _map_concurrently[T, R](function: Callable[[T], R], blocks: Sequence[T]) -> Iterator[R]:
    """Yield `function(block)` in order, with a bounded queue and work stealing by the caller.

    The calling thread runs each submitted block that no worker has started. This avoids a wake-up
    per result, and lets calls nest without deadlock.
    """
    executor, unsubmitted = _get_executor(pa.cpu_count() - 1, os.getpid()), iter(blocks)
    submitted: deque[tuple[T, Future[R]]] = deque()
    started: deque[Future[R]] = deque()
    try:
        while True:
            capacity = max(_PREFETCH_BLOCKS * pa.cpu_count() - len(submitted) - len(started), 0)
            submitted += (
                (block, _submit_block(executor, function, block))
                for block in islice(unsubmitted, capacity)
            )
            if started and (started[0].done() or not submitted):
                yield started.popleft().result()
            elif submitted:
                block, future = submitted.popleft()
                started.append(_run_inline(function, block) if future.cancel() else future)
            else:
                return
    finally:  # on Ctrl-C or an error
        for _, future in submitted:
            future.cancel()


def _submit_block[T, R](
    executor: ThreadPoolExecutor, function: Callable[[T], R], block: T
) -> Future[R]:
    """Return a future that stays pending, for the caller to take over, if `executor` rejects it.

    That happens after the main thread has returned, or when no thread can be started. In the second
    case the task is already queued, so only a future created here can cancel it.
    """
    future: Future[R] = Future()

    def run_block() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function(block))
            except BaseException as error:
                future.set_exception(error)

    with suppress(RuntimeError):
        executor.submit(run_block)
    return future


def _run_inline[T, R](function: Callable[[T], R], block: T) -> Future[R]:
    """Run `function(block)` on this thread, deferring any exception to preserve block order."""
    future: Future[R] = Future()
    try:
        future.set_result(function(block))
    except Exception as error:
        future.set_exception(error)
    return future


def map_blocks[T, R](function: Callable[[T], R], blocks: Sequence[T]) -> list[R]:
    """Return `function(block)` for each block, in order."""
    return list(stream_blocks(function, blocks))


def run_concurrently[R](*tasks: Callable[[], R]) -> list[R]:
    """Run `tasks` concurrently, and return their results in order."""
    return map_blocks(lambda task: task(), tasks)


def compute_block_count(total_size: int, max_block_size: int) -> int:
    """Return a block count that respects `max_block_size` and divides evenly among the threads."""
    busy_threads = max(int(total_size / max_block_size / _MIN_BLOCK_FRACTION), 1)
    thread_count = min(pa.cpu_count(), busy_threads)
    blocks_per_thread = max(math.ceil(total_size / max_block_size / thread_count), 1)
    return blocks_per_thread * thread_count


def split_rows(row_count: int, table_size: int = 0) -> list[slice]:
    """Return one or more equal slices that cover `row_count` rows.

    If each block allocates a lookup table, pass its `table_size` to get blocks long enough to
    amortize it.
    """
    block_count = compute_block_count(row_count, BLOCK_ROWS + _ROWS_PER_ENTRY * table_size)
    return [
        slice(row_count * i // block_count, row_count * (i + 1) // block_count)
        for i in range(block_count)
    ]


def split_by_weight(offsets: Ints, block_weight: int) -> list[slice]:
    """Return slices of about equal weight, where row i weighs `offsets[i + 1] - offsets[i]`."""
    return split_evenly(offsets, compute_block_count(int(offsets[-1] - offsets[0]), block_weight))


def split_evenly(offsets: Ints, slice_count: int) -> list[slice]:
    """Return up to `slice_count` row slices that span about equal ranges of `offsets`."""
    if slice_count == 1:
        return [slice(0, len(offsets) - 1)]
    targets = np.linspace(offsets[0], offsets[-1], slice_count + 1)[1:-1]
    return _split_at_boundaries(
        np.searchsorted(offsets, targets.astype(offsets.dtype)), len(offsets) - 1
    )


def split_sorted(sorted_values: Ints, row_cost: int = 1) -> list[slice]:
    """Return row blocks whose boundaries never split a run of equal `sorted_values`.

    The blocks are `row_cost` times shorter than those of `split_rows`.
    """
    blocks = split_rows(len(sorted_values) * row_cost)
    start_values = sorted_values[[rows.start // row_cost for rows in blocks]]
    return _split_at_boundaries(np.searchsorted(sorted_values, start_values), len(sorted_values))


def _split_at_boundaries(boundaries: Ints, row_count: int) -> list[slice]:
    """Return the non-empty slices into which `boundaries` divide `row_count` rows."""
    return [slice(*bounds) for bounds in pairwise(sorted({0, *boundaries.tolist(), row_count}))]


def allocate_array(length: int, dtype: DTypeLike = np.float64) -> Array:
    """Return an uninitialized array like `np.empty`, from Arrow's memory pool if it is large.

    The pool reuses freed memory, whereas NumPy would request new pages from the OS.
    """
    dtype = np.dtype(dtype)
    if length < _MIN_BLOCK_FRACTION * BLOCK_ROWS or dtype.hasobject:
        return np.empty(length, dtype)
    return np.frombuffer(pa.allocate_buffer(length * dtype.itemsize), dtype)


def gather_values(values: Array, indices: Ints) -> Array:
    """Return `values[indices]`, computed in parallel. `indices` must be valid and non-negative."""
    if len(blocks := split_rows(len(indices))) == 1:
        return values.take(indices)
    values, result = np.ascontiguousarray(values), allocate_array(len(indices), values.dtype)
    map_blocks(  # mode="clip" avoids the buffering of `out` that mode="raise" requires
        lambda block: values.take(indices[block], out=result[block], mode="clip"),
        blocks,
    )
    return result


def copy_array(values: Array) -> Array:
    """Return a copy of `values`, made in parallel."""
    blocks = split_rows(len(values))
    return (
        concatenate_arrays([values[rows] for rows in blocks]) if len(blocks) > 1 else values.copy()
    )


def concatenate_arrays(arrays: Sequence[Array]) -> Array:
    """Concatenate `arrays` in parallel. A single array is returned without a copy."""
    if len(arrays) == 1:
        return arrays[0]
    ends = np.cumsum([len(array) for array in arrays])
    result = allocate_array(ends[-1], np.result_type(*{array.dtype for array in arrays}))
    if ends[-1] <= _MAX_SERIAL_COPY_BLOCKS * BLOCK_ROWS:
        return np.concatenate(arrays, out=result)
    destinations = np.split(result, ends[:-1])
    map_blocks(lambda i: np.copyto(destinations[i], arrays[i]), range(len(arrays)))
    return result
