"""`slice_max`."""

import numpy as np
import pandas as pd

from tidytf._kernels.grouping import is_ascending, select_top_rows, sort_keys_stably
from tidytf._pandas import columns, construction, factorize
from tidytf._utils.typing import Array, Label, Labels
from tidytf._utils.validation import check_flags, check_integer


def slice_max(
    frame: pd.DataFrame,
    order_by: Label,
    n: int = 1,
    *,
    by: Labels | None = None,
    with_ties: bool = True,
    absolute: bool = False,
) -> pd.DataFrame:
    """Keep the rows with the `n` largest values, largest first.

    Parameters
    ----------
    frame : DataFrame
    order_by : label
        The column to rank by. Missing values rank last.
    n : int
        How many rows to keep.
    by : label or list, optional
        Keep `n` rows of each group. Groups are in order of first appearance.
    with_ties : bool
        Also keep the rows that tie with the last one.
    absolute : bool
        Rank by absolute value.

    Returns
    -------
    DataFrame
        Those rows, group by group.

    See Also
    --------
    plot_top_terms : Draws them.

    Examples
    --------
    >>> counts = pd.DataFrame({"doc": list("BBAA"), "word": list("wxyz"), "n": [1, 3, 2, 2]})
    >>> counts.tidytf.slice_max("n", by="doc")
      doc word  n
    0   B    x  3
    1   A    y  2
    2   A    z  2
    """
    check_integer("n", n, minimum=0)
    check_flags(with_ties=with_ties, absolute=absolute)
    column = columns.get_column(frame, order_by, "order_by")
    if absolute:
        column = construction.build_series(np.abs(columns.to_numbers(column, "order_by")), order_by)
    groups = factorize.encode_columns(columns.get_columns(frame, by, "by"), len(frame)).codes
    rows = select_top_rows(groups, _compute_sort_keys(column), n, with_ties=with_ties)
    if not is_ascending(groups.values):
        order, _ = sort_keys_stably(groups.find_first_rows()[groups.values[rows]], len(frame))
        rows = rows[order]
    return construction.build_frame(
        construction.take(column, rows) for column in columns.get_all_columns(frame)
    )


def _compute_sort_keys(column: pd.Series) -> Array:
    """Return numeric keys that sort like `column`, with the lowest key for missing values."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "if":
        values = column.to_numpy()
        if not np.isnan(values.min(initial=0)):
            return values
        if not (values == -np.inf).any():
            return np.where(np.isnan(values), -np.inf, values)
    ranked = factorize.encode_column(column, ordered=True)
    return np.where(ranked.is_missing()[ranked.codes.values], -1, ranked.codes.values)
