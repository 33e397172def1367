"""MATTR (Covington and McFall, 2010) and MTLD (McCarthy and Jarvis, 2010) on token codes.

Both depend only on each token's previous occurrence: a token repeats a type of the span that starts
at index `s` if that occurrence is at `s` or later.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tidytf._kernels.grouping import concat_ranges, get_index_dtype
from tidytf._utils import parallel
from tidytf._utils.typing import Array, Ints

# An MTLD factor ends when its type-token ratio falls to 0.72, that is, when 7 in 25 tokens are
# repeats. Its balance, 25 * repeats - 7 * tokens, then reaches 0, which is exact in integers.
_REPEAT_WEIGHT, _TOKEN_WEIGHT = 25, 7
_BLOCK_SCALE = 4  # larger blocks amortize the final iterations, which have few cursors
_MAX_STEP_TOKENS = 64  # read by each cursor per iteration
_MIN_CURSOR_SPACING = 512  # tokens
_MAX_CURSORS_PER_TEXT = 64  # bounds the redundant work if the cursors never converge


def compute_lexical_diversity(codes: Ints, offsets: Ints, window: int) -> Array:
    """Return MATTR and MTLD as a (2, text_count) array, NaN for texts shorter than `window`.

    Text i is `codes[offsets[i] : offsets[i + 1]]`. MTLD is also NaN if no token repeats.
    """
    result = np.full((2, len(offsets) - 1), np.nan)

    def compute_block(rows: slice) -> None:
        lengths = np.diff(offsets[rows.start : rows.stop + 1])
        selected = np.flatnonzero(lengths >= window)
        if len(selected) == 0:
            return
        lengths, selected = lengths[selected], rows.start + selected
        previous, reverse_previous = _link_occurrences(
            codes[concat_ranges(offsets[selected], lengths)]
        )
        forward, backward = _count_factors(
            np.concatenate([previous, reverse_previous + len(previous)]),
            np.concatenate([lengths, lengths[::-1]]),
        ).reshape(2, -1)
        factor_counts = np.array([forward, backward[::-1]])
        mtld = (lengths / np.where(factor_counts > 0, factor_counts, np.nan)).mean(axis=0)
        result[:, selected] = _compute_mattr(previous, lengths, window), mtld

    block_tokens = _BLOCK_SCALE * parallel.BLOCK_ROWS
    parallel.map_blocks(compute_block, parallel.split_by_weight(offsets, block_tokens))
    return result


def _link_occurrences(codes: Ints) -> tuple[Ints, Ints]:
    """Return the index of each code's previous occurrence or -1, and the same for `codes[::-1]`."""
    size = len(codes)
    index_dtype, shift = get_index_dtype(2 * size), size.bit_length()
    keys = np.sort(codes.astype(np.int64) << shift | np.arange(size))
    order = keys & ((1 << shift) - 1)
    keys >>= shift
    is_repeat = keys[1:] == keys[:-1]
    previous, following = np.full(size, -1, index_dtype), np.full(size, size, index_dtype)
    previous[order[1:]] = np.where(is_repeat, order[:-1], -1)
    following[order[:-1]] = np.where(is_repeat, order[1:], size)
    return previous, size - 1 - following[::-1]


def _compute_mattr(previous: Ints, lengths: Ints, window: int) -> Array:
    """Return each text's MATTR, by counting the windows where each token is first of its type."""
    ends = np.cumsum(lengths, dtype=previous.dtype)
    starts, indices = ends - lengths.astype(ends.dtype), np.arange(len(previous), dtype=ends.dtype)
    first_window = np.maximum(np.maximum(previous, indices - window) + 1, starts.repeat(lengths))
    last_window = np.minimum(indices, (ends - window).repeat(lengths))
    type_counts = np.add.reduceat(
        np.maximum(last_window - first_window + 1, 0), starts, dtype=np.int64
    )
    mattr: Array = type_counts / window / (lengths - window + 1)
    return mattr


def _count_factors(previous: Ints, lengths: Ints) -> Array:
    """Return each text's number of MTLD factors, including the final partial one.

    Each factor starts where the last one ended, so the factors are a linked list. Cursors build the
    lists of all texts at once. A long text gets additional, speculative cursors, and a cursor stops
    at a factor that another has started. Pointer jumping then sums each list.
    """
    size, text_starts = len(previous), np.cumsum(lengths) - lengths
    spacing = np.maximum(lengths // _MAX_CURSORS_PER_TEXT, _MIN_CURSOR_SPACING)
    cursor_counts = np.maximum(lengths // spacing, 1)
    ordinals = concat_ranges(np.zeros_like(cursor_counts), cursor_counts)
    starts = text_starts.repeat(cursor_counts) + ordinals * spacing.repeat(cursor_counts)
    ends = (text_starts + lengths).repeat(cursor_counts)
    positions, balances = starts, np.zeros_like(starts)

    # By the factor's start index. `size` is the end of every list.
    is_started, weights = np.zeros(size + 1, bool), np.zeros(size + 1)
    successors = np.full(size + 1, size, previous.dtype)
    is_started[starts] = True
    step_tokens = min(_MAX_STEP_TOKENS, size // len(starts))
    steps = sliding_window_view(np.pad(previous, (0, step_tokens)), step_tokens)
    token_weights = _TOKEN_WEIGHT * np.arange(1, step_tokens + 1, dtype=np.int16)
    while len(starts):
        cursors = np.arange(len(starts))
        is_repeat = steps[positions] >= starts.astype(previous.dtype)[:, None]
        changes = _REPEAT_WEIGHT * is_repeat.cumsum(axis=1, dtype=np.int16) - token_weights
        is_complete = changes >= np.minimum(-balances, 1 << 14).astype(np.int16)[:, None]
        is_complete[:, -1] = True
        last_tokens = np.minimum(is_complete.argmax(axis=1), ends - positions - 1)
        positions = positions + last_tokens + 1
        balances = balances + changes[cursors, last_tokens]
        weights[starts] = np.minimum(1 + balances / (_TOKEN_WEIGHT * (positions - starts)), 1)

        is_active = positions < ends
        restarting = np.flatnonzero(is_active & (balances >= 0))
        new_starts = positions[restarting]
        successors[starts[restarting]] = new_starts
        is_active[restarting] = ~is_started[new_starts]
        is_started[new_starts] = True
        starts = np.where(balances >= 0, positions, starts)
        starts, positions, ends, balances = (
            values[is_active] for values in (starts, positions, ends, np.minimum(balances, 0))
        )

    factors = np.flatnonzero(is_started)
    while len(factors := factors[successors[factors] < size]):
        weights[factors] += weights[successors[factors]]
        successors[factors] = successors[successors[factors]]
    factor_counts: Array = weights.take(text_starts)
    return factor_counts
