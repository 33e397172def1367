"""String interning. Strings of up to eight bytes are hashed as 64-bit integers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tidytf._arrow import buffers
from tidytf._kernels.grouping import compute_offsets
from tidytf._utils import parallel
from tidytf._utils.typing import Array, Bytes, Ints, Strings

# A key is eight bytes of text read as one integer. Bytes past the end of a shorter string are
# set to 0xFF, which never occurs in UTF-8. `_PADDING_MASKS[n]` has all but n bytes set.
_PADDING_MASKS = np.array([(2**64 - 1 >> 8 * n) << 8 * n for n in range(9)], np.uint64)
_EMPTY_SLOT = np.uint64(0xFE)  # not a valid key: 0xFE never occurs in UTF-8 either
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # 2**64 / phi
_ONE_IN_EACH_BYTE = np.uint64(0x0101010101010101)


class InternedBlock(NamedTuple):
    """A block's interned strings. `codes` index the concatenation of `short` and `long`."""

    codes: Ints
    short: Array
    long: Strings


def intern_strings(strings: Strings) -> tuple[Ints, Strings]:
    """Return a code for each string, and the distinct strings. Null counts as one value."""
    encoded = strings.dictionary_encode(null_encoding="encode")
    return encoded.indices.to_numpy(), encoded.dictionary


def intern_spans(data: Bytes, starts: Ints, ends: Ints) -> InternedBlock:
    """Intern the spans of padded `data`. The dictionary may include an unused empty string."""
    lengths = ends - starts
    keys = buffers.load_uint64(data, starts)
    keys |= _PADDING_MASKS.take(lengths, mode="clip")
    long_indices = np.flatnonzero(lengths > buffers.PADDING)
    keys[long_indices] = _PADDING_MASKS[0]  # encoded as empty strings until overwritten below
    codes, short_keys = _intern_integers(keys)
    long_codes, long_strings = intern_strings(
        buffers.from_spans(data, starts[long_indices], ends[long_indices])
    )
    codes[long_indices] = long_codes + len(short_keys)
    return InternedBlock(codes, short_keys, long_strings)


def merge_blocks(blocks: Sequence[InternedBlock]) -> tuple[list[Ints], Strings]:
    """Return each block's map from local to merged codes, and the merged distinct strings."""
    if len(blocks) == 1:
        strings = pa.concat_arrays([_decode_keys(blocks[0].short), blocks[0].long])
        return [np.arange(len(strings), dtype=np.int32)], strings

    def merge_short() -> tuple[list[Ints], Strings]:
        codes, short = _intern_integers(np.concatenate([block.short for block in blocks]))
        return _split_codes(codes, [len(block.short) for block in blocks]), _decode_keys(short)

    def merge_long() -> tuple[list[Ints], Strings]:
        return merge_strings([block.long for block in blocks])

    (short_maps, short), (long_maps, long) = parallel.run_concurrently(merge_short, merge_long)
    code_maps = [
        np.concatenate([short_map, long_map + len(short)])
        for short_map, long_map in zip(short_maps, long_maps, strict=True)
    ]
    return code_maps, pa.concat_arrays([short, long])


def merge_strings(arrays: Sequence[Strings]) -> tuple[list[Ints], Strings]:
    """Return each array's indices into the merged distinct strings, and those strings."""
    codes, distinct = intern_strings(pa.concat_arrays(arrays))
    return _split_codes(codes, [len(strings) for strings in arrays]), distinct


def _split_codes(codes: Ints, lengths: list[int]) -> list[Ints]:
    return np.split(codes, np.cumsum(lengths[:-1], dtype=np.int64))


def _intern_integers(keys: Array) -> tuple[Ints, Array]:
    """Return a code for each key, and the distinct keys.

    Keys are scattered into a hash table without probing, so the last write to a slot wins. This
    encodes nearly all keys in a few array operations; Arrow encodes the keys that collided.
    """
    bits = max(len(keys).bit_length() - 1, 1)  # over half as many slots as keys, which repeat
    # Fibonacci hashing: the top bits of the product depend on the entire key, and select the slot.
    slots = keys * _GOLDEN_RATIO
    slots >>= np.uint64(64 - bits)
    slots = slots.view(np.int64)
    table = np.full(1 << bits, _EMPTY_SLOT)
    table[slots] = keys
    occupied = np.flatnonzero(table != _EMPTY_SLOT)
    slot_codes = np.empty(len(table), np.int32)
    slot_codes[occupied] = np.arange(len(occupied), dtype=np.int32)
    codes = slot_codes.take(slots, mode="clip")
    collided = np.flatnonzero(table.take(slots, mode="clip") != keys)
    overflow = pa.array(keys[collided]).dictionary_encode()
    codes[collided] = overflow.indices.to_numpy() + len(occupied)
    return codes, np.concatenate([table[occupied], overflow.dictionary.to_numpy()])


def _decode_keys(keys: Array) -> Strings:
    """Return the short strings that are packed in the integer `keys`."""
    data = keys.astype("<u8", copy=False).view(np.uint8)
    is_text = data != 0xFF
    # Read as one integer, a key's eight flags are eight digits in base 256. Multiplying that by
    # 11111111 in that base sums them in the top digit.
    sums = is_text.view(np.uint64) * _ONE_IN_EACH_BYTE
    lengths = sums >> np.uint64(56)
    return buffers.from_bytes(data[is_text], compute_offsets(lengths.view(np.int64)))
