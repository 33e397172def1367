"""Repeated word shingles, detected by hashing and sorting, without pairwise text comparison."""

from itertools import count

import numpy as np
import pyarrow as pa

from tidytf._kernels.grouping import Codes, concat_ranges, get_index_dtype, mark_run_starts
from tidytf._utils import parallel
from tidytf._utils.typing import Array, Ints, Mask

_MAX_PARTITIONS = 64  # each block is split into this many, so the slice count is quadratic
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, so multiplication is bijective


def mark_covered(starts: Ints, length: int, word_count: int) -> Mask:
    """Return a mask of the words that lie in any span `[start, start + length)`."""
    return compute_window_maxima(Codes(starts, word_count).mark_used(), length)


def compute_window_maxima(values: Array, width: int) -> Array:
    """Return the maximum of each value and the `width - 1` before it, by doubling the window."""

    def compute_block(rows: slice) -> Array:
        start = max(rows.start - width + 1, 0)
        maxima, covered = values[start : rows.stop].copy(), 1
        while covered < width:
            step = min(covered, width - covered)
            maxima[step:] = np.maximum(maxima[step:], maxima[:-step])
            covered += step
        return maxima[rows.start - start :]

    blocks = parallel.split_rows(len(values), table_size=width)
    return parallel.concatenate_arrays(parallel.map_blocks(compute_block, blocks))


def pack_rows(words: Ints, offsets: Ints) -> pa.Array:
    """Return each row `words[offsets[i]:offsets[i + 1]]` as one binary value, without a copy."""
    buffers = None, pa.py_buffer(offsets.astype(np.int64) * words.itemsize), pa.py_buffer(words)
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)


def find_first_duplicates(words: Ints, offsets: Ints) -> Ints:
    """Return the index of the first equal row for each row `words[offsets[i]:offsets[i + 1]]`."""
    encoded = pack_rows(words, offsets).dictionary_encode()
    codes = Codes(encoded.indices.to_numpy(), len(encoded.dictionary))
    return codes.find_first_rows()[codes.values]


def find_repeated_shingles(words: Ints, offsets: Ints, shingle_size: int) -> tuple[Ints, Ints]:
    """Return the sorted positions of repeated shingles, and of the first occurrence of each.

    Hash matches are verified word by word. After a collision, the search restarts with a new seed.
    """
    lengths = np.maximum(np.diff(offsets) - shingle_size + 1, 0)
    starts = concat_ranges(offsets[:-1].astype(get_index_dtype(len(words))), lengths)
    for seed in count() if len(starts) else ():
        positions, first_positions = _find_duplicate_hashes(
            _hash_shingles(words, shingle_size, seed), starts
        )
        if _verify_matches(words, positions, first_positions, shingle_size):
            return positions, first_positions
    return starts, starts


def _hash_shingles(words: Ints, shingle_size: int, seed: int) -> Array:
    """Return the hash of the shingle at each position, by repeatedly combining two shorter ones."""
    word_hashes = np.frombuffer(
        np.random.default_rng(seed).bytes(8 * (int(words.max()) + 1)), np.uint64
    )
    result = np.empty(len(words) - shingle_size + 1, np.uint64)

    def hash_block(block: slice) -> None:
        hashes, width = word_hashes.take(words[block.start : block.stop + shingle_size - 1]), 1
        while width < shingle_size:
            step = min(width, shingle_size - width)
            mixed = hashes[:-step] * _HASH_MULTIPLIER
            mixed ^= mixed >> np.uint64(29)
            mixed += hashes[step:]
            hashes, width = mixed, width + step
        result[block] = hashes

    parallel.map_blocks(hash_block, parallel.split_rows(len(result)))
    return result


def _find_duplicate_hashes(hashes: Array, starts: Ints) -> tuple[Ints, Ints]:
    """Return the positions whose hash occurred earlier, and the first position with each hash."""
    # The position replaces the low bits of the hash, so one value sort groups equal hashes.
    position_bits = np.uint64(len(hashes).bit_length())
    position_mask = (np.uint64(1) << position_bits) - np.uint64(1)
    first_occurrence = np.full(len(hashes), -1, starts.dtype)

    def partition_block(block: slice) -> list[Array]:
        packed = (hashes.take(starts[block]) & ~position_mask) | starts[block].astype(np.uint64)
        packed.sort()
        return np.split(packed, np.searchsorted(packed, boundaries))

    def link_duplicates(partition: tuple[Array, ...]) -> None:
        packed = np.concatenate(partition)
        packed.sort()
        is_first = mark_run_starts(packed >> position_bits)
        repeats = np.flatnonzero(~is_first)
        run_starts = np.maximum.accumulate(np.where(is_first[repeats - 1], repeats - 1, 0))
        positions, first_positions = (
            (packed[indices] & position_mask).view(np.int64) for indices in (repeats, run_starts)
        )
        # Hashes that match the first of their run only in the high bits may still equal each other.
        collisions = np.flatnonzero(hashes.take(positions) != hashes.take(first_positions))
        _, earliest, inverse = np.unique(
            hashes[positions[collisions]], return_index=True, return_inverse=True
        )
        first_positions[collisions] = positions[collisions][earliest][inverse]
        first_occurrence[positions] = np.where(first_positions < positions, first_positions, -1)

    def find_repeats(block: slice) -> Ints:
        repeats: Ints = np.flatnonzero(first_occurrence[block] >= 0) + block.start
        return repeats.astype(starts.dtype)

    blocks = parallel.split_rows(len(starts), table_size=len(starts) // _MAX_PARTITIONS // 8)
    boundaries = (
        np.array([2**64 // len(blocks) * i for i in range(1, len(blocks))], np.uint64)
        & ~position_mask
    )
    parallel.map_blocks(
        link_duplicates, list(zip(*parallel.map_blocks(partition_block, blocks), strict=True))
    )
    positions = parallel.concatenate_arrays(
        parallel.map_blocks(find_repeats, parallel.split_rows(len(hashes)))
    )
    return positions, parallel.gather_values(first_occurrence, positions)


def _verify_matches(words: Ints, positions: Ints, first_positions: Ints, shingle_size: int) -> bool:
    """Return whether every shingle equals its first occurrence.

    Consecutive shingles with the same shift are compared as one span.
    """

    def verify_block(block: slice) -> bool:
        block_positions, shifts = positions[block], positions[block] - first_positions[block]
        is_new = mark_run_starts(shifts) | mark_run_starts(
            block_positions - np.arange(len(block_positions), dtype=block_positions.dtype)
        )
        run_bounds = np.append(np.flatnonzero(is_new), len(block_positions))
        lengths = np.diff(run_bounds) + shingle_size - 1
        compared = concat_ranges(block_positions[run_bounds[:-1]], lengths)
        return np.array_equal(
            words.take(compared), words.take(compared - shifts[run_bounds[:-1]].repeat(lengths))
        )

    return all(parallel.map_blocks(verify_block, parallel.split_rows(len(positions))))
