"""ICU boundary analysis, and selection of the word segments that R retains."""

import numpy as np
from icu4py.breakers import BaseBreaker, WordBreaker

from tidytf._kernels.grouping import compute_offsets
from tidytf._nlp.segmentation import code_points
from tidytf._utils.typing import Array, Ints, Mask

LOCALE = "en_US"  # the default of desktop R; the host locale could split "U.S."

# A breaker treats some kana differently once it has loaded its Han dictionary.
_WARMUP_TEXT = "\u4e2d\u6587\n"

MARKS = r"[\p{WB=Extend}--\p{sc=Han}]\p{WB=Format}\p{WB=ZWJ}"
KANA_KANJI = r"\p{sc=Han}\p{sc=Hiragana}\p{WB=Katakana}"
HANGUL = r"\uac00-\ud7a3"

(_MARK, _KANA_KANJI, _HANGUL, _DIGIT, _CONNECTOR, _KATAKANA, _LETTER, _IDEOGRAPH, _HEBREW,
 _APOSTROPHE, _NEWLINE, _SPACE) = (1 << bit for bit in range(12))  # fmt: skip

_CLASSES = code_points.PropertyTable(
    {
        _MARK: MARKS,
        _KANA_KANJI: KANA_KANJI,
        _HANGUL: HANGUL,
        _DIGIT: r"\p{WB=Numeric}",
        _CONNECTOR: r"\p{WB=ExtendNumLet}",
        _KATAKANA: r"\p{WB=Katakana}",
        _LETTER: rf"[\p{{WB=ALetter}}--[{KANA_KANJI}{HANGUL}]]"
        r"\p{WB=Hebrew_Letter}[\p{lb=SA}--\p{WB=Extend}]",
        _IDEOGRAPH: r"\p{sc=Hiragana}\p{Ideographic}",
        _HEBREW: r"\p{WB=Hebrew_Letter}",
        _APOSTROPHE: "'",
        _NEWLINE: r"\n\r\x0b\x0c\x85\u2028\u2029",
        _SPACE: r"\p{White_Space}",
    }
)


def find_boundaries(breaker: type[BaseBreaker], text: str) -> Ints:
    """Return the offsets, in code points, of the segments that `breaker` finds in `text`."""
    return compute_offsets(np.fromiter(map(len, breaker(text, LOCALE)), np.int64))


def segment_words(points: Array, *, strip_punct: bool) -> tuple[Ints, Mask]:
    """Return `(offsets, is_retained)` for the ICU word segments of `points`.

    `points` must end with a newline. `is_retained` marks the segments that R returns as tokens.
    """
    offsets = find_boundaries(WordBreaker, _WARMUP_TEXT + code_points.to_text(points)) - len(
        _WARMUP_TEXT
    )
    offsets = offsets[offsets >= 0]
    classes = _CLASSES[points]
    if strip_punct:
        return offsets, _is_word(classes, offsets)
    return offsets, ~np.logical_or.reduceat(classes & _SPACE != 0, offsets[:-1])


def _is_word(classes: Array, offsets: Ints) -> Mask:
    """Return whether ICU classifies each segment as a word or number, which icu4py omits.

    The last characters of a segment determine its rule status. Segments separated only by
    dictionary-based segmentation form a run, and all have the status of its last segment.
    """
    indices = np.arange(len(classes))
    bases = classes[np.maximum.accumulate(np.where(classes & _MARK, -1, indices))]  # skips marks
    ends = offsets[1:]
    last, previous, following = classes[ends - 1], classes[ends - 2], classes[ends % len(classes)]
    base, previous_base = bases[ends - 1], bases[ends - 2]

    def match_pair(left: Array, left_class: int, right: Array, right_class: int) -> Mask:
        is_match: Mask = (left & left_class != 0) & (right & right_class != 0)
        return is_match

    is_word = (
        (base & (_LETTER | _KATAKANA | _IDEOGRAPH) != 0)
        | (last & _HANGUL != 0)
        | match_pair(previous, _KANA_KANJI, last, _KANA_KANJI)
        | match_pair(previous_base, _HEBREW, last, _APOSTROPHE)
        | match_pair(previous_base, _LETTER | _KATAKANA | _CONNECTOR, last, _CONNECTOR)
    )
    is_number = (base & _DIGIT != 0) | match_pair(previous_base, _DIGIT, last, _CONNECTOR)
    continues_run = (
        match_pair(base, _LETTER | _DIGIT | _CONNECTOR, following, _LETTER | _DIGIT | _CONNECTOR)
        | match_pair(base, _KATAKANA | _CONNECTOR, following, _KATAKANA | _CONNECTOR)
        | match_pair(last, _KANA_KANJI, following, _KANA_KANJI)
        | match_pair(last, _HANGUL, following, _HANGUL)
        | match_pair(~last, _NEWLINE, following, _MARK)
    )
    run_ends = np.flatnonzero(~continues_run)
    run_end_indices = np.repeat(run_ends, np.diff(run_ends, prepend=-1))
    is_retained: Mask = (is_word | is_number)[run_end_indices]
    return is_retained
