"""`read_table`: named columns of a table file to a DataFrame."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import pandas as pd

from tidytf._io.common import (
    ExtractedCopies,
    File,
    archives,
    escape_path,
    find_files,
    resolve_codec,
)
from tidytf._io.tables.csv import read_delimited
from tidytf._io.tables.excel import format_cell, read_workbook
from tidytf._io.tables.header_detection import ColumnRequest, NoMatchingColumnsError
from tidytf._io.tables.json import read_json
from tidytf._io.tables.parquet import read_parquet
from tidytf._pandas import construction
from tidytf._utils.memory import translate_memory_errors
from tidytf._utils.resources import expand_user_path
from tidytf._utils.validation import format_names, warn_user


def read_table(
    path: str | os.PathLike[str],
    columns: str | Sequence[str],
    *,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> pd.DataFrame:
    r"""Read some columns of a CSV, TSV, XLSX, XLS, ODS, Parquet, JSON or JSON Lines file.

    The names find the header, the separator and the sheet. Titles, empty rows and a survey's extra
    header rows are skipped.

    Parameters
    ----------
    path : path or str
        A file, optionally gzipped; or a directory, a zip file or a pattern such as `*.json`.
    columns : str or list
        Their names, in any letter case. Name the texts first: in a workbook, a cell of any other
        column that is merged over several rows belongs to each.
    encoding : str, optional
        For a file that is not UTF-8 and has no byte order mark, such as "windows-1252".
    sheet : str or int, optional
        A workbook's sheet, by name or 0-based index. By default the one that has the
        columns.

    Returns
    -------
    DataFrame
        The columns, under the requested names. Except from Parquet, every cell is unparsed text,
        or missing. A directory, a zip file or a pattern adds the column `path`, and a column that
        only some files have is missing in the others.

    See Also
    --------
    read_texts : Reads documents.

    Examples
    --------
    >>> _ = (folder / "posts.csv").write_text("Our posts\n\nID;Text\n007;Fares rise")
    >>> tidytf.read_table(folder / "posts.csv", ["text", "id"])
             text   id
    0  Fares rise  007
    """
    return read_numbered_table(path, columns, encoding, sheet).reset_index(drop=True)


def read_numbered_table(
    path: str | os.PathLike[str],
    columns: str | Sequence[str],
    encoding: str | None,
    sheet: str | int | None,
    *,
    optional: Sequence[str] = (),
    all_columns: bool = False,
) -> pd.DataFrame:
    """Read as `read_table` does, but index each row by its row number in its file.

    The `optional` columns are read if they exist. `all_columns` also reads every other column.
    """
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be the name of a file, not a {type(path).__name__}.")
    names = list(columns) if pd.api.types.is_list_like(columns) else [columns]
    if not names or not all(isinstance(name, str) and name.strip() for name in names):
        raise TypeError(f"columns={columns!r} must be one or more names, such as ['text', 'id'].")
    resolve_codec(encoding)
    names = [*dict.fromkeys(map(str, names))]
    make_request = partial(ColumnRequest, names=names, optional=optional, all_columns=all_columns)
    _, paths = find_files(path)
    copies = ExtractedCopies(inputs := [*map(File, paths)])
    files = (
        member for file in inputs for member in archives.extract_files(file, _is_table, copies)
    )
    if paths == [expand_user_path(path)] and paths[0].suffix.lower() != ".zip":
        return read_columns(make_request(next(files)), encoding, sheet)
    if "path" in names:
        raise ValueError(
            "columns includes 'path', which is reserved when reading several files. "
            "Read each file separately."
        )
    tables = _read_files(files, make_request, partial(read_columns, encoding=encoding, sheet=sheet))
    if not tables:
        raise _make_format_error(f"{path} holds no")
    copies.warn_duplicates()
    with translate_memory_errors(path):
        table = pd.concat(_unify_dtypes(tables)).astype({"path": construction.STRING_DTYPE})
        return table[[*dict.fromkeys([*names, *table.columns.drop("path"), "path"])]]


def _read_files(
    files: Iterable[File],
    make_request: Callable[..., ColumnRequest],
    read: Callable[[ColumnRequest], pd.DataFrame],
) -> list[pd.DataFrame]:
    """Read the files that have any requested column. Raise if a column is in no file."""
    tables, skipped, errors, first_file = [], [], [], None
    incomplete = defaultdict[str, list[str]](list)
    for file in files:
        # A .txt file may be a README that lists a column's name, so it needs every column.
        request = make_request(file, allow_missing=file.suffix != ".txt")
        try:
            table = read(request) if _is_table(file) else None
        except KeyError as error:
            table = None
            errors.append(error)
        if table is None:
            skipped.append(str(file))
            continue
        first_file = first_file or file
        # JSON has no header, and omits a key that has no value.
        for name in request.names[: 1 if READERS[file.suffix] is read_json else None]:
            if name not in table:
                incomplete[name].append(str(file))
        with translate_memory_errors(file):
            tables.append(table.assign(path=escape_path(str(file))))
    if first_file is None:
        if errors:
            raise min(errors, key=lambda error: isinstance(error, NoMatchingColumnsError))
        return []
    names = make_request(first_file).names
    if absent := [name for name in names if not any(name in table for table in tables)]:
        # The strict request raises a KeyError that lists the file's columns.
        present = [name for name in names if name in tables[0]]
        read(make_request(first_file, names=[*present, *absent]))
    if skipped:
        warn_user(
            f"Skipped files without the requested columns: {format_names(skipped, max_count=100)}"
        )
    for name, paths in incomplete.items():
        warn_user(
            f"{len(paths):,} file(s) have no column {name!r}, so it is missing in their rows: "
            f"{format_names(paths, max_count=5)}"
        )
    return tables


def _unify_dtypes(tables: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """Convert each column whose type differs among `tables` to strings, unless all are numeric."""
    dtypes = defaultdict[Any, set[Any]](set)
    for table in tables:
        for name, dtype in table.dtypes.items():
            dtypes[name].add(dtype)
    for name, column_dtypes in dtypes.items():
        kinds = {dtype.kind for dtype in column_dtypes}
        if len(column_dtypes) > 1 and not (kinds <= {*"iuf"} or kinds == {"M"}):
            for table in tables:
                if name in table and table[name].dtype != construction.STRING_DTYPE:
                    cells = table[name].astype(object).map(format_cell, na_action="ignore")
                    table[name] = cells.astype(construction.STRING_DTYPE)
    return tables


def _is_table(file: File) -> bool:
    return file.suffix in READERS or isinstance(file.content, Exception)


def _make_format_error(prefix: str) -> ValueError:
    return ValueError(
        f"{prefix} table that can be read: use {', '.join(READERS)}. For documents, use read_texts."
    )


def read_columns(
    request: ColumnRequest, encoding: str | None = None, sheet: str | int | None = None
) -> pd.DataFrame:
    """Read the requested columns with the reader for the file's suffix."""
    if isinstance(request.file.content, Exception):
        raise ValueError(f"{request.path}: {request.file.content}")
    if (read := READERS.get(request.file.suffix)) is None:
        raise _make_format_error(f"{request.path} is not a")
    if sheet is not None and read is not read_workbook:
        raise ValueError(f"sheet={sheet!r} has no effect: {request.path} is not a workbook.")
    with translate_memory_errors(request.path):
        table = read(request, sheet if read is read_workbook else encoding)
    is_spreadsheet = read in (read_delimited, read_workbook)
    return table if is_spreadsheet else table.set_axis(pd.RangeIndex(1, len(table) + 1))


READERS: dict[str, Callable[[ColumnRequest, Any], pd.DataFrame]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt"], read_delimited),  # Excel saves .txt too
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], read_workbook),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], read_json),
    ".parquet": read_parquet,
}
