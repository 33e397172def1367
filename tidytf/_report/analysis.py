"""Counting and scoring each group's terms, for both the report and the command."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from tidytf._kernels.inference import Sample, estimate_means
from tidytf._nlp.matching import Patterns
from tidytf._pandas import columns, construction
from tidytf._report.document_inference import Documents
from tidytf._utils.typing import Array, Ints
from tidytf._verbs._common.group_periods import encode_group_periods
from tidytf._verbs._common.match_sums import (
    TextMatches,
    build_match_frame,
    match_texts,
    sum_matches,
)
from tidytf._verbs._common.samples import Design, compare_samples
from tidytf._verbs.count import count, count_tokens
from tidytf._verbs.keyness import keyness
from tidytf._verbs.stopwords import remove_stopwords
from tidytf._verbs.tf_idf import bind_tf_idf

Measure = Literal["tf_idf", "keyness"]
SCORES = {"tf_idf": "tf_idf", "keyness": "z"}
MAX_FALSE_DISCOVERY_RATE = 0.05
MAX_BARS = 100
"""The most bars in a panel. With patterns, it is also the most labels that are tested."""
ROW, _DOCUMENT, _TEXT = "_tidytf_row", "_tidytf_document", "_tidytf_text"
_ERROR_RATE = 0.05  # of the intervals


def select_common_labels(text_counts: Ints, max_count: int) -> Ints:
    """Return the indices of the `max_count` labels that match the most texts."""
    return np.argsort(-text_counts, kind="stable")[:max_count]


class AnalysisResult(NamedTuple):
    """The term counts, in the columns `term` and `n`, and the score table."""

    counts: pd.DataFrame
    scored: pd.DataFrame


@dataclass(frozen=True)
class AnalysisSpec:
    """What to count and score. `options` are the tokenizer's or the normalizer's."""

    input: Hashable
    measure: Measure
    group: list[Hashable]
    document: Documents | None
    """The independent units of the test or the intervals, if there are any."""
    by: list[Hashable]
    min_count: int
    exclude: list[str] | None
    patterns: Patterns | None
    options: dict[str, Any]

    @property
    def score(self) -> str:
        """The column that ranks the terms."""
        return SCORES[self.measure] if self.patterns is None else "share"

    @property
    def is_tested(self) -> bool:
        """Whether the score table has the column `q`."""
        return self.measure == "keyness" or (self.patterns is not None and bool(self.group))

    @property
    def labels(self) -> list[Hashable]:
        """The columns that identify a panel."""
        return columns.to_labels(self.by, self.group)

    def run_analysis(self, frame: pd.DataFrame, *, by_row: bool) -> AnalysisResult:
        """Count and score the terms of `frame`. With `by_row`, the counts have the column `ROW`."""
        is_test = self.measure == "keyness"
        documents = [_DOCUMENT] if is_test else []
        keys = columns.to_labels([ROW] * by_row, documents, self.labels)  # sorted keys first
        texts = columns.to_strings(columns.get_column(frame, self.input, "input"), "input")
        row_indices = np.arange(len(frame))
        key_columns = [
            construction.take(c, row_indices)
            for c in columns.get_columns(frame, self.labels, "group")
        ]
        if self.document is not None:
            key_columns.append(construction.build_series(self.document.ids, _DOCUMENT))
        table = construction.build_frame(
            [
                *key_columns,
                construction.build_series(row_indices, ROW),
                construction.build_strings(texts, _TEXT),
            ]
        )
        if self.patterns is not None:
            return self._compute_shares(table)
        counts = count_tokens(table, "term", _TEXT, by=keys, **self.options)
        if is_test:  # the denominator of a rate includes the excluded words
            table = self._remove_excluded(
                keyness(counts, "term", self.group, _DOCUMENT, "n", by=self.by)
            )
        else:
            table = count(counts, self.labels, "term", wt="n") if by_row else counts
            table = bind_tf_idf(self._remove_excluded(table), "term", self.group, "n", by=self.by)
        return AnalysisResult(
            counts, table[table["n"] >= self.min_count] if self.min_count > 1 else table
        )

    def _compute_shares(self, table: pd.DataFrame) -> AnalysisResult:
        """Match the patterns once, for both the groups' shares and the rows to quote."""
        assert self.patterns is not None
        matches = match_texts(table, _TEXT, self.patterns, **self.options)
        labels = construction.build_strings(matches.labels, "term")
        counts = [
            construction.build_series(matches.rows, ROW),
            construction.take(labels, matches.label_indices),
            construction.build_series(matches.counts, "n"),
        ]
        shares = build_match_frame(*sum_matches(table, "term", matches, self.labels))
        return AnalysisResult(
            construction.build_frame(counts),
            construction.assign_columns(shares, self._compute_inference(table, matches)),
        )

    def _compute_inference(self, table: pd.DataFrame, matches: TextMatches) -> dict[str, Array]:
        """Return each share's 95% bounds and test, in the order of the groups, then the labels."""
        design, label_count = Design.from_frame(table, _DOCUMENT, None), len(matches.labels)
        groups = encode_group_periods(table, self.labels, None, None, label_count)

        def build_sample(label_index: int) -> Sample:
            flags = np.where(matches.word_counts > 0, 0, np.nan)
            flags[matches.rows[matches.label_indices == label_index]] = 1
            return design.select_rows(groups.codes, flags)[0]

        estimates = [
            estimate_means(build_sample(index), _ERROR_RATE, is_proportion=True)
            for index in range(label_count)
        ]
        values = {name: np.array([e[name] for e in estimates]) for name in ("lower", "upper")}
        if self.is_tested:
            text_counts = np.bincount(matches.label_indices, minlength=label_count)
            tested = select_common_labels(text_counts, MAX_BARS)
            tests = compare_samples(map(build_sample, tested), groups, len(self.by), _ERROR_RATE)
            for name, key in {"other_share": "other_estimate", "q": "q"}.items():
                values[name] = np.full((label_count, groups.codes.size), np.nan)
                values[name][tested] = [test[key] for test in tests]
        return {name: matrix.T.ravel() for name, matrix in values.items()}

    def _remove_excluded(self, table: pd.DataFrame) -> pd.DataFrame:
        if self.exclude is None:
            return table
        normalization_options = {
            name: self.options[name]
            for name in ("language", "strip_accents")
            if name in self.options
        }
        return remove_stopwords(table, "term", self.exclude, **normalization_options)
