"""ICU word boundaries, computed with array operations where the rules are simple.

`find_pre_tokens` fully segments ASCII, and splits other text into pre-tokens that ICU never joins.
`find_words` segments any text: it substitutes ASCII for characters of the same word-break class,
pre-tokenizes the result, and calls ICU on the unresolved pre-tokens.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from tidytf._arrow import buffers
from tidytf._kernels.grouping import compute_offsets, concat_ranges, mark_run_starts
from tidytf._nlp.segmentation import code_points, icu
from tidytf._utils.typing import Array, Bytes, Ints, Mask, Spans

CASE_BIT = np.uint8(0x20)  # the only bit in which "a" and "A" differ
_NEEDS_ICU = 0xFF
_MAX_SPARSE_NON_ASCII_RATIO = 0.02  # up to this, decode only the non-ASCII pre-tokens
_DICTIONARY = rf"{icu.KANA_KANJI}{icu.HANGUL}\p{{lb=SA}}\p{{Ideographic}}"
_SPECIAL = rf"[\x00-\x7f{_DICTIONARY}\p{{Extended_Pictographic}}\p{{Cn}}]"
# These old ranges have the same properties in the `regex` package and in ICU, whose versions of
# Unicode may differ: Latin, Greek, Cyrillic, Armenian, Arabic, Georgian, punctuation and symbols.
_STABLE_RANGES = (
    r"[\x80-\u052f\u0531-\u0556\u0561-\u0587\u0620-\u06ff\u10d0-\u10ff\u1e00-\u1fff"
    r"\u2000-\u205f\u20a0-\u20bf\u2100-\u27ff]"
)

_ASCII_SUBSTITUTES = code_points.PropertyTable(
    {
        ord(substitute): f"[{members}]&&{_STABLE_RANGES}--{_SPECIAL}"
        for substitute, members in {
            "a": r"\p{WB=ALetter}",
            "0": r"\p{WB=Numeric}",
            ".": r"\p{WB=MidNumLet}",
            ",": r"\p{WB=MidNum}",
            ":": r"\p{WB=MidLetter}",
            "!": r"\p{WB=Other}--\p{White_Space}",
            " ": r"[\p{WB=Other}\p{WB=WSegSpace}]&&\p{White_Space}",
        }.items()
    }
)


def is_in_range(data: Bytes, first: str, last: str) -> Mask:
    """Return whether each byte is in `[first, last]`, using unsigned wraparound to compare once."""
    return data - np.uint8(ord(first)) <= ord(last) - ord(first)


def is_in_set(data: Bytes, members: bytes) -> Mask:
    """Return whether each byte is in `members`.

    A few range tests are much faster than a table lookup.
    """
    is_member = np.zeros(258, bool)
    is_member[1:][list(members)] = True
    result = np.zeros(len(data), bool)
    for first, last in (np.array(find_runs(is_member)).T - [1, 2]).tolist():
        result |= data == first if first == last else is_in_range(data, chr(first), chr(last))
    return result


def is_space(data: Bytes) -> Mask:
    """Return whether each byte is ASCII whitespace."""
    return is_in_range(data, "\t", "\r") | np.equal(data, ord(" "))


def is_letter(data: Bytes) -> Mask:
    """Return whether each byte is an ASCII letter."""
    return is_in_range(data | CASE_BIT, "a", "z")


def lower_ascii(data: Bytes) -> None:
    """Lowercase the ASCII letters of `data` in place."""
    data += is_in_range(data, "A", "Z").view(np.uint8) * CASE_BIT


def find_runs(mask: Mask) -> Spans:
    """Return the spans of the runs of True in `mask`, which must start and end with False."""
    changes = mark_run_starts(mask)
    changes[0] = False
    edges = np.flatnonzero(changes)
    return edges[::2], edges[1::2]


def find_pre_tokens(data: Bytes, *, strip_punct: bool) -> Spans:
    """Return the spans of pre-tokens, by splitting `data` where ICU always breaks.

    `data` must start and end with a newline. An ASCII-only pre-token is exactly one token. No
    pre-token contains a newline.
    """
    letter, digit = is_letter(data), is_in_range(data, "0", "9")
    if has_non_ascii := not buffers.is_ascii(data):
        non_ascii = data >= 0x80  # class unknown, so treat it as both letter and digit
        letter |= non_ascii
        digit |= non_ascii
    underscore = data == ord("_")
    in_word = letter | digit | underscore

    def is_character(character: str) -> Mask:
        return np.equal(data[current], ord(character))

    before, current, after = slice(None, -2), slice(1, -1), slice(2, None)
    in_word[current] &= (
        ~underscore[current] | in_word[before] | in_word[after]
    )  # a single "_" is not a word
    is_period_or_quote = is_character("'") | is_character(".")
    in_word[current] |= (
        (is_period_or_quote | is_character(":")) & letter[before] & letter[after]
    )  # U.S, don't
    in_word[current] |= (
        (is_period_or_quote | is_character(",") | is_character(";")) & digit[before] & digit[after]
    )  # 1,250.50
    if has_non_ascii:  # quotes belong to Hebrew words
        in_word[current] |= non_ascii[before] & (
            is_character("'") | is_character('"') & non_ascii[after]
        )

    starts, ends = find_runs(in_word) if strip_punct else _find_runs_and_punctuation(data, in_word)
    if has_non_ascii:
        _include_base_characters(data, starts)
    return starts, ends


def _find_runs_and_punctuation(data: Bytes, in_word: Mask) -> Spans:
    visible = ~is_space(data)
    in_word[:-1] |= visible[:-1] & (data[1:] >= 0x80)
    starts, ends = find_runs(in_word)
    punctuation = np.flatnonzero(visible & ~in_word)
    return _merge_sorted(starts, punctuation), _merge_sorted(ends, punctuation + 1)


def _merge_sorted(first: Ints, second: Ints) -> Ints:
    return np.sort(np.concatenate([first, second]), kind="stable")  # linear on two sorted runs


def _include_base_characters(data: Bytes, starts: Ints) -> None:
    """Decrement, in place, the `starts` of pre-tokens that may begin with a combining mark."""
    lead_bytes = data.take(starts)
    # No mark starts with the bytes of accented Latin, Greek or common Cyrillic letters.
    is_letter_lead_byte = is_in_range(lead_bytes, "\xc3", "\xcb") | is_in_range(
        lead_bytes, "\xce", "\xd1"
    )
    indices = np.flatnonzero((lead_bytes >= 0x80) & ~is_letter_lead_byte)
    starts[indices] -= data[starts[indices] - 1] != ord("\n")


def find_words(data: Bytes, *, strip_punct: bool = True) -> Spans:
    """Return the spans of R's word tokens in UTF-8 `data` that starts and ends with a newline."""
    if buffers.is_ascii(data):
        return find_pre_tokens(data, strip_punct=strip_punct)
    find_non_ascii_words = partial(_find_by_code_points, strip_punct=strip_punct)
    if np.count_nonzero(is_non_ascii := data >= 0x80) > _MAX_SPARSE_NON_ASCII_RATIO * len(data):
        return find_non_ascii_words(data)
    return _resolve_pre_tokens(
        data, find_pre_tokens(data, strip_punct=strip_punct), is_non_ascii, find_non_ascii_words
    )


