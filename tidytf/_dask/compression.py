"""In-memory compression of partitions that are held until a global aggregate is available."""

from typing import Any

import numpy as np
import pandas as pd
from dask.sizeof import sizeof

from tidytf._arrow import dictionary_encoding
from tidytf._arrow.dictionary_encoding import EncodedStrings
from tidytf._pandas import columns, construction
from tidytf._utils.typing import Array


class CompressedFrame:
    """A frame with dictionary-encoded strings and downcast integers, at a quarter of the size.

    Decompression restores the encoding cache, so no later step hashes the strings again.
    """

    def __init__(self, frame: pd.DataFrame) -> None:
        self.empty, self._index = frame.take([]), frame.index
        self._columns = [_compress_column(column) for _, column in frame.items()]

    def decompress(self) -> pd.DataFrame:
        """Return the original frame."""
        templates = (column for _, column in self.empty.items())
        frame = construction.build_frame(
            map(_decompress_column, self._columns, templates, strict=True)
        )
        frame.columns, frame.index = self.empty.columns, self._index
        return frame

    def __sizeof__(self) -> int:
        sizes = (
            sum(array.nbytes for array in column) if isinstance(column, tuple) else sizeof(column)
            for column in self._columns
        )
        return int(sum(sizes) + sizeof(self._index))


def _compress_column(column: pd.Series) -> Any:
    strings = columns.get_arrow_strings(column)
    if (
        strings is not None
        and (encoded := dictionary_encoding.get_cached_encoding(strings)) is not None
    ):
        return encoded
    if isinstance(column.dtype, np.dtype) and column.dtype == np.int64 and len(column):
        return _downcast_integers(column.to_numpy())
    return column.array


def _downcast_integers(values: Array) -> tuple[np.int64, Array]:
    """Return `(minimum, values - minimum)` in the smallest dtype (frame-of-reference encoding)."""
    minimum = values.min()
    dtype = np.min_scalar_type(int(values.max()) - int(minimum))
    return minimum, (values - minimum).astype(dtype)


def _decompress_column(compressed: Any, template: pd.Series) -> pd.Series:
    if isinstance(compressed, EncodedStrings):
        return construction.build_strings(
            dictionary_encoding.decode(compressed), template.name, template.dtype
        )
    if isinstance(compressed, tuple):
        return construction.build_series(
            np.add(*compressed, dtype=np.int64, casting="unsafe"), template.name
        )
    return pd.Series(compressed, name=template.name, dtype=template.dtype, copy=False)
