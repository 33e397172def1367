"""Type aliases shared by all layers."""

from collections.abc import Hashable, Sequence
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

type Array = NDArray[Any]
type Bytes = NDArray[np.uint8]
type Ints = NDArray[np.integer[Any]]
type Floats = NDArray[np.float64]
type Mask = NDArray[np.bool_]
type Spans = tuple[Ints, Ints]
"""The start offsets and end offsets of spans in a text."""

type Strings = pa.LargeStringArray
"""Offsets are 64 bits wide throughout, because 32 bits overflow at 2 GiB of text."""

type Label = Hashable | Any
"""A column label. `Any` admits `pd.col`, which is unhashable; a verb receives only its label."""

type Labels = Label | Sequence[Hashable]
"""One column label, or a list of them."""


class Table(Protocol):
    """A pandas, Polars, Arrow or Dask table. It is structural, since Polars may be missing."""

    @property
    def columns(self) -> Any:
        """The columns, or their labels."""

    @property
    def shape(self) -> Any:
        """The numbers of rows and columns."""
