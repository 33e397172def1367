"""A process pool for slow calls that hold the GIL or may crash."""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from functools import partial
from importlib.util import find_spec
from itertools import islice
from types import ModuleType
from typing import Any

import pyarrow as pa

from tidytf._io.common import watchdog
from tidytf._utils.optional_dependencies import import_optional

Call = Callable[[], Any]

_PREFETCH_PER_WORKER = 16  # queued calls, so that a slow call does not leave workers idle
_MAIN_PID = os.getpid()
_in_process_lock = threading.Lock()  # PDFium is not thread-safe, nor fork-safe during a call
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_in_process_lock.acquire,
        after_in_parent=_in_process_lock.release,
        after_in_child=_in_process_lock.release,
    )


def try_call(call: Call) -> Any:
    """Return the result of `call`, or the exception that it raises. ImportError propagates."""
    try:
        return call()
    except ImportError:
        raise
    except Exception as error:  # each library raises different exception types for corrupt files
        return error


def pickle_by_value(module: ModuleType) -> None:
    """Pickle `module` by value, since importing tidytf in a worker is slower than most calls."""
    import_optional("cloudpickle", extra="documents").register_pickle_by_value(module)


def run_calls(calls: Iterable[Call], *, use_processes: bool) -> Generator[Any]:
    """Yield the result or exception of each call, in order.

    `use_processes` selects a loky pool, which unlike `multiprocessing` does not rerun `__main__`.
    """
    # A daemon cannot have children, and a fork may inherit loky's locks in the acquired state.
    is_subprocess = multiprocessing.current_process().daemon or os.getpid() != _MAIN_PID
    is_shutting_down = not threading.main_thread().is_alive()
    if not use_processes or is_subprocess or is_shutting_down or not find_spec("loky"):
        yield from map(_run_in_process, calls)
        return
    executor = import_optional("loky", extra="documents").ProcessPoolExecutor
    pickle_by_value(watchdog)
    read_end, write_end = multiprocessing.Pipe(duplex=False)
    create_pool = partial(executor, initializer=watchdog.start_watchdog, initargs=(read_end,))
    with read_end, write_end:
        yield from _run_in_pool(create_pool, iter(calls))


def _run_in_pool(create_pool: Callable[[int], Any], calls: Iterator[Call]) -> Generator[Any]:
    """Yield each call's result or exception. `create_pool` takes a worker count."""
    pool, pending = create_pool(pa.cpu_count()), deque[tuple[Call, Future[Any]]]()
    try:
        while True:
            free_slots = _PREFETCH_PER_WORKER * pa.cpu_count() - len(pending)
            pending += ((call, _submit_call(pool, call)) for call in islice(calls, free_slots))
            if not pending:
                return
            call, future = pending.popleft()
            if isinstance(future.exception(), BrokenExecutor):
                # Any pending call may have crashed the worker, so retry this one in isolation.
                pool.shutdown(kill_workers=True)
                with create_pool(1) as isolated_pool:
                    future = _submit_call(isolated_pool, call)
                pool = create_pool(pa.cpu_count())
                pending = deque((queued, _submit_call(pool, queued)) for queued, _ in pending)
            yield (
                _translate_worker_error(error) if (error := future.exception()) else future.result()
            )
    finally:
        pool.shutdown(kill_workers=True)


def _run_in_process(call: Call) -> Any:
    with _in_process_lock:
        return try_call(call)


def _submit_call(pool: Any, call: Call) -> Any:
    future: Future[Any] = Future()
    try:
        return pool.submit(call)
    except BrokenExecutor as error:
        future.set_exception(error)
    except RuntimeError:  # the main thread has returned, which shuts down every executor
        future.set_result(_run_in_process(call))
    return future


def _translate_worker_error(error: BaseException) -> BaseException:
    if isinstance(error, ImportError):
        raise error
    if not isinstance(error, BrokenExecutor):
        return error
    if "SIGKILL" in str(error) or "SIGTERM" in str(error):
        raise OSError(
            "A process that reads the files was killed twice, which mostly means that memory ran "
            "out. Read fewer at once, with pyarrow.set_cpu_count(1)."
        ) from None
    return ValueError("its reader crashed, so it is probably damaged.")
