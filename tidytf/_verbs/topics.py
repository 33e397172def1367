"""`fit_topics`, `evaluate_topics` and `Topics`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from tidytf._arrow import buffers
from tidytf._kernels.similarity import solve_document_topics, sparse_matmul
from tidytf._pandas import construction
from tidytf._utils.optional_dependencies import import_optional
from tidytf._utils.typing import Floats, Ints
from tidytf._utils.validation import check_integer, check_number, resolve_choice
from tidytf._verbs._common.labeled_matrix import Cast
from tidytf._verbs._common.topic_diagnostics import (
    compute_agreement,
    compute_coherence,
    compute_exclusivity,
    find_top_terms,
)
from tidytf._verbs._common.topic_tables import (
    PROBABILITY_BUDGET,
    build_assignment_table,
    build_probability_table,
    compute_beta,
    compute_gamma,
    is_lda,
    validate_dtm,
)
from tidytf._verbs._common.vocabulary_pruning import select_topic_terms

_LDA_PASSES, _SUMMARY_TERM_COUNT = 30, 8
_STABILITY_SPLIT_COUNT = 3


@dataclass(frozen=True, eq=False)
class Topics:
    """A fitted topic model with the labels of its matrix.

    `summary`, `beta`, `gamma` and `assignments` are tables. `model` is scikit-learn's, fitted on
    only the terms in `beta`. `stopword_languages` has the codes of the languages whose stop words
    were removed. `excluded_term_count` is the number of the matrix's terms that are not in `beta`,
    or None in a pickle from version 1.0.0. A notebook displays the summary.

    See Also
    --------
    fit_topics : Makes one.

    Examples
    --------
    >>> words = pd.DataFrame({"doc": [1, 1, 2], "word": ["tax", "tax", "bus"]})
    >>> topics = tidytf.fit_topics(words.tidytf.cast_dtm("doc", "word"), 2)
    >>> topics.summary
       topic  documents  share terms
    0      1          1    0.5   tax
    1      2          1    0.5   bus
    """

    model: Any
    _counts: Cast = field(repr=False)
    _fitted: Cast = field(repr=False)
    stopword_languages: tuple[str, ...] = ()
    excluded_term_count: int | None = None

    @cached_property
    def _gamma(self) -> Floats:
        return self._solve_gamma(self._fitted)

    @property
    def summary(self) -> pd.DataFrame:
        """Each `topic`, the `documents` where it is dominant, their `share`, and top `terms`."""
        dominant_topics = self._gamma[~np.isnan(self._gamma[:, 0])].argmax(axis=1)
        beta, terms = compute_beta(self.model), []
        documents = np.bincount(dominant_topics, minlength=len(beta))
        for probabilities in beta:
            top_indices = find_top_terms(probabilities, _SUMMARY_TERM_COUNT)
            terms.append(", ".join(map(str, self._counts.columns[top_indices])))
        return construction.build_frame(
            [
                construction.build_series(np.arange(len(beta)) + 1, "topic"),
                construction.build_series(documents, "documents"),
                construction.build_series(documents / len(dominant_topics), "share"),
                construction.build_strings(buffers.from_python(terms), "terms"),
            ]
        )

    @property
    def beta(self) -> pd.DataFrame:
        """Each term's share of each topic: `topic`, `term` and `beta`."""
        return build_probability_table(compute_beta(self.model), self._counts, "beta")

    @property
    def gamma(self) -> pd.DataFrame:
        """Each topic's share of each document: `document`, `topic` and `gamma`."""
        return build_probability_table(self._gamma.copy(), self._counts, "gamma")

    @property
    def assignments(self) -> pd.DataFrame:
        """The most probable `topic` of each `term` in each `document`, with its `count`."""
        return build_assignment_table(compute_beta(self.model), self._gamma, self._counts)

    def transform(self, dtm: Cast) -> pd.DataFrame:
        """Estimate each topic's share of new documents.

        Parameters
        ----------
        dtm : Cast
            Counts from `cast_dtm`. Terms are aligned by name, and those not in `beta` are ignored.

        Returns
        -------
        DataFrame
            `document`, `topic` and `gamma`, which is missing for a document with no known term.
        """
        dtm = _read_counts(dtm)
        PROBABILITY_BUDGET.check_row_count(len(self.model.components_) * len(dtm.rows))
        return build_probability_table(self._infer_gamma(dtm), dtm, "gamma")

    def _infer_gamma(self, dtm: Cast) -> Floats:
        """Return the document-topic probabilities of `dtm`, a result of `_read_counts`."""
        from scipy import sparse

        from tidytf._verbs._common.nmf import compute_tf_idf

        terms = self._counts.columns
        rows, term_indices, counts = sparse_matmul.get_entries(dtm.matrix)
        term_indices = terms.get_indexer(dtm.columns)[term_indices]
        is_known = term_indices >= 0
        if not is_known.any():
            return np.full((len(dtm.rows), len(self.model.components_)), np.nan)
        matrix = sparse.csr_array(
            (counts[is_known], (rows[is_known], term_indices[is_known])),
            (len(dtm.rows), len(terms)),
        )
        if not is_lda(self.model):
            matrix = compute_tf_idf(matrix, self._counts.matrix)
        return self._solve_gamma(Cast(matrix, dtm.rows, terms))

    def _solve_gamma(self, dtm: Cast) -> Floats:
        """Return the document-topic probabilities of `dtm`, which is weighted as the model was."""
        model, matrix = self.model, dtm.matrix.astype(self.model.components_.dtype)
        if is_lda(model):
            return compute_gamma(model, dtm, model.transform(matrix))
        return compute_gamma(
            model, dtm, solve_document_topics(matrix, model.components_, model.max_iter)
        )

    def _repr_html_(self) -> str:
        caption = f"{len(self._counts.rows):,} documents, {len(self._counts.columns):,} terms"
        if self.excluded_term_count is not None:
            caption += f" ({self.excluded_term_count:,} more excluded)"
        # The classes stop MathJax from typesetting the terms between two dollar signs.
        table = self.summary.to_html(
            index=False, float_format="{:.2f}".format, classes="tex2jax_ignore mathjax_ignore"
        )
        return f"<p>{caption}</p>\n{table}"


