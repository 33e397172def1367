"""Drawing for `plot_trends`."""

import math
from typing import NamedTuple

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tidytf._plotting import style
from tidytf._plotting.intervals import compute_limits, mark_typical_intervals
from tidytf._plotting.labels import Captions, format_number
from tidytf._utils.typing import Array, Floats, Mask

_NO_ESTIMATE_SUFFIX = " (no estimate)"
_LABEL_INCHES = 0.18  # vertical spacing of the end labels
_MAX_MARKED_POINTS = 30  # longer lines have markers only at isolated points


class Lines(NamedTuple):
    """Line chart data. `values` has the shape (panels, terms, times), and NaN where missing."""

    titles: list[str]
    terms: list[str]
    times: Array | list[str]
    values: Floats
    is_uncertain: Mask
    """Whether each value is based on few words."""
    bounds: Floats | None
    """The lower and upper bound of each value, on a fourth axis."""
    has_line: Mask
    """Whether each panel has a label for each term."""


def draw_line_panels(lines: Lines, captions: Captions, *, is_rate: bool) -> Figure:
    """Return a figure with one line chart per title, all with the same y scale."""
    lines = lines._replace(terms=[*map(style.truncate_term, lines.terms)])
    is_empty = lines.has_line & np.isnan(lines.values).all(axis=2)
    max_label_width = max(
        style.estimate_text_width(term + _NO_ESTIMATE_SUFFIX * bool(has_empty_line))
        for term, has_empty_line in zip(lines.terms, is_empty.any(axis=0), strict=True)
    )
    panel_count = len(lines.titles)
    ncols = style.choose_column_count(panel_count, max_label_width + 15)
    nrows = math.ceil(panel_count / ncols)
    width, height = (5.8, 3.4) if panel_count == 1 else (3.0, 1.9)
    height = max(height, _LABEL_INCHES * (len(lines.terms) + 1))
    titles = [style.wrap_title(title, width / style.LETTER_INCHES / 1.1) for title in lines.titles]
    title_height = max(len(title.splitlines()) for title in titles) * style.LINE_INCHES
    size = (
        ncols * (width + max_label_width * style.LETTER_INCHES * 1.15 + 1),
        nrows * (height + title_height + 0.6),
    )
    minimum, maximum = _compute_y_limits(lines)
    span = maximum - minimum or 1
    limits = minimum - span / 40, minimum + span * 1.06
    note = _format_note(lines, limits)
    figure = style.create_figure(size, captions.title, note, captions.source)
    rate_scale = 10 ** max(2, math.ceil(-math.log10(span))) if is_rate and span < 1 else 1
    for index, title in enumerate(titles):
        axes = figure.add_subplot(nrows, ncols, index + 1)
        style.style_axes(axes, title, grid="y")
        axes.set_ylim(limits)
        axes.yaxis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(lambda tick, _: captions.format_tick(tick * rate_scale))
        if index % ncols == 0:
            name = f"uses per {rate_scale:,} words" if rate_scale > 1 else captions.axis
            axes.set_ylabel(name, fontsize=9, **style.get_text_style())
        times = _set_time_axis(axes, lines.times, tick_count=int(width * 1.4))
        if lines.bounds is not None:
            if minimum < 0:
                axes.axhline(0, color=style.GREY, linewidth=0.8)
            _draw_intervals(axes, times, lines.values[index], lines.bounds[index], captions)
        _draw_lines(axes, times, lines, index, _LABEL_INCHES / height)
    return figure


def _compute_y_limits(lines: Lines) -> tuple[float, float]:
    """Return a range that includes each line's intervals of typical width.

    A line with no interval is included whole.
    """
    if lines.bounds is None:
        return compute_limits(lines.values, lines.values)
    required = []
    for index in np.ndindex(lines.has_line.shape):
        bounds = lines.bounds[index]
        is_typical = mark_typical_intervals(bounds)
        required.append(bounds[is_typical].ravel() if is_typical.any() else lines.values[index])
    return compute_limits(np.concatenate(required), np.append(lines.values, lines.bounds))


def _format_note(lines: Lines, limits: tuple[float, float]) -> str:
    """Return a sentence for each kind of mark in `lines`."""
    notes = {"A hollow point is uncertain: its period has few words.": lines.is_uncertain.any()}
    if lines.bounds is not None:
        is_missing, has_interval = np.isnan(lines.values), ~np.isnan(lines.bounds[..., 0])
        numbers = np.append(lines.values, lines.bounds)
        notes |= {
            "Bands and whiskers are confidence intervals.": has_interval.any(),
            style.CLIPPED_NOTE: ((numbers < limits[0]) | (numbers > limits[1])).any(),
            "A cross has too little data for an interval.": (~is_missing & ~has_interval).any(),
            "A gap has no estimate.": is_missing[lines.has_line].any(),
        }
    return " ".join(note for note, applies in notes.items() if applies)


def _mark_isolated_points(is_present: Mask) -> Mask:
    """Return whether each point is present while its neighbors are not."""
    has_neighbor: Mask = np.append(is_present[1:], False) | np.append(False, is_present[:-1])
    return is_present & ~has_neighbor


