"""`plot_trends`."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tidytf._pandas import columns, factorize
from tidytf._pandas.periods import encode_times
from tidytf._pandas.time_parsing import has_text, parse_times
from tidytf._pandas.type_compatibility import classify_value
from tidytf._plotting import estimates
from tidytf._plotting.intervals import read_bounds
from tidytf._plotting.labels import format_keys, format_label, read_panels
from tidytf._utils.optional_dependencies import import_optional
from tidytf._utils.typing import Array, Label, Labels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_LINES = 14
_MIN_RELIABLE_WORDS = 100


def plot_trends(
    frame: pd.DataFrame,
    time: Label = "time",
    term: Label = None,
    value: Label = None,
    *,
    by: Labels | None = None,
    title: str | None = None,
    source: str | None = None,
) -> "Figure":  # noqa: UP037 (help() would evaluate it)
    """Draw each term as a line through time, labelled at its end. Needs the "plot" extra.

    A missing value leaves a gap. If the table has `total`, a period with under 100 words, or under
    a tenth of the usual number, is drawn as uncertain.

    A table from `estimate_mean` needs no column named. `lower` and `upper` are drawn as a band
    around the `difference`, `estimate` or `share` that they belong to.

    Parameters
    ----------
    frame : DataFrame
    time : label
        The column of dates, numbers or an ordered categorical. Text must be all numbers, or all
        ISO 8601 dates or periods.
    term : label, optional
        One line for each, up to 14: by default "term", or the estimates' groups or variables.
    value : label, optional
        The column to draw: by default "rate", which is shown as uses per so many words, or the
        estimate or difference.
    by : label or list, optional
        One panel for each, all on one scale.
    {figure}

    See Also
    --------
    term_trends : Makes the table.
    count_matches : Makes one for phrases and topics.

    Examples
    --------
    >>> words = pd.DataFrame({"year": [2020, 2021], "word": ["tax", "bus"]})
    >>> trends = words.tidytf.term_trends("word", "year", terms=["tax", "bus"])
    >>> trends.tidytf.plot_trends(title="Tax gave way to buses").savefig("a.png")
    """
    has_estimates = estimates.is_estimate_table(frame)
    if value is None:
        value = estimates.get_default_value(frame) if has_estimates else "rate"
    term_labels: list[Hashable] = ["term" if term is None else term]
    if has_estimates:
        term_labels, by = estimates.choose_layout(frame, term, by, time)
    times = encode_times(columns.get_column(frame, time, "time"))
    times = times.select_codes(np.flatnonzero(times.codes.mark_used() & ~times.is_missing()))
    term_columns = [columns.get_column(frame, label, "term") for label in term_labels]
    terms = factorize.encode_columns(term_columns, len(frame))
    terms = terms.select_codes(terms.get_display_order())
    values = columns.to_numbers(columns.get_column(frame, value, "value"), "value")
    panels, titles = read_panels(frame, by, "by")
    if terms.codes.size > MAX_LINES:
        names = ", ".join(map(repr, term_labels))
        raise ValueError(
            f"term={names} has {terms.codes.size:,} values, but the limit is {MAX_LINES} lines. "
            "Filter the rows first, or group the terms under labels with a dict."
        )
    rows = np.flatnonzero((times.codes.values >= 0) & np.isfinite(values))
    if len(rows) == 0:
        raise ValueError(f"There is nothing to draw: no row has both a time and a {value!r}.")
    grid = np.full((len(titles), terms.codes.size, times.codes.size), np.nan)
    indices = panels.values[rows], terms.codes.values[rows], times.codes.values[rows]
    grid[indices] = values[rows]
    if np.count_nonzero(~np.isnan(grid)) < len(rows):
        raise ValueError(
            f"A term has several values of {value!r} at one time. Name the groups with by=."
        )
    is_uncertain = np.zeros(grid.shape, bool)
    if "total" in frame.columns and value in ("rate", "share"):
        word_counts = columns.to_numbers(columns.get_column(frame, "total", "total"), "total")[rows]
        is_uncertain[indices] = word_counts < max(_MIN_RELIABLE_WORDS, np.median(word_counts) / 10)
    bounds = None
    if (row_bounds := read_bounds(frame, value)) is not None:
        bounds = np.full((*grid.shape, 2), np.nan)
        bounds[indices] = row_bounds[rows]
    has_line = ~np.isnan(grid).all(axis=2)
    if has_estimates:  # a line with no estimate keeps its label
        has_line[panels.values, terms.codes.values] = True
    captions = estimates.create_captions(frame, title, source, value)
    import_optional("matplotlib", extra="plot")
    from tidytf._plotting.line_panels import Lines, draw_line_panels

    positions = _get_axis_positions(times.uniques[0])
    labels = format_keys(terms.uniques)
    lines = Lines(titles, labels, positions, grid, is_uncertain, bounds, has_line)
    return draw_line_panels(lines, captions, is_rate=value == "rate")


def _get_axis_positions(times: pd.Series) -> Array | list[str]:
    """Return `times` as numbers or datetimes, or else as labels for evenly spaced ticks."""
    is_ordered = isinstance(times.dtype, pd.CategoricalDtype) and times.cat.ordered
    if has_text(times) and not is_ordered:
        times = parse_times(times)
    values = times.tolist()
    value_types = set(map(classify_value, values))
    if value_types == {"numbers"}:
        return np.array(values, np.float64)
    if value_types == {"periods"}:
        values = [period.start_time for period in values]
    elif not value_types <= {"dates", "times", "times with a zone"}:
        return [*map(format_label, values)]
    return np.array([pd.Timestamp(value).tz_localize(None).asm8 for value in values], "M8[us]")