Topics.__module__ = "tidytf"  # the path that a pickle records


def fit_topics(
    dtm: Cast,
    k: int,
    *,
    method: Literal["nmf", "lda"] = "nmf",
    min_documents: int = 5,
    max_share: float = 0.5,
    seed: int = 0,
) -> Topics:
    """Find topics in documents. Needs the "topics" extra.

    It excludes numbers, single letters, rare and common terms, and the stop words of every
    language that a tenth of the documents are in. Where a small corpus would have too few terms
    left, it relaxes those bounds.

    Parameters
    ----------
    dtm : Cast
        Counts from `cast_dtm`.
    k : int
        The number of topics.
    method : {"nmf", "lda"}
        Non-negative matrix factorisation of the tf-idf weights, or latent Dirichlet allocation.
    min_documents : int
        Exclude terms with a lower document frequency.
    max_share : float
        Exclude terms that occur in a larger proportion of the documents. 1 keeps all the common
        terms, and the stop words too.
    seed : int
        The random seed.

    Returns
    -------
    Topics
        The tables `.summary`, `.beta`, `.gamma` and `.assignments`. A document with no term left
        has a missing `gamma`.

    See Also
    --------
    cast_dtm : Makes the matrix.
    Topics : The result.
    evaluate_topics : Compares values of `k`.

    Examples
    --------
    >>> words = pd.DataFrame({"doc": [1, 1, 2], "word": ["tax", "tax", "bus"]})
    >>> topics = tidytf.fit_topics(words.tidytf.cast_dtm("doc", "word"), 2)
    >>> topics.beta.tidytf.slice_max("beta", by="topic").round(2)
       topic term  beta
    0      1  tax   1.0
    1      2  bus   1.0
    """
    is_nmf = resolve_choice("method", method, {"nmf": True, "lda": False})
    check_integer("k", k, minimum=1)
    check_integer("min_documents", min_documents, minimum=1)
    check_number("max_share", max_share, minimum=0, maximum=1)
    check_integer("seed", seed, minimum=0)
    matrix, rows, columns = _read_counts(dtm)
    sizes = [np.count_nonzero(n) for n in (np.diff(matrix.indptr), np.bincount(matrix.indices))]
    if k > min(sizes):
        raise ValueError(
            f"k={k} topics need at least as many documents and terms. "
            f"dtm has {sizes[0]:,} and {sizes[1]:,}."
        )
    PROBABILITY_BUDGET.check_row_count(k * sum(matrix.shape))
    decomposition = import_optional("sklearn.decomposition", extra="topics")
    matrix, term_indices, languages = select_topic_terms(
        matrix, columns, k, min_documents, max_share
    )
    counts = Cast(
        matrix, construction.copy_index(rows), construction.copy_index(columns[term_indices])
    )
    excluded_count = len(columns) - len(term_indices)
    if not is_nmf:
        model = decomposition.LatentDirichletAllocation(k, max_iter=_LDA_PASSES, random_state=seed)
        return Topics(model.fit(counts.matrix), counts, counts, languages, excluded_count)
    from tidytf._verbs._common.nmf import compute_tf_idf, fit_nmf

    weights = counts._replace(matrix=compute_tf_idf(counts.matrix, counts.matrix))
    return Topics(fit_nmf(weights.matrix, k, seed), counts, weights, languages, excluded_count)


