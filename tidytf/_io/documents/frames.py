"""Conversion of parsed documents to the table of `read_texts`."""

import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from tidytf._arrow import buffers
from tidytf._io.common import ReadOptions, escape_path
from tidytf._io.documents.formats import FORMATS
from tidytf._io.documents.scheduler import ParsedDocument
from tidytf._pandas import construction
from tidytf._utils.memory import check_free_memory

IDENTIFIER_COLUMNS = "path", "folder", "name"
_UNIT_FIELDS = {"page": "page", "turn": "speaker"}
_OPTIONAL_FIELDS = "speaker", "start", "title", "source", "sender", "date", "subject"


def build_frame(
    documents: list[ParsedDocument], root: Path, options: ReadOptions, keep_errors: bool
) -> pd.DataFrame:
    """Return one row per record, with the identifiers and the fields that the formats provide."""
    indices = [index for index, document in enumerate(documents) for _ in document.records]
    records = [record for document in documents for record in document.records]
    columns: dict[str, list[Any]] = {
        name: [values[index] for index in indices]
        for name, values in zip(
            IDENTIFIER_COLUMNS, _build_identifiers(documents, root), strict=True
        )
    }
    formats = {document.format for document in documents if document.format}
    is_mail = any(FORMATS[format].is_mail for format in formats)
    required = {_UNIT_FIELDS.get(options.unit), *("sender", "date", "subject") * is_mail}
    if options.unit == "turn" and "subtitles" in formats:
        required.add("start")
    for field in ("page", *_OPTIONAL_FIELDS):
        values = [getattr(record, field) for record in records]
        if field in required or (field != "page" and values.count(None) < len(values)):
            columns[field] = values
    for index, name in enumerate(options.headers):
        columns[name] = [record.headers[index] if record.headers else None for record in records]
    columns["text"] = [record.text for record in records]
    if keep_errors:
        columns["problem"] = [record.problem and escape_path(record.problem) for record in records]
    check_free_memory(sum(len(record.text or "") for record in records))
    # Only mail has time zones. Chats and articles have local times.
    date_dtype = "datetime64[us, UTC]" if is_mail else "datetime64[us]"
    dtypes = {"page": "int64", "date": date_dtype, "start": "timedelta64[us]"}
    return construction.build_frame(
        pd.Series(values, name=name, dtype=dtypes[name])
        if name in dtypes
        else construction.build_strings(buffers.from_python(values), name)
        for name, values in columns.items()
    )


def _build_identifiers(
    documents: list[ParsedDocument], root: Path
) -> tuple[list[str], list[str], list[str]]:
    """Return the `path`, `folder` and `name` of each document. Names are unique grouping keys."""

    def normalize_name(text: str) -> str:
        return unicodedata.normalize("NFC", escape_path(text))

    root_name = root.resolve().name
    files = {document.file.path: document.file for document in documents}
    relative = {path: path.relative_to(root) for path in files}
    stems = {path: normalize_name(file.uncompressed_name.stem) for path, file in files.items()}
    stem_counts, name_counts = Counter(stems.values()), Counter[str]()
    paths, directories, names = [], [], []
    for (path, *_), _, (first, *_) in documents:
        name = (
            stems[path]
            if stem_counts[stems[path]] == 1
            else normalize_name(relative[path].as_posix())
        )
        name += f"#{first.position}" if first.position else ""
        name_counts[name] += 1
        paths.append(escape_path(str(path)))
        directories.append(
            normalize_name(
                relative[path].parent.as_posix() if relative[path].parent.name else root_name
            )
        )
        names.append(name if name_counts[name] == 1 else f"{name} ({name_counts[name]})")
    return paths, directories, names
