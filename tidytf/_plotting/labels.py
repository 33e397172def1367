"""Formatting of users' values as matplotlib labels."""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import pandas as pd
import regex

from tidytf._kernels.grouping import Codes
from tidytf._pandas import columns, factorize
from tidytf._pandas.type_compatibility import format_key
from tidytf._utils.typing import Labels
from tidytf._utils.validation import check_string

MAX_PANELS = 36
_AXIS_LABELS: dict[Hashable, str] = {
    "tf_idf": "tf-idf",
    "bm25": "BM25",
    "log_odds_weighted": "weighted log odds",
    "z": "keyness (z)",
    "log_ratio": "log ratio",
    "n": "count",
    "share": "share of texts",
}

# One of these characters would make an SVG file invalid XML.
_INVALID_XML_CHARACTERS = r"[\p{Cc}\p{Cs}\ufffe\uffff]"


def format_label(value: Any) -> str:
    """Return `value` as one line of text that is valid in XML."""
    return regex.sub(_INVALID_XML_CHARACTERS, "\ufffd", " ".join(format_key(value).split()))


def format_number(value: float) -> str:
    """Return `value` with thousands separators and without trailing zeros."""
    return f"{value + 0:,.10f}".rstrip("0").rstrip(".").replace("-", "\u2212")


class Captions(NamedTuple):
    """The title, source line and value-axis label of a chart."""

    title: str | None
    source: str | None
    axis: str
    percent_suffix: str | None = None
    """If not None, tick labels are multiplied by 100 and end with this."""

    def format_tick(self, value: float) -> str:
        """Return the tick label for `value`, as a percentage on an axis of proportions."""
        if self.percent_suffix is None:
            return format_number(value)
        return format_number(value * 100) + self.percent_suffix

    @classmethod
    def from_arguments(cls, title: str | None, source: str | None, value: Hashable) -> Captions:
        """Validate `title` and `source`, and derive the axis label from the column `value`."""
        for argument, text in {"title": title, "source": source}.items():
            if text is not None:
                check_string(argument, text, allow_empty=True)
        axis = _AXIS_LABELS.get(value, format_label(value))
        suffix = "%" if value == "share" else None
        return cls(title and format_label(title), source and format_label(source), axis, suffix)


def read_panels(
    frame: pd.DataFrame, labels: Labels | None, argument: str
) -> tuple[Codes, list[str]]:
    """Return each row's panel code, and the panel titles.

    Panels are in order of first appearance, or of the categories.
    """
    panel_keys = factorize.encode_columns(columns.get_columns(frame, labels, argument), len(frame))
    panel_keys = panel_keys.select_codes(panel_keys.get_display_order())
    if panel_keys.codes.size > MAX_PANELS:
        raise ValueError(
            f"{argument}={labels!r} has {panel_keys.codes.size:,} values, but a chart has at most "
            f"{MAX_PANELS} panels. Filter the rows first, as in frame[frame[column].isin([...])], "
            "or use a coarser column."
        )
    return panel_keys.codes, format_keys(panel_keys.uniques) or [""]


def format_keys(keys: Iterable[pd.Series]) -> list[str]:
    """Return one label for each row of the columns `keys`."""
    return [", ".join(map(format_label, values)) for values in zip(*keys, strict=True)]
