"""The samples of `estimate_mean` and `compare_means`: values, labels, weights and documents."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from tidytf._kernels.grouping import Codes
from tidytf._kernels.inference import Sample, compare_with_rest
from tidytf._kernels.weighting import fdr
from tidytf._pandas import columns, factorize
from tidytf._utils.typing import Floats, Labels, Mask
from tidytf._utils.validation import RowError, check_number

_BOOLEAN_LABELS = {
    **dict.fromkeys(["yes", "y", "true", "t"], 1.0),
    **dict.fromkeys(["no", "n", "false", "f"], 0.0),
    "": np.nan,
}


class Design(NamedTuple):
    """The document and the weight of each row. None stands for rows, and for equal weights."""

    documents: Codes | None
    weights: Floats | None

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, document: Labels, wt: Hashable | None) -> Design:
        """Read the columns `document` and `wt`."""
        if document is None or document is True:
            raise TypeError(
                f"document={document} must name the column of independent units, such as the "
                "author. Pass document=False if each row is independent."
            )
        documents = None
        if document is not False and document is not np.False_:
            document_columns = columns.require_columns(frame, document, "document")
            documents = factorize.encode_columns(document_columns, len(frame)).codes
        if wt is None:
            return cls(documents, None)
        column = columns.get_column(frame, wt, "wt")
        weights = columns.to_numbers(column, "wt").astype(np.float64, copy=False)
        _check_rows(column, "wt", (weights < 0) | np.isinf(weights), "finite and 0 or more")
        # Scale by a power of two, which is exact, so that the fourth powers do not overflow.
        return cls(documents, np.ldexp(weights, -np.frexp(np.nanmax(weights, initial=0))[1]))

    def select_rows(self, groups: Codes, values: Floats) -> tuple[Sample, Mask | slice]:
        """Return the sample of the rows with a value and a positive weight, and those rows."""
        sample, is_valid = Sample(groups, self.documents, values, self.weights), ~np.isnan(values)
        if self.weights is not None:
            is_valid &= self.weights > 0
        return (sample, slice(None)) if is_valid.all() else (sample.take(is_valid), is_valid)


def compare_samples(
    samples: Iterable[Sample], groups: factorize.Keys, by_count: int, alpha: float
) -> list[dict[str, Floats]]:
    """Return the columns of `compare_means` for each sample.

    The first `by_count` keys of `groups` identify the corpus within which groups are compared.
    """
    corpora = factorize.encode_columns(groups.uniques[:by_count], groups.codes.size).codes
    results = [compare_with_rest(s, corpora, alpha, is_binary(s.values)) for s in samples]
    q = _compute_q_values(np.array([result["p"] for result in results]), corpora)
    return [result | {"q": values} for result, values in zip(results, q, strict=True)]


def _compute_q_values(p: Floats, corpora: Codes) -> Floats:
    """Return Benjamini-Hochberg q-values per corpus, for `p` of shape (variables, groups).

    Two groups yield one p-value twice, which leaves the q-values those of a single test.
    """
    is_tested = ~np.isnan(p)
    family = Codes(np.broadcast_to(corpora.values, p.shape)[is_tested], corpora.size)
    steps = fdr.compute_steps(p[is_tested], family, family.sum_by_code())
    q = np.full(p.shape, np.nan)
    q[is_tested] = fdr.compute_q_values(p[is_tested], family, steps)
    return q


def get_error_rate(confidence: float) -> float:
    """Validate `confidence`, and return its complement."""
    check_number("confidence", confidence)
    if not 0 < confidence < 1:
        raise ValueError(f"confidence={confidence} must be between 0 and 1, such as 0.95.")
    return 1 - confidence


def read_values(column: pd.Series, argument: str) -> Floats:
    """Return a numeric or Boolean column as finite floats, with NaN for missing values."""
    try:
        values = columns.to_numbers(column, argument).astype(np.float64, copy=False)
    except TypeError:
        example = f" such as {column.dropna().iloc[0]!r:.40}," if column.count() else ""
        raise TypeError(
            f"{argument}={column.name!r} must be numeric or Boolean, but it has values{example} of "
            f"dtype {column.dtype}. Convert it with pd.to_numeric or .map({{'yes': True, 'no': "
            "False}). To get values from texts, use bind_matches or bind_sentiment."
        ) from None
    _check_rows(column, argument, np.isinf(values), "finite or missing")
    return values


def read_truth(column: pd.Series) -> Floats:
    """Return a column of labels as floats. Text is parsed as a spreadsheet shows it."""
    if pd.api.types.is_numeric_dtype(column.dtype):
        return read_values(column, "truth")
    keys = factorize.encode_column(column)
    texts = keys.uniques[0].astype("string").fillna("").str.normalize("NFKC").str.strip()
    texts = texts.str.casefold().astype(object)
    numbers = pd.to_numeric(texts, errors="coerce").astype(np.float64)
    is_invalid = ~(texts.isin(_BOOLEAN_LABELS) | np.isfinite(numbers)).to_numpy()
    _check_rows(
        column,
        "truth",
        is_invalid[keys.codes.values],
        "yes, no, true, false, a number or blank. Convert other labels first, as with "
        ".map({'oui': True, 'non': False})",
    )
    parsed = numbers.fillna(texts.map(_BOOLEAN_LABELS).astype(np.float64)).to_numpy()
    return np.asarray(parsed[keys.codes.values])


def is_binary(values: Floats) -> bool:
    """Return whether each value is 0, 1 or missing, which makes the mean a proportion."""
    return not any(
        ((part != 0) & (part != 1) & ~np.isnan(part)).any() for part in (values[:1000], values)
    )


def _check_rows(column: pd.Series, argument: str, is_invalid: Mask, requirement: str) -> None:
    """Raise an error that names the first invalid row."""
    if is_invalid.any():
        row = int(is_invalid.argmax())
        (value,) = column.iloc[row : row + 1].tolist()
        with columns.locate_row_errors(column, argument):
            raise RowError(row, f"the value is {value!r:.40}. It must be {requirement}.")
