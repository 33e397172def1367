"""Text as arrays of code points, and vectorized lookup of Unicode properties."""

from collections.abc import Mapping

import numpy as np
import pyarrow.compute as pc
import regex

from tidytf._arrow import buffers
from tidytf._kernels.grouping import compute_offsets
from tidytf._utils.typing import Array, Bytes, Ints, Strings


def from_text(text: str) -> Array:
    """Return the code points of `text`."""
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def to_text(points: Array) -> str:
    """Return the string that consists of the code points `points`."""
    return str(points.astype("<u4", copy=False).data, "utf-32-le")


def from_utf8(data: Bytes) -> Array:
    """Decode the UTF-8 bytes `data` to code points."""
    return data if buffers.is_ascii(data) else from_text(str(data.data, "utf-8"))


def from_strings(strings: Strings) -> tuple[Array, Ints]:
    """Return the concatenated code points of `strings`, and the offset of each string."""
    lengths = pc.utf8_length(strings).to_numpy()
    return from_utf8(buffers.to_bytes(strings)[0]), compute_offsets(lengths)


def find_byte_offsets(data: Bytes) -> Ints:
    """Return the byte offset of each code point in the UTF-8 bytes `data`."""
    return np.flatnonzero(data.view(np.int8) >= -0x40)  # 0x80 to 0xBF are continuation bytes


class PropertyTable:
    """A lookup table from code point to the bitwise OR of the keys of its character classes.

    Entries are computed lazily, because computing all of Unicode takes about a second.
    """

    _COMPUTED_BIT = 1 << 15

    def __init__(self, classes: Mapping[int, str]) -> None:
        self._classes = classes
        self._entries = np.zeros(0x110000, np.uint16)

    def __getitem__(self, points: Array) -> Array:
        entries = self._entries.take(points)
        if not entries.all():
            self._compute_entries(np.unique(points[entries == 0]))
            entries = self._entries.take(points)
        entries ^= self._COMPUTED_BIT
        return entries

    def _compute_entries(self, points: Array) -> None:
        characters = to_text(points)
        entries = np.full(len(points), self._COMPUTED_BIT, np.uint16)
        for value, members in self._classes.items():
            for match in regex.finditer(f"(?V1)[{members}]+", characters):
                entries[match.start() : match.end()] |= value
        self._entries[points] = entries  # one write, so no thread reads a partial entry
