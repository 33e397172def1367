"""CSV serialization with protection against formula injection."""

from collections.abc import Callable, Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers, interning
from tidytf._pandas import columns, construction, factorize
from tidytf._utils import parallel
from tidytf._utils.typing import Strings

_ROWS_PER_BLOCK = 1 << 16  # a few megabytes


def iter_csv_blocks(table: pd.DataFrame) -> Iterator[bytes | memoryview]:
    """Yield `table` as blocks of UTF-8 CSV. Blocks are formatted in parallel."""
    # The newline is a prefix of the first column, which has the fewest distinct values.
    cells = [
        _make_cell_formatter(table.iloc[:, i], "" if i else "\n") for i in range(table.shape[1])
    ]

    def format_lines(start: int) -> Strings:
        block_columns = (column(slice(start, start + _ROWS_PER_BLOCK)) for column in cells)
        return pc.binary_join_element_wise(*block_columns, buffers.to_scalar(","))

    names = _quote_cells(
        _escape_formulas(buffers.from_python([*map(str, table.columns)]))
    ).to_pylist()
    yield f"\ufeff{','.join(names)}".encode()  # Excel needs the byte order mark
    for block in parallel.stream_blocks(format_lines, range(0, len(table), _ROWS_PER_BLOCK)):
        yield buffers.to_bytes(block)[0].data
    yield b"\n"


def _make_cell_formatter(column: pd.Series, prefix: str) -> Callable[[slice], Strings]:
    """Return a function from a row slice to the cells of `column`, each after `prefix`.

    Repeated values are formatted once.
    """

    def format_values(values: pa.Array) -> Strings:
        cells = values.cast(buffers.STRING).fill_null("")
        return pc.utf8_replace_slice(cells, 0, 0, prefix) if prefix else cells

    if column.dtype.kind in "iuf":
        numbers = pa.array(column)
        if (
            len(numbers[:_ROWS_PER_BLOCK].unique()) > _ROWS_PER_BLOCK // 2
        ):  # too few duplicates for interning
            return lambda rows: format_values(buffers.combine_chunks(numbers[rows]))

        def format_distinct_values(rows: slice) -> Strings:
            codes, distinct = interning.intern_strings(buffers.combine_chunks(numbers[rows]))
            return buffers.take_strings(format_values(distinct), codes)

        return format_distinct_values
    encoded = factorize.encode_column(column)
    values = encoded.uniques[0].astype("string").astype(construction.STRING_DTYPE)
    texts = format_values(
        _quote_cells(_escape_formulas(buffers.combine_chunks(columns.to_strings(values, "--out"))))
    )
    return lambda rows: buffers.take_strings(texts, encoded.codes.values[rows])


def _quote_cells(cells: Strings) -> Strings:
    empty = buffers.to_scalar("")
    doubled = pc.replace_substring(cells, '"', '""')
    return pc.binary_join_element_wise(empty, doubled, empty, buffers.to_scalar('"'))


def _escape_formulas(cells: pa.Array) -> pa.Array:
    """Prefix an apostrophe to each cell that a spreadsheet would evaluate as a formula."""
    is_number = pc.match_substring_regex(cells, r"^[+-]\d+([.,]\d+)?$")
    return pc.if_else(is_number, cells, pc.replace_substring_regex(cells, r"^\s*[=+\-@]", r"'\0"))
