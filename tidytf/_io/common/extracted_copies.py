"""Detection of archive members that are also among the input files on disk."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import PurePath

from tidytf._io.common.files import File
from tidytf._utils.validation import format_names, warn_user

type PathSuffix = tuple[str, ...]
"""The last components of a path."""


class ExtractedCopies:
    """An index of the input files on disk, which records the members that duplicate them."""

    def __init__(self, files: Sequence[File] = ()) -> None:
        self._files = files
        self._duplicates: list[str] = []

    @cached_property
    def _index(self) -> dict[tuple[PathSuffix, int], list[File]]:
        index = defaultdict(list)
        for file in self._files:
            if file.content is None:
                size = file.size
                for suffix in _list_suffixes(file.path):
                    index[suffix, size].append(file)
        return index

    def register_duplicate(
        self, member: File, suffix: PathSuffix, size: int, read: Callable[[], bytes | Exception]
    ) -> bool:
        """Record `member` and return True if a file whose path ends in `suffix` has its bytes."""
        if not (candidates := self._index.get((suffix, size))):
            return False
        content = read()
        try:
            is_duplicate = any(file.read() == content for file in candidates)
        except OSError:  # reported when the file itself is read
            return False
        if is_duplicate:
            self._duplicates.append(str(member))
        return is_duplicate

    def warn_duplicates(self) -> None:
        """Warn about the recorded members, if any."""
        if self._duplicates:
            warn_user(
                f"{len(self._duplicates):,} archive member(s) were skipped, because a file with "
                f"the same name and bytes is read: {format_names(self._duplicates, max_count=5)}"
            )


def find_unique_suffixes(paths: Iterable[PurePath]) -> list[PathSuffix]:
    """Return for each path its shortest suffix that no other path has, or else the whole path."""
    suffixes = [*map(_list_suffixes, paths)]
    counts = Counter(suffix for candidates in suffixes for suffix in candidates)
    return [next((s for s in options if counts[s] == 1), options[-1]) for options in suffixes]


def _list_suffixes(path: PurePath) -> list[PathSuffix]:
    parts = path.parts or ("",)
    return [parts[-length:] for length in range(1, len(parts) + 1)]
