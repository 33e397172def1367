"""Layout and drawing for `plot_network`. Coordinates are in inches, like the label sizes."""

import math
from collections.abc import Hashable

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from tidytf._plotting import style
from tidytf._plotting.labels import Captions, format_number
from tidytf._utils.typing import Floats

Links = dict[tuple[Hashable, Hashable], float]
"""The value of each pair, strongest first."""

_FONT_SIZE = 9.5
_LINK_INCHES = 0.85
_LABEL_PADDING = np.array([0.2, 0.2])  # horizontal and vertical, in inches
_MAX_ITERATIONS = 500
_MIN_LINE_WIDTH, _MAX_LINE_WIDTH = 0.8, 3.6
_LEGEND_INCHES = 0.4


def draw_network(
    links: Links, labels: dict[Hashable, str], captions: Captions, *, directed: bool
) -> Figure:
    """Return a figure with `labels` as nodes, and line widths linear in the values of `links`."""
    node_ids = {item: node_id for node_id, item in enumerate(labels)}
    texts, text_style = [*map(style.truncate_term, labels.values())], style.get_text_style()
    measuring_figure = style.Chart(dpi=72)
    boxes = [
        measuring_figure.text(0, 0, t, size=_FONT_SIZE, **text_style).get_window_extent()
        for t in texts
    ]
    sizes = np.array([(box.width / 72 + 0.08, 0.2) for box in boxes])
    pairs = [(node_ids[first], node_ids[second]) for first, second in links]
    positions, (total_width, total_height) = _pack_components(nx.Graph(pairs), sizes)

    figure = style.create_figure(
        (total_width + 0.3, total_height + 0.2 + _LEGEND_INCHES), captions.title, captions.source
    )
    axes = figure.add_subplot(xlim=(0, total_width), ylim=(total_height + _LEGEND_INCHES, 0))
    axes.set_axis_off()
    values = np.array(list(links.values()))
    strengths = (
        (values - values[-1]) / (values[0] - values[-1]) if np.ptp(values) else values * 0 + 0.3
    )
    widths = _MIN_LINE_WIDTH + (_MAX_LINE_WIDTH - _MIN_LINE_WIDTH) * strengths
    for (first, second), width, value in zip(pairs, widths, values, strict=True):
        vector = positions[second] - positions[first]
        start = positions[first] + _clip_to_box(vector, sizes[first])
        end = positions[second] - _clip_to_box(vector, sizes[second])
        line = FancyArrowPatch(
            start, end, arrowstyle="-|>" if directed else "-", mutation_scale=9, shrinkA=0,
            shrinkB=0, color=style.RED if value < 0 else style.BLUE, alpha=0.6, linewidth=width,
        )  # fmt: skip
        axes.add_patch(line)
    label_box = {
        "boxstyle": "round,pad=0.15",
        "facecolor": "white",
        "edgecolor": "none",
        "alpha": 0.9,
    }
    for text, (x, y) in zip(texts, positions, strict=True):
        axes.text(
            x, y, text, ha="center", va="center", size=_FONT_SIZE, bbox=label_box, **text_style
        )
    if captions.axis:
        legend_indices = [-1, 0] if np.ptp(values) else [0]
        _add_legend(axes, captions.axis, values[legend_indices], widths[legend_indices])
    return figure


def _add_legend(axes: Axes, name: str, values: Floats, widths: Floats) -> None:
    colors = [style.RED if value < 0 else style.BLUE for value in values]
    lines = [
        Line2D([], [], lw=lw, color=c, alpha=0.6) for lw, c in zip(widths, colors, strict=True)
    ]
    rounded = [
        value if abs(value) >= 100 and value % 1 == 0 else float(f"{value:.3g}") for value in values
    ]
    labels = [f"{name} {format_number(value)}" for value in rounded]
    legend = axes.legend(
        lines, labels, loc="lower left", ncols=2, frameon=False, fontsize=8.5, borderaxespad=0
    )
    for text in legend.get_texts():
        text.update(style.get_text_style(style.GREY))


def _clip_to_box(vector: Floats, size: Floats) -> Floats:
    """Return `vector`, scaled to end at the edge of a box of `size` centered on the origin."""
    clipped: Floats = vector / np.max(np.abs(vector) / (size / 2))
    return clipped


def _pack_components(graph: nx.Graph[int], sizes: Floats) -> tuple[Floats, tuple[float, float]]:
    """Return the node positions and the total size, packing the components largest first."""
    positions, components = np.zeros_like(sizes), []
    for nodes in map(sorted, nx.connected_components(graph)):
        component_positions = _remove_overlaps(
            _compute_component_layout(graph.subgraph(nodes), nodes), sizes[nodes]
        )
        positions[nodes] = component_positions - (component_positions - sizes[nodes] / 2).min(
            axis=0
        )
        components.append(
            (nodes, (positions[nodes] + sizes[nodes] / 2).max(axis=0) + 1.5 * _LABEL_PADDING)
        )
    area = sum(float(size.prod()) for _, size in components)
    total_width = max(math.sqrt(1.6 * area), 4.5, *(size[0] for _, size in components))
    # Skyline packing: position each component where the occupied height is smallest.
    step = 0.1
    skyline = np.zeros(math.ceil(total_width / step) + 1)
    for nodes, (width, height) in sorted(components, key=lambda component: -component[1].prod()):
        columns = math.ceil(width / step)
        tops = np.lib.stride_tricks.sliding_window_view(skyline, columns).max(axis=1)
        left = int(tops.argmin())
        positions[nodes] += left * step, tops[left]
        skyline[left : left + columns] = tops[left] + height
    return positions, (total_width, float(skyline.max()))


def _compute_component_layout(graph: nx.Graph[int], nodes: list[int]) -> Floats:
    """Return a Kamada-Kawai layout of one component, with its principal axis horizontal."""
    start = nx.spring_layout(nx.Graph(sorted(graph.edges)), seed=0)
    layout = nx.kamada_kawai_layout(nx.Graph(sorted(graph.edges)), pos=start)
    lengths = [np.linalg.norm(layout[first] - layout[second]) for first, second in graph.edges]
    positions = np.array([layout[node] for node in nodes]) * _LINK_INCHES / np.mean(lengths)
    positions -= positions.mean(axis=0)
    rotated: Floats = positions @ np.linalg.svd(positions, full_matrices=False)[2].T
    return rotated * (1 if rotated[0, 0] <= 0 else -1)


def _remove_overlaps(positions: Floats, sizes: Floats) -> Floats:
    """Return `positions` after iterative repulsion between overlapping boxes of `sizes`."""
    min_distances = (sizes[:, None] + sizes) / 2 + _LABEL_PADDING
    for _ in range(_MAX_ITERATIONS):
        offsets = positions[:, None] - positions
        overlaps = 1 - (np.abs(offsets) / min_distances).max(axis=2)
        np.fill_diagonal(overlaps, 0)
        if overlaps.max() <= 0.02:
            break
        # Separate coincident nodes by their indices.
        offsets[..., 1] += 1e-6 * np.subtract.outer(range(len(positions)), range(len(positions)))
        directions = offsets / np.maximum(np.linalg.norm(offsets, axis=2, keepdims=True), 1e-9)
        positions = positions + 0.15 * (directions * np.maximum(overlaps, 0)[..., None]).sum(axis=1)
        positions *= 1.001  # expand the layout, so that dense clusters can separate
    return positions
