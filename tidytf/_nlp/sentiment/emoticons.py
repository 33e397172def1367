"""Matching of a lexicon's emoji and emoticons."""

import numpy as np
import regex

from tidytf._arrow import buffers
from tidytf._nlp.language import find_url_spans
from tidytf._nlp.regex import find_occurrences
from tidytf._utils.typing import Ints, Strings

_VARIATION_SELECTOR = "\ufe0f"  # optional, since keyboards emit it inconsistently


def find_symbols(texts: Strings, symbols: list[str], *, strip_url: bool) -> tuple[Ints, Ints, Ints]:
    """Return the row, start byte and index in `symbols` of each match. The longest is preferred."""
    index_by_symbol = {
        symbol.replace(_VARIATION_SELECTOR, "") or symbol: i for i, symbol in enumerate(symbols)
    }
    first_characters = buffers.escape_regex("".join({symbol[0] for symbol in index_by_symbol}))
    texts = buffers.clear_where(texts, ~buffers.match_regex(texts, f"[{first_characters}]"))
    alternation = "|".join(map(_build_symbol_regex, sorted(index_by_symbol, key=len, reverse=True)))
    rows, starts, ends = find_occurrences(regex.compile(alternation), texts)
    data, offsets = buffers.to_bytes(texts)
    if strip_url:
        url_bounds = np.column_stack(find_url_spans(texts)).ravel()
        is_outside_url = np.searchsorted(url_bounds, offsets[rows] + starts, "right") % 2 == 0
        rows, starts, ends = rows[is_outside_url], starts[is_outside_url], ends[is_outside_url]
    matched = buffers.from_spans(data, offsets[rows] + starts, offsets[rows] + ends).to_pylist()
    return (
        rows,
        starts,
        np.array(
            [index_by_symbol[text.replace(_VARIATION_SELECTOR, "") or text] for text in matched],
            np.int64,
        ),
    )


def _build_symbol_regex(symbol: str) -> str:
    if not symbol.isascii():
        return f"{_VARIATION_SELECTOR}?".join(map(regex.escape, symbol))
    # An emoticon must not be followed by a word character or "/", which excludes the ":/" of a URL.
    # One that does not start with ":", ";" or "=", such as "):", must also follow whitespace.
    return r"(?<!\S)" * (symbol[0] not in ":;=") + regex.escape(symbol) + r"(?![\w/])"
