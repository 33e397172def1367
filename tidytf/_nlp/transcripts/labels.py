"""Matching of label formats against a text. `label_selection.py` removes the false positives."""

from collections.abc import Iterable
from itertools import accumulate, repeat
from typing import NamedTuple

import regex

from tidytf._nlp.transcripts.label_formats import LabelFormat
from tidytf._nlp.transcripts.non_speech import compile_regex

_DELIVERY_NOTE = (
    r"(?i)\d{4}|voice|camera|through|via|phone|video|tape|clip|translat|cont|^o\.?s\b|^v\.?o\b|ing$"
)
_DIRECTION_MARKS = dict.fromkeys([0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)])


class Label(NamedTuple):
    """A candidate speaker label and its character span."""

    start: int
    end: int
    name: str
    format: LabelFormat
    notes: tuple[str, ...]
    """The annotations that identify the speaker, such as a party; not delivery or time notes."""
    role: str
    is_marked: bool
    """Whether the label has a time or a caption marker (">>")."""
    is_numbered: bool
    """Whether the label follows a line number."""
    timestamp: str
    """The date and time of a chat message."""
    notice: str
    """The system message that follows the label."""


class LabelMatcher:
    """Finds the candidate labels of one text."""

    def __init__(self, text: str) -> None:
        self._text, self._lines = text, text.splitlines(keepends=True)
        self._line_starts = [0, *accumulate(map(len, self._lines))]
        self._starts_by_marker: dict[str, list[int]] = {}
        self._labels_by_format: dict[str, list[Label]] = {}

    def find_labels(self, format: LabelFormat) -> list[Label]:
        """Return the matches of `format`, in text order."""
        if format.name not in self._labels_by_format:
            self._labels_by_format[format.name] = [
                _parse_label(match, format) for match in self._find_matches(format) if match
            ]
        return self._labels_by_format[format.name]

    def _find_matches(self, format: LabelFormat) -> Iterable[regex.Match[str] | None]:
        if not format.markers:
            return compile_regex(format.pattern, regex.MULTILINE).finditer(self._text)
        starts: set[int] = set()
        for marker in format.markers:
            if marker in self._text:
                starts.update(self._find_line_starts(marker))
        if not starts:
            return ()
        match_at = compile_regex(format.pattern, regex.MULTILINE).match
        return map(match_at, repeat(self._text), sorted(starts))

    def _find_line_starts(self, marker: str) -> list[int]:
        if marker not in self._starts_by_marker:
            self._starts_by_marker[marker] = [
                self._line_starts[index] for index, line in enumerate(self._lines) if marker in line
            ]
        return self._starts_by_marker[marker]


def _parse_label(match: regex.Match[str], format: LabelFormat) -> Label:
    get_group = match.groupdict("").get
    name = get_group("name", "")
    notes = tuple(filter(_is_identifying_note, match.captures("note"))) if get_group("note") else ()
    return Label(
        *match.span(),
        " ".join((name if name.isascii() else name.translate(_DIRECTION_MARKS)).split()),
        format,
        notes,
        get_group("role", "").strip(),
        bool(get_group("time")) or ">" in get_group("arrows", ""),
        bool(get_group("line")),
        get_group("timestamp", ""),
        get_group("notice", ""),
    )


def _is_identifying_note(note: str) -> bool:
    return note[0].isupper() and not compile_regex(_DELIVERY_NOTE).search(note)
