"""Errors and warnings of `read_texts` for unreadable, partly read and skipped files."""

from collections.abc import Iterable

from tidytf._io.common import File
from tidytf._io.documents.scheduler import ParsedDocument
from tidytf._utils.validation import warn_user

_MAX_REPORTED_FILES = 100  # files in one message


def check_problems(documents: list[ParsedDocument]) -> None:
    """Raise one ValueError for all unreadable files, or else warn about partly read files."""
    problems = [
        (document.file, record)
        for document in documents
        for record in document.records
        if record.problem
    ]
    if errors := [(file, record.problem) for file, record in problems if record.text is None]:
        count = f"{len(dict(errors))} of {len({document.file for document in documents})} files"
        remedy = "To skip them, use on_error='keep'."
        raise ValueError("\n".join([f"{count} cannot be read.", *_format_problems(errors), remedy]))
    if problems:
        warn_user(
            "\n".join(_format_problems([(file, record.problem) for file, record in problems]))
        )


def warn_skipped_content(documents: list[ParsedDocument]) -> None:
    """Warn about unsupported formats, empty files and skipped attachments."""
    if unsupported := [document for document in documents if not document.records]:
        warn_user(f"Not read, because of their type: {format_document_paths(unsupported)}")
    records = [(document.file, record) for document in documents for record in document.records]
    non_empty = {file for file, record in records if record.text is None or record.text.strip()}
    if empty := [
        document for document in documents if document.records and document.file not in non_empty
    ]:
        warn_user(f"Read, but empty: {format_document_paths(empty)}")
    if attachments := [file for _, record in records for file in record.attachments]:
        warn_user(
            f"{len(attachments):,} attachment(s) were skipped: "
            f"{_format_paths(attachments, 3)}. To read them, use attachments=True."
        )


def warn_missing_headers(documents: list[ParsedDocument], headers: tuple[str, ...]) -> None:
    """Warn about the names in `headers` that no message has."""
    for index, name in enumerate(headers):
        records = (record for document in documents for record in document.records)
        if not any(record.headers and record.headers[index] for record in records):
            warn_user(f"No message has the header {name!r}, so its column is all missing.")


def format_document_paths(
    documents: list[ParsedDocument], max_count: int = _MAX_REPORTED_FILES
) -> str:
    """Return up to `max_count` unique paths of `documents`, separated by commas."""
    return _format_paths(dict.fromkeys(document.file for document in documents), max_count)


def _format_paths(files: Iterable[File], max_count: int) -> str:
    omitted_count = len(paths := [*map(str, files)]) - max_count
    return ", ".join(paths[:max_count]) + f" and {omitted_count:,} more" * (omitted_count > 0)


def _format_problems(problems: list[tuple[File, str | None]]) -> list[str]:
    """Return one line per problem, prefixed with the file's path."""
    pairs = ((str(file), problem or "") for file, problem in problems)
    lines = [
        problem if problem.startswith(path) else f"{path}: {problem}" for path, problem in pairs
    ]
    omitted_count = len(lines) - _MAX_REPORTED_FILES
    return lines[:_MAX_REPORTED_FILES] + [f"And {omitted_count:,} more."] * (omitted_count > 0)
