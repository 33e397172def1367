"""Drawing for `plot_top_terms`."""

import math

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from tidytf._plotting import style
from tidytf._plotting.bars import Bars
from tidytf._plotting.intervals import compute_limits, mark_typical_intervals
from tidytf._plotting.labels import Captions
from tidytf._utils.typing import Floats

_BARS_INCHES, _TITLE_WIDTH = 2.5, 29
_MIN_PANEL_INCHES = 1.4  # the height for a few bars


def draw_bar_panels(
    panels: list[Bars], captions: Captions, ncols: int | None, share_x: bool
) -> Figure:
    """Return a figure with one bar chart per panel, sized to fit the labels."""
    width_factor = 1.8 if ncols == 1 or len(panels) == 1 else 1
    panels = [
        panel._replace(
            title=style.wrap_title(panel.title, _TITLE_WIDTH * width_factor),
            terms=[*map(style.truncate_term, panel.terms)],
        )
        for panel in panels
    ]
    terms = [term for panel in panels for term in panel.terms]
    max_label_width = max(map(style.estimate_text_width, terms))
    ncols = min(ncols or style.choose_column_count(len(panels), max_label_width), len(panels))
    nrows = math.ceil(len(panels) / ncols)
    bar_count = max(len(panel.terms) for panel in panels)
    title_lines = max(len(panel.title.splitlines()) for panel in panels)
    bars_height = max(bar_count * style.LINE_INCHES, _MIN_PANEL_INCHES / min(nrows, 2))
    size = (
        ncols * (_BARS_INCHES * width_factor + max_label_width * style.LETTER_INCHES + 0.6),
        nrows * (bars_height + title_lines * style.LINE_INCHES + 0.8),
    )
    if share_x:
        limits = [_compute_x_limits(panels)] * len(panels)
    else:
        limits = [_compute_x_limits([panel]) for panel in panels]
    note = _format_note(panels, limits)
    figure = style.create_figure(size, captions.title, note, captions.source)
    for index, panel in enumerate(panels):
        shared_axes = figure.axes[0] if share_x and index else None
        axes = figure.add_subplot(nrows, ncols, index + 1, sharex=shared_axes)
        axes.set_xlim(limits[index])
        _draw_panel(axes, panel, bar_count)
        axes.xaxis.set_major_formatter(lambda tick, _: captions.format_tick(tick))
        if index + ncols >= len(panels):  # no panel is below it
            axes.set_xlabel(captions.axis, fontsize=9, **style.get_text_style())
    return figure


def _compute_x_limits(panels: list[Bars]) -> tuple[float, float]:
    """Return limits that include every bar of `panels`, and every interval of typical width."""
    values = np.concatenate([panel.values for panel in panels])
    bounds = np.concatenate(
        [np.empty((0, 2)), *(panel.bounds for panel in panels if panel.bounds is not None)]
    )
    required = np.append(values, bounds[mark_typical_intervals(bounds)])
    minimum, maximum = compute_limits(required, bounds)
    if minimum == maximum:
        return 0, 1
    margin = (maximum - minimum) / 20
    return minimum - margin * (minimum < 0), maximum + margin * (maximum > 0)


def _format_note(panels: list[Bars], limits: list[tuple[float, float]]) -> str:
    """Return a sentence for each kind of mark in `panels`."""
    bounds = [panel.bounds for panel in panels if panel.bounds is not None]
    is_clipped = any(
        ((panel.bounds < minimum) | (panel.bounds > maximum)).any()
        for panel, (minimum, maximum) in zip(panels, limits, strict=True)
        if panel.bounds is not None
    )
    notes = {
        "Whiskers are confidence intervals.": any(np.isfinite(item).any() for item in bounds),
        style.CLIPPED_NOTE: is_clipped,
        "A hollow bar could be chance.": any(
            (panel.is_insignificant & ~np.isnan(panel.values)).any() for panel in panels
        ),
        "A row marked \u201cno estimate\u201d or \u201cno interval\u201d has too little data.": any(
            np.isnan(item).any() for item in bounds
        ),
    }
    return " ".join(note for note, applies in notes.items() if applies)


def _draw_panel(axes: Axes, panel: Bars, bar_count: int) -> None:
    title, terms, values, is_insignificant, bounds = panel
    style.style_axes(axes, title, grid="x")
    colors = [style.RED if value < 0 else style.BLUE for value in values]
    opacity = 1 if bounds is None else 0.55  # whiskers need contrast with the fill
    fills = [
        to_rgba(color, 0 if is_hollow else opacity)
        for color, is_hollow in zip(colors, is_insignificant, strict=True)
    ]
    axes.barh(range(len(terms)), values, height=0.72, color=fills or None, edgecolor=colors or None)
    if axes.get_xlim()[0] < 0:
        axes.axvline(0, color=style.GREY, linewidth=0.8)
    if bounds is not None:
        _draw_whiskers(axes, bounds)
    _label_missing_values(axes, panel)
    axes.set_yticks(range(len(terms)), terms, fontsize=9.5, **style.get_text_style())
    padding = 0.9 if bar_count == 1 else 0.6
    axes.set_ylim(bar_count - 1 + padding, -padding)
    has_long_ticks = not (np.abs(values) >= 0.1).any()
    bin_count = 3 if has_long_ticks else 4
    if bounds is not None and axes.get_xlim()[0] < 0:  # ticks on both sides of zero
        bin_count += 2
    axes.xaxis.set_major_locator(
        ticker.MaxNLocator(bin_count, integer=values.dtype.kind == "i", steps=[1, 2, 5, 10])
    )


def _draw_whiskers(axes: Axes, bounds: Floats) -> None:
    """Draw each row of `bounds`, with an arrowhead at an end that is outside the axis."""
    positions = np.arange(len(bounds))
    clipped = np.clip(bounds, *axes.get_xlim())
    axes.hlines(positions, clipped[:, 0], clipped[:, 1], color=style.TEXT_COLOR, linewidth=1.2)
    for ends, drawn_ends, arrowhead in zip(bounds.T, clipped.T, "<>", strict=True):
        for marker, mask in (("|", ends == drawn_ends), (arrowhead, abs(ends) > abs(drawn_ends))):
            if mask.any():
                points = drawn_ends[mask], positions[mask]
                axes.plot(*points, marker, color=style.TEXT_COLOR, ms=6, clip_on=False)


def _label_missing_values(axes: Axes, panel: Bars) -> None:
    """Write "no estimate" or "no interval" in each such row, on the longer side of zero."""
    minimum, maximum = axes.get_xlim()
    offset, alignment = (5, "left") if maximum >= -minimum else (-5, "right")
    is_missing = np.isnan(panel.values if panel.bounds is None else panel.bounds[:, 0])
    for index in np.flatnonzero(is_missing).tolist():
        axes.annotate(
            "no estimate" if np.isnan(panel.values[index]) else "no interval",
            (0, index), (offset, 0), textcoords="offset points", ha=alignment, va="center",
            fontsize=8.5, style="italic", **style.get_text_style(),
        )  # fmt: skip
