"""Atomic replacement of output files: a failed write leaves the previous file intact."""

import errno
import os
import secrets
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

type Writer = Callable[[Path], object]
"""Writes one file at the path that it receives."""


def write_atomically(writers: Mapping[Path, Writer]) -> None:
    """Write each file under a temporary name, and rename them all once all are complete.

    A replaced file keeps its permissions, and a symbolic link stays a link.
    """
    with ExitStack() as stack:
        targets = {}
        for path, write in writers.items():
            if path.exists() and not path.is_file():  # a device or pipe cannot be replaced
                write(path)
                continue
            target = path.resolve()
            temporary_path = target.with_name(f".{secrets.token_hex(8)}-{path.name[-50:]}")
            stack.callback(temporary_path.unlink, missing_ok=True)
            _create_replacement(temporary_path, target)
            write(temporary_path)
            targets[temporary_path] = target
        for temporary_path, target in targets.items():
            temporary_path.replace(target)


def _create_replacement(temporary_path: Path, target: Path) -> None:
    """Create the empty file `temporary`, with the mode and owner of `target` if that exists."""
    if not target.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "No such directory", str(target.parent))
    if not target.exists():
        temporary_path.touch(exist_ok=False)
        return
    if not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "The file is read-only", str(target))
    temporary_path.touch(0o600, exist_ok=False)
    mode_mask = 0o7777
    if sys.platform != "win32":
        status = target.stat()
        with suppress(PermissionError):
            os.chown(temporary_path, -1, status.st_gid)
            os.chown(temporary_path, status.st_uid, -1)
        if (
            temporary_path.stat().st_gid != status.st_gid
        ):  # do not grant another group its permissions
            mode_mask &= ~0o070
    temporary_path.chmod(target.stat().st_mode & mode_mask)
