"""Compaction of sparse worksheets.

calamine allocates a dense grid from the first cell to the last, so one distant cell would cost
gigabytes. Removing the empty rows and columns before it does not change the table.
"""

import io
import re
import zipfile
from typing import BinaryIO

import numpy as np

from tidytf._utils.memory import check_result_size

_BYTES_PER_CELL = 40  # in calamine, and then in a Python list
_MAX_DENSE_CELLS = 1_000_000
_MAX_ROW_GAP = 100  # gaps up to this size are preserved, and so are the row numbers after them
_MIN_COLUMN_LIMIT = 1024  # columns
_CELL = re.compile(rb"""( r=["'])([A-Z]*)(\d+)""")
_MERGED = re.compile(rb"""(mergeCell ref=["'])([A-Z]+)(\d+):([A-Z]+)(\d+)""")
_ODS_GAP = re.compile(rb'(<table:table-cell [^<>]*?number-columns-repeated=")(\d{4,})("[^<>]*/>)')
_ODS_EMPTY_ROWS = re.compile(
    rb'(<table:table-row [^<>]*?number-rows-repeated=")\d{3,}'
    rb'("[^<>]*>(?:<table:table-cell[^<>]*/>)*</)'
)


def compact_workbook(file: BinaryIO) -> BinaryIO:
    """Return the XLSX or ODS `file`, or a copy with its sparse sheets compacted."""
    with zipfile.ZipFile(file) as archive:
        changed = {}
        for name in archive.namelist():
            compact = (
                _compact_ods_content
                if name == "content.xml"
                else _compact_xlsx_sheet
                if "worksheets/" in name
                else None
            )
            if compact and (rewritten := compact(original := archive.read(name))) != original:
                changed[name] = rewritten
        if changed:
            file = io.BytesIO()
            with zipfile.ZipFile(file, "w") as copy:
                for name in archive.namelist():
                    copy.writestr(name, changed.get(name) or archive.read(name))
    file.seek(0)
    return file


def _compact_xlsx_sheet(sheet: bytes) -> bytes:
    """Renumber the cell references in the XML `sheet` to remove empty columns and long row gaps."""
    letters = set(re.findall(rb""" r=["']([A-Z]+)""", sheet))
    last_row = _CELL.search(sheet, max(sheet.rfind(b"row r="), 0))
    area = max(map(_parse_column_letters, letters), default=0) * int(last_row[3] if last_row else 0)
    if area <= max(_MAX_DENSE_CELLS, len(sheet) // 4):
        return sheet
    merged = _MERGED.findall(sheet)
    letters.update(column for ends in merged for column in ends[1::2])
    numbers = {row for *_, row in _CELL.findall(sheet)}
    numbers.update(row for ends in merged for row in ends[2::2])
    rows = sorted(numbers, key=int)
    steps = np.diff([0, *map(int, rows)])
    new_rows = np.where(steps > _MAX_ROW_GAP, 1, steps).cumsum().tolist()
    check_result_size(
        _BYTES_PER_CELL * len(letters) * new_rows[-1], "This sheet", "Save it as CSV."
    )
    mapping = {old: b"%d" % row for row, old in zip(new_rows, rows, strict=True)}
    mapping |= {
        old: _format_column_letters(i)
        for i, old in enumerate(sorted(letters, key=_parse_column_letters), start=1)
    }
    sheet = _CELL.sub(lambda m: m[1] + mapping.get(m[2], b"") + mapping[m[3]], sheet)
    return _MERGED.sub(
        lambda m: m[1] + b"%s%s:%s%s" % tuple(map(mapping.get, m.groups()[1:])), sheet
    )


def _parse_column_letters(letters: bytes) -> int:
    return 26 * _parse_column_letters(letters[:-1]) + letters[-1] - ord("A") + 1 if letters else 0


def _format_column_letters(number: int) -> bytes:
    quotient, remainder = divmod(number - 1, 26)
    return _format_column_letters(quotient) + bytes([ord("A") + remainder]) if number else b""


def _compact_ods_content(content: bytes) -> bytes:
    content = _ODS_EMPTY_ROWS.sub(rb"\g<1>1\2", content)
    # A gap that is wider than the row with the most cells ends beyond the table in any case.
    max_width = max(
        _MIN_COLUMN_LIMIT, *(row.count(b"<table:") for row in content.split(b"<table:table-row"))
    )
    return _ODS_GAP.sub(lambda m: b"%s%d%s" % (m[1], min(int(m[2]), max_width), m[3]), content)