def _find_by_code_points(data: Bytes, *, strip_punct: bool) -> Spans:
    points, byte_offsets = code_points.from_utf8(data), code_points.find_byte_offsets(data)
    substitutes = _ASCII_SUBSTITUTES[points].astype(np.uint8)
    substitutes[substitutes == 0] = _NEEDS_ICU
    substitutes = np.where(points < 0x80, points.astype(np.uint8), substitutes)

    def segment_with_icu(lines: Array) -> Spans:
        offsets, is_retained = icu.segment_words(lines, strip_punct=strip_punct)
        return offsets[:-1][is_retained], offsets[1:][is_retained]

    pre_tokens = find_pre_tokens(substitutes, strip_punct=strip_punct)
    starts, ends = _resolve_pre_tokens(
        points, pre_tokens, substitutes == _NEEDS_ICU, segment_with_icu
    )
    return byte_offsets[starts], byte_offsets[ends]


def _resolve_pre_tokens(
    text: Array, pre_tokens: Spans, needs_resolution: Mask, find_spans: Callable[[Array], Spans]
) -> Spans:
    """Return `pre_tokens`, with the unresolved ones replaced by the result of `find_spans`.

    A pre-token is unresolved if `needs_resolution` is True at any of its indices in `text`.
    """
    starts, ends = pre_tokens
    is_unresolved = np.zeros(len(starts), bool)
    is_unresolved[np.searchsorted(ends, np.flatnonzero(needs_resolution), side="right")] = True
    if not is_unresolved.any():
        return pre_tokens
    # Setup dominates the cost, so make one call with one pre-token per line.
    lengths = (ends - starts)[is_unresolved] + 1
    indices = np.append([0], concat_ranges(starts[is_unresolved], lengths))
    lines = text[indices]
    lines[compute_offsets(lengths)] = ord("\n")
    word_starts, word_ends = find_spans(lines)
    return (
        _merge_sorted(starts[~is_unresolved], indices[word_starts]),
        _merge_sorted(ends[~is_unresolved], indices[word_ends - 1] + 1),
    )