def evaluate_topics(dtm: Cast, k: int | Iterable[int], **options: Any) -> pd.DataFrame:
    """Compare numbers of topics. Needs the "topics" extra.

    For each `k` it fits all the documents once, and a random half of them six times.

    Parameters
    ----------
    dtm : Cast
        Counts from `cast_dtm`.
    k : int or list
        The numbers of topics, each at least 2.
    **options
        `method`, `min_documents`, `max_share` and `seed`, as in `fit_topics`.

    Returns
    -------
    DataFrame
        A row for each `k`. `coherence`, from -1 to 1, is how much each topic's ten top terms occur
        in the same documents. `exclusivity`, from 0 to 1, is how much of those terms' weight is in
        that topic. `stability`, from 0 to 1, is the agreement beyond chance between fits to two
        disjoint halves of the documents.

    See Also
    --------
    fit_topics : Fits the chosen number.

    Examples
    --------
    >>> posts = pd.DataFrame({"doc": range(40), "text": ["bus fare", "tax cut"] * 20})
    >>> dtm = posts.tidytf.unnest_tokens("word", "text").tidytf.cast_dtm("doc", "word")
    >>> tidytf.evaluate_topics(dtm, [2]).round(2)
       k  coherence  exclusivity  stability
    0  2        1.0          1.0        1.0
    """
    topic_counts = list(k) if isinstance(k, Iterable) and not isinstance(k, str) else [k]
    if not topic_counts:
        raise ValueError("k is empty. Pass at least one number of topics, as in k=[5, 10].")
    dtm = _read_counts(dtm)
    documents = np.flatnonzero(np.diff(dtm.matrix.indptr))
    for topic_count in topic_counts:
        check_integer("k", topic_count, minimum=2)
        if 2 * topic_count > len(documents):
            raise ValueError(
                f"k={topic_count} needs at least {2 * topic_count} non-empty documents, since "
                f"stability fits each half of them. dtm has {len(documents):,}."
            )
    scores = np.array([_evaluate_fit(dtm, documents, count, options) for count in topic_counts])
    return construction.build_frame(
        [
            construction.build_series(np.array(topic_counts, np.int64), "k"),
            *map(
                construction.build_series,
                scores.T.copy(),
                ("coherence", "exclusivity", "stability"),
                strict=True,
            ),
        ]
    )


def _evaluate_fit(
    dtm: Cast, documents: Ints, k: int, options: dict[str, Any]
) -> tuple[float, float, float]:
    """Return the coherence, exclusivity and stability of `k` topics."""
    topics = fit_topics(dtm, k, **options)
    rng = np.random.default_rng(options.get("seed", 0))

    def infer_from_sample(rows: Ints) -> Floats:
        sample = Cast(dtm.matrix[rows], dtm.rows[rows], dtm.columns)
        return fit_topics(sample, k, **options)._infer_gamma(dtm)

    # Overlapping samples would agree on the noise in the documents that they share.
    agreements = [
        compute_agreement(*map(infer_from_sample, np.array_split(rng.permutation(documents), 2)))
        for _ in range(_STABILITY_SPLIT_COUNT)
    ]
    beta = compute_beta(topics.model)
    return (
        compute_coherence(beta, topics._counts.matrix),
        compute_exclusivity(beta),
        float(np.mean(agreements)),
    )


def _read_counts(dtm: Cast) -> Cast:
    """Check that `dtm` is a cast of counts, and return a canonical copy with no stored zeros."""
    if isinstance(dtm, pd.DataFrame):
        raise TypeError("dtm must be a cast, not a DataFrame. Make one with cast_dtm.")
    matrix, rows, columns = validate_dtm(dtm)
    matrix = sparse_matmul.to_canonical_csr(matrix).copy()
    matrix.eliminate_zeros()
    for value in matrix.data[~((matrix.data > 0) & np.isfinite(matrix.data))][:1]:
        raise ValueError(f"dtm has the value {value}. Topics need finite counts of 0 or more.")
    return Cast(matrix, rows, columns)
