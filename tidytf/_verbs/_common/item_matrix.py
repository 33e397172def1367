"""Item-by-feature matrices, and pairwise scoring of their rows."""

from collections.abc import Hashable
from functools import partial
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from tidytf._kernels.grouping import Codes, argsort_descending, has_repeated_pair
from tidytf._kernels.similarity import Items, Measure, Selection, sparse_matmul
from tidytf._pandas import columns, construction, count_inference, factorize
from tidytf._pandas.factorize import Keys
from tidytf._utils.typing import Labels
from tidytf._utils.validation import check_flags, check_integer, check_number, format_names


class _CommonPairOptions(TypedDict, total=False):
    by: Labels | None
    upper: bool
    diag: bool
    sort: bool
    top_k: int | None


class PairOptions(_CommonPairOptions, total=False):
    """The options of the pairwise verbs. `score_pairs` has their defaults."""

    min_value: float | None


class DistanceOptions(_CommonPairOptions, total=False):
    """The options of the pairwise distance verbs."""

    max_value: float | None


def score_pairs(
    frame: pd.DataFrame,
    item: Hashable,
    feature: Labels,
    value: Hashable | None,
    measure: Measure,
    min_count: int = 0,
    /,
    *,
    by: Labels | None = None,
    upper: bool = True,
    diag: bool = False,
    sort: bool = False,
    top_k: int | None = None,
    **bounds: Any,
) -> pd.DataFrame:
    """Return a frame of `item1`, `item2` and their `measure` score, after any `by` columns."""
    check_flags(upper=upper, diag=diag, sort=sort)
    check_integer("min_count", min_count, minimum=0)
    if top_k is not None:
        check_integer("top_k", top_k, minimum=1)
    bound, sign = ("max_value", -1) if measure.is_distance else ("min_value", 1)
    for name in bounds.keys() - {bound}:
        valid_options = [*_CommonPairOptions.__annotations__, bound]
        raise TypeError(
            f"There is no option {name!r}. Valid options: {format_names(valid_options)}."
        )
    if (threshold := bounds.get(bound)) is not None:
        check_number(bound, threshold)
        threshold *= sign
    names = ["item1", "item2", measure.column]
    columns.check_no_collision(names, columns.to_labels(by), "Rename it in by first.")
    items, item_keys = read_items(frame, item, feature, value, by, measure.infers_counts)

    scores = measure.score(items, Selection(upper, diag, top_k, threshold, min_count))
    if measure.is_distance:
        scores = scores._replace(values=np.abs(scores.values))
    if sort:
        scores = scores.take(argsort_descending(np.nan_to_num(scores.values, nan=-np.inf)))
    *groups, first = item_keys.decode(scores.left)
    second = construction.take(item_keys.uniques[-1], scores.right)
    first.name, second.name = "item1", "item2"
    return construction.build_frame(
        [*groups, first, second, construction.build_series(scores.values, measure.column)]
    )


def read_items(
    frame: pd.DataFrame,
    item: Hashable,
    feature: Labels,
    value: Hashable | None,
    by: Labels | None,
    infer_counts: bool,
) -> tuple[Items, Keys]:
    """Return the item-by-feature matrix, and the (group, item) keys of its rows.

    Rows are sorted by group, then by first appearance. If `value` is None, the count column is
    inferred if `infer_counts`; otherwise the matrix is binary.
    """
    item_column = columns.get_column(frame, item, "item")
    feature_columns = columns.require_columns(frame, feature, "feature")
    groups = factorize.encode_columns(
        columns.get_columns(frame, by, "by"), len(frame), ordered=True
    )
    items, item_pairs = factorize.combine_keys(groups, factorize.encode_column(item_column))
    features, feature_pairs = factorize.combine_keys(
        groups, factorize.encode_columns(feature_columns, len(frame))
    )
    order = items.codes.list_by_appearance()
    order = order[np.argsort(item_pairs.first[order], kind="stable")]
    items = items.select_codes(order)

    names = columns.to_labels(item, feature, by)
    if value is None and not infer_counts:
        matrix = sparse_matmul.build_incidence_matrix(
            items.codes, features.codes, count_inference.find_nonzero_rows(frame, names)
        )
    else:
        has_duplicates = partial(has_repeated_pair, items.codes, features.codes)
        column = count_inference.resolve_column(
            frame, "value", value, names, items.codes, features.codes, has_duplicates
        )
        values = count_inference.read_counts(column, "value", signed=True)
        with np.errstate(over="ignore"):
            matrix = sparse_matmul.build_csr(
                items.codes, features.codes, np.ones(len(frame)) if values is None else values
            )
    matrix.data = matrix.data.astype(np.float64, copy=False)
    if not np.isfinite(matrix.data).all():
        raise ValueError(f"value={value!r} has a sum that overflows float64. Scale it down.")
    feature_group = Codes(feature_pairs.first[features.codes.mark_used()], groups.codes.size)
    item_group = Codes(item_pairs.first[order], groups.codes.size)
    return Items(matrix, item_group, feature_group.sum_by_code()), items
