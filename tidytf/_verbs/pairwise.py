"""widyr's verbs."""

from typing import Literal, Unpack

import pandas as pd

from tidytf._kernels.similarity import Metric, measures
from tidytf._pandas import columns
from tidytf._utils.typing import Label, Labels
from tidytf._utils.validation import resolve_choice
from tidytf._verbs._common.item_matrix import DistanceOptions, PairOptions, score_pairs


def pairwise_similarity(
    frame: pd.DataFrame,
    item: Label,
    feature: Labels,
    value: Label | None = None,
    **options: Unpack[PairOptions],
) -> pd.DataFrame:
    """Compute the cosine similarity of each pair of items, unless it is 0.

    Parameters
    ----------
    {items}
    {value}
    {pairs}
    {best}

    Returns
    -------
    DataFrame
        The `by` columns, `item1`, `item2` and `similarity`.

    See Also
    --------
    pairwise_cor : The correlation.
    bind_tf_idf : Weights that favor rare words.

    Examples
    --------
    >>> words = pd.DataFrame({"doc": list("AABC"), "word": ["tax", "bus", "bus", "rail"]})
    >>> words.tidytf.pairwise_similarity("doc", "word")
      item1 item2  similarity
    0     A     B    0.707107
    1     B     A    0.707107
    """
    return score_pairs(frame, item, feature, value, measures.COSINE, **options)


def pairwise_count(
    frame: pd.DataFrame,
    item: Label,
    feature: Labels,
    wt: Label | None = None,
    **options: Unpack[PairOptions],
) -> pd.DataFrame:
    """Count the features that each pair of items shares, unless there are none.

    Parameters
    ----------
    {items}
    wt : label, optional
        Sum `item1`'s values in this column over the shared features, instead of counting those.
    {pairs}
    {best}

    Returns
    -------
    DataFrame
        The `by` columns, `item1`, `item2` and `n`.

    See Also
    --------
    pairwise_cor : Adjusts for the frequency of each item.

    Examples
    --------
    >>> words = pd.DataFrame({"doc": list("AABB"), "word": ["tax", "bus", "bus", "tax"]})
    >>> words.tidytf.pairwise_count("word", "doc", upper=False)
      item1 item2  n
    0   tax   bus  2
    """
    if wt is None:
        return score_pairs(frame, item, feature, None, measures.COUNT, **options)
    weights = columns.upcast_for_sum(columns.to_numbers(columns.get_column(frame, wt, "wt"), "wt"))
    pairs = score_pairs(frame, item, feature, wt, measures.WEIGHTED_COUNT, **options)
    return pairs.astype({"n": weights.dtype})


def pairwise_cor(
    frame: pd.DataFrame,
    item: Label,
    feature: Labels,
    value: Label | None = None,
    method: Literal["pearson", "spearman"] = "pearson",
    *,
    min_count: int = 0,
    **options: Unpack[PairOptions],
) -> pd.DataFrame:
    """Compute the correlation of each pair of items over all features.

    With no `value` this is the phi coefficient. An item that is the same in every feature has the
    correlation NaN.

    Parameters
    ----------
    {items}
    value : label, optional
        The column of values; duplicates are summed. By default each distinct pair is 1, unless its
        `n` is 0.
    method : {"pearson", "spearman"}
        Spearman's correlates the ranks of the values.
    min_count : int
        Keep the pairs that share at least this many features, in which both are nonzero. It
        applies before `top_k`, and changes no score.
    {pairs}
    {best}

    Returns
    -------
    DataFrame
        The `by` columns, `item1`, `item2` and `correlation`.

    See Also
    --------
    pairwise_count : The number of shared features.

    Examples
    --------
    >>> words = pd.DataFrame({"doc": list("AABC"), "word": ["tax", "bus", "bus", "rail"]})
    >>> words.tidytf.pairwise_cor("word", "doc", upper=False)
      item1 item2  correlation
    0   tax   bus          0.5
    1   tax  rail         -0.5
    2   bus  rail         -1.0
    """
    return score_pairs(
        frame,
        item,
        feature,
        value,
        resolve_choice("method", method, measures.CORRELATIONS),
        min_count,
        **options,
    )


def pairwise_pmi(
    frame: pd.DataFrame,
    item: Label,
    feature: Labels,
    *,
    min_count: int = 1,
    **options: Unpack[PairOptions],
) -> pd.DataFrame:
    """Compute the pointwise mutual information of each pair of items that share a feature.

    Parameters
    ----------
    {items}
    min_count : int
        Keep the pairs that share at least this many features, as `pairwise_count` counts them. It
        applies before `top_k`, and changes no score.
    {pairs}
    {best}

    Returns
    -------
    DataFrame
        The `by` columns, `item1`, `item2` and `pmi`.

    See Also
    --------
    pairwise_cor : Also scores the pairs that never co-occur.

    Examples
    --------
    >>> counts = pd.DataFrame({"doc": list("AAB"), "word": list("xyx"), "n": [4, 4, 1]})
    >>> counts.tidytf.pairwise_pmi("word", "doc", upper=False)
      item1 item2       pmi
    0     x     y -0.105361
    """
    return score_pairs(frame, item, feature, None, measures.PMI, min_count, **options)


def pairwise_dist(
    frame: pd.DataFrame,
    item: Label,
    feature: Labels,
    value: Label | None = None,
    method: Metric = "euclidean",
    **options: Unpack[DistanceOptions],
) -> pd.DataFrame:
    """Compute the distance of each pair of items.

    Parameters
    ----------
    {items}
    {value}
    method : {"euclidean", "manhattan", "maximum", "canberra"}
        As in R's `dist`.
    {pairs}
    {nearest}

    Returns
    -------
    DataFrame
        The `by` columns, `item1`, `item2` and `distance`.

    See Also
    --------
    pairwise_similarity : Does not depend on length, and is faster.

    Examples
    --------
    >>> counts = pd.DataFrame({"doc": list("AAB"), "word": list("xyx"), "n": [4, 4, 1]})
    >>> counts.tidytf.pairwise_dist("doc", "word", "n", upper=False)
      item1 item2  distance
    0     A     B       5.0
    """
    measure = resolve_choice("method", method, measures.DISTANCES)
    return score_pairs(frame, item, feature, value, measure, **options)


def pairwise_delta(
    frame: pd.DataFrame,
    item: Label,
    feature: Labels,
    value: Label | None = None,
    method: Literal["burrows", "argamon"] = "burrows",
    **options: Unpack[DistanceOptions],
) -> pd.DataFrame:
    """Compute the delta of each pair of items, a stylometric distance based on frequent words.

    Use each word's relative frequency as `value`, for the few hundred most frequent words.

    Parameters
    ----------
    {items}
    {value}
    method : {"burrows", "argamon"}
        The Manhattan or the Euclidean distance of the features' z-scores, over their number.
    {pairs}
    {nearest}

    Returns
    -------
    DataFrame
        The `by` columns, `item1`, `item2` and `delta`.

    See Also
    --------
    pairwise_dist : The distance without z-scores.

    Examples
    --------
    >>> counts = pd.DataFrame({"doc": list("AAB"), "word": list("xyx"), "n": [4, 4, 1]})
    >>> counts.tidytf.pairwise_delta("doc", "word", "n", upper=False)
      item1 item2     delta
    0     A     B  1.414214
    """
    measure = resolve_choice("method", method, measures.DELTAS)
    return score_pairs(frame, item, feature, value, measure, **options)
