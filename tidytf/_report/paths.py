"""Shortening absolute paths, which would disclose the author's directories."""

import re
from collections.abc import Callable, Iterable
from os import PathLike

import pandas as pd

_ABSOLUTE_PATH = re.compile(r"(?:/|~/|\\\\|[A-Za-z]:[\\/]).")


def make_path_shortener(values: Iterable[object]) -> Callable[[object], object]:
    """Return a function that cuts the absolute paths among `values` to their last components.

    All keep the same number of components: the fewest that keep the paths distinct.
    """
    components = {
        value: re.findall(r"[^\\/]+", str(value))
        for value in values
        if isinstance(value, str | PathLike) and _ABSOLUTE_PATH.match(str(value))
    }
    distinct_count, depth = len({*map(tuple, components.values())}), 1
    while len({tuple(parts[-depth:]) for parts in components.values()}) < distinct_count:
        depth += 1
    shortened = {path: "/".join(parts[-depth:]) for path, parts in components.items()}
    return lambda value: shortened.get(value, value) if isinstance(value, str | PathLike) else value


def shorten_label_paths(table: pd.DataFrame, labels: Iterable[pd.Series]) -> pd.DataFrame:
    """Return `table` with short paths. `labels` has all the values of each column to shorten."""
    table = table.copy(deep=False)
    for values in labels:
        shorten = make_path_shortener(values)
        if any(shorten(value) is not value for value in values.dropna().tolist()):
            table[values.name] = table[values.name].map(shorten)
    return table
