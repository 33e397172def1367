"""Colors, fonts and layout shared by the charts. This module imports matplotlib."""

import io
import math
import textwrap
import unicodedata
from typing import Any

import matplotlib as mpl
from matplotlib import colors, font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

# The colorblind-safe Okabe-Ito palette, without yellow.
COLORS = BLUE, RED, *_ = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#000000",
)
TEXT_COLOR, GREY, _GRID_COLOR = "#222222", "#555555", "#e2e2e2"
LINE_INCHES, LETTER_INCHES = 0.23, 0.08
CLIPPED_NOTE = "An arrowhead marks a range that continues beyond the axis."
_MARGIN_INCHES = 0.15
_MAX_TERM_LENGTH = 40
_FALLBACK_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Hiragino Sans", "Microsoft YaHei",
    "Malgun Gothic", "WenQuanYi Zen Hei", "Noto Sans Devanagari", "Noto Sans Thai", "Nirmala UI",
    "Segoe UI Emoji", "Noto Emoji", "Symbola", "Arial Unicode MS",
)  # fmt: skip


class Chart(Figure):
    """A figure that a notebook shows once, without pyplot's global list of figures."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=100)
        return image.getvalue()


def create_figure(size: tuple[float, float], title: str | None, *notes: str | None) -> Figure:
    """Return a figure with `size` inches for the axes, between `title` and `notes`."""
    width, line_length = size[0], (size[0] - 2 * _MARGIN_INCHES) / LETTER_INCHES
    title_lines = _wrap_text(title, line_length / 1.5)
    note_lines = [line for text in notes for line in _wrap_text(text, line_length * 1.15)]
    top_inches = len(title_lines) * 0.27 + 0.13 * bool(title_lines)
    bottom_inches = len(note_lines) * 0.16 + 0.1 * bool(note_lines)
    height = size[1] + top_inches + bottom_inches
    panel_rect = 0, bottom_inches / height, 1, size[1] / height
    layout = ConstrainedLayoutEngine(w_pad=_MARGIN_INCHES, h_pad=0.1, rect=panel_rect)
    figure = Chart(figsize=(width, height), dpi=150, layout=layout)
    left, style = _MARGIN_INCHES / width, get_text_style()
    if title_lines:
        top = 1 - _MARGIN_INCHES / height
        figure.text(left, top, "\n".join(title_lines), va="top", size=13, weight="bold", **style)
    if note_lines:
        figure.text(
            left, 0.1 / height, "\n".join(note_lines), va="bottom", size=8, **get_text_style(GREY)
        )
    return figure


def _wrap_text(text: str | None, max_width: float) -> list[str]:
    if not text:
        return []
    return textwrap.wrap(text, int(max_width * len(text) / estimate_text_width(text)))


def style_axes(axes: Axes, title: str, grid: Any) -> None:
    """Set the title of `axes`, hide its spines, and draw grid lines along the axis `grid`."""
    axes.set_title(title, loc="left", fontsize=10, fontweight="bold", **get_text_style())
    axes.tick_params(length=0, labelsize=8.5, labelcolor=GREY)
    axes.grid(axis=grid, color=_GRID_COLOR)
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)


def get_text_style(color: str = TEXT_COLOR) -> dict[str, Any]:
    """Return matplotlib text options that disable math parsing and add fallback fonts."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    fonts = [*mpl.rcParams["font.family"], *(f for f in _FALLBACK_FONTS if f in installed)]
    return {"parse_math": False, "usetex": False, "color": color, "fontfamily": fonts}


def darken_color(color: str) -> str:
    """Return `color` darkened enough for text on a white background."""
    red, green, blue = colors.to_rgb(color)
    return colors.to_hex((red * 0.72, green * 0.72, blue * 0.72))


def choose_column_count(panel_count: int, max_label_width: float = 0) -> int:
    """Return the number of subplot columns. `max_label_width` is in characters."""
    if panel_count <= 12:
        max_columns = 2 if max_label_width > 25 else 3
    else:
        max_columns = 4 if panel_count <= 24 else 5
    return math.ceil(panel_count / math.ceil(panel_count / max_columns))


def estimate_text_width(text: str) -> float:
    """Return an upper estimate of the width of `text`, in average characters."""

    def get_character_width(character: str) -> float:
        if character in "MWmw@%" or unicodedata.east_asian_width(character) in "WF":
            return 1.7
        return 1.3 if character.isupper() else 1 if character.isascii() else 1.15

    return sum(map(get_character_width, text))


def truncate_term(term: str) -> str:
    """Return `term`, with an ellipsis for its middle if it exceeds `_MAX_TERM_LENGTH`."""
    return term if len(term) <= _MAX_TERM_LENGTH else f"{term[:28]}\u2026{term[-11:]}"


def wrap_title(title: str, max_width: float) -> str:
    """Return `title` wrapped to at most three lines of `max_width` characters."""
    line_length = int(max_width * len(title) / estimate_text_width(title)) if title else 1
    lines = textwrap.wrap(title, line_length)
    # File names often differ only at the end, so that is kept.
    return "\n".join(
        lines if len(lines) <= 3 else [*lines[:2], f"\u2026{title[1 - line_length :]}"]
    )
