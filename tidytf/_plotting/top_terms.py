"""`plot_top_terms`."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tidytf._kernels.grouping import factorize_pairs, select_top_rows
from tidytf._pandas import columns, factorize
from tidytf._plotting import estimates
from tidytf._plotting.bars import Bars
from tidytf._plotting.intervals import read_bounds, read_numbers
from tidytf._plotting.labels import format_keys, read_panels
from tidytf._utils.optional_dependencies import import_optional
from tidytf._utils.typing import Label, Labels, Mask
from tidytf._utils.validation import check_flags, check_integer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_BARS = 100
_DEFAULT_BARS = 10


def plot_top_terms(
    frame: pd.DataFrame,
    term: Label = None,
    document: Labels | None = None,
    value: Label = None,
    *,
    n: int | None = None,
    ncols: int | None = None,
    absolute: bool = False,
    share_x: bool | None = None,
    title: str | None = None,
    source: str | None = None,
) -> "Figure":  # noqa: UP037 (help() would evaluate it)
    """Draw each document's top terms as a panel of bars. Needs the "plot" extra.

    A table from `estimate_mean` or `compare_means` needs no column named. `lower` and `upper` are
    drawn as whiskers on the `difference`, `estimate` or `share` that they belong to. In a table
    from `keyness` or `compare_means`, a bar that could be chance is hollow.

    Parameters
    ----------
    frame : DataFrame
    term : label
        The column of terms. Optional for a table of estimates.
    document : label or list, optional
        One panel for each, up to 36, in order of first appearance or of the categories.
    value : label, optional
        The column to rank and draw: by default "tf_idf", or the estimate or difference.
    n : int, optional
        The number of bars in a panel, up to 100: by default 10, or all of a table of estimates.
        Ties go to the earlier row.
    ncols : int, optional
        The number of panels side by side.
    absolute : bool
        Rank by size, whatever the sign. Negative bars have their own colour.
    share_x : bool, optional
        Give all panels one scale. The default does so for "share", "rate" and estimates.
    {figure}

    See Also
    --------
    slice_max : The same rows as a table.

    Examples
    --------
    >>> words = pd.DataFrame({"doc": ["A", "B"], "word": ["tax", "bus"]})
    >>> scored = words.tidytf.bind_tf_idf("word", "doc")
    >>> scored.tidytf.plot_top_terms("word", "doc").savefig("a.png")
    """
    if n is not None:
        check_integer("n", n, minimum=1)
        if n > MAX_BARS:
            raise ValueError(
                f"n={n} exceeds the limit of {MAX_BARS} bars per panel. Use a smaller n."
            )
    if ncols is not None:
        check_integer("ncols", ncols, minimum=1)
    has_estimates = estimates.is_estimate_table(frame)
    if value is None:
        value = estimates.get_default_value(frame) if has_estimates else "tf_idf"
    if share_x is None:
        share_x = value in ("share", "rate", "estimate", "other_estimate", "difference")
    check_flags(absolute=absolute, share_x=share_x)
    term_labels = [term]
    if has_estimates:
        term_labels, document = estimates.choose_layout(frame, term, document)
    elif term is None:
        raise TypeError(
            "term is required, unless the table is from estimate_mean or compare_means."
        )
    panels = _select_bars(frame, term_labels, document, value, n, absolute)
    captions = estimates.create_captions(frame, title, source, value)
    import_optional("matplotlib", extra="plot")
    from tidytf._plotting.bar_panels import draw_bar_panels

    return draw_bar_panels(panels, captions, ncols, share_x)


def _select_bars(
    frame: pd.DataFrame,
    term_labels: list[Hashable],
    document: Labels | None,
    value: Hashable,
    n: int | None,
    absolute: bool,
) -> list[Bars]:
    """Return each panel's top `n` terms. A table of estimates keeps its missing values."""
    has_estimates = estimates.is_estimate_table(frame)
    term_columns = [columns.get_column(frame, label, "term") for label in term_labels]
    terms = factorize.encode_columns(term_columns, len(frame))
    values = columns.to_numbers(columns.get_column(frame, value, "value"), "value")
    documents, titles = read_panels(frame, document, "document")
    is_finite = np.isfinite(values)
    if has_estimates:
        values = values if is_finite.all() else np.where(is_finite, values, np.nan)
        rows = np.arange(len(frame))
    else:
        rows = np.flatnonzero(is_finite & ~terms.is_missing()[terms.codes.values])
    if not is_finite[rows].any():
        raise ValueError(f"There is nothing to draw: no row has both a term and a {value!r}.")
    # A table with one row for each token repeats a pair's value, which makes one bar.
    pair, _ = factorize_pairs(documents.take(rows), terms.codes.take(rows))
    first_rows = rows[pair.find_first_rows()]
    if not np.array_equal(values[first_rows][pair.values], values[rows], equal_nan=True):
        raise ValueError(
            f"A term has several values of {value!r} in one document. Name every column that "
            "identifies a document, or add the values up with count(..., wt=...)."
        )
    first_rows.sort()
    if n is None:
        n = int(np.bincount(documents.values[first_rows]).max()) if has_estimates else _DEFAULT_BARS
        if n > MAX_BARS:
            raise ValueError(
                f"A panel has {n:,} estimates, but the limit is {MAX_BARS} bars. "
                "Filter the rows first, or pass n= to draw the largest."
            )
    sort_keys = np.abs(values[first_rows]) if absolute else values[first_rows]
    if not is_finite[first_rows].all():
        sort_keys = np.where(is_finite[first_rows], sort_keys, -np.inf)
    selected_rows = first_rows[select_top_rows(documents.take(first_rows), sort_keys, n)]
    if has_estimates and "time" in term_labels:
        selected_rows.sort()
    else:
        order = np.argsort(-values[selected_rows].astype(np.float64), kind="stable")
        selected_rows = selected_rows[order]
    is_insignificant = _mark_insignificant_rows(frame, value)
    bounds = read_bounds(frame, value)
    panels = []
    for panel_index, title in enumerate(titles):
        rows = selected_rows[documents.values[selected_rows] == panel_index]
        labels = format_keys(keys.iloc[terms.codes.values[rows]] for keys in terms.uniques)
        panel_bounds = None if bounds is None else bounds[rows]
        panels.append(Bars(title, labels, values[rows], is_insignificant[rows], panel_bounds))
    return panels


def _mark_insignificant_rows(frame: pd.DataFrame, value: Hashable) -> Mask:
    """Return whether each row's `q` is 0.05 or more, or is missing for a difference."""
    if value == "difference" and "q" in frame.columns:
        return ~(read_numbers(frame, "q") < 0.05)
    if {"z", "p", "q"} <= {*frame.columns}:
        return read_numbers(frame, "q") >= 0.05
    return np.zeros(len(frame), bool)
