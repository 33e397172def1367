"""Reader for JSON arrays of objects and for JSON Lines."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd

from tidytf._arrow import buffers
from tidytf._io.common import decode_file
from tidytf._io.tables.header_detection import ColumnRequest
from tidytf._io.tables.json_records import select_arrays
from tidytf._pandas import construction
from tidytf._utils.memory import check_free_memory

_FIELD_BYTES = 80  # a lower bound for a value's object header and its dictionary entries
_SAMPLE_LENGTH = 1 << 20
_SPACE = re.compile(r"\s*")
_ESCAPED_BYTES = re.compile(r"\\u00[c-f][0-9a-f]\\u00[89ab]")
# Numbers retain their source text. NaN and Infinity are treated as missing.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


def read_json(request: ColumnRequest, encoding: str | None) -> pd.DataFrame:
    """Read the requested fields of each object as string columns."""
    text = decode_file(request.file, encoding)
    check_free_memory(_estimate_parse_bytes(text))
    arrays = select_arrays(list(_iter_json_values(text, request)), request)
    names = [n for n in (*request.names, *request.optional) if any(a.find_owner(n) for a in arrays)]
    header = list(dict.fromkeys([*names, *(key for array in arrays for key in array.keys)]))
    has_escaped_bytes = _ESCAPED_BYTES.search(text)
    columns = []
    for name, index in request.find_indices(header).items():
        cells = [
            _flatten_rich_text(value)
            for array in arrays
            for value in array.get_values(header[index], request)
        ]
        if any(isinstance(cell, list) for cell in cells):
            if name not in request.names:
                continue
            raise ValueError(f"{request.path}: {name!r} contains lists. Pass a scalar field.")
        texts = [*map(_format_value, _repair_mojibake(cells) if has_escaped_bytes else cells)]
        columns.append(construction.build_strings(buffers.from_python(texts), name))
    return construction.build_frame(columns)


def _estimate_parse_bytes(text: str) -> float:
    """Estimate the size of the parsed objects and of the columns from the start of `text`."""
    sample = text[:_SAMPLE_LENGTH]
    field_count = sample.count('":') - sample.count('\\":')
    unescaped_length = len(sample) - 4 * sample.count("\\u")
    return (2 * unescaped_length + _FIELD_BYTES * field_count) * len(text) / max(len(sample), 1)


def _iter_json_values(text: str, request: ColumnRequest) -> Iterator[Any]:
    offset = 0
    while (offset := _SPACE.match(text, offset).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, offset = _DECODER.raw_decode(text, offset)
        except json.JSONDecodeError as error:
            raise ValueError(
                f"{request.path}, line {error.lineno}: this is not JSON ({error.msg})."
            ) from None
        except RecursionError:
            raise ValueError(f"{request.path} is nested too deeply to be a table.") from None
        yield value


def _flatten_rich_text(cell: Any) -> Any:
    """Concatenate the segments of a Telegram rich-text list. Other values are unchanged."""
    if isinstance(cell, list) and any(
        isinstance(s, dict) and {"type", "text"} <= s.keys() for s in cell
    ):
        return "".join(str(s.get("text", "") if isinstance(s, dict) else s) for s in cell)
    return cell


def _repair_mojibake(cells: list[Any]) -> list[Any]:
    """Undo Meta's export of UTF-8 bytes as Latin-1, only if every cell decodes as UTF-8."""
    with suppress(UnicodeError):
        return [c.encode("latin-1").decode() if isinstance(c, str) else c for c in cells]
    return cells


def _format_value(value: object) -> str | None:
    text = "" if value is None else str(value).strip()
    if not text.isascii():  # a lone surrogate becomes U+FFFD
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return text or None
