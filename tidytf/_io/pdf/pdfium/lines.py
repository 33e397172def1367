"""Extraction of the visible text lines of a PDF page."""

import ctypes
import heapq
import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2.raw as raw

from tidytf._io.pdf.pdfium.bidi import RIGHT_TO_LEFT, reorder_line
from tidytf._io.pdf.pdfium.bindings import bind_function, get_address

Line = tuple[str, float]
"""A text and its height on the page, from 0 at the bottom to 1 at the top."""

_LINE = re.compile("[^\r\n\ufffe]+\ufffe?")  # PDFium puts U+FFFE for a hyphen and a line break
_DIGITS = re.compile("[0-9]+(?:,[0-9]+)*")
_DIRECTIONS = {0: 1, 90: 1j, 180: -1, 270: -1j}  # text direction by page rotation
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_MIN_SUPERSCRIPT_RISE = 0.15  # of the height of a line
# Latin, Greek and Cyrillic. Other scripts may be justified by spacing the characters of a word.
_LONG_WORD = re.compile("[A-Za-z\u00c0-\u052f]{8,}")
_TOKEN = re.compile("[!-~\u00a1-\u052f\u1e00-\u1fff\u2010-\u2027]{3,}")
_WORD_SAMPLE_SIZE = 2  # longest words of a page that are checked for a missing space
_MIN_WORD_GAP = 0.1  # of the font size, in addition to the letter spacing
_SAMPLE_SIZE = 12  # characters sampled to detect text direction and cropping


