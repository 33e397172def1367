"""A multimap from integer keys to integer values, in CSR layout."""

from typing import NamedTuple

import numpy as np

from tidytf._kernels.grouping.codes import sort_keys_stably
from tidytf._kernels.grouping.ragged import compute_offsets, concat_ranges
from tidytf._utils.typing import Ints


class MultiMap(NamedTuple):
    """A multimap in which key i has the values `values[offsets[i]:offsets[i + 1]]`."""

    values: Ints
    offsets: Ints

    @classmethod
    def from_pairs(cls, keys: Ints, values: Ints, size: int) -> MultiMap:
        """Group `values` by `keys`, which are in `range(size)`."""
        order, _ = sort_keys_stably(keys, size)
        return cls(values[order], compute_offsets(np.bincount(keys, minlength=size)))

    def lookup_values(self, keys: Ints) -> tuple[Ints, Ints]:
        """Return `(key_indices, values)`: all values of `keys`, each with its index in `keys`."""
        starts = self.offsets.take(keys)
        lengths = self.offsets[1:].take(keys) - starts
        return np.arange(len(keys)).repeat(lengths), self.values.take(
            concat_ranges(starts, lengths)
        )
