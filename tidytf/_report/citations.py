"""Citations, which locate a quote in the user's table or files."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tidytf._pandas import columns
from tidytf._pandas.type_compatibility import format_key
from tidytf._report.paths import make_path_shortener
from tidytf._report.snippets import Quote
from tidytf._utils.typing import Ints, Labels

_YEAR = re.compile(r"(?i)year|^(?:yr|jahr|jaar|année|annee|an[nñ]?o|år|rok|год|date)$")

type PageStarts = Sequence[Sequence[int]]
"""For each row, the byte offset of each page in its text. It is empty for a text without pages."""


@dataclass(frozen=True)
class Citations:
    """The columns that identify each row's source, and those to use if all are missing."""

    sources: list[pd.Series]
    fallback: list[pd.Series]
    page_starts: PageStarts | None

    @classmethod
    def from_frame(
        cls, frame: pd.DataFrame, cite: Labels | None, page_starts: PageStarts | None
    ) -> Citations:
        """Read the columns `cite`. The default is the file, or else the index."""
        if cite is None and {"path", "name"} <= set(frame.columns):
            cite = [name for name in ("name", "page", "title", "subject") if name in frame.columns]
        sources, fallback = (
            [
                column.map(make_path_shortener(column)) if column.dtype.kind in "OU" else column
                for column in selected
            ]
            for selected in (columns.get_columns(frame, cite, "cite"), _read_index(frame.index))
        )
        return cls(sources, fallback, page_starts)

    def format_rows(self, rows: Ints) -> list[list[str]]:
        """Return the parts of the citation of each row."""
        citations = _format_columns(self.sources, rows)
        empty_indices = [index for index, parts in enumerate(citations) if not parts]
        fallbacks = _format_columns(self.fallback, rows[empty_indices])
        for index, parts in zip(empty_indices, fallbacks, strict=True):
            citations[index] = parts
        return citations

    def format_quotes(self, quotes: list[Quote]) -> dict[Quote, list[str]]:
        """Return the parts of the citation of each quote, with its page if that is known."""
        citations = self.format_rows(np.array([quote.row for quote in quotes], np.int64))
        for quote, parts in zip(quotes, citations, strict=True):
            if self.page_starts is not None and len(starts := self.page_starts[quote.row]):
                parts.append(f"page {np.searchsorted(starts, quote.start, 'right')}")
        return dict(zip(quotes, citations, strict=True))


def _read_index(index: pd.Index) -> list[pd.Series]:
    """Return columns that identify the rows. A filter keeps the index, but not the positions."""
    if index.name is None and index.dtype.kind in "iu":
        numbers = index.to_numpy() if index.is_unique else np.arange(len(index))
        return [pd.Series(numbers + 1, name="row")]
    return [
        pd.Series(index.get_level_values(level).array, name="index" if name is None else name)
        for level, name in enumerate(index.names)
    ]


def _format_columns(sources: list[pd.Series], rows: Ints) -> list[list[str]]:
    citations: list[list[str]] = [[] for _ in rows]
    for column in sources:
        for parts, value in zip(citations, column.iloc[rows].tolist(), strict=True):
            if pd.isna(value) is not True:
                parts.append(_format_value(column.name, value))
    return citations


def _format_value(label: Hashable, value: Any) -> str:
    """Return `value` as a string. A number other than a year is prefixed with its column label."""
    is_number = isinstance(value, int | float | np.number) and not _YEAR.search(str(label))
    return f"{label} {format_key(value)}" if is_number else format_key(value)
