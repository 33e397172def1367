"""The parser of patterns such as `immigra*`, `border wall` and `$100`."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import pairwise
from os import PathLike
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from tidytf._arrow import buffers
from tidytf._kernels.grouping import find_row_indices, mark_run_starts
from tidytf._nlp.language import (
    URL_PATTERN,
    Normalizer,
    get_column_names,
    load_tidytext_stopwords,
    read_word_list,
)
from tidytf._nlp.segmentation import find_raw_words, merge_spans
from tidytf._utils.typing import Ints, Mask, Strings


class PatternTable(Protocol):
    """A pandas, Polars or Arrow table."""

    @property
    def columns(self) -> Any:
        """The columns, or their names."""


Patterns = str | Iterable[str] | Mapping[str, str | Iterable[str]] | PatternTable
"""A pattern, a list of them, a dict from a label to either, or a table of labels and patterns."""

WILDCARD, ONE_LETTER = "*", "?"
_REGEX_REMEDY = "For other patterns, use kwic with regex=True, or token='matches'."
_REGEX_SYNTAX = "|".join(
    [
        r"\.[*+]|\\[bdswBDSW.$(+?]|\x08",  # bus.*  \bbus
        r"[\pL\pN*] ?\| ?[\pL\pN*]",  # tax|bus
        r"\pL\[\pL+\]|\[\pL+\][\pL+*?]|\[(?:a-z|A-Z|0-9)",  # [Tt]ax, though not [sic]
        r"\pL\(\pL+\)\?|\(\?[:i]|\{\d+,?\d*\}",  # tax(es)?
        r"^\^\pL|\p{Ll}{3}\$$",  # ^tax  tax$, though not US$
    ]
)
_MINUS = r"[\p{Pd}\x{2212}]"
_EXCEPTION_PREFIX = rf"""^{_MINUS}+[\s\p{{Zs}}]*(["'“„‘*]*[#@]?\pL|["“„])"""
_PADDING = r"^[\s\pZ\x{200b}\x{feff}]+|[\s\pZ\x{200b}\x{feff}]+$"
_FORMULA_ESCAPE = rf"^['‘’]\s*({_MINUS}|[+=@])"  # spreadsheet escape; excludes 'tis
_LIST_SEPARATOR = r"[^\\\d][,;，、]\s*\S|\d(?:[;，、]\s*\S|,\s*[^\d\s]|,\s+\d)"  # not 100,000
_ESCAPED_SEPARATOR = r"\\([,;，、])"
_FILE_PATH = re.compile(
    r"^(?:\.{1,2}|~)[/\\]|^[a-z]:\\|\w\.(?:csv|tsv|txt|xlsx?|ods|json|ya?ml|dicx?|parquet)$",
    re.IGNORECASE,
)
_QUERY_SYNTAX = r'^"[^"]+"$|\S (?:OR|AND) \p{Ll}'
_INNER_QUESTION_MARKS = regex.compile(
    r"(?<=[\pL\pM*])\?++(?=[\pL*])(?!\w+=)"
)  # not why? or watch?v=1


class Pattern(NamedTuple):
    """A parsed pattern: its words, and the separators before, between and after them.

    In a word, `*` matches any substring and `?` matches one letter.
    """

    words: tuple[str, ...]
    separators: tuple[str, ...]


class PatternDictionary(NamedTuple):
    """Labeled patterns and their exceptions."""

    labels: Strings
    raw_patterns: Strings
    label_indices: Ints
    """The label index of each pattern, or `~i` for an exception in list `i`."""
    list_indices: Ints
    """The index of the pattern list that each label belongs to."""


def has_labels(value: Any) -> bool:
    """Return whether `value` is a dict or a table that assigns labels to its patterns."""
    return isinstance(value, Mapping) or len(get_column_names(value) or ()) > 1


def read_dictionary(argument: str, value: Any, *, has_exceptions: bool = True) -> PatternDictionary:
    """Convert `value`, passed as the parameter named `argument`, to a `PatternDictionary`.

    Unless `value` is a dict or a table, each pattern is also its label. With `has_exceptions=False`
    the entries are regular expressions, and are not edited.
    """
    if not has_labels(value):
        raw_patterns, is_exception = _read_entries(argument, value, has_exceptions)
        labels = raw_patterns.filter(~is_exception)
        labels = _unescape_separators(labels) if has_exceptions else labels
        label_indices = np.where(is_exception, ~0, np.cumsum(~is_exception) - 1)
        return PatternDictionary(
            labels, raw_patterns, label_indices, np.zeros(len(labels), np.int64)
        )
    if not isinstance(value, Mapping):
        value = _group_table_by_label(argument, value)
    if not value:
        raise ValueError(f"{argument} is an empty dict. Pass at least one pattern.")
    for label in value:
        if not isinstance(label, str) or not label:
            raise TypeError(
                f"{argument} has the label {label!r}. Labels must be non-empty strings."
            )
    entries = (
        _read_entries(f"{argument}[{key!r}]", item, has_exceptions) for key, item in value.items()
    )
    pattern_lists, exception_masks = zip(*entries, strict=True)
    label_indices = np.concatenate(
        [np.where(item, ~i, i) for i, item in enumerate(exception_masks)]
    )
    labels = buffers.from_python(list(value))
    return PatternDictionary(
        labels, pa.concat_arrays(pattern_lists), label_indices, np.arange(len(labels))
    )


def _group_table_by_label(argument: str, table: Any) -> dict[str, list[str]]:
    """Convert a table to a dict from each label to its patterns, in the order of the rows."""
    names = get_column_names(table) or []
    if {"label", "pattern"} <= {*names}:
        label_name, pattern_name = "label", "pattern"
    elif len(names) == 2 and names.count("word") == 1:
        label_name, pattern_name = names[1 - names.index("word")], "word"
    else:
        raise ValueError(
            f"{argument} is a table with the columns {names!r:.100}. It needs 'label' and "
            "'pattern', or 'word' and exactly one other column, which holds the labels."
        )
    has_pattern = pa.array(table[pattern_name], from_pandas=True).is_valid()
    labels = pa.array(table[label_name], from_pandas=True).filter(has_pattern).to_pylist()
    patterns = read_word_list(argument, table[pattern_name]).to_pylist()
    grouped: dict[str, list[str]] = {}
    for label, pattern in zip(labels, patterns, strict=True):
        if label is None or not str(label).strip():
            raise ValueError(
                f"{argument}: the pattern {pattern!r} has no label in the column {label_name!r}. "
                "Fill in that value, or drop the row."
            )
        grouped.setdefault(str(label).strip(), []).append(pattern)
    if not grouped:
        raise ValueError(f"{argument} is an empty table. Pass at least one pattern.")
    return grouped


def _read_entries(argument: str, value: Any, has_exceptions: bool) -> tuple[Strings, Mask]:
    """Return `(patterns, is_exception)`, with each exception's minus sign and quotes removed."""
    if isinstance(value, PathLike) or (
        has_exceptions and isinstance(value, str) and _FILE_PATH.search(value.strip())
    ):
        raise ValueError(
            f"{argument}={value!r} is a file's path. Read the file with read_table, and pass the "
            f"table. To find this text itself, pass the list {[str(value)]!r}."
        )
    patterns = _read_pattern_list(argument, value, normalize=has_exceptions)
    is_exception = buffers.match_regex(patterns, _EXCEPTION_PREFIX) & has_exceptions
    if is_exception.all():
        raise ValueError(
            f"{argument} only says what to leave out: {patterns[0].as_py()!r} is an exception. "
            f"Pass it in a list with a pattern to match. {_REGEX_REMEDY}"
        )
    strip_prefix = partial(re.sub, r"""^-["'“„‘](.+)["'”“’]$|^-""", r"\1")
    return buffers.map_where(patterns, is_exception, strip_prefix), is_exception


