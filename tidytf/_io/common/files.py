"""An input file: on disk, an archive member or an attachment."""

from pathlib import Path
from typing import NamedTuple

from tidytf._utils.memory import check_free_memory


class File(NamedTuple):
    """An input file. A nested file's path is its container's path joined with its name."""

    path: Path
    content: bytes | Exception | None = None
    """The bytes, or the error from reading them. None for a file on disk."""
    depth: int = 0
    """The nesting depth: 0 for a file on disk."""

    def __str__(self) -> str:
        return str(self.path)

    @property
    def uncompressed_name(self) -> Path:
        """The file name without any .gz suffix."""
        is_gzip = self.path.suffix.lower() == ".gz"
        return Path(self.path.stem if is_gzip else self.path.name)

    @property
    def suffix(self) -> str:
        """The lower-case suffix of `uncompressed_name`."""
        return self.uncompressed_name.suffix.lower()

    @property
    def size(self) -> int:
        """The size in bytes, or 0 if the file is unreadable."""
        if self.content is None:
            return self.path.stat().st_size if self.path.exists() else 0
        return len(self.content) if isinstance(self.content, bytes) else 0

    def read(self) -> bytes:
        """Return the content, after checking that memory suffices for it and one parsed copy."""
        if isinstance(self.content, Exception):
            raise self.content
        check_free_memory(self.size * (2 if self.content is None else 1))
        return self.path.read_bytes() if self.content is None else self.content

    def make_child(self, name: str, content: bytes | Exception) -> File:
        """Return a nested file. `name` is untrusted, and is sanitized to a relative path."""
        components = [
            component for component in name.replace("\\", "/").split("/") if component.strip(".")
        ]
        # Without the "./" prefix, Windows would parse "D:" as a drive and discard `self.path`.
        relative_path = "./" + "/".join(components or ["unnamed"])
        return File(self.path / relative_path, content, self.depth + 1)