def load_upright_text_page(page: Any) -> Any:
    """Rotate `page` so that its text is horizontal, as PDFium's sort needs, and load the text."""
    text_page, matrix = page.get_textpage(), raw.FS_MATRIX()
    char_count, angle_counts = raw.FPDFText_CountChars(text_page), Counter[int]()
    for index in range(0, char_count, char_count // _SAMPLE_SIZE + 1):
        if not raw.FPDFText_IsGenerated(text_page.raw, index):
            raw.FPDFText_GetMatrix(text_page.raw, index, matrix)
            angle_counts[90 * round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 360] += 1
    if (
        not angle_counts
        or (angle := max(angle_counts, key=angle_counts.__getitem__)) == page.get_rotation()
    ):
        return text_page
    text_page.close()
    page.set_rotation(angle)
    return page.get_textpage()


def get_relative_height(page: Any, x: float, y: float) -> float:
    """Return the height of point `(x, y)`, from 0 at the bottom of `page` to 1 at the top."""
    size, device_x, device_y = 10_000, ctypes.c_int(), ctypes.c_int()
    raw.FPDF_PageToDevice(page, 0, 0, size, size, 0, x, y, device_x, device_y)  # applies rotation
    return 1 - device_y.value / size


class PageText:
    """A page's text as UTF-16 code units, so that each offset maps to one PDFium character."""

    def __init__(self, page: Any, text_page: Any, text: str) -> None:
        self._page, self._text_page, self._handle = page, text_page, text_page.raw
        self._text = text if text.isascii() else _ASTRAL.sub(_encode_surrogates, text)
        self._is_index_aligned = len(self._text) == raw.FPDFText_CountChars(self._handle)
        self._address = get_address(self._handle)
        self._x, self._y, self._rect = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
        self._origin_addresses = ctypes.addressof(self._x), ctypes.addressof(self._y)
        self._read_origin = bind_function(raw.FPDFText_GetCharOrigin)
        self._read_loose_box = bind_function(raw.FPDFText_GetLooseCharBox)
        self._direction = _DIRECTIONS[page.get_rotation()]

    def read_lines(self, hidden_indices: set[int], with_heights: bool) -> list[Line]:
        """Return the lines, without cropped words and the characters at `hidden_indices`."""
        text = self._text
        edits = dict(self._find_drawn_soft_hyphens())
        edits.update(self._find_footnote_markers())
        edits.update((offset, f" {text[offset]}") for offset in self._find_missing_spaces())
        edits.update(self._remove_characters(hidden_indices))
        edits.update((offset, "") for offset in self._find_cropped_offsets())
        units = [*text] if edits else []
        for offset, unit in edits.items():
            units[offset] = unit
        has_right_to_left, lines = RIGHT_TO_LEFT.search(text), []
        if not (with_heights or has_right_to_left):
            raw_lines = _restore_text("".join(units) if edits else text).split("\n")
            return [(line, 0) for line in map(str.strip, raw_lines) if line]
        for match in _LINE.finditer(text):
            visible = [offset for offset in range(*match.span()) if edits.get(offset) != ""]
            line = "".join(units[slice(*match.span())]) if edits else match[0]
            if has_right_to_left and RIGHT_TO_LEFT.search(line):
                line = reorder_line(
                    self._text_page, [(self._get_char_index(p), text[p]) for p in visible]
                )
            if line := _restore_text(line).strip():
                lines.append((line, get_relative_height(self._page, *self._get_origin(visible[0]))))
        return lines

    def _get_char_index(self, offset: int) -> int:
        if self._is_index_aligned:
            return offset
        return int(raw.FPDFText_GetCharIndexFromTextIndex(self._handle, offset))

    def _get_origin(self, offset: int) -> tuple[float, float]:
        index = offset if self._is_index_aligned else self._get_char_index(offset)
        self._read_origin(self._address, index, *self._origin_addresses)
        return self._x.value, self._y.value

    def _get_extent(self, offset: int) -> tuple[float, float, float]:
        """Return a character's start and end along the line, and the height of its font."""
        rect = self._rect
        self._read_loose_box(self._address, self._get_char_index(offset), ctypes.addressof(rect))
        if self._direction == 1:
            return rect.left, rect.right, rect.top - rect.bottom
        first = complex(rect.left, rect.bottom) / self._direction
        second = complex(rect.right, rect.top) / self._direction
        start, end = first.real, second.real
        return min(start, end), max(start, end), abs((second - first).imag)

    def _remove_characters(self, indices: set[int]) -> Iterator[tuple[int, str]]:
        """Yield edits that delete the characters at `indices` and leave one word boundary."""
        if not indices:
            return
        text = self._text
        mask = "".join(
            "\0" if self._get_char_index(offset) in indices else unit
            for offset, unit in enumerate(text)
        )
        for run in re.finditer("\0[\0 ]*", mask):
            start, end = run.span()
            for offset in range(start, end):
                yield offset, ""
            if text[start - 1 : start].strip() and text[end : end + 1].strip():
                next_start, _, height = self._get_extent(end)
                if abs(next_start - self._get_extent(start - 1)[1]) > _MIN_WORD_GAP * height:
                    yield end, f" {text[end]}"
            if text[end - 1] == "\ufffe" and end < len(text):  # also stands for a line break
                yield end, f"\n{text[end]}"

    def _find_drawn_soft_hyphens(self) -> Iterator[tuple[int, str]]:
        """Yield edits that replace each U+00AD that has a width with a hyphen."""
        for match in re.finditer("\xad", self._text):
            start, end, height = self._get_extent(match.start())
            if end - start > _MIN_WORD_GAP * height:
                yield match.start(), "-"

    def _find_missing_spaces(self) -> Iterator[int]:
        """Yield the offsets after word gaps made by character spacing, which PDFium ignores."""
        text = self._text
        sample = heapq.nlargest(_WORD_SAMPLE_SIZE, _LONG_WORD.findall(text), key=len)
        if any(self._find_gaps(text.index(word), len(word)) for word in sample):
            for token in _TOKEN.finditer(text):
                yield from self._find_gaps(token.start(), len(token[0]))

    def _find_gaps(self, start: int, length: int) -> list[int]:
        """Return the offsets in a token that follow a gap wider than its median letter spacing."""
        extents = [*map(self._get_extent, range(start, start + length))]
        gaps = [after[0] - before[1] for before, after in pairwise(extents)]
        letter_spacing = max(sorted(gaps)[(len(gaps) - 1) // 2], 0)
        min_gap = letter_spacing + _MIN_WORD_GAP * self._get_font_size(start)
        return [offset for offset, gap in enumerate(gaps, start=start + 1) if gap > min_gap]

    def _get_font_size(self, offset: int) -> float:
        """Return the font size along the line, in page units, of the character at `offset`."""
        index, matrix = self._get_char_index(offset), raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        size: float = raw.FPDFText_GetFontSize(self._handle, index)
        return abs(size) * math.hypot(matrix.a, matrix.b)

    def _find_cropped_offsets(self) -> Iterator[int]:
        """Yield the offsets of words outside the page box, such as the other half of a spread."""
        left, bottom, right, top = self._page.get_bbox()

        def is_outside(offset: int) -> bool:
            x, y = self._get_origin(offset)
            return not (left - 1 <= x <= right and bottom - 1 <= y <= top)

        sample = range(0, len(self._text), len(self._text) // _SAMPLE_SIZE + 1)
        if any(is_outside(offset) for offset in sample if not self._text[offset].isspace()):
            for word in re.finditer("[^\\s\ufffe]+\ufffe?", self._text):
                if is_outside((word.start() + word.end() - 1) // 2):
                    yield from range(*word.span())

    def _find_footnote_markers(self) -> Iterator[tuple[int, str]]:
        """Yield `(offset, replacement)` edits that separate superscript digits from a word."""
        axis = int(self._direction.imag == 0)  # the coordinate that is constant along a line
        for match in _DIGITS.finditer(text := self._text):
            start, end = match.span()
            start -= bool(text[start - 1 : start].strip())
            end += text[end : end + 1].isalpha()
            if end - start < 2 or self._get_origin(start)[axis] == self._get_origin(end - 1)[axis]:
                continue
            for offset in range(start + 1, end):
                advance, rise = (step := self._get_displacement(offset - 1, offset)).real, step.imag
                is_mark = text[offset].isdigit() if rise > 0 else start == match.start()
                if (
                    is_mark
                    and advance > 1
                    and abs(rise) > _MIN_SUPERSCRIPT_RISE * self._get_extent(offset - (rise > 0))[2]
                ):
                    yield offset, f" {text[offset]}"
                    break

    def _get_displacement(self, first: int, second: int) -> complex:
        """Return the displacement between two offsets: real along the line, imaginary upward."""
        return (
            complex(*self._get_origin(second)) - complex(*self._get_origin(first))
        ) / self._direction


def _encode_surrogates(character: re.Match[str]) -> str:
    high, low = divmod(ord(character[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def _restore_text(text: str) -> str:
    """Expand PDFium's U+FFFE to a hyphen and a newline, and combine surrogate pairs."""
    text = text.replace("\ufffe", "-\n")
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
