"""Default columns and axis labels for the tables of `estimate_mean` and `compare_means`."""

from collections.abc import Hashable

import pandas as pd

from tidytf._pandas import columns
from tidytf._plotting.intervals import find_bounded_column, read_numbers
from tidytf._plotting.labels import Captions, format_label
from tidytf._utils.typing import Labels


def is_estimate_table(frame: pd.DataFrame) -> bool:
    """Return whether `frame` has the columns of `estimate_mean` or `compare_means`."""
    return {"variable", "estimate", "lower", "upper"} <= {*frame.columns}


def get_default_value(frame: pd.DataFrame) -> str:
    """Return the column to draw from a table of estimates."""
    return "difference" if "difference" in frame.columns else "estimate"


def choose_layout(
    frame: pd.DataFrame, term: Hashable, panels: Labels | None, time: Hashable = None
) -> tuple[list[Hashable], Labels | None]:
    """Return the columns that identify a bar or line, and those that identify a panel.

    The group columns are those before `variable`. The caller's `term` and `panels` are kept.
    """
    labels = columns.get_labels(frame)
    panel_labels = columns.to_labels(panels)
    used_labels = [term, time, *panel_labels]
    groups = [label for label in labels[: labels.index("variable")] if label not in used_labels]
    has_variables = "variable" not in used_labels and frame["variable"].nunique() > 1
    if term is not None:
        if panels is not None:
            return [term], panels
        if not frame.duplicated([label for label in (term, time) if label in frame] or None).any():
            return [term], None
        return [term], [*groups, *(["variable"] if has_variables else [])] or None
    if has_variables or not groups:
        return ["variable"], [*panel_labels, *groups] or None
    return groups, panels


def create_captions(
    frame: pd.DataFrame, title: str | None, source: str | None, value: Hashable
) -> Captions:
    """Return the captions for `value`. An axis of estimates names their variable, if only one."""
    captions = Captions.from_arguments(title, source, value)
    if not is_estimate_table(frame) or value not in ("estimate", "difference"):
        return captions
    variables = frame["variable"].unique()
    name = format_label(variables[0]) if len(variables) == 1 else "estimate"
    has_bounds = find_bounded_column(frame) == "estimate"
    mean_labels = ["estimate", "other_estimate", *(["lower", "upper"] if has_bounds else [])]
    means = [read_numbers(frame, label) for label in mean_labels if label in frame.columns]
    is_proportion = not any(((values < 0) | (values > 1)).any() for values in means)
    if value == "estimate":
        return captions._replace(axis=name, percent_suffix="%" if is_proportion else None)
    axis = (
        f"{name}: difference from the rest" if len(variables) == 1 else "difference from the rest"
    )
    if is_proportion:
        return captions._replace(axis=f"{axis}\n(percentage points)", percent_suffix="")
    return captions._replace(axis=axis)
