"""Detection of the header row, and selection of the requested columns."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._io.common import File
from tidytf._io.tables.extra_headers import count_marked_headers, is_likely_header
from tidytf._pandas import construction
from tidytf._utils.memory import check_free_memory
from tidytf._utils.typing import Ints
from tidytf._utils.validation import format_names, suggest_name, warn_user

MAX_HEADER_ROWS = 50  # rows
_MIN_DATA_ROW_CELLS = 3  # cells

type Cells = pa.ChunkedArray
"""A column of text, with none missing."""


class NoMatchingColumnsError(KeyError):
    """A file has none of the requested columns."""


class ColumnRequest:
    """The columns requested from a file. Their names identify the header row and separator."""

    def __init__(
        self,
        file: File,
        names: Sequence[str],
        optional: Sequence[str] = (),
        all_columns: bool = False,
        allow_missing: bool = False,
    ) -> None:
        self.file, self.path, self.names, self.optional = file, file.path, names, optional
        self.all_columns, self.allow_missing = all_columns, allow_missing

    def count_matches(self, header: Sequence[str]) -> int:
        """Return the number of required names in `header`."""
        return len(
            {normalize_name(name) for name in self.names}
            & {normalize_name(cell) for cell in header}
        )

    def find_indices(self, header: Sequence[str]) -> dict[str, int]:
        """Map each requested name to its index in `header`, preferring exact matches.

        With `allow_missing`, one required name suffices.
        """
        indices = {}
        for name in (*self.names, *self.optional):
            candidates = [i for i, cell in enumerate(header) if cell == name]
            candidates = candidates or [
                i for i, cell in enumerate(header) if normalize_name(cell) == normalize_name(name)
            ]
            if len(candidates) > 1:
                raise ValueError(
                    f"{self.path} has {len(candidates)} columns {name!r}. Rename the others."
                )
            if candidates:
                indices[name] = candidates[0]
            elif name in self.names and not (self.allow_missing and self.count_matches(header)):
                available = [cell[:40] for cell in header if cell.strip()]
                raise (KeyError if self.count_matches(header) else NoMatchingColumnsError)(
                    f"{self.path} has no column {name!r}.{suggest_name(name, available)} "
                    + (
                        f"Its columns are {format_names(available)}."
                        if available
                        else "It is empty."
                    )
                )
        for index, cell in enumerate(header if self.all_columns else ()):
            if index not in indices.values():
                is_available = cell.strip() not in (
                    *indices,
                    "",
                    "path",
                    "row",
                )  # the command adds both
                indices[cell.strip() if is_available else f"column {index + 1}"] = index
        return indices

    def detect_header(self, rows: Iterable[Sequence[str]]) -> tuple[tuple[int, int], int]:
        """Return `((match_count, cell_count), row_index)` for the most likely header row."""
        scores = [
            (self.count_matches(row), sum(bool(cell.strip()) for cell in row))
            for row in islice(rows, MAX_HEADER_ROWS)
        ] or [(0, 0)]
        for index in range(1, len(scores)):
            (match_count, cell_count), (_, previous_count) = scores[index], scores[index - 1]
            if match_count == 1 and previous_count >= cell_count >= _MIN_DATA_ROW_CELLS:
                scores[index] = 0, cell_count  # a data row with a value equal to a column name
        max_matches = max(match_count for match_count, _ in scores)
        # A title may equal a name, so prefer a multi-cell row. Ties select the first row.
        best = max(
            scores, key=lambda score: (score[0], min(score[1], 2) if max_matches else score[1])
        )
        return best, scores.index(best)

    def build_frame(
        self, header: Sequence[str], get_column: Callable[[int], Cells], header_row: int
    ) -> pd.DataFrame:
        """Return the requested columns, without empty rows and extra header rows.

        `get_column(index)` returns the cells below the header, and `header_row` is the header's
        0-based row. The result is indexed by spreadsheet row number.
        """
        get_trimmed = cache(lambda index: _trim_cells(get_column(index)))
        names = [cell.strip() for cell in header]
        indices = self.find_indices(header)
        order = list(dict.fromkeys([*indices.values(), *range(len(names))]))
        keep = np.ones(len(get_trimmed(order[0])), bool)
        keep[_find_equal_rows([""] * len(names), get_trimmed, order)] = False
        repeated_headers = _find_equal_rows(names, get_trimmed, order)
        keep[repeated_headers] = False
        if len(repeated_headers) and sum(map(bool, names)) == 1:  # one cell may match by chance
            warn_user(
                f"{self.path}, row {repeated_headers[0] + header_row + 2}: "
                f"{len(repeated_headers):,} row(s) equal the header {max(names)!r} and were "
                "skipped. If they are data, rename the column."
            )
        first_rows = np.flatnonzero(keep)[:2].tolist()
        cells = [
            [_get_cell(get_column(index), row) for index in range(len(names))] for row in first_rows
        ]
        normalized = [[*map(normalize_name, row)] for row in [names, *cells, [], []][:3]]
        if marked_count := count_marked_headers(*normalized):
            keep[first_rows[:marked_count]] = False
        elif is_likely_header(*normalized):
            keep[first_rows[0]] = False
            warn_user(
                f"{self.path}, row {first_rows[0] + header_row + 2} was skipped as a second header "
                f"row: {format_names([cell[:40] for cell in cells[0] if cell], max_count=5)}. "
                "If it is data, move it to the end of the table."
            )

        def filter_column(index: int) -> pa.ChunkedArray:
            cells = get_trimmed(index) if keep.all() else get_trimmed(index).filter(keep)
            return _replace_blanks_with_null(cells)

        table = construction.build_frame(
            construction.build_strings(filter_column(index), name)
            for name, index in indices.items()
        )
        return table.set_axis(np.flatnonzero(keep) + header_row + 2)


def _trim_cells(cells: Cells) -> Cells:
    check_free_memory(cells.nbytes)
    return pc.utf8_trim_whitespace(cells)


def _find_equal_rows(row: list[str], get_column: Callable[[int], Cells], order: list[int]) -> Ints:
    """Return the indices of rows equal to `row`. Each column in `order` narrows the candidates."""
    first, *remaining = order
    rows = np.flatnonzero(pc.equal(get_column(first), row[first]).to_numpy())
    for index in remaining:
        if len(rows):
            rows = rows[pc.equal(get_column(index).take(rows), row[index]).to_numpy()]
    return rows


def _get_cell(cells: Cells, row: int) -> str:
    return str(cells[row].as_py()).strip()


def _replace_blanks_with_null(cells: Cells) -> Cells:
    is_blank = pc.equal(cells, "")
    cells = pc.if_else(is_blank, None, cells) if pc.any(is_blank).as_py() else cells
    return cells.cast(buffers.STRING)


def normalize_name(name: str) -> str:
    """Normalize a column name: NFC, case folding, and underscores and whitespace as one space."""
    return " ".join(unicodedata.normalize("NFC", name).replace("_", " ").split()).casefold()


def to_cells(texts: Iterable[str]) -> Cells:
    """Convert Python strings to an Arrow column."""
    return pa.chunked_array([buffers.from_python(texts)])