def _draw_intervals(
    axes: Axes, times: Floats, values: Floats, bounds: Floats, captions: Captions
) -> None:
    """Draw a band for each row of `values`, and a whisker where an interval has no neighbor.

    A value with no interval gets a cross. A value outside the axis is written at its edge.
    """
    bottom, top = axes.get_ylim()
    for index, (line_values, line_bounds) in enumerate(zip(values, bounds, strict=True)):
        color = style.COLORS[index % len(style.COLORS)]
        # Far enough outside the axis to keep the band's slope, and finite.
        lower, upper = np.clip(line_bounds, 100 * bottom - 99 * top, 100 * top - 99 * bottom).T
        has_interval = ~np.isnan(lower)
        axes.fill_between(times, lower, upper, color=color, alpha=0.18, linewidth=0)
        is_isolated = _mark_isolated_points(has_interval)
        if is_isolated.any():
            axes.vlines(times[is_isolated], lower[is_isolated], upper[is_isolated], color=color)
        edge_values = np.clip(line_values, bottom, top)
        markers = [
            ("_", lower, is_isolated & (lower >= bottom)),
            ("_", upper, is_isolated & (upper <= top)),
            ("x", edge_values, ~has_interval & ~np.isnan(line_values)),
            ("v", np.full(len(times), bottom), np.fmin(lower, line_values) < bottom),
            ("^", np.full(len(times), top), np.fmax(upper, line_values) > top),
        ]
        for marker, heights, mask in markers:
            if mask.any():
                size = 9 if marker in "x_" else 6
                axes.plot(times[mask], heights[mask], marker, color=color, ms=size, clip_on=False)
        for point in np.flatnonzero((line_values < bottom) | (line_values > top)):
            axes.annotate(
                captions.format_tick(float(f"{line_values[point]:.2g}")),
                (times[point], edge_values[point]), (7, 0), textcoords="offset points",
                va="bottom" if line_values[point] < bottom else "top", fontsize=8.5,
                annotation_clip=False, **style.get_text_style(style.darken_color(color)),
            )  # fmt: skip


def _set_time_axis(axes: Axes, times: Array | list[str], tick_count: int) -> Floats:
    """Configure the x axis, and return the x coordinate of each of `times`."""
    if isinstance(times, list):
        positions = np.arange(len(times), dtype=np.float64)
        step = math.ceil(
            len(times) * max(*map(style.estimate_text_width, times), 5) / (7 * tick_count)
        )
        labels = [style.truncate_term(label) for label in times[::step]]
        axes.set_xticks(positions[::step], labels, **style.get_text_style(style.GREY))
    elif times.dtype.kind == "M":
        positions = dates.date2num(times)  # type: ignore[no-untyped-call]
        locator = dates.AutoDateLocator(minticks=2, maxticks=tick_count + 2)  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    else:
        positions, are_integers = times, bool((times % 1 == 0).all())
        axes.xaxis.set_major_locator(
            ticker.MaxNLocator(tick_count, integer=are_integers, steps=[1, 2, 5, 10])
        )
        axes.xaxis.set_major_formatter(lambda tick, _: format_number(tick).replace(",", ""))
    margin = (positions[-1] - positions[0]) / 50 or 1
    axes.set_xlim(positions[0] - margin, positions[-1] + margin)
    return positions


def _draw_lines(
    axes: Axes, times: Floats, lines: Lines, panel_index: int, min_spacing: float
) -> None:
    """Draw one panel's lines, with end labels `min_spacing` apart in axes coordinates."""
    bottom, top = axes.get_ylim()
    ends: list[tuple[float, float | None, str, str]] = []
    for index in np.flatnonzero(lines.has_line[panel_index]).tolist():
        term, line_values = lines.terms[index], lines.values[panel_index, index]
        uncertain = lines.is_uncertain[panel_index, index]
        color = style.COLORS[index % len(style.COLORS)]
        is_present = ~np.isnan(line_values)
        if not is_present.any():
            ends.append((bottom, None, term + _NO_ESTIMATE_SUFFIX, color))
            continue
        dashes = "-" if index < len(style.COLORS) else "--"
        if uncertain.any():
            hollow = {"marker": "o", "ms": 4.5, "mfc": "white", "markevery": uncertain.tolist()}
            axes.plot(times, line_values, ":", color=color, lw=1, **hollow)
        if (is_reliable := is_present & ~uncertain).any():
            is_isolated = _mark_isolated_points(is_reliable)
            marked = (is_reliable if len(times) <= _MAX_MARKED_POINTS else is_isolated).tolist()
            solid = np.where(is_reliable, line_values, np.nan)
            axes.plot(
                times, solid, dashes, color=color, lw=1.8, marker="o", ms=3.5, markevery=marked
            )
        last_value = np.clip(line_values[is_present][-1], bottom, top)
        ends.append((last_value, times[is_present][-1], term, color))
    ends.sort(key=lambda end: end[0])
    heights = _spread_labels(
        np.array([(end[0] - bottom) / (top - bottom) for end in ends]), min_spacing
    )
    for (value, time, term, color), height in zip(ends, heights, strict=True):
        leader = {"arrowstyle": "-", "color": color, "lw": 0.8, "ls": ":", "relpos": (0, 0.5)}
        axes.annotate(
            term, (times[-1] if time is None else time, value), (1.04, height),
            textcoords="axes fraction", arrowprops=None if time is None else leader,
            va="center", fontsize=9.5, annotation_clip=False, weight="bold",
            **style.get_text_style(style.darken_color(color)),
        )  # fmt: skip


def _spread_labels(heights: Floats, min_spacing: float) -> Floats:
    """Return the nearest positions in [0, 1] that are `min_spacing` apart.

    `heights` must be ascending. This is an isotonic regression.
    """
    from scipy.optimize import isotonic_regression

    offsets = np.arange(len(heights)) * min_spacing
    if len(heights) == 0:
        return heights
    spaced: Floats = (
        np.clip(isotonic_regression(heights - offsets).x, min_spacing / 2, 1 - offsets[-1])
        + offsets
    )
    return spaced
