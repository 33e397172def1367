"""Reader for CSV and other delimited text.

Arrow accepts misplaced quotes silently, so it parses only well-formed files. The others fall back
to Python's parser, which reports the line of an error.
"""

import importlib.util
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._io.common import decode, strip_bom
from tidytf._io.tables.header_detection import Cells, ColumnRequest, normalize_name, to_cells
from tidytf._utils import parallel
from tidytf._utils.memory import check_free_memory, probe_arrow_memory
from tidytf._utils.typing import Ints
from tidytf._utils.validation import warn_user

_BLOCK_BYTES = 4 << 20  # no row that Arrow reads may be longer
_SAMPLE_BYTES = 1 << 16
_OFFSET_BYTES = 8  # for each cell of an Arrow column
_PYTHON_BYTES_PER_BYTE = 5  # StringIO stores four bytes for each character, and the rows one
_QUOTED = r'(?s)^"((?:[^"]|"")*)"$'


def read_delimited(request: ColumnRequest, encoding: str | None) -> pd.DataFrame:
    """Read the requested columns, detecting the separator and the header row."""
    data = request.file.read()
    content, codec = strip_bom(data, encoding)
    if codec != "utf-8" or b"\0" in content[:2].tobytes():
        content = memoryview(decode(data, encoding, request.path).encode())
    separators = "\t,;|" if request.file.suffix in (".tsv", ".tab") else ",;\t|"
    headers = {s: request.detect_header(_iter_rows(_iter_lines(content), s)) for s in separators}
    separator = max(headers, key=lambda s: headers[s][0])
    _, header_row = headers[separator]
    probe_arrow_memory(_estimate_table_bytes(request, content, separator, header_row))
    if (parsed := _read_with_arrow(content, separator, header_row)) is not None:
        header, table = parsed
        return request.build_frame(header, table.column, header_row)
    check_free_memory(_PYTHON_BYTES_PER_BYTE * len(content))
    text = io.StringIO(decode(data, encoding, request.path), newline="")
    header, rows = _read_with_python(request, _iter_rows(text, separator, strict=True), header_row)
    return request.build_frame(
        header, lambda index: to_cells([row[index] for row in rows]), header_row
    )


def _estimate_table_bytes(
    request: ColumnRequest, content: memoryview, separator: str, header_row: int
) -> int:
    """Estimate the size of all parsed cells plus a trimmed copy of the requested columns."""
    rows = list(
        islice(_iter_rows(_iter_lines(content[:_SAMPLE_BYTES]), separator), header_row, None)
    )
    names = {normalize_name(name) for name in request.names}
    indices = [
        index for row in rows[:1] for index, cell in enumerate(row) if normalize_name(cell) in names
    ]
    copied_length = sum(len(row[index]) for row in rows for index in indices if index < len(row))
    return int(len(content) * (1 + copied_length / _SAMPLE_BYTES))


def _load_csv_parser() -> ModuleType:
    """Return a private instance of `_csv`, the extension module behind `csv`, with no field limit.

    `field_size_limit` is state of the module instance, so the user's `csv` is unaffected.
    """
    spec = importlib.util.find_spec("_csv")
    assert spec is not None
    assert spec.loader is not None
    parser = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(2**31 - 1)
    return parser


_CSV_PARSER = _load_csv_parser()


def _iter_lines(content: memoryview) -> Iterator[str]:
    """Decode `content` lazily into lines. Invalid UTF-8 is escaped here and reported later."""
    return io.TextIOWrapper(pa.BufferReader(content), "utf-8", "surrogateescape", newline="")


def _iter_rows(lines: Iterator[str], separator: str, *, strict: bool = False) -> Any:
    return _CSV_PARSER.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _read_with_arrow(
    content: memoryview, separator: str, header_row: int
) -> tuple[list[str], pa.Table] | None:
    """Return `(header, table)`, or None if a row is ragged or a quote is misplaced."""
    rows = _iter_rows(_iter_lines(content), separator)
    list(islice(rows, header_row))
    preamble = "".join(islice(_iter_lines(content), rows.line_num))
    body = content[len(preamble.encode(errors="surrogateescape")) :]
    with suppress(pa.ArrowInvalid):
        # In a TSV with no ragged rows, quotes are usually literal and unescaped.
        if separator == "\t" and (column_count := next(_iter_lines(body), "").count("\t") + 1) > 1:
            table = _parse_body(body, separator, column_count, quotes=False)
            return _split_header(
                pa.table([*map(_unquote_cells, table.columns)], table.column_names)
            )
    with suppress(pa.ArrowInvalid):
        if (column_count := len(next(rows, []))) and _has_valid_quoting(body, separator):
            return _split_header(_parse_body(body, separator, column_count, quotes=True))
    return None


