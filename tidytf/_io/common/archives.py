"""In-memory extraction of ZIP and gzip archives, and size checks for Office (ZIP) files."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import PurePosixPath, PureWindowsPath
from typing import BinaryIO

from tidytf._io.common.discovery import is_report, is_visible
from tidytf._io.common.extracted_copies import ExtractedCopies, find_unique_suffixes
from tidytf._io.common.files import File
from tidytf._utils.memory import check_free_memory, translate_memory_errors

MAX_BYTES = 2_000_000_000  # a full sheet of a million rows takes about half of this
MAX_DEPTH = 5  # nesting levels of archives and attachments
_MAX_MEMBERS = 1_000_000
_CHUNK_BYTES = 1 << 26
_CORRUPTION_ERRORS = (
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
)

_Member = tuple[File, Callable[[], bytes]]


class _UnsafeArchiveError(ValueError):
    """An error that rejects the outermost archive, at whatever nesting depth it is raised."""


def is_archive(file: File) -> bool:
    """Return whether the suffix of `file` is .zip or .gz."""
    return file.path.suffix.lower() in (".zip", ".gz")


def extract_files(
    file: File, should_read: Callable[[File], bool], copies: ExtractedCopies | None = None
) -> Iterator[File]:
    """Yield the members of `file` recursively, or `file` itself if it is not an archive.

    Only the members that satisfy `should_read` are decompressed. Members that duplicate a file of
    `copies` are omitted.
    """
    if not is_archive(file):
        yield file
        return
    with translate_memory_errors(file), _ArchiveScanner(copies or ExtractedCopies()) as scanner:
        try:
            members = scanner.list_members(file, None if file.content is None else file.read)
        except _UnsafeArchiveError as error:
            yield file._replace(content=ValueError(str(error)))
            return
        for member, read in members:
            needs_content = member.content == b"" and should_read(member)
            loaded = member._replace(content=_try_read(read)) if needs_content else member
            is_named_gzip = loaded.path == file.path
            if is_named_gzip or not is_report(loaded):
                yield loaded


def _try_read(read: Callable[[], bytes]) -> bytes | Exception:
    try:
        return read()
    except _CORRUPTION_ERRORS as error:
        return ValueError(f"it is damaged ({error}).")
    except ValueError as error:
        return error


class _ArchiveScanner(ExitStack):
    """Lists all members of an archive and checks its limits before any document is extracted."""

    def __init__(self, copies: ExtractedCopies) -> None:
        super().__init__()
        self._copies = copies
        self._byte_count = self._member_count = 0

    def list_members(self, file: File, read: Callable[[], bytes] | None) -> list[_Member]:
        if file.depth >= MAX_DEPTH:
            raise _UnsafeArchiveError(f"its nesting depth exceeds {MAX_DEPTH}. Extract it first.")
        try:
            stream = io.BytesIO(read()) if read else self.enter_context(file.path.open("rb"))
            if file.path.suffix.lower() == ".zip":
                return self._list_zip(file, stream)
            return self._list_gzip(file, stream)
        except _UnsafeArchiveError:
            raise
        except _CORRUPTION_ERRORS as error:
            failure: Exception = ValueError(f"it is damaged, or no archive ({error}).")
        except (OSError, ValueError) as error:
            failure = error
        return [(file._replace(content=failure), bytes)]

    def _list_zip(self, file: File, stream: BinaryIO) -> list[_Member]:
        archive = zipfile.ZipFile(stream)
        entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
        self._add_to_totals(sum(entry.file_size for entry in entries), len(entries))
        entries = [entry for entry in entries if not entry.is_dir()]  # Dropbox adds the entry "/"
        names = [*map(_decode_entry_name, entries)]
        paths = [PurePosixPath(name.replace("\\", "/")) for name in names]
        members: list[_Member] = []
        for entry, name, path, suffix in zip(
            entries, names, paths, find_unique_suffixes(paths), strict=True
        ):
            if PureWindowsPath(name).root or ".." in path.parts:
                raise _UnsafeArchiveError(f"member path {name!r} is outside the archive.")
            member, read = file.make_child(name, b""), partial(read_member, archive, entry)
            if all(map(is_visible, path.parts)) and not self._copies.register_duplicate(
                member, suffix, entry.file_size, partial(_try_read, read)
            ):
                members += (
                    self.list_members(member, read) if is_archive(member) else [(member, read)]
                )
        return members

    def _list_gzip(self, file: File, stream: BinaryIO) -> list[_Member]:
        """List the single member. gzip declares no reliable size, so a first pass measures it."""
        gzip_file = gzip.GzipFile(fileobj=stream)
        self._add_to_totals(len(head := gzip_file.read(_CHUNK_BYTES)))
        while chunk := gzip_file.read(_CHUNK_BYTES):
            self._add_to_totals(len(chunk))
        size = gzip_file.tell()

        def read_content() -> bytes:
            check_free_memory(2 * size)
            gzip_file.rewind()
            return gzip_file.read(size)

        member = file._replace(content=b"", depth=file.depth + 1)
        read = partial(bytes, head) if size == len(head) else read_content
        suffix = (file.uncompressed_name.name,)
        is_duplicate = not file.depth and self._copies.register_duplicate(
            member, suffix, size, read
        )
        return [] if is_duplicate else [(member, read)]

    def _add_to_totals(self, size: int, member_count: int = 0) -> None:
        self._byte_count += size
        self._member_count += member_count
        if self._byte_count > MAX_BYTES or self._member_count > _MAX_MEMBERS:
            raise _UnsafeArchiveError(
                f"it unpacks to more than the limit of {MAX_BYTES / 1e6:,.0f} MB and "
                f"{_MAX_MEMBERS:,} files. Extract it, and read the directory."
            )


def _decode_entry_name(entry: zipfile.ZipInfo) -> str:
    """Return the name of `entry`. macOS writes UTF-8 names without setting the UTF-8 flag."""
    with suppress(UnicodeError):
        return entry.filename.encode("cp437").decode()
    return entry.filename


def read_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """Return the decompressed bytes of `entry`, at most its declared size.

    `zipfile` enforces that bound only for the stored and deflated methods.
    """
    if entry.flag_bits & 1:
        raise ValueError("it needs a password. Unpack the archive first.")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(
            f"ZIP compression method {entry.compress_type} is unsupported. Extract it first."
        )
    check_free_memory(2 * entry.file_size)
    with archive.open(entry) as member:
        return member.read(entry.file_size)


def check_size(file: BinaryIO, max_xml_bytes: int = MAX_BYTES) -> int:
    """Return the uncompressed size of the archive's XML, or raise if it exceeds a limit."""
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
    xml = [member for member in members if member.filename.endswith(".xml")]
    for entries, max_bytes in ((members, MAX_BYTES), (xml, max_xml_bytes)):
        if (size := sum(member.file_size for member in entries)) > max_bytes:
            raise ValueError(
                f"it unpacks to {size / 1e6:,.0f} MB, and the limit is {max_bytes / 1e6:,.0f} MB. "
                "Split it, or save it as text or CSV."
            )
    return sum(member.file_size for member in xml)