def _read_pattern_list(argument: str, value: Any, *, normalize: bool) -> Strings:
    """Return the distinct patterns in `value`, which is a string or an iterable of strings."""
    if isinstance(value, Mapping) or not isinstance(value, Iterable):
        raise TypeError(f"{argument} must be a pattern or a list of them, not {value!r:.60}.")
    patterns = read_word_list(argument, [value] if isinstance(value, str) else value)
    if normalize:
        patterns = pc.replace_substring_regex(patterns, _PADDING, "")
        patterns = pc.replace_substring_regex(patterns, _FORMULA_ESCAPE, r"\1")
        patterns = pc.replace_substring_regex(patterns, _EXCEPTION_PREFIX, r"-\1")
    patterns = patterns.unique()
    if len(patterns) == 0 or not buffers.get_byte_lengths(patterns).all():
        problem = "contains an empty pattern" if len(patterns) else "is empty"
        raise ValueError(f"{argument} {problem}. Pass at least one word.")
    return patterns.sort() if isinstance(value, set | frozenset) else patterns


def _unescape_separators(patterns: Strings) -> Strings:
    return pc.replace_substring_regex(patterns, _ESCAPED_SEPARATOR, r"\1")


def parse_patterns(raw_patterns: Strings, normalizer: Normalizer) -> list[Pattern]:
    """Normalize each pattern and split it into words and separators. It may have no word."""
    raw_patterns = pc.utf8_trim_whitespace(
        normalizer.fold_strings(_unescape_separators(raw_patterns))
    )
    data, offsets = buffers.to_lines(raw_patterns)
    with_asterisks = buffers.map_where(
        raw_patterns, buffers.match_regex(raw_patterns, r"\?"), _replace_question_marks
    )
    is_wildcard = buffers.to_lines(with_asterisks)[0] == ord(WILDCARD)
    is_run = (data[:-1] == ord(WILDCARD)) & (data[1:] == ord(WILDCARD))  # literal, as in "f**k"
    is_wildcard[:-1] &= ~is_run
    is_wildcard[1:] &= ~is_run
    starts, ends = find_raw_words(np.where(is_wildcard, np.uint8(ord("x")), data))
    # The placeholder "x" does not attach to a Chinese word, but a wildcard must.
    is_adjacent = (ends[:-1] == starts[1:]) & (is_wildcard[ends[:-1] - 1] | is_wildcard[starts[1:]])
    starts, ends = merge_spans(starts, ends, is_adjacent)
    is_first = mark_run_starts(find_row_indices(offsets, starts))
    words = buffers.from_spans(data, starts, ends)
    words = buffers.transform_where(words, is_first, normalizer.strip_elisions).to_pylist()

    # Each pattern has a separator before each word, and a final one that ends at its newline.
    separator_starts = np.sort(np.concatenate([offsets[:-1], ends]))
    separator_ends = np.sort(np.concatenate([offsets[1:] - 1, starts]))
    separators = buffers.from_spans(data, separator_starts, separator_ends).to_pylist()
    bounds = np.searchsorted(starts, offsets).tolist()
    return [
        Pattern(tuple(words[first:last]), tuple(separators[first + i : last + i + 1]))
        for i, (first, last) in enumerate(pairwise(bounds))
    ]


