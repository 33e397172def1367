"""ICU sentence segmentation, with breaks after abbreviations suppressed."""

from collections.abc import Iterable

import numpy as np
import pyarrow.compute as pc
from icu4py.breakers import SentenceBreaker

from tidytf._arrow import buffers, interning
from tidytf._kernels.grouping import concat_ranges, mark_run_starts
from tidytf._nlp.language import JoiningRule, Normalizer, build_joining_rules
from tidytf._nlp.segmentation import (
    Tokens,
    code_points,
    icu,
    normalize_whitespace,
    scanner,
    tokenize_in_blocks,
)
from tidytf._nlp.tokenizers.registry import register_tokenizer
from tidytf._utils.typing import Bytes, Ints, Mask, Strings


@register_tokenizer("sentences", is_passage=True)
def tokenize_sentences(
    texts: Strings,
    normalizer: Normalizer,
    *,
    strip_punct: bool = False,
    abbreviations: Iterable[str] | None = None,
) -> Tokens:
    """Split `texts` into single-line sentences. With `abbreviations=()` the result equals R's."""
    rules = build_joining_rules(abbreviations, normalizer.language_code)

    def tokenize_block(block: Strings) -> Tokens:
        # A newline always ends a sentence, and only the newlines between texts remain.
        data, offsets = buffers.to_lines(normalize_whitespace(block))
        bounds = _find_sentence_boundaries(data)
        bounds = bounds[np.append(True, ~_is_continued(buffers.from_bytes(data, bounds), rules))]
        strings = pc.ascii_trim(buffers.from_bytes(data, bounds), " \n")
        if strip_punct:
            strings = pc.replace_substring_regex(strings, r"\pP+", "")
        tokens = Tokens.from_strings(
            normalizer.lower_strings(strings), np.searchsorted(bounds, offsets)
        )
        return tokens.drop_empty()  # the block's outer newlines yield empty tokens

    return tokenize_in_blocks(tokenize_block, texts)


def _find_sentence_boundaries(lines: Bytes) -> Ints:
    """Return the byte offsets of ICU's sentence boundaries in `lines`.

    ICU runs once per distinct separator (a run of bytes other than ASCII letters). Its rules never
    read past an ASCII letter, and break only in a separator that contains a terminator.
    """
    letters = np.frombuffer(b"a" * buffers.PADDING, np.uint8)
    data = np.concatenate([letters[:1], lines, letters])
    starts, ends = scanner.find_runs(~scanner.is_letter(data))
    may_terminate = data >= 0x80
    for terminator in b".!?\n":
        may_terminate |= data == terminator
    separators = np.searchsorted(
        ends, np.flatnonzero(may_terminate[1:] > may_terminate[:-1]) + 1, "right"
    )
    separators = separators[mark_run_starts(separators)]
    starts, ends = starts[separators] - 1, ends[separators] + 1  # with the letter on each side

    interned = interning.intern_spans(data, starts, ends)
    distinct, offsets = buffers.to_bytes(interning.merge_blocks([interned])[1])
    breaks = icu.find_boundaries(SentenceBreaker, str(distinct.data, "utf-8"))[1:-1]
    breaks = code_points.find_byte_offsets(distinct)[breaks]

    break_offsets = np.searchsorted(breaks, offsets)
    counts = np.diff(break_offsets)[interned.codes]
    shifts = starts - 1 - offsets[interned.codes]
    boundaries: Ints = breaks[concat_ranges(break_offsets[interned.codes], counts)] + np.repeat(
        shifts, counts
    )
    return boundaries


def _is_continued(segments: Strings, rules: list[JoiningRule]) -> Mask:
    """Return whether the sentence of each segment continues in the next, according to `rules`."""
    is_continued = np.zeros(len(segments), bool)
    if rules:
        candidates = np.flatnonzero(
            buffers.match_regex(segments[:-1], JoiningRule.build_suffix_pattern(rules))
        )
        current = buffers.take_strings(segments, candidates)
        following = buffers.take_strings(segments, candidates + 1)
        is_joined = np.ones(len(candidates), bool)
        for rule in filter(lambda rule: rule.only_before or rule.never_before, rules):
            applies = buffers.match_regex(current, JoiningRule.build_suffix_pattern([rule]))
            follows = buffers.match_regex(following, f"^{rule.only_before or rule.never_before}")
            is_joined[applies] = follows[applies] == bool(rule.only_before)
        is_continued[candidates] = is_joined
    return is_continued
