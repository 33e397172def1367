"""Removal of running headers, footers, page numbers and line numbers from PDF pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tidytf._io.pdf.pdfium.lines import Line

_MARGIN = 0.15  # of the page's height, at its top and at its bottom
_HEIGHT_TOLERANCE = 0.004  # of the page's height: a third of a line
_MAX_HEADER_LINES = 3
_HEADER_PREFIX_LENGTH = 20  # characters compared; the rest may be a per-page section title
_MIN_PAGE_FRACTION = 0.2  # of pages on which a header or footer must occur
_MIN_RECURRING_FRACTION = 0.6  # of the margin lines at one height, to remove all of them
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page )?\d+(?: ?(?:of|/) ?\d+)?\W*")
_LINE_NUMBER = re.compile(r"(\d{1,5})(?:\s+|$)")
_MIN_NUMBERED_LINES = 10  # on at least one page
_MAX_UNNUMBERED_LINES = 2  # between two numbered lines
_MIN_CONTINUATION_FRACTION = 0.1  # of numbered lines that continue a sentence, unlike lists


def drop_line_numbers(pages: list[list[Line]]) -> None:
    """Remove line numbers of prose, as in a bill or a deposition, from `pages` in place."""
    page_offsets = [_find_line_numbers(lines) for lines in pages]
    stripped = [
        [(text[offsets.get(index, 0) :], height) for index, (text, height) in enumerate(lines)]
        if offsets
        else lines
        for lines, offsets in zip(pages, page_offsets, strict=True)
    ]
    pairs: list[tuple[str, str]] = []
    for lines, offsets in zip(stripped, page_offsets, strict=True):
        if offsets and max(offsets) - min(offsets) + 1 >= _MIN_NUMBERED_LINES:
            numbered_texts = [text for text, _ in lines[min(offsets) : max(offsets) + 1] if text]
            is_separate_column = not numbered_texts  # the numbers are separate text lines
            pairs += pairwise(
                [text for text, _ in lines if text] if is_separate_column else numbered_texts
            )
    if sum(_is_continuation(*pair) for pair in pairs) > _MIN_CONTINUATION_FRACTION * len(pairs):
        pages[:] = [[line for line in lines if line[0]] for lines in stripped]


def _find_line_numbers(lines: list[Line]) -> dict[int, int]:
    """Map line index to number end offset, for the longest sequence of numbered lines."""
    runs: dict[tuple[int, int], dict[int, int]] = {}  # keyed by (step, last number)
    longest: dict[int, int] = {}
    for index, (text, _) in enumerate(lines):
        if text[0].isdigit() and (number := _LINE_NUMBER.match(text)):
            for step in (1, 5) if int(number[1]) % 5 == 0 else (1,):
                run = runs.pop((step, int(number[1]) - step), {})
                if not step <= index - next(reversed(run), index) <= step + _MAX_UNNUMBERED_LINES:
                    run = {}
                run[index] = number.end()
                runs[step, int(number[1])] = run
                longest = max(longest, run, key=len)
    return longest if len(longest) > 2 else {}


def _is_continuation(line: str, next_line: str) -> bool:
    is_unterminated = line.count(" ") > 2 and (line[-1].isalpha() or line[-1] in ",-")
    return is_unterminated and next_line[0].islower()


def drop_headers_footers(pages: list[list[Line]]) -> None:
    """Remove headers and footers from `pages` in place, outermost lines first."""
    for edge in (max, min) * _MAX_HEADER_LINES:
        _drop_outermost_lines(pages, edge)


def _drop_outermost_lines(pages: list[list[Line]], edge: Callable[..., float]) -> None:
    """Remove each page's outermost line if the lines at that height are headers or footers.

    They are if most of them recur or contain a page number. `edge` is `max` for the top margin and
    `min` for the bottom.
    """
    rows: dict[int, dict[int, list[Line]]] = defaultdict(dict)
    for page_index, lines in enumerate(pages):
        outermost = edge((height for _, height in lines), default=0.5)
        if abs(outermost - 0.5) > 0.5 - _MARGIN:
            row = [line for line in lines if abs(line[1] - outermost) < _HEIGHT_TOLERANCE]
            rows[round(outermost / _HEIGHT_TOLERANCE)][page_index] = row
    texts = {
        page_index: " ".join(text for text, _ in row)
        for rows_by_page in rows.values()
        for page_index, row in rows_by_page.items()
    }
    offsets = {
        page_index: _get_number_offsets(text, page_index) for page_index, text in texts.items()
    }
    offset_counts = Counter(offset for page_offsets in offsets.values() for offset in page_offsets)
    min_pages = max(_MIN_PAGE_FRACTION * len(pages), 2)

    def has_page_number(page_index: int) -> bool:
        return any(
            offset_counts[offset] >= min_pages or offset == len(pages) == 1
            for offset in offsets[page_index]
        )

    def is_recurring(page_index: int) -> bool:  # left and right pages may differ
        nearby = (
            texts.get(page_index + step, "")[:_HEADER_PREFIX_LENGTH] for step in (-2, -1, 1, 2)
        )
        return texts[page_index][:_HEADER_PREFIX_LENGTH] in nearby

    for rows_by_page in rows.values():
        header_count = sum(
            has_page_number(page_index) or is_recurring(page_index) for page_index in rows_by_page
        )
        drop_all = header_count >= max(_MIN_RECURRING_FRACTION * len(rows_by_page), min_pages)
        for page_index, row in rows_by_page.items():
            if drop_all or (
                has_page_number(page_index) and _PAGE_NUMBER.fullmatch(texts[page_index])
            ):
                pages[page_index] = [line for line in pages[page_index] if line not in row]


def _get_number_offsets(text: str, page_index: int) -> set[int]:
    """Return each number in `text` minus `page_index`. A page number has a constant offset."""
    return {int(digits) - page_index for digits in re.findall(r"\b\d{1,7}\b", text)}
