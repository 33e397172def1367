"""A progress bar for long operations, shown only in a terminal or notebook."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator

DELAY_SECONDS = 2.0


def track_progress[T](steps: Iterable[T], total: int, label: str = "tidytf") -> Iterator[T]:
    """Yield `steps`, and show a progress bar once `DELAY_SECONDS` have elapsed.

    tqdm's `delay` would cost short operations its import and the setup of a bar on each call.
    """
    remaining = iter(steps)
    deadline = time.monotonic() + DELAY_SECONDS
    for completed_count, step in enumerate(remaining, start=1):
        yield step
        if completed_count < total and time.monotonic() > deadline:
            yield from (
                _iter_with_bar(remaining, completed_count, total, label)
                if _is_interactive()
                else remaining
            )


def _iter_with_bar[T](
    steps: Iterator[T], completed_count: int, total: int, label: str
) -> Iterator[T]:
    from tqdm import tqdm

    bar_format = "{desc}: {percentage:3.0f}%|{bar}| {remaining} left"
    yield from tqdm(
        steps, label, total, initial=completed_count, leave=False, bar_format=bar_format
    )


def _is_interactive() -> bool:
    if threading.current_thread() is not threading.main_thread():
        return False  # a tidytf or Dask worker thread: its caller reports the progress
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return in_notebook or (sys.stderr is not None and sys.stderr.isatty())
