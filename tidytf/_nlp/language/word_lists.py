"""Parsing and matching of word lists that are passed as options."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._nlp.language.normalization import Normalizer
from tidytf._utils.typing import Mask, Strings

_NO_WILDCARD = r"^[^*]*$|^\*$|\*\*"  # a lone asterisk and a run, as in "f***", are literal


def get_column_names(table: Any) -> list[Any] | None:
    """Return the column names of a pandas, Polars or Arrow table, or None for any other value."""
    if isinstance(table, pa.Table | pa.RecordBatch):
        return list(table.column_names)
    return list(table.columns) if hasattr(type(table), "columns") else None


def read_word_list(argument: str, words: Any) -> Strings:
    """Return the non-null words of a list, a Series or a table with a `word` column.

    `argument` is the parameter name to report in error messages.
    """
    if (column_names := get_column_names(words)) is not None:
        if "word" not in column_names:
            raise KeyError(f"{argument} is a table with no column 'word'. Pass the column itself.")
        words = words["word"]
    if isinstance(words, pa.Array | pa.ChunkedArray):
        words = words.to_pylist()
    if hasattr(words, "dropna"):
        words = words.dropna().tolist()
    if isinstance(words, str | bytes) or not isinstance(words, Iterable):
        raise TypeError(f"{argument}={words!r} must be a list of words, such as ['the', 'of'].")
    entries = [word for word in words if word is not None]
    for word in entries:
        if not isinstance(word, str):
            raise TypeError(f"{argument} must contain only strings, but contains {word!r}.")
    return buffers.from_python(entries)


def normalize_word_list(entries: Strings, normalizer: Normalizer) -> Strings:
    """Normalize `entries` like tokens, and add variants without a trailing period or apostrophe."""
    folded = normalizer.fold_strings(pc.utf8_trim_whitespace(entries))
    punctuated = folded.filter(buffers.match_regex(folded, r"\pL[.']$"))  # as in "Mr." and "l'"
    return pa.concat_arrays([folded, pc.utf8_rtrim(punctuated, ".'")])


def has_wildcard(entries: Strings) -> Mask:
    """Return whether each entry of a word list has a `*` that matches any part of a word."""
    return ~buffers.match_regex(entries, _NO_WILDCARD)


def compile_word_list(entries: Strings, normalizer: Normalizer) -> Callable[[Strings], Mask]:
    """Return a predicate for tokens, already folded by `normalizer`, that match `entries`."""
    # Also retain the original case, for tokens that are never lowercased, such as a tweet's URLs.
    variants = [
        normalize_word_list(entries, variant)
        for variant in (normalizer, replace(normalizer, to_lower=False))
    ]
    literals = pa.concat_arrays(variants).unique()
    wildcard_regex = "|".join(
        r"\S*".join(map(buffers.escape_regex, entry.split("*")))
        for entry in literals.filter(has_wildcard(literals)).to_pylist()
    )

    def match_tokens(tokens: Strings) -> Mask:
        is_match = buffers.is_in(tokens, literals)
        if wildcard_regex:
            is_match |= buffers.match_regex(tokens, f"^(?:{wildcard_regex})$")
        return is_match

    return match_tokens
