"""CLI process setup, run at import because Python imports the package before calling `main`."""

import gc
import os
import signal
import sys
from collections.abc import Callable

_TERMINATION_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


def _is_cli_process() -> bool:
    """Check `sys.orig_argv`, since a worker process gets a copy of its parent's `sys.argv`."""
    if not 0 < len(sys.argv) <= len(sys.orig_argv):
        return False
    program = sys.orig_argv[-len(sys.argv)]  # the script or module precedes its arguments
    name = os.path.basename(program.removeprefix("-m"))
    return sys.argv[0] in ("-m", program) and name in ("tidytf", "tidytf.exe")


def _install_signal_handlers(exit_function: Callable[[int], object]) -> None:
    """In the CLI process, make signals call `exit_function(128 + signal)`, with no traceback."""
    for signal_number in _TERMINATION_SIGNALS if _IS_CLI_PROCESS else ():
        if signal.getsignal(signal_number) != signal.SIG_IGN:  # nohup sets SIG_IGN
            signal.signal(signal_number, lambda number, _: exit_function(128 + number))


def finish_startup() -> None:
    """Make signals raise `SystemExit`, which removes partial files, and re-enable the GC."""
    _install_signal_handlers(sys.exit)
    if _IS_CLI_PROCESS:
        gc.freeze()
        gc.enable()


_IS_CLI_PROCESS = _is_cli_process()
# No cleanup is needed yet, and an import could suppress `SystemExit`.
_install_signal_handlers(os._exit)
if _IS_CLI_PROCESS:  # garbage collection during imports takes a quarter of a short run
    gc.disable()
