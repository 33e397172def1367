"""`Vectorizer`."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from tidytf._kernels.grouping import Codes
from tidytf._kernels.weighting import TermBounds, term_weights
from tidytf._nlp.markup import Format
from tidytf._nlp.tokenizers import Token, Tokenizer, get_option_names
from tidytf._pandas import columns
from tidytf._utils.docstrings import expand_placeholders
from tidytf._utils.typing import Array, Floats, Ints, Strings
from tidytf._utils.validation import check_integer, resolve_choice
from tidytf._vectorizer.migration import migrate_1_0_state
from tidytf._verbs._common.text_column import TextRows
from tidytf._verbs._common.token_counts import count_terms_by_group

type _Csr = sparse.csr_matrix | sparse.csr_array

_WEIGHTING_PARAMETERS = "tf", "idf", "norm", "min_documents", "max_share", "max_terms"
_SKLEARN_OPTION_HINTS = {
    "min_df": "min_documents=",
    "max_df": "max_share=",
    "max_features": "max_terms=",
    "ngram_range": "token='ngrams', n_min=1, n=2",
    "stop_words": "stopwords=True, or a list",
    "token_pattern": "token='matches', pattern=",
    "lowercase": "to_lower=",
    "sublinear_tf": "tf='log'",
    "use_idf": "idf=None",
}


class Vectorizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    """A scikit-learn transformer from texts to sparse tf-idf. Needs the "sklearn" extra.

    The defaults are scikit-learn's weights on tidytf's words. A missing or empty text gets a row of
    zeros. A pickle holds only the parameters and the two attributes, and opens in later releases.
    As with `TfidfVectorizer`, scikit-learn's `sparse_interface` setting chooses a CSR matrix or
    array, and `transform_output` has no effect.

    Parameters
    ----------
    token : str or callable
        A tokenizer, as in `unnest_tokens`.
    tf : {"count", "proportion", "log", "binary", "augmented"}
        As in `bind_tf_idf`.
    idf : {"smooth", "log", "plus_one", "log10", "ratio"} or None
        As in `bind_tf_idf`. None weights all terms equally.
    norm : {"l2", "l1"} or None
        Scale each row. Without it, most models learn little from R's small weights.
    min_documents : int
        Exclude terms that occur in fewer texts than this.
    max_share : float
        Exclude terms that occur in more than this proportion of the texts.
    max_terms : int, optional
        Of the remaining terms, keep this many with the highest counts, as in `trim_terms`.
    {spelling}
    **options
        Tokenizer options, such as `n` or `stopwords`. Each can be set and searched over.

    Attributes
    ----------
    vocabulary_ : dict
        Each term's column.
    idf_ : ndarray
        Each column's idf.

    See Also
    --------
    cast_dtm : The same matrix from a table, with labels.

    Examples
    --------
    >>> vectorizer = tidytf.Vectorizer().fit(["Bus fares rise", "Tram fares fall"])
    >>> vectorizer.get_feature_names_out().tolist()
    ['bus', 'fall', 'fares', 'rise', 'tram']
    >>> vectorizer.transform(["No bus!"]).toarray().tolist()
    [[1.0, 0.0, 0.0, 0.0, 0.0]]
    """

    def __init__(
        self,
        token: Token = "words",
        *,
        tf: term_weights.Tf = "count",
        idf: term_weights.Idf | None = "smooth",
        norm: term_weights.Norm | None = "l2",
        min_documents: int = 1,
        max_share: float = 1.0,
        max_terms: int | None = None,
        format: Format = "text",
        to_lower: bool = True,
        normalize: bool = True,
        strip_accents: bool = False,
        language: str = "en",
        strip_url: bool | None = None,
        **options: Any,
    ) -> None:
        self.token, self.tf, self.idf, self.norm = token, tf, idf, norm
        self.min_documents, self.max_share, self.max_terms = min_documents, max_share, max_terms
        self.format, self.to_lower, self.normalize = format, to_lower, normalize
        self.strip_accents, self.language, self.strip_url = strip_accents, language, strip_url
        self.__dict__.update(options)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters, including the tokenizer options that were passed."""
        return {
            name: value for name, value in sorted(vars(self).items()) if name == name.strip("_")
        }

    def set_params(self, **params: Any) -> Self:
        """Set parameters, including tokenizer options that were not passed to the constructor."""
        valid_names = {*self.get_params(), *get_option_names()}
        for name in () if callable(params.get("token", self.token)) else params:
            resolve_choice("parameter", name, dict.fromkeys(sorted(valid_names)))
        self.__dict__.update(params)
        return self

    def fit(self, X: Iterable[str | None], y: object = None) -> Self:
        """Learn the vocabulary and idf from the texts `X`."""
        self._fit_vocabulary(*self._count_terms(X))
        return self

    def fit_transform(self, X: Iterable[str | None], y: object = None) -> _Csr:
        """Fit to `X` and return its document-term matrix, tokenizing only once."""
        counts, terms = self._count_terms(X)
        return self._build_matrix(counts, self._fit_vocabulary(counts, terms))

    def transform(self, X: Iterable[str | None]) -> _Csr:
        """Return the document-term matrix of `X`, ignoring out-of-vocabulary terms."""
        check_is_fitted(self)
        counts, terms = self._count_terms(X)
        get_column = self.vocabulary_.get
        return self._build_matrix(
            counts, np.array([get_column(t, -1) for t in terms.to_pylist()], np.int32)
        )

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Return the term of each column."""
        check_is_fitted(self)
        return np.array(list(self.vocabulary_), object)

    def _count_terms(self, texts: Any) -> tuple[term_weights.Counts, Strings]:
        """Tokenize `texts`, and return the (document, term) counts and the distinct terms."""
        resolve_choice("tf", self.tf, term_weights.TF)
        if self.norm is not None:
            resolve_choice("norm", self.norm, term_weights.NORMS)
        options = {
            name: value
            for name, value in self.get_params().items()
            if name not in _WEIGHTING_PARAMETERS
        }
        for name in options.keys() & _SKLEARN_OPTION_HINTS:
            raise TypeError(
                f"Vectorizer has no option {name!r}. Use {_SKLEARN_OPTION_HINTS[name]}."
            )
        column = _to_series(texts)
        source = TextRows(_EMPTY_FRAME, column, columns.to_strings(column, "X"))
        row_count = len(column)
        documents = Codes(np.arange(row_count, dtype=np.int32), row_count)
        document, (term, terms), n = count_terms_by_group(source, Tokenizer(**options), documents)
        return term_weights.Counts.from_codes(
            Codes(document, row_count), Codes(term, len(terms)), n
        ), terms

    def _fit_vocabulary(self, counts: term_weights.Counts, terms: Strings) -> Ints:
        """Set `vocabulary_` and `idf_`, and return each term's column index, or -1 if pruned."""
        check_integer("min_documents", self.min_documents, minimum=1)
        bounds = TermBounds(0, self.min_documents, self.max_share, self.max_terms)
        df, document_count = counts.count_term_documents(), counts.document.size
        totals, corpus = counts.term.sum_by_code(counts.n), Codes(counts.term_group, 1)
        indices = bounds.select_terms(totals, df, document_count, corpus)
        is_selected = Codes(indices, len(terms)).mark_used()
        if not is_selected.any():
            raise ValueError(
                f"No term is in at least min_documents={self.min_documents} and at most "
                f"max_share={self.max_share} of the {document_count:,} texts. "
                "Check the texts, or the bounds."
            )
        df = df[is_selected]
        idf = (
            np.ones(len(df))
            if self.idf is None
            else resolve_choice("idf", self.idf, term_weights.IDF)(np.array(document_count), df)
        )
        self.vocabulary_ = dict(
            zip(terms.filter(is_selected).to_pylist(), range(len(df)), strict=True)
        )
        self.idf_: Floats = idf
        return np.where(is_selected, np.cumsum(is_selected, dtype=np.int32) - 1, -1)

    def _build_matrix(self, counts: term_weights.Counts, term_columns: Ints) -> _Csr:
        """Return the tf-idf CSR matrix of `counts`, without terms whose column index is -1."""
        idf = np.where(term_columns < 0, np.nan, self.idf_[term_columns])
        values = term_weights.compute_tf_idf(counts, idf, self.tf, self.norm)["tf_idf"]
        column_indices, row_indices = term_columns[counts.term.values], counts.document.values
        if not (is_in_vocabulary := column_indices >= 0).all():
            values = values[is_in_vocabulary]
            column_indices = column_indices[is_in_vocabulary]
            row_indices = row_indices[is_in_vocabulary]
        offsets = np.searchsorted(
            row_indices, np.arange(counts.document.size + 1, dtype=row_indices.dtype)
        )
        csr_type = (
            sparse.csr_array if get_config()["sparse_interface"] == "sparray" else sparse.csr_matrix
        )
        return csr_type((values, column_indices, offsets), (counts.document.size, len(self.idf_)))

    def __getstate__(self) -> dict[str, Any]:
        """Return the state without scikit-learn's version, on which a later version would warn."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = {"max_terms": None} | state
        self.__dict__.update(state if "strip_url" in state else migrate_1_0_state(state))

    def __repr__(self) -> str:
        defaults = Vectorizer().get_params()
        non_defaults = {
            k: v for k, v in self.get_params().items() if repr(v) != repr(defaults.get(k))
        }
        arguments = ", ".join(f"{name}={value!r:.60}" for name, value in non_defaults.items())
        return f"Vectorizer({arguments})"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


Vectorizer.__module__ = "tidytf"  # the public path, which pickle records
Vectorizer.__doc__ = expand_placeholders(Vectorizer.__doc__ or "")
_EMPTY_FRAME = pd.DataFrame()


def _to_series(texts: Any) -> pd.Series:
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise ValueError(
            f"X must be a list or column of texts, not {texts!r:.40}. Wrap it in a list."
        )
    if widths := list(getattr(texts, "shape", ()))[1:]:
        if widths != [1]:
            raise ValueError(f"X has {widths[0]} columns. Pass the column of texts, as X['text'].")
        return pd.Series(np.asarray(texts, object)[:, 0], name="X")
    if hasattr(texts, "to_pandas"):
        texts = texts.to_pandas()
    return texts if isinstance(texts, pd.Series) else pd.Series(list(texts), dtype=object, name="X")
