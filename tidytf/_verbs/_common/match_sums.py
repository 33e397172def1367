"""Pattern matches per text, and their sums, which are additive over partitions of a frame."""

from collections.abc import Hashable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tidytf._kernels.grouping import Codes, mark_run_starts
from tidytf._nlp.language import Normalizer
from tidytf._nlp.markup import Format
from tidytf._nlp.matching import Matcher, Patterns, PatternTrie, read_dictionary
from tidytf._nlp.segmentation import TokenBlock, locate_in_batches
from tidytf._pandas import columns, construction
from tidytf._utils.typing import Array, Ints, Labels, Strings
from tidytf._verbs._common.group_periods import encode_group_periods
from tidytf._verbs._common.rates import RATE_COLUMNS, build_rate_columns
from tidytf._verbs._common.text_column import read_stripped_texts


class TextMatches(NamedTuple):
    """A sparse matrix of match counts by text and label, and each text's number of words."""

    labels: Strings
    word_counts: Ints
    rows: Ints
    label_indices: Ints
    counts: Ints


def match_texts(
    frame: pd.DataFrame,
    input: Hashable,
    patterns: Patterns,
    format: Format = "text",
    **options: Any,
) -> TextMatches:
    """Match `patterns` in the column `input`. `options` are those of `Normalizer`."""
    normalizer, dictionary = Normalizer(**options), read_dictionary("patterns", patterns)
    trie = PatternTrie.from_dictionary(dictionary, "patterns", normalizer)
    blocks = []
    for rows, located in locate_in_batches(read_stripped_texts(frame, input, format), normalizer):
        blocks += located.map_blocks(partial(_match_block, Matcher(trie, located), rows.start))
    return TextMatches(dictionary.labels, *map(np.concatenate, zip(*blocks, strict=True)))


def _match_block(matcher: Matcher, batch_start: int, block: TokenBlock) -> tuple[Ints, ...]:
    """Return the array fields of `TextMatches` for one block."""
    matches = matcher.find_matches(block).merge_overlaps()
    rows = batch_start + block.first_row + block.get_text_indices(matches.first_word)
    starts = np.flatnonzero(mark_run_starts(rows) | mark_run_starts(matches.label))
    counts = np.diff(starts, append=len(rows))
    return np.diff(block.offsets), rows[starts], matches.label[starts], counts


def compute_match_sums(
    frame: pd.DataFrame,
    output: Hashable,
    input: Hashable,
    patterns: Patterns,
    by: Labels | None,
    time: Hashable | None,
    freq: str | int | None,
    **options: Any,
) -> tuple[list[pd.Series], Array]:
    """Return `sum_matches` of `match_texts`, for the arguments of `count_matches`."""
    return sum_matches(
        frame, output, match_texts(frame, input, patterns, **options), by, time, freq
    )


def sum_matches(
    frame: pd.DataFrame,
    output: Hashable,
    matches: TextMatches,
    by: Labels | None,
    time: Hashable | None = None,
    freq: str | int | None = None,
) -> tuple[list[pd.Series], Array]:
    """Return the result's key columns and a (4, row_count) array of sums.

    The sums are: matches, words, texts with a match, and texts with at least one word.
    """
    new_labels = [*["time"] * (time is not None), output, *RATE_COLUMNS, "texts", "share"]
    columns.check_no_collision(new_labels, columns.to_labels(by), "Rename it first.")
    label_count = len(matches.labels)
    bins = encode_group_periods(frame, by, time, freq, label_count)
    result_rows = Codes(
        bins.codes.values[matches.rows].astype(np.int64) * label_count + matches.label_indices,
        bins.codes.size * label_count,
    )
    sums = [
        result_rows.sum_by_code(matches.counts),
        bins.codes.sum_by_code(matches.word_counts).repeat(label_count),
        result_rows.sum_by_code(),
        bins.codes.take(matches.word_counts > 0).sum_by_code().repeat(label_count),
    ]
    bin_indices, label_indices = np.divmod(np.arange(result_rows.size), label_count)
    names = construction.take(construction.build_strings(matches.labels, output), label_indices)
    return [*bins.decode(bin_indices), names], np.array(sums, np.int64)


def build_match_frame(keys: list[pd.Series], sums: Array) -> pd.DataFrame:
    """Build the `count_matches` result from the output of `compute_match_sums`."""
    match_counts, word_counts, matched_texts, text_counts = sums
    proportions = construction.build_series(
        matched_texts / np.where(text_counts > 0, text_counts, np.nan), "share"
    )
    return construction.build_frame(
        [
            *keys,
            *build_rate_columns(match_counts, word_counts),
            construction.build_series(matched_texts, "texts"),
            proportions,
        ]
    )
