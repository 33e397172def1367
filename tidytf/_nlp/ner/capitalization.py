"""Capitalization features that distinguish names from sentence-initial and title-case words."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers, interning
from tidytf._arrow.dictionary_encoding import EncodedStrings
from tidytf._kernels.grouping import Codes, count_per_row, repeat_per_row
from tidytf._nlp.language import TITLES
from tidytf._nlp.segmentation import LocatedTokens, TokenBlock
from tidytf._utils import parallel
from tidytf._utils.typing import Ints, Mask, Strings

_SENTENCE_BOUNDARY = "|".join(
    [
        r"[.!?:|\n\x{2026}\x{2029}\p{So}]",  # also after an emoji
        r"""["'\x{201c}(\[]$|[)\x{2022}] +$""",
        r" -|--|- |[\x{2013}\x{2014}]",
    ]
)
_HEADLINE_MINOR_WORDS = "a an and as at but by for from in into of on or the to v vs with".split()
_MIN_HEADLINE_WORDS = 4  # a shorter line may be a single name


class CaseFeatures(NamedTuple):
    """Capitalization and context features, with one value per word occurrence."""

    is_capitalized: Mask
    may_start_sentence: Mask
    """Whether the position alone explains an initial capital."""
    in_headline: Mask
    ends_name: Mask
    """Whether the previous word is capitalized and is not an honorific."""
    next_name: Strings
    """The next word if it is capitalized, otherwise an empty string."""

    @classmethod
    def concatenate(cls, parts: list[CaseFeatures]) -> CaseFeatures:
        """Return the concatenation of `parts`."""
        *masks, next_names = zip(*parts, strict=True)
        return cls._make([*map(np.concatenate, masks), pa.concat_arrays(next_names)])

    def classify_names(
        self, word_codes: Codes, rows: Ints, lowercase_counts: Ints | int = 0
    ) -> Mask:
        """Return whether each occurrence is a name.

        A capitalized word in mid-sentence is a name. A sentence-initial word is classified by the
        other occurrences with the same value in `word_codes`. `rows` has the text of each
        occurrence, and `lowercase_counts` the number of additional lowercase occurrences per word.
        """
        is_unambiguous = self.is_capitalized & ~self.may_start_sentence
        has_next = buffers.get_byte_lengths(self.next_name) > 0
        # "Great Britain" is no evidence about "Great" alone.
        evidence = (is_unambiguous & ~has_next & ~self.ends_name) * 1 - (
            ~self.is_capitalized & ~self.may_start_sentence
        )
        is_name = (word_codes.sum_by_code(evidence) > lowercase_counts)[word_codes.values]

        undecided = np.flatnonzero(self.is_capitalized & self.may_start_sentence & ~is_name)

        def has_unambiguous_match(context: Ints, is_eligible: Mask) -> Mask:
            keys = context * np.int64(word_codes.size) + word_codes.values
            return buffers.is_in(keys[undecided], pa.array(keys[is_unambiguous & is_eligible]))

        is_name[undecided] = np.logical_or(
            *parallel.run_concurrently(
                lambda: has_unambiguous_match(
                    interning.intern_strings(self.next_name)[0], has_next
                ),
                lambda: has_unambiguous_match(rows, self.ends_name & ~has_next),  # a surname
            )
        )
        return is_unambiguous | (self.is_capitalized & is_name)


class CaseFeatureExtractor:
    """Extracts capitalization features from the blocks of one `LocatedTokens`."""

    def __init__(self, located: LocatedTokens) -> None:
        self._located = located
        # An all-caps word indicates emphasis, not a name.
        self._is_capitalized = buffers.match_regex(located.raw_words, r"^_*\p{Lu}.*\p{Ll}")
        self._is_all_caps = buffers.match_regex(located.raw_words, r"^\p{Lu}{2,}$")
        self._is_title = buffers.is_in(pc.ascii_lower(located.terms), buffers.from_python(TITLES))
        is_minor_word = buffers.is_in(located.raw_words, buffers.from_python(_HEADLINE_MINOR_WORDS))
        self._is_prose = buffers.match_regex(located.raw_words, r"^\p{Ll}") & ~is_minor_word

    def extract_features(
        self, block: TokenBlock, separators: EncodedStrings, first_words: Ints, last_words: Ints
    ) -> CaseFeatures:
        """Return the features of the spans from `first_words` to `last_words`, inclusive."""
        is_first = block.mark_first_words()

        def match_separators(pattern: str, positions: Ints) -> Mask:
            return buffers.match_regex(separators.strings, pattern)[
                separators.codes.take(positions, mode="clip")
            ]

        def is_after_space(positions: Ints) -> Mask:
            return ~is_first[positions] & match_separators(r"^[ \xa0]+$", positions)

        has_newline = buffers.match_regex(separators.strings, r"\n")[separators.codes]
        previous_codes = block.codes[first_words - 1]
        next_codes = block.codes.take(last_words + 1, mode="clip")
        may_start_sentence = match_separators(_SENTENCE_BOUNDARY, first_words)
        may_start_sentence &= ~(
            match_separators(r"^\. *$", first_words) & self._located.is_abbreviation[previous_codes]
        )
        may_start_sentence |= is_first[first_words] | match_separators("[@#]$", first_words - 1)
        in_headline = self._mark_headline_words(block, is_first[:-1] | has_newline)[first_words]
        has_next = self._is_capitalized[next_codes] | (
            self._is_all_caps[next_codes] & self._is_all_caps[block.codes[last_words]]
        )
        has_next &= is_after_space(last_words + 1)
        return CaseFeatures(
            self._is_capitalized[block.codes[first_words]],
            may_start_sentence | in_headline,
            in_headline,
            is_after_space(first_words)
            & self._is_capitalized[previous_codes]
            & ~self._is_title[previous_codes],
            buffers.clear_where(buffers.take_strings(self._located.terms, next_codes), ~has_next),
        )

    def _mark_headline_words(self, block: TokenBlock, starts_line: Mask) -> Mask:
        """Return whether each word is on a line in title case."""
        line_offsets = np.append(np.flatnonzero(starts_line), len(block.codes))
        lowercase_counts = count_per_row(self._is_prose[block.codes], line_offsets)
        return repeat_per_row(
            (lowercase_counts == 0) & (np.diff(line_offsets) >= _MIN_HEADLINE_WORDS), line_offsets
        )
