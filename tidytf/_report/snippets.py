"""Selecting and extracting the quotes of each bar."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import regex

from tidytf._nlp.concordance import TermFinder, TermSpan
from tidytf._utils.typing import Ints, Strings

_CONTEXT_CHARACTERS = 110  # on each side
_CONTEXT_BYTES = 4 * _CONTEXT_CHARACTERS  # UTF-8 has at most 4 bytes per character
MAX_COMPARED_TEXTS = 50  # the sample size for detecting duplicate quotes
_PARAGRAPH = re.compile(r"\n[^\S\n]*\n")
_GRAPHEME = regex.compile(r"\X")
_UNPAIRED_REGIONAL_INDICATOR = regex.compile(
    r"^\p{RI}(?=(?:\p{RI}\p{RI})*+\P{RI}|(?:\p{RI}\p{RI})*+$)"
)
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")

PrepareSearch = Callable[[Ints], tuple[Strings, TermFinder]]
"""Takes row indices, and returns their texts without markup and a term finder for them."""


class Quote(NamedTuple):
    """An occurrence of a term, with its byte span in the text of `row`, and its context.

    `copies` counts the identical occurrences.
    """

    row: int
    start: int
    end: int
    before: str
    keyword: str
    after: str
    copies: int = 1

    @property
    def content(self) -> tuple[str, str, str]:
        """The displayed text, by which duplicates are detected."""
        return self.before, self.keyword, self.after


def get_text_direction(text: str) -> str:
    """Return "rtl" if at least half of the letters are right-to-left, and otherwise "ltr"."""
    rtl_count = 0 if text.isascii() else len(_RIGHT_TO_LEFT.findall(text))
    return "rtl" if rtl_count and 2 * rtl_count >= sum(map(str.isalpha, text)) else "ltr"


def sample_evenly(total: int, count: int) -> list[int]:
    """Return up to `count` evenly spaced indices below `total`."""
    count = min(total, count)
    return [(2 * index + 1) * total // (2 * count) for index in range(count)]


def select_quotes(
    prepare: PrepareSearch, terms: list[str], rows: list[Ints], count: int
) -> list[list[Quote]]:
    """Return up to `count` distinct quotes per term, distributed over that term's `rows`."""
    quotes = _sample_quotes(prepare, terms, rows, count)
    repeated = [i for i, items in enumerate(quotes) if len({q.content for q in items}) < len(items)]
    resampled = [terms[i] for i in repeated], [rows[i] for i in repeated]
    for i, larger_sample in zip(
        repeated, _sample_quotes(prepare, *resampled, max(count, MAX_COMPARED_TEXTS)), strict=True
    ):
        copies = Counter(q.content for q in larger_sample)
        first_quotes = {q.content: q for q in reversed(larger_sample)}
        # Duplicated quotes come first, followed by a sample of the unique ones.
        duplicated = [content for content, n in copies.most_common(count) if n > 1]
        unique = [content for content, n in copies.items() if n == 1]
        chosen = duplicated + [
            unique[index] for index in sample_evenly(len(unique), count - len(duplicated))
        ]
        quotes[i] = [first_quotes[content]._replace(copies=copies[content]) for content in chosen]
    return quotes


def _sample_quotes(
    prepare: PrepareSearch, terms: list[str], rows: list[Ints], count: int
) -> list[list[Quote]]:
    """Return up to `count` quotes per term, including duplicates."""
    if not terms:
        return []
    chosen = [items[np.array(sample_evenly(len(items), count), int)] for items in rows]
    row_indices = np.unique(np.concatenate(chosen))
    (texts, find), quotes = prepare(row_indices), []
    for term, items in zip(terms, chosen, strict=True):
        text_indices = np.searchsorted(row_indices, items)
        occurrences_by_text: dict[int, list[TermSpan]] = {
            text: [] for text in text_indices.tolist()
        }
        for occurrence in find(term, text_indices):
            occurrences_by_text[occurrence[0]].append(occurrence)
        occurrences = _allocate_round_robin(
            [items or [(text, 0, 0)] for text, items in occurrences_by_text.items()], count
        )
        quotes.append(
            [
                _extract_quote(texts, occurrence, int(row_indices[occurrence[0]]))
                for occurrence in occurrences
            ]
        )
    return quotes


def _allocate_round_robin(occurrences: list[list[TermSpan]], count: int) -> list[TermSpan]:
    """Select `count` occurrences, so that each text has one before any has two."""
    slots = sorted(
        (round_number, text)
        for text, items in enumerate(occurrences)
        for round_number in range(min(len(items), count))
    )
    quotas = Counter(text for _, text in slots[:count])
    return [
        items[i]
        for text, items in enumerate(occurrences)
        for i in sample_evenly(len(items), quotas[text])
    ]


def _extract_quote(texts: Strings, occurrence: TermSpan, row: int) -> Quote:
    """Return the occurrence with up to `_CONTEXT_CHARACTERS` of its paragraph on each side."""
    text, start, end = occurrence
    data = memoryview(texts[text].as_buffer())
    spans = (max(start - _CONTEXT_BYTES, 0), start), (start, end), (end, end + _CONTEXT_BYTES)
    before, keyword, after = (str(data[a:b], "utf-8", "ignore") for a, b in spans)
    (*earlier, before), (after, *later) = _PARAGRAPH.split(before), _PARAGRAPH.split(after, 1)
    before = _collapse_whitespace(before).lstrip()
    keyword = _collapse_whitespace(keyword)
    after = _collapse_whitespace(after).rstrip()
    if len(before) > _CONTEXT_CHARACTERS or (start > _CONTEXT_BYTES and not earlier):
        graphemes = _split_graphemes(_UNPAIRED_REGIONAL_INDICATOR.sub("", before))[2:][
            -_CONTEXT_CHARACTERS:
        ]
        before = "…" + re.sub(r"^\S{,20} ", "", "".join(graphemes))
    if len(after) > _CONTEXT_CHARACTERS or (end + _CONTEXT_BYTES < len(data) and not later):
        after = (
            re.sub(r" \S{,20}$", "", "".join(_split_graphemes(after)[:-1][:_CONTEXT_CHARACTERS]))
            + "…"
        )
    return Quote(row, start, end, before, keyword, after)


def _collapse_whitespace(text: str) -> str:
    return " ".join(f"|{text}|".split())[1:-1]


def _split_graphemes(text: str) -> str | list[str]:
    """Return the grapheme clusters of `text`. The first and last may be incomplete."""
    return text if text.isascii() else _GRAPHEME.findall(text)
