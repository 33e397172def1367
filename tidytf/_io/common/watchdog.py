"""Termination of a worker process with its parent. Pickled by value: do not import tidytf here."""

import os
import signal
import threading
from contextlib import suppress
from multiprocessing.connection import Connection


def start_watchdog(parent_pipe: Connection) -> None:
    """Exit this process at EOF on `parent_pipe`, whose write end only the parent holds.

    The operating system closes that end however the parent exits, even on SIGKILL.
    """

    def exit_at_eof() -> None:
        with suppress(EOFError, OSError):
            parent_pipe.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the parent terminates its workers
    threading.Thread(target=exit_at_eof, name="tidytf-watchdog", daemon=True).start()
