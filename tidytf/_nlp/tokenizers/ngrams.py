"""Word and character n-grams, built on integer codes. Each distinct n-gram is decoded once."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._kernels.grouping import (
    Codes,
    compute_offsets,
    concat_ranges,
    factorize_pairs,
    get_index_dtype,
    repeat_per_row,
)
from tidytf._nlp.language import Normalizer, StopWords
from tidytf._nlp.matching import Patterns
from tidytf._nlp.segmentation import Tokens
from tidytf._nlp.tokenizers.characters import tokenize_characters
from tidytf._nlp.tokenizers.registry import register_tokenizer
from tidytf._nlp.tokenizers.words import tokenize_words
from tidytf._utils import parallel
from tidytf._utils.memory import check_result_size, is_within_limit
from tidytf._utils.typing import Ints, Mask, Strings
from tidytf._utils.validation import check_integer, check_string

_REMEDY = "Use a smaller n or k, a larger n_min, or shorter texts."


@register_tokenizer("ngrams", joins_words=True, has_high_fanout=True)
def tokenize_ngrams(
    texts: Strings,
    normalizer: Normalizer,
    *,
    n: int = 3,
    n_min: int | None = None,
    ngram_delim: str = " ",
    stopwords: StopWords = None,
    keep: Patterns | None = None,
) -> Tokens:
    """Return the n-grams of `n_min` to `n` words, formed after stop word removal."""
    sizes = validate_sizes(n, n_min)
    check_string("ngram_delim", ngram_delim, allow_empty=True)
    return build_ngrams(
        tokenize_words(texts, normalizer, stopwords=stopwords, keep=keep), sizes, 0, ngram_delim
    )


@register_tokenizer("skip_ngrams", joins_words=True, has_high_fanout=True)
def tokenize_skip_ngrams(
    texts: Strings,
    normalizer: Normalizer,
    *,
    n: int = 3,
    n_min: int = 1,
    k: int = 1,
    stopwords: StopWords = None,
) -> Tokens:
    """Return the n-grams that skip up to `k` words between consecutive words."""
    sizes = validate_sizes(n, n_min)
    check_integer("k", k, minimum=0)
    return build_ngrams(tokenize_words(texts, normalizer, stopwords=stopwords), sizes, k, " ")


@register_tokenizer("character_shingles", has_high_fanout=True)
def tokenize_character_shingles(
    texts: Strings,
    normalizer: Normalizer,
    *,
    n: int = 3,
    n_min: int | None = None,
    strip_non_alphanum: bool = True,
) -> Tokens:
    """Return the shingles of `n_min` to `n` characters."""
    sizes = validate_sizes(n, n_min)
    return build_ngrams(
        tokenize_characters(texts, normalizer, strip_non_alphanum=strip_non_alphanum), sizes, 0, ""
    )


def validate_sizes(n: int, n_min: int | None) -> range:
    """Validate `n` and `n_min`, and return the inclusive range of n-gram sizes."""
    check_integer("n", n, minimum=1)
    n_min = n if n_min is None else n_min
    check_integer("n_min", n_min, minimum=1)
    if n_min > n:
        raise ValueError(f"n_min={n_min} is above n={n}. It must be between 1 and n.")
    return range(n_min, n + 1)


class EdgeConstraints(NamedTuple):
    """Per distinct unit: whether it may start or end an n-gram, and its form in first position."""

    is_allowed: Mask
    leading_forms: Strings


def build_ngrams(
    units: Tokens, sizes: range, skip: int, delimiter: str, edges: EdgeConstraints | None = None
) -> Tokens:
    """Return the n-grams of `units` (words or characters), joined by `delimiter`.

    `skip` is the maximum number of units skipped per step, and `edges` restricts the first and last
    unit. The order is R's: by first unit, then by size, then by skip pattern.
    """
    max_length = int(units.lengths.max(initial=0))
    sizes = range(sizes.start, min(sizes.stop, max_length + 1))
    if not sizes:
        return Tokens.from_strings(buffers.from_python([]), np.zeros_like(units.offsets))
    shapes = _enumerate_shapes(sizes, min(int(skip), max_length), units.lengths)
    starts, shape_ids = _find_ngram_starts(units.offsets, extents := shapes.max(axis=1))
    if edges is not None:
        is_valid_edge = edges.is_allowed.take(units.codes)
        extent: Ints = extents[:1] if shape_ids is None else extents.take(shape_ids)
        is_valid = is_valid_edge.take(starts) & is_valid_edge.take(starts + extent)
        starts, shape_ids = starts[is_valid], None if shape_ids is None else shape_ids[is_valid]

    # Code 0 is padding, so that an n-gram sorts before the longer ones that it is a prefix of.
    def get_units_at(index: int) -> Codes:
        steps = shapes[0, index] if shape_ids is None else shapes[:, index].take(shape_ids)
        codes = parallel.gather_values(units.codes, starts + steps.astype(starts.dtype))
        codes += 1
        codes *= steps >= 0
        return Codes(codes, len(units.strings) + 1)

    ngrams, steps = get_units_at(0), []
    for index in range(1, shapes.shape[1]):
        ngrams, pairs = factorize_pairs(ngrams, get_units_at(index))
        steps.append(pairs)

    def decode_block(block: slice) -> Strings:
        prefixes, columns = np.arange(block.start, block.stop), []
        for pairs in reversed(steps):
            columns.append(pairs.second.take(prefixes))
            prefixes = pairs.first.take(prefixes)
        parts = [buffers.take_strings(first_units, prefixes)]
        parts += [buffers.take_strings(later_units, column) for column in reversed(columns)]
        return pc.binary_join_element_wise(*parts, buffers.to_scalar(""))

    empty_unit, empty_string = buffers.from_python([""]), buffers.to_scalar("")
    delimited = pc.binary_join_element_wise(
        empty_string, units.strings, buffers.to_scalar(delimiter)
    )
    first_units = pa.concat_arrays([empty_unit, edges.leading_forms if edges else units.strings])
    later_units = pa.concat_arrays([empty_unit, delimited])
    strings = pa.concat_arrays(parallel.map_blocks(decode_block, parallel.split_rows(ngrams.size)))
    offsets = np.searchsorted(starts, units.offsets.astype(starts.dtype))
    return Tokens(strings, ngrams.values, offsets)


def _enumerate_shapes(sizes: range, skip: int, lengths: Ints) -> Ints:
    """Return one row per n-gram shape that fits in a text, padded with -1.

    A shape is the offsets of an n-gram's units relative to its first unit.
    """
    _check_size(sizes, skip, lengths)
    max_length, indices = int(lengths.max()), np.arange(sizes[-1])
    if skip == 0:
        return np.where(indices < np.array(sizes)[:, None], indices, -1)
    prefixes, shapes = np.zeros((1, 1), np.int64), []
    for size in range(1, sizes.stop):
        if size > 1:  # extend by each step that leaves enough units for the minimum size
            remaining = max_length - 1 - max(sizes.start - size, 0) - prefixes[:, -1]
            branch_counts = np.minimum(remaining, skip + 1)
            following = concat_ranges(prefixes[:, -1] + 1, branch_counts)
            prefixes = np.column_stack([prefixes.repeat(branch_counts, axis=0), following])
        if size in sizes:
            shapes.append(np.pad(prefixes, [(0, 0), (0, sizes[-1] - size)], constant_values=-1))
    return np.concatenate(shapes)


def _check_size(sizes: range, skip: int, lengths: Ints) -> None:
    """Count the n-grams without building them, and raise once they exceed the memory limit."""
    max_length, bytes_per_ngram = int(lengths.max()), 16 + 8 * sizes[-1]
    if is_within_limit(
        float(lengths.sum()) * len(sizes) * bytes_per_ngram * (skip + 1.0) ** min(sizes[-1], 30)
    ):
        return
    text_counts = np.bincount(lengths)[::-1].cumsum()[::-1][1:]  # [i]: texts with over i units
    start_counts = text_counts[::-1].cumsum()[::-1]  # [i]: valid starts for extent i
    ngram_count, shape_counts = 0.0, np.ones(1)  # [i]: shapes that skip i units in total
    for size in range(1, sizes.stop):
        min_size = max(size, sizes.start)
        shape_counts = shape_counts[: max_length - min_size + 1]
        count = float(shape_counts @ start_counts[min_size - 1 :][: len(shape_counts)])
        check_result_size((ngram_count + count) * bytes_per_ngram, "These n-grams", _REMEDY)
        ngram_count += count if size in sizes else 0
        shape_counts = np.append(
            shape_counts, np.zeros(skip)
        ).cumsum()  # a step skips 0 to `skip` units
        shape_counts[skip + 1 :] -= shape_counts[: -skip - 1].copy()


def _find_ngram_starts(offsets: Ints, extents: Ints) -> tuple[Ints, Ints | None]:
    """Return the start index and shape id of each n-gram that fits in its text.

    `extents` has the offset of the last unit of each shape. With one shape, the ids are None.
    """
    index_dtype = get_index_dtype(offsets[-1])
    if len(extents) == 1:
        lengths = np.maximum(np.diff(offsets) - extents[0], 0)
        return concat_ranges(offsets[:-1].astype(index_dtype), lengths), None
    # Units with equally many successors start the same shapes, so compute each set once.
    remaining = np.minimum(
        repeat_per_row(offsets[1:], offsets) - np.arange(offsets[-1]), extents.max() + 1
    )
    valid_shapes = [
        np.flatnonzero(extents < size) for size in range(extents.min(), extents.max() + 2)
    ]
    shape_offsets = compute_offsets(np.array([len(shapes) for shapes in valid_shapes]))
    group_ids = np.maximum(remaining - extents.min(), 0)
    counts = np.diff(shape_offsets)[group_ids]
    shapes = np.concatenate(valid_shapes).take(concat_ranges(shape_offsets[group_ids], counts))
    return np.arange(len(remaining), dtype=index_dtype).repeat(counts), shapes
