"""`estimate_mean` and `compare_means`. The statistics are in `_kernels/inference`."""

import numpy as np
import pandas as pd

from tidytf._arrow import buffers
from tidytf._kernels.inference import estimate_means, estimate_true_means
from tidytf._pandas import columns, construction
from tidytf._pandas.factorize import Keys
from tidytf._utils.typing import Array, Label, Labels
from tidytf._verbs._common.group_periods import encode_group_periods
from tidytf._verbs._common.samples import (
    Design,
    compare_samples,
    get_error_rate,
    is_binary,
    read_truth,
    read_values,
)

_ESTIMATE_COLUMNS = ["variable", "estimate", "lower", "upper"]


def estimate_mean(
    frame: pd.DataFrame,
    value: Labels,
    document: Labels,
    *,
    by: Labels | None = None,
    time: Label | None = None,
    freq: str | int | None = None,
    wt: Label | None = None,
    truth: Labels | None = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """Estimate a mean or a proportion, with a confidence interval.

    The interval allows for clustering by document, unequal weights and few documents.

    Parameters
    ----------
    frame : DataFrame
    value : label or list
        The numeric or Boolean columns. Missing values are left out.
    document : label, list or False
        What identifies an independent unit, such as the author, or False for the row.
    by : label or list, optional
        Estimate within these groups.
    time : label, optional
        The column of dates, years or other periods, to estimate through time.
    freq : str or int, optional
        For dates a period such as "Y", "Q" or "M"; for numbers a width, such as 10 for decades.
        `time` is then the period's start.
    wt : label, optional
        The column of survey weights. A row whose weight is missing or 0 is left out.
    truth : label or list, optional
        For each `value`, a column of correct values for a random sample of the rows, and missing
        elsewhere. It may be text such as "yes", "No", "1" or "TRUE". The result then estimates the
        mean of `truth` over all the rows, corrected for the errors of `value`.
    confidence : float
        The confidence level of the interval.

    Returns
    -------
    DataFrame
        The `by` columns, maybe `time`, and then `variable`, `estimate`, `lower`, `upper`, `n`
        (rows) and `documents`. With `truth`, also `labelled` and, for Booleans, `precision` and
        `recall`. The bounds are missing for one document, or for a score that does not vary.

    See Also
    --------
    compare_means : Tests the difference between groups.
    bind_matches : Gives each text a Boolean for each theme.

    Examples
    --------
    >>> answers = pd.DataFrame({"fares": [True] * 30 + [False] * 70})
    >>> answers.tidytf.estimate_mean("fares", False).round(2)
      variable  estimate  lower  upper    n  documents
    0    fares       0.3   0.21    0.4  100        100
    """
    alpha = get_error_rate(confidence)
    value_columns = columns.require_columns(frame, value, "value")
    new_labels = [*["time"] * (time is not None), *_ESTIMATE_COLUMNS, "n", "documents"]
    new_labels += [] if truth is None else ["labelled", "precision", "recall"]
    columns.check_no_collision(new_labels, columns.to_labels(by), "Rename that column first.")
    design = Design.from_frame(frame, document, wt)
    groups = encode_group_periods(frame, by, time, freq, len(value_columns))
    truth_columns = _get_truth_columns(frame, truth, len(value_columns))

    results = []
    for index, column in enumerate(value_columns):
        sample, rows = design.select_rows(groups.codes, read_values(column, "value"))
        if not truth_columns:
            results.append(estimate_means(sample, alpha, is_binary(sample.values)))
            continue
        labels = read_truth(truth_columns[index])[rows]
        if len(labels) and np.isnan(labels).all():
            raise ValueError(
                f"truth={truth_columns[index].name!r} has no label in a row that has a value of "
                f"{column.name!r}. Label a random sample of the rows, or leave out truth."
            )
        is_proportion = is_binary(labels)
        is_classifier = is_proportion and is_binary(sample.values)
        results.append(estimate_true_means(sample, labels, alpha, is_proportion, is_classifier))
    return _build_result(groups, value_columns, results)


def compare_means(
    frame: pd.DataFrame,
    value: Labels,
    group: Labels,
    document: Labels,
    *,
    by: Labels | None = None,
    wt: Label | None = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """Test whether each group's mean or proportion differs from that of all the other groups.

    Parameters
    ----------
    frame : DataFrame
    value : label or list
        The numeric or Boolean columns. Missing values are left out.
    group : label or list
        The column or columns that identify the groups to compare, such as a party.
    document : label, list or False
        What identifies an independent unit, such as the author, or False for the row. A document
        may have rows in several groups, as in a comparison of before and after.
    by : label or list, optional
        Compare only within these groups.
    wt : label, optional
        The column of survey weights. A row whose weight is missing or 0 is left out.
    confidence : float
        The confidence level of the interval.

    Returns
    -------
    DataFrame
        The `by` and `group` columns, `variable`, `estimate`, `other_estimate`, `difference`, its
        `lower` and `upper` bounds, `p`, and `q`, the false discovery rate over all the rows of one
        `by`. A `q` below 0.05 is unlikely to be chance. If either side is one document, there is no
        test, and the last four are missing.

    See Also
    --------
    estimate_mean : Gives each group's own interval.
    keyness : Tests every word.

    Examples
    --------
    >>> flags = [True] * 9 + [False] * 14 + [True] + [False] * 26
    >>> posts = pd.DataFrame({"party": ["A"] * 23 + ["B"] * 27, "fares": flags})
    >>> posts.tidytf.compare_means("fares", "party", False)[["party", "difference", "q"]].round(3)
      party  difference      q
    0     A       0.354  0.004
    1     B      -0.354  0.004
    """
    alpha = get_error_rate(confidence)
    value_columns = columns.require_columns(frame, value, "value")
    columns.require_columns(frame, group, "group")
    by_labels, labels = columns.to_labels(by), columns.to_labels(by, group)
    columns.get_columns(frame, by_labels, "by")
    if len(labels) == len(by_labels):
        raise ValueError(
            f"group={group!r} is also in by, so each group would be compared with nothing. Leave "
            "out by= or the groupby."
        )
    new_labels = [*_ESTIMATE_COLUMNS, "other_estimate", "difference", "p", "q"]
    columns.check_no_collision(new_labels, labels, "Rename that column first.")
    design = Design.from_frame(frame, document, wt)
    groups = encode_group_periods(frame, labels, None, None, len(value_columns))
    samples = (
        design.select_rows(groups.codes, read_values(column, "value"))[0]
        for column in value_columns
    )
    results = compare_samples(samples, groups, len(by_labels), alpha)
    return _build_result(groups, value_columns, results)


def _get_truth_columns(frame: pd.DataFrame, truth: Labels | None, count: int) -> list[pd.Series]:
    """Return one column per value column, or none. Two values may have the same truth."""
    if truth is None:
        return []
    labels = truth if isinstance(truth, list) else columns.to_labels(truth)
    if len(labels) != count:
        raise ValueError(
            f"truth={truth!r} names {len(labels)} column(s), and value names {count}. Pass one "
            "truth column for each value column."
        )
    return [columns.get_column(frame, label, "truth") for label in labels]


def _build_result(
    groups: Keys, value_columns: list[pd.Series], results: list[dict[str, Array]]
) -> pd.DataFrame:
    """Return one row per group and variable. A column that a variable lacks is NaN."""
    group_count = groups.codes.size
    group_indices, variables = np.divmod(np.arange(group_count * len(results)), len(results))
    names = buffers.from_python([str(column.name) for column in value_columns])
    missing = np.full(group_count, np.nan)
    statistics = [
        construction.build_series(
            np.column_stack([result.get(name, missing) for result in results]).ravel(), name
        )
        for name in max(results, key=len)
    ]
    variable = construction.take(construction.build_strings(names, "variable"), variables)
    return construction.build_frame([*groups.decode(group_indices), variable, *statistics])
