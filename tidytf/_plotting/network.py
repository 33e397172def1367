"""`plot_network`."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tidytf._kernels.grouping import Codes, argsort_descending, factorize_pairs, has_repeated_pair
from tidytf._pandas import columns, count_inference, factorize
from tidytf._plotting.labels import Captions, format_label
from tidytf._utils.optional_dependencies import import_optional
from tidytf._utils.typing import Label
from tidytf._utils.validation import check_flags, check_integer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_LINKS = 300
_MEASURE_COLUMNS = ("n", "correlation", "similarity", "pmi", "distance", "delta")
_DISTANCE_COLUMNS = ("distance", "delta")


def plot_network(
    frame: pd.DataFrame,
    item1: Label = "item1",
    item2: Label = "item2",
    value: Label | None = None,
    *,
    n: int = 60,
    directed: bool = False,
    ascending: bool | None = None,
    title: str | None = None,
    source: str | None = None,
) -> "Figure":  # noqa: UP037 (help() would evaluate it)
    """Draw the strongest pairs as a network, the same way each time. Needs the "plot" extra.

    Parameters
    ----------
    frame : DataFrame
    item1 : label
        The column of first items.
    item2 : label
        The column of second items.
    value : label or False, optional
        The strength of a link, or False for equal links. By default the column that `count` or a
        pairwise verb made. A table with several such columns is an error.
    n : int
        The number of links, up to 300.
    directed : bool
        Draw arrows, as for bigrams. Otherwise the two directions of a pair are one link.
    ascending : bool, optional
        Whether the smallest values are the strongest links. By default they are only for the
        columns "distance" and "delta".
    {figure}

    See Also
    --------
    pairwise_cor : Makes such pairs.

    Examples
    --------
    >>> pairs = pd.DataFrame({"item1": ["bus", "bus"], "item2": ["fare", "stop"], "n": [9, 4]})
    >>> pairs.tidytf.plot_network(directed=True).savefig("a.png")
    """
    check_integer("n", n, minimum=1)
    check_flags(directed=directed, ascending=False if ascending is None else ascending)
    if n > MAX_LINKS:
        raise ValueError(f"n={n} exceeds the limit of {MAX_LINKS} links. Use a smaller n.")
    source_items = columns.get_column(frame, item1, "item1")
    target_items = columns.get_column(frame, item2, "item2")
    if value is None:
        value = _find_value_label(frame, source_items, target_items)
    elif value is False:
        value = None
    values = (
        np.ones(len(frame))
        if value is None
        else columns.to_numbers(columns.get_column(frame, value, "value"), "value")
    )
    rows = np.flatnonzero(
        np.isfinite(values) & source_items.notna().to_numpy() & target_items.notna().to_numpy()
    )
    sign = -1 if (value in _DISTANCE_COLUMNS if ascending is None else ascending) else 1

    links: dict[tuple[Hashable, Hashable], float] = {}
    for row in rows[argsort_descending(sign * values[rows])]:
        pair = source_items.iloc[row], target_items.iloc[row]
        if pair[0] != pair[1] and (directed or pair[::-1] not in links):
            if links.setdefault(pair, float(values[row])) != values[row]:
                raise ValueError(
                    f"The pair {pair!r} has several values of {value!r}. Select one group first."
                )
            if len(links) == n:
                break
    if not links:
        raise ValueError(f"There is nothing to draw: no row has different {item1!r} and {item2!r}.")
    import_optional("networkx", extra="plot")
    from tidytf._plotting.network_layout import draw_network

    labels = {item: format_label(item) for pair in links for item in pair}
    return draw_network(
        links, labels, Captions.from_arguments(title, source, value or ""), directed=directed
    )


def _find_value_label(
    frame: pd.DataFrame, source_items: pd.Series, target_items: pd.Series
) -> str | None:
    """Return the name of the table's only measure, or None if it has none."""
    labels = [name for name in _MEASURE_COLUMNS if name in frame]
    if len(labels) > 1:
        raise ValueError(f"The table has the measures {labels}. Select one with value=.")
    if labels == ["n"] and (column := columns.get_column(frame, "n", "value")).nunique() > 1:
        first, second = (
            factorize.encode_column(items).codes for items in (source_items, target_items)
        )
        if not has_repeated_pair(first, second) or _is_inconsistent_with_pairs(
            column, first, second
        ):
            count_inference.check_not_group_sizes(
                frame, column, "value", [source_items.name, target_items.name], first, second
            )
    return labels[0] if labels else None


def _is_inconsistent_with_pairs(column: pd.Series, first: Codes, second: Codes) -> bool:
    pair, _ = factorize_pairs(first, second)
    return bool((pair.sum_by_code()[pair.values] != columns.to_numbers(column, "value")).any())