def _replace_question_marks(pattern: str) -> str:
    return _INNER_QUESTION_MARKS.sub(lambda match: WILDCARD * len(match[0]), pattern)


def split_at_wildcards(word: str) -> list[str]:
    """Return the literal substrings around the wildcards of `word`."""
    return re.split(r"[*?]", word)


def parse_and_validate(
    argument: str, raw_patterns: Strings, normalizer: Normalizer
) -> list[Pattern]:
    """Parse `raw_patterns`, and raise ValueError for a pattern that can never match."""
    validate_patterns(argument, raw_patterns, normalizer)
    patterns = parse_patterns(raw_patterns, normalizer)
    for index, pattern in enumerate(patterns):
        if not pattern.words:
            raise ValueError(
                f"{argument}: {raw_patterns[index].as_py()!r} contains no word. {_REGEX_REMEDY}"
            )
    return patterns


def validate_patterns(argument: str, raw_patterns: Strings, normalizer: Normalizer) -> None:
    """Raise ValueError for a pattern whose literal reading matches nothing or unintended text."""
    for url in raw_patterns.filter(
        buffers.match_regex(raw_patterns, URL_PATTERN) & normalizer.strip_url
    ).to_pylist():
        raise ValueError(
            f"{argument}: {url!r} contains a URL, and strip_url=True skips the URLs of the texts. "
            "Pass strip_url=False."
        )
    for entry in raw_patterns.filter(buffers.match_regex(raw_patterns, _QUERY_SYNTAX)).to_pylist():
        raise ValueError(
            f"{argument}: {entry!r} has search query syntax. A phrase needs no quotes; pass "
            f"alternatives in a list. {_REGEX_REMEDY}"
        )
    uppercase_patterns = raw_patterns.filter(buffers.match_regex(raw_patterns, "^[A-Z]{2,}$"))
    if len(uppercase_patterns) and normalizer.to_lower and normalizer.language_code == "en":
        is_common = buffers.is_in(pc.ascii_lower(uppercase_patterns), load_tidytext_stopwords())
        for entry in uppercase_patterns.filter(is_common).to_pylist():
            raise ValueError(
                f"{argument}: {entry!r} would also count the word {entry.lower()!r}. To match "
                "only uppercase, use count_matches or kwic with to_lower=False. To match both, "
                "write it in lowercase."
            )
    for entry in raw_patterns.filter(buffers.match_regex(raw_patterns, _REGEX_SYNTAX)).to_pylist():
        raise ValueError(
            f"{argument}: {entry!r} looks like a regular expression. Use * for any part of a word, "
            f"and a list for several patterns. {_REGEX_REMEDY}"
        )
    for entry in raw_patterns.filter(
        buffers.match_regex(raw_patterns, _LIST_SEPARATOR)
    ).to_pylist():
        items = re.split(r"\s*[,;，、]\s*", entry)
        raise ValueError(
            f"{argument}: {entry!r} is a list in one string. Pass each pattern separately, as in "
            f"{items!r:.100}. For a phrase that has a comma or semicolon, put a backslash before "
            r"it, as in r'Paris\, Texas'."
        )


def is_word_separator(separator: str) -> bool:
    """Return whether `separator` is whitespace or a hyphen, which are interchangeable."""
    return bool(re.fullmatch("\\s+|[-\u2010\u2011]", separator))
