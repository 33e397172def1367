"""Ordered, parallel reading of files, archive members and attachments."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice, tee
from typing import NamedTuple

from tidytf._io.common import (
    ExtractedCopies,
    File,
    ReadOptions,
    ReadTask,
    Record,
    archives,
    run_calls,
    try_call,
)
from tidytf._io.documents.formats import FORMATS, Format, resolve_format
from tidytf._io.email import is_mailbox_index
from tidytf._utils.memory import translate_memory_errors
from tidytf._utils.progress import track_progress

_MIN_PARALLEL_ARCHIVE_BYTES = 2e6
_INHERITED_FIELDS = "sender", "date", "subject", "headers"


class ParsedDocument(NamedTuple):
    """A file (without content) and its records, which are empty for an unsupported format."""

    file: File
    format: Format | None
    records: list[Record]


def read_documents(
    files: Sequence[File], format: Format | None, options: ReadOptions
) -> list[ParsedDocument]:
    """Return one document per file, archive member, message and news article, in input order."""
    return [document for group in _read_grouped(files, format, options) for document in group]


def _read_grouped(
    files: Sequence[File], format: Format | None, options: ReadOptions
) -> list[list[ParsedDocument]]:
    """Return one list of documents for each of `files`."""
    groups: list[list[ParsedDocument]] = [[] for _ in files]
    planned, lookahead = tee(_plan_tasks(files, format, options))
    calls = (call for *_, task in lookahead for call in task.calls)
    workload = sum(file.size / _get_min_parallel_bytes(file, format) for file in files)
    with closing(run_calls(calls, use_processes=workload > 1)) as results:
        for index, file, task in planned:
            task_results = list(islice(results, len(task.calls)))
            with translate_memory_errors(file):
                records = _join_results(task, task_results)
            rows = (
                [[record] for record in records] if records and records[0].position else [records]
            )
            metadata = file._replace(content=None)
            groups[index] += [
                ParsedDocument(metadata, resolve_format(file, format), group) for group in rows
            ]
    return _insert_attachments(groups, options) if options.attachments else groups


def _get_min_parallel_bytes(file: File, format: Format | None) -> float:
    if archives.is_archive(file):
        return _MIN_PARALLEL_ARCHIVE_BYTES
    return FORMATS[resolve_format(file, format) or "text"].min_parallel_bytes


def _plan_tasks(
    files: Sequence[File], format: Format | None, options: ReadOptions
) -> Iterator[tuple[int, File, ReadTask]]:
    """Yield `(index, file, task)` for each file or archive member. `index` refers to `files`."""
    copies = ExtractedCopies(files)
    for index, outer in track_progress(enumerate(files), len(files), "reading"):
        for file in archives.extract_files(
            outer, lambda member: bool(resolve_format(member, format)), copies
        ):
            if is_mailbox_index(file):
                continue
            task: ReadTask | Exception = ReadTask([])
            if isinstance(file.content, Exception):
                task = file.content
            elif file_format := resolve_format(file, format):
                task = try_call(partial(FORMATS[file_format].plan, file, options))
            yield (
                index,
                file,
                task
                if isinstance(task, ReadTask)
                else ReadTask([], partial(_make_error_records, task)),
            )
    copies.warn_duplicates()


def _join_results(task: ReadTask, results: list[object]) -> list[Record]:
    errors = (result for result in results if isinstance(result, Exception))
    records = next(errors, None) or try_call(partial(task.join, results))
    return _make_error_records(records) if isinstance(records, Exception) else records


def _make_error_records(error: Exception, _: object = None) -> list[Record]:
    # A MemoryError is not specific to the file, so on_error="keep" must not suppress it.
    if isinstance(error, MemoryError):
        raise error
    return [Record(None, problem=str(error) or repr(error))]


def _insert_attachments(
    groups: list[list[ParsedDocument]], options: ReadOptions
) -> list[list[ParsedDocument]]:
    """Insert attachments after their parent document. They inherit its mail headers."""
    attachments = [
        file._replace(content=ValueError("it is attached too deeply. Save it as a file."))
        if file.depth > archives.MAX_DEPTH
        else file
        for group in groups
        for document in group
        for record in document.records
        for file in record.attachments
    ]
    child_groups = iter(_read_grouped(attachments, None, options) if attachments else ())

    def iter_with_attachments(document: ParsedDocument) -> Iterator[ParsedDocument]:
        yield document._replace(
            records=[record._replace(attachments=()) for record in document.records]
        )
        for parent in document.records:
            headers = {name: getattr(parent, name) for name in _INHERITED_FIELDS}
            for child in (
                child for group in islice(child_groups, len(parent.attachments)) for child in group
            ):
                records = [
                    record if record.sender or record.date else record._replace(**headers)
                    for record in child.records
                ]
                yield child._replace(records=records)

    return [
        [member for document in group for member in iter_with_attachments(document)]
        for group in groups
    ]