def _parse_body(body: memoryview, separator: str, column_count: int, *, quotes: bool) -> pa.Table:
    from pyarrow import csv

    names = [str(index) for index in range(column_count)]
    probe_arrow_memory(_estimate_parse_bytes(body, separator, column_count))
    return csv.read_csv(
        pa.BufferReader(body),
        csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
        csv.ParseOptions(
            delimiter=separator,
            quote_char=quotes and '"',
            newlines_in_values=quotes,
            ignore_empty_lines=False,
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )


def _estimate_parse_bytes(body: memoryview, separator: str, column_count: int) -> int:
    """Estimate Arrow's peak allocation: the table, and the blocks that are being parsed."""
    sample = body[:_SAMPLE_BYTES].tobytes()
    # Either count may include quoted characters, so the lower one is closer.
    line_count = sample.count(b"\n") or sample.count(b"\r")
    cell_count = min(line_count * column_count, line_count + sample.count(separator.encode()))
    expansion = 1 + _OFFSET_BYTES * cell_count / max(len(sample), 1)
    pending_bytes = min(len(body), 4 * _BLOCK_BYTES * pa.cpu_count())
    return int(expansion * (len(body) + pending_bytes))


def _split_header(table: pa.Table) -> tuple[list[str], pa.Table]:
    return [column[0].as_py().lstrip(" ") for column in table.columns], table.slice(1)


def _unquote_cells(cells: Cells) -> Cells:
    if not pc.any(pc.starts_with(cells, '"')).as_py():
        return cells
    inner = pc.replace_substring(pc.utf8_slice_codeunits(cells, 1, -1), '""', '"')
    return pc.if_else(pc.match_substring_regex(cells, _QUOTED), inner, cells)


def _has_valid_quoting(body: memoryview, separator: str) -> bool:
    """Return whether quotes alternately open and close cells, apart from doubled quotes."""
    data = np.frombuffer(body, np.uint8)

    def find_quotes(block: slice) -> Ints:
        return np.flatnonzero(data[block] == ord('"')) + int(block.start)

    quotes = np.concatenate(parallel.map_blocks(find_quotes, parallel.split_rows(len(data))))
    # At either end of the file, clipping makes a quote its own neighbour.
    neighbours = data.take(np.concatenate([quotes[::2] - 1, quotes[1::2] + 1]), mode="clip")
    allowed = list(f'{separator}"\r\n'.encode())
    return len(quotes) % 2 == 0 and bool(np.isin(neighbours, allowed).all())


def _read_with_python(
    request: ColumnRequest, reader: Any, header_row: int
) -> tuple[list[str], list[list[str]]]:
    """Return `(header, rows)`, with each row padded to the length of `header`."""
    rows, short_lines, last_line = [], [], 0
    try:
        header: list[str] = next(islice(reader, header_row, None), [])
        max_index, last_line = max(request.find_indices(header).values()), reader.line_num
        for row in reader:
            if any(map(str.strip, row[len(header) :])):
                raise ValueError(
                    f"{request.path}, line {reader.line_num}: {len(row)} cells, but the header has "
                    f"{len(header)}. Put double quotes around a text that holds the separator."
                )
            if len(row) <= max_index and any(map(str.strip, row)):
                short_lines.append(reader.line_num)
            rows.append(row + [""] * (len(header) - len(row)))
            last_line = reader.line_num
    except _CSV_PARSER.Error as error:  # `reader.line_num` may already be at EOF
        raise ValueError(
            f"{request.path}, line {last_line + 1}: a double quote is not closed or not doubled "
            f"({error})."
        ) from None
    if short_lines:
        warn_user(
            f"{request.path}, line {short_lines[0]}: {len(short_lines):,} row(s) have fewer cells "
            "than the header and were padded with empty cells. A text with line breaks needs "
            "double quotes around it."
        )
    return header, rows
