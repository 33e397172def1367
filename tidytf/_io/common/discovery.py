"""File discovery: expansion of a directory or glob pattern to file paths."""

import glob
import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tidytf._io.common.files import File
from tidytf._utils.resources import expand_user_path

_SYSTEM_FILES = frozenset({"thumbs.db", "desktop.ini", "__macosx", "_success"})
_REPORT_HEAD_BYTES = 4096
# Reports of version 1.0 have no generator element, so the start of their style sheet is matched.
_REPORT_HEAD = re.compile(
    rb'<meta name="generator" content="tidytf\b'
    rb'|href="data:,">\s+<title>[^<]*</title>\s+<style>\s+:root \{ --score: '
)


def find_files(source: str | os.PathLike[str]) -> tuple[Path, list[Path]]:
    """Return `(root, paths)`: the common directory, and the sorted unique files of `source`."""
    path = expand_user_path(source)
    if path.exists() and not path.is_dir():
        return path.parent, [path]
    if path.is_dir():
        return path, _deduplicate_files(
            [file for directory in _walk_directories(path) for file in directory.iterdir()]
        )
    if not (files := _deduplicate_files(list(_expand_glob(str(path))))):
        raise FileNotFoundError(f"There is no file or folder that matches {source}.")
    return Path(os.path.commonpath([file.parent for file in files])), files


def _walk_directories(root: Path) -> Iterator[Path]:
    """Yield `root` and its subdirectories. Unlike glob, raise on an unreadable directory."""
    queue, visited = deque([root]), set()
    while queue:
        directory = queue.popleft()
        if (real_path := directory.resolve()) in visited:
            continue
        visited.add(real_path)
        yield directory
        with os.scandir(directory) as entries:
            subdirectories = sorted(Path(e) for e in entries if is_visible(e.name) and e.is_dir())
        for path in subdirectories:  # visit symlinks last, so that the real path takes precedence
            (queue.append if path.is_symlink() else queue.appendleft)(path)


def _expand_glob(pattern: str) -> Iterator[Path]:
    """Yield the paths that match `pattern`. Unlike recursive glob, terminate on symlink cycles."""
    parts = Path(pattern).parts
    if "**" not in parts:
        yield from map(Path, glob.glob(pattern))
        return
    index = parts.index("**")
    for root in filter(Path.is_dir, _expand_glob(str(Path(*parts[:index])))):
        for directory in _walk_directories(root):
            yield from _expand_glob(
                str(Path(glob.escape(str(directory)), *parts[index + 1 :] or "*"))
            )


def _deduplicate_files(paths: list[Path]) -> list[Path]:
    files: dict[str, Path] = {}
    for path in sorted(paths, key=lambda path: (path.is_symlink(), path.parts)):
        # Reading a named pipe would block. A broken symlink is retained, to be reported.
        if is_visible(path.name) and (path.is_file() or not path.exists()):
            files.setdefault(os.path.realpath(path), path)
    return sorted(path for path in files.values() if not is_report(File(path)))


def is_report(file: File) -> bool:
    """Return whether `file` is an HTML report that tidytf wrote."""
    if file.suffix not in (".html", ".htm"):
        return False
    head = file.content
    if head is None:
        with suppress(OSError), file.path.open("rb") as stream:  # the reader reports the error
            head = stream.read(_REPORT_HEAD_BYTES)
    return isinstance(head, bytes) and bool(_REPORT_HEAD.search(head, 0, _REPORT_HEAD_BYTES))


def is_visible(name: str) -> bool:
    """Return whether `name` is neither a hidden file nor a system file."""
    return not name.startswith((".", "~$")) and name.lower() not in _SYSTEM_FILES


def escape_path(name: str) -> str:
    """Return `name` with undecodable file system bytes replaced by backslash escapes."""
    return os.fsencode(name).decode(errors="backslashreplace")
