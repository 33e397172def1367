"""Conversion of a grouped frame to a frame and the equivalent verb argument."""

from collections.abc import Hashable
from typing import Any, Literal

import pandas as pd
from pandas.api.typing import DataFrameGroupBy

from tidytf._pandas import columns
from tidytf._pandas.bound_call import BoundCall
from tidytf._pandas.validation import is_dask

type GroupArgument = Literal["by", "collapse", "columns"] | None
"""The parameter that receives the keys of a grouped frame. None ignores them."""


def is_grouped(frame: Any) -> bool:
    """Return whether `frame` is a pandas or Dask DataFrameGroupBy."""
    return isinstance(frame, DataFrameGroupBy) or (
        is_dask(getattr(frame, "obj", None)) and isinstance(frame._meta, DataFrameGroupBy)
    )


def ungroup_frame(
    groups: Any, call: BoundCall, argument: GroupArgument
) -> tuple[pd.DataFrame, BoundCall]:
    """Return the underlying frame, and `call` with the group keys passed as `argument`."""
    frame = groups.obj
    if argument is None:
        return frame, call
    if argument == "columns":
        return frame, BoundCall(
            call.verb, (_get_key_labels(groups, frame), *call.args), call.kwargs
        )
    if call.kwargs.get(argument) is not None:
        raise ValueError(f"The frame is grouped, and {argument}= is also set. Use only one.")
    return frame, call.replace_kwargs(**{argument: _get_key_labels(groups, frame)})


def _get_key_labels(groups: Any, frame: Any) -> list[Hashable]:
    if is_dask(frame):
        keys, frame = groups.by, frame._meta
    elif groups.keys is None:
        levels = groups.level if isinstance(groups.level, list | tuple) else [groups.level]
        keys = [frame.index.names[level] if isinstance(level, int) else level for level in levels]
    else:
        keys = groups.keys if isinstance(groups.keys, list) else [groups.keys]
    return [_resolve_key_label(key, frame) for key in keys]


def _resolve_key_label(key: Any, frame: pd.DataFrame) -> Hashable:
    if isinstance(key, pd.Series) and key.name in frame.columns and key.equals(frame[key.name]):
        return key.name
    if isinstance(key, Hashable) and key in set(columns.get_labels(frame)):
        return key
    raise TypeError(
        f"A groupby key of type {type(key).__name__} matches no column or index level. "
        "Add it as a column first, as in "
        "frame.assign(year=frame['date'].dt.year).groupby('year')."
    )
