"""`tidy_topics` and `augment_topics`: tables from a topic model that the user fitted."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from tidytf._utils.typing import Floats
from tidytf._utils.validation import check_flags, resolve_choice
from tidytf._verbs._common.labeled_matrix import Cast
from tidytf._verbs._common.topic_tables import (
    PROBABILITY_BUDGET,
    build_assignment_table,
    build_probability_table,
    compute_beta,
    compute_gamma,
    validate_dtm,
)


def tidy_topics(
    model: Any, dtm: Cast, matrix: Literal["beta", "gamma"] = "beta", *, log: bool = False
) -> pd.DataFrame:
    """Make a table of a fitted LDA or NMF model. Topics are numbered from 1, as in R.

    Parameters
    ----------
    model : LatentDirichletAllocation or NMF
        scikit-learn's model, fitted.
    dtm : Cast
        The same cast that the model was fitted on: with its columns in another order, the terms
        would be mislabelled.
    matrix : {"beta", "gamma"}
        Each term's share of a topic, or each topic's share of a document.
    log : bool
        Return the natural logarithms of the shares.

    Returns
    -------
    DataFrame
        `topic, term, beta`, or `document, topic, gamma`.

    See Also
    --------
    fit_topics : Keeps the model and its labels together.
    augment_topics : Each word's topic.

    Examples
    --------
    >>> from sklearn.decomposition import NMF
    >>> words = pd.DataFrame({"doc": [1, 1, 2], "word": ["tax", "tax", "bus"]})
    >>> dtm = words.tidytf.cast_dtm("doc", "word")
    >>> model = NMF(2, init="nndsvd").fit(dtm.matrix)
    >>> tidytf.tidy_topics(model, dtm).head(2)
       topic term  beta
    0      1  tax   1.0
    1      1  bus   0.0
    """
    is_beta = resolve_choice("matrix", matrix, {"beta": True, "gamma": False})
    check_flags(log=log)
    dtm = _validate_model_and_dtm(model, dtm)
    PROBABILITY_BUDGET.check_row_count(
        len(model.components_) * len(dtm.columns if is_beta else dtm.rows)
    )
    probabilities = compute_beta(model) if is_beta else _infer_gamma(model, dtm)
    if log:
        with np.errstate(divide="ignore"):
            probabilities = np.log(probabilities)
    return build_probability_table(probabilities, dtm, matrix)


def augment_topics(model: Any, dtm: Cast) -> pd.DataFrame:
    """Assign each term of each document to its most probable topic.

    Parameters
    ----------
    model : LatentDirichletAllocation or NMF
        scikit-learn's model, fitted.
    dtm : Cast
        The result of `cast_dtm` that the model was fitted on, or one with the same columns.

    Returns
    -------
    DataFrame
        `document`, `term`, `count` and `topic`.

    See Also
    --------
    tidy_topics : The underlying probabilities.

    Examples
    --------
    >>> from sklearn.decomposition import NMF
    >>> words = pd.DataFrame({"doc": [1, 1, 2], "word": ["tax", "tax", "bus"]})
    >>> dtm = words.tidytf.cast_dtm("doc", "word")
    >>> model = NMF(2, init="nndsvd").fit(dtm.matrix)
    >>> tidytf.augment_topics(model, dtm)
       document term  count  topic
    0         1  tax      2      1
    1         2  bus      1      2
    """
    dtm = _validate_model_and_dtm(model, dtm)
    return build_assignment_table(compute_beta(model), _infer_gamma(model, dtm), dtm)


def _validate_model_and_dtm(model: Any, dtm: Cast) -> Cast:
    """Check that `model` is fitted, non-negative and matches `dtm`; return `dtm` as a Cast."""
    if not hasattr(model, "components_"):
        raise TypeError(
            f"model is a {type(model).__name__} with no components_. Pass scikit-learn's "
            "LatentDirichletAllocation or NMF, after model.fit(dtm.matrix)."
        )
    if model.components_.min() < 0:
        raise ValueError(
            f"model.components_ has negative weights (minimum {model.components_.min():g}). "
            "Use LDA or NMF."
        )
    dtm = validate_dtm(dtm)
    if len(dtm.columns) != model.components_.shape[1]:
        raise ValueError(
            f"dtm has {len(dtm.columns)} terms, and the model {model.components_.shape[1]}. "
            "Cast with columns= set to the columns that the model was fitted on. For a result of "
            "fit_topics, use its .beta and .gamma."
        )
    return dtm


def _infer_gamma(model: Any, dtm: Cast) -> Floats:
    return compute_gamma(model, dtm, model.transform(dtm.matrix.astype(model.components_.dtype)))
