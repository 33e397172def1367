"""Reader for Excel and LibreOffice workbooks, using calamine."""

import datetime
import io
import zipfile
from typing import Any

import pandas as pd

from tidytf._io.common import archives
from tidytf._io.tables.header_detection import MAX_HEADER_ROWS, Cells, ColumnRequest, to_cells
from tidytf._io.tables.sparse_sheets import compact_workbook
from tidytf._utils.memory import TooLargeError, probe_heap_memory
from tidytf._utils.optional_dependencies import import_optional
from tidytf._utils.validation import format_names, suggest_name, warn_user


def read_workbook(request: ColumnRequest, sheet: str | int | None) -> pd.DataFrame:
    """Read the requested columns from `sheet`, or from the sheet that contains them."""
    calamine, path = import_optional("python_calamine", extra="documents"), request.path
    try:
        with io.BytesIO(request.file.read()) as file:
            if is_archive := zipfile.is_zipfile(file):
                probe_heap_memory(archives.check_size(file))  # calamine aborts on failure
            file.seek(0)
            workbook = calamine.CalamineWorkbook.from_filelike(
                compact_workbook(file) if is_archive else file
            )
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(f"{path} is empty, damaged, locked or no workbook ({error}).") from None
    except ValueError as error:
        error_type = TooLargeError if isinstance(error, TooLargeError) else ValueError
        raise error_type(f"{path}: {error}") from None
    with workbook:
        names = [
            metadata.name
            for metadata in workbook.sheets_metadata
            if metadata.visible != calamine.SheetVisibleEnum.VeryHidden
            and metadata.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        try:
            worksheet, header_row = _find_best_sheet(
                request, workbook, _select_sheet_names(sheet, names, request)
            )
        except calamine.CalamineError as error:
            raise ValueError(f"{path} is damaged ({error}).") from None
    header, *rows = worksheet.to_python(preserve_errors=True)[header_row:] or [[]]
    header = list(map(format_cell, header))
    indices = request.find_indices(header)
    if request.file.suffix != ".ods":  # calamine reports no merged cells for ODS
        _fill_merged_cells(worksheet, rows, header_row + 1, indices.get(request.names[0]))
    _warn_error_cells(request, rows, indices, calamine.CellError)

    def get_column(index: int) -> Cells:
        return to_cells([format_cell(row[index]) for row in rows])

    return request.build_frame(header, get_column, (worksheet.start or [0])[0] + header_row)


def _select_sheet_names(
    sheet: str | int | None, names: list[str], request: ColumnRequest
) -> list[str]:
    if sheet is None and names:
        return names
    if sheet in names:
        return [str(sheet)]
    if type(sheet) is int and 0 <= sheet < len(names):
        return [names[sheet]]
    raise ValueError(
        f"{request.path} has no sheet={sheet!r}.{suggest_name(sheet, names)} "
        f"Its sheets are {format_names(names)}."
    )


def _find_best_sheet(request: ColumnRequest, workbook: Any, names: list[str]) -> tuple[Any, int]:
    """Return the sheet whose header best matches `request`, and the header's row index."""
    load_merged = request.file.suffix != ".ods"
    sheets = {
        name: workbook.get_sheet_by_name(name, load_merged_cells=load_merged) for name in names
    }
    headers = {
        name: request.detect_header(
            [*map(format_cell, row)] for row in sheet.to_python(nrows=MAX_HEADER_ROWS)
        )
        for name, sheet in sheets.items()
    }
    complete = [name for name in names if headers[name][0][0] == len(set(request.names))]
    if len(complete) > 1:
        raise ValueError(
            f"{request.path} has the columns in sheets {format_names(complete)}. "
            "Choose one with sheet=."
        )
    name = max(headers, key=lambda name: headers[name][0])
    return sheets[name], headers[name][1]


def _fill_merged_cells(
    sheet: Any, rows: list[list[Any]], first_row: int, text_column: int | None
) -> None:
    """Copy each vertically merged value to all its `rows`, except in `text_column`."""
    rows_above, columns_before = sheet.start
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        top, bottom = (row - rows_above - first_row for row in (top, bottom))
        column -= columns_before
        if 0 <= top < len(rows) and column != text_column and 0 <= column < len(rows[0]):
            for row in rows[top : bottom + 1]:
                row[column] = rows[top][column]


def _warn_error_cells(
    request: ColumnRequest, rows: list[list[Any]], indices: dict[str, int], error_type: Any
) -> None:
    for name, index in indices.items():
        if errors := [row[index].value for row in rows if type(row[index]) is error_type]:
            warn_user(
                f"{request.path}: {len(errors):,} cell(s) of {name!r} hold an error such as "
                f"{errors[0]}, and count as empty. A text that starts with = or - can become one."
            )


def format_cell(value: object) -> str:
    """Return a cell value as text. An error cell becomes an empty string."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return "" if type(value).__name__ == "CellError" else str(value)
