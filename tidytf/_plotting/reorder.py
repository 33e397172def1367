"""tidytext's way to sort the bars of each facet on their own, for plotnine."""

from collections.abc import Callable, Iterable
from typing import Any, overload

import pandas as pd
from pandas.api.typing import Expression

from tidytf._pandas import construction
from tidytf._pandas.expressions import is_polars_expression
from tidytf._plotting.labels import format_label
from tidytf._utils.optional_dependencies import import_optional

type _Aggregation = str | Callable[..., float]


@overload
def reorder_within(
    x: Expression,
    by: Expression | Iterable[float],
    within: Any,
    fun: _Aggregation = ...,
    sep: str = ...,
) -> Callable[[pd.DataFrame], pd.Series]: ...
@overload
def reorder_within(
    x: Iterable[Any], by: Iterable[float], within: Any, fun: _Aggregation = ..., sep: str = ...
) -> pd.Categorical[str] | pd.Series: ...
def reorder_within(
    x: Any,
    by: Any,
    within: Any,
    fun: str | Callable[..., float] = "mean",
    sep: str = "___",
) -> Any:
    """Label each `x` with its facet, as a categorical in ascending order of `by`.

    Parameters
    ----------
    x : column
        The labels.
    by : column
        The numbers to order them by.
    within : column or list of columns
        The facets.
    fun : str or callable
        Summarises `by` where a label repeats in a facet.
    sep : str
        The separator between a label and its facet.

    Returns
    -------
    Categorical, Series or callable
        A Series with the same index if `x` is one. If a column is given with `pd.col`, a function
        of the frame, for `assign`.

    See Also
    --------
    scale_x_reordered : Shows the labels without their facet.

    Examples
    --------
    >>> ordered = tidytf.reorder_within(["tax", "bus", "tax"], [3, 2, 1], ["A", "A", "B"])
    >>> ordered.categories.tolist()
    ['tax___B', 'bus___A', 'tax___A']
    """
    has_multiple_facets = isinstance(within, list | tuple) and any(
        _is_expression(facet) or pd.api.types.is_list_like(facet) for facet in within
    )
    facets = within if has_multiple_facets else [within]
    if any(map(_is_expression, [x, by, *facets])):
        return _defer_reordering([x, by, *facets], fun, sep)
    parts = [list(part) for part in (x, *facets)]
    values = list(by)
    if len(lengths := {len(values), *map(len, parts)}) > 1:
        raise ValueError(f"x, by and within must be equally long, but their lengths are {lengths}.")
    labels = pd.Series(
        [
            f"{label}{sep}{_escape_facet(', '.join(map(str, facet)), sep)}"
            for label, *facet in zip(*parts, strict=True)
        ],
        dtype=construction.STRING_DTYPE,
    )
    order = pd.Series(values, dtype=float).groupby(labels).agg(fun).sort_values(kind="stable").index
    ordered = pd.Categorical(labels, categories=order, ordered=True)
    return pd.Series(ordered, index=x.index, name=x.name) if isinstance(x, pd.Series) else ordered


def _is_expression(column: object) -> bool:
    return isinstance(column, Expression) or is_polars_expression(column)


def _defer_reordering(
    columns: list[Any], fun: _Aggregation, sep: str
) -> Callable[[pd.DataFrame], Any]:
    """Return a function that evaluates `columns` (x, by and the facets) on a frame and reorders."""
    if any(map(is_polars_expression, columns)):
        raise TypeError(
            "reorder_within cannot evaluate pl.col. Use frame.to_pandas().assign(word="
            "tidytf.reorder_within(pd.col('word'), pd.col('n'), pd.col('book')))."
        )

    def reorder_frame(frame: pd.DataFrame) -> Any:
        x, by, *facets = (frame.assign(_column=column)["_column"] for column in columns)
        return reorder_within(x, by, facets, fun, sep)

    return reorder_frame


def _escape_facet(facet: str, sep: str) -> str:
    """Return `facet`, spaced out if `reorder_func` would find `sep` in or overlapping it."""
    return facet if (sep + facet).rfind(sep) == 0 else " " + " ".join(facet)


def reorder_func(x: Any, sep: str = "___") -> Any:
    """Remove the facet suffix from one or more labels of `reorder_within`.

    Parameters
    ----------
    x : str or list
        The labels.
    sep : str
        The separator between a label and its facet.

    Returns
    -------
    str or list
        The original labels.

    See Also
    --------
    reorder_within : Makes such labels.

    Examples
    --------
    >>> tidytf.reorder_func(["tax___A", "bus___B"])
    ['tax', 'bus']
    """
    if isinstance(x, str):
        return x.rpartition(sep)[0] if sep in x else x
    return [reorder_func(str(label), sep) for label in x]


def scale_x_reordered(*, sep: str = "___", **options: Any) -> Any:
    """Make a plotnine scale for the x axis that hides the suffixes of `reorder_within`.

    Parameters
    ----------
    sep : str
        The separator between a label and its facet.
    **options
        Those of `plotnine.scale_x_discrete`.

    Returns
    -------
    plotnine.scale_x_discrete
        Add it to a plot. It needs the "plotnine" extra.

    See Also
    --------
    reorder_within : Makes such labels.

    Examples
    --------
    >>> tidytf.scale_x_reordered().labels(["tax___A"])
    ['tax']
    """
    return import_optional("plotnine", extra="plotnine").scale_x_discrete(
        **_add_label_formatter(sep, options)
    )


def scale_y_reordered(*, sep: str = "___", **options: Any) -> Any:
    """Make a plotnine scale for the y axis that hides the suffixes of `reorder_within`.

    The bars of a `geom_col` before it run along x, as in ggplot2.

    Parameters
    ----------
    sep : str
        The separator between a label and its facet.
    **options
        Those of `plotnine.scale_y_discrete`.

    Returns
    -------
    plotnine.scale_y_discrete
        Add it to a plot. It needs the "plotnine" extra.

    See Also
    --------
    reorder_within : Makes such labels.

    Examples
    --------
    >>> tidytf.scale_y_reordered().labels(["tax___A"])
    ['tax']
    """
    import_optional("plotnine", extra="plotnine")
    from tidytf._plotting.plotnine_geoms import HorizontalBarScale

    return HorizontalBarScale(**_add_label_formatter(sep, options))


def _add_label_formatter(sep: str, options: dict[str, Any]) -> dict[str, Any]:
    def format_breaks(breaks: Iterable[Any]) -> list[str]:
        # matplotlib parses the text between two dollar signs as math.
        return [format_label(label).replace("$", r"\$") for label in reorder_func(breaks, sep)]

    return {"labels": format_breaks} | options
