"""`trim_terms` on Dask: select the vocabulary from corpus-wide totals, then filter the rows."""

from collections.abc import Hashable
from dataclasses import fields

import numpy as np
import pandas as pd
from dask.dataframe.utils import make_meta

from tidytf._dask import shuffle
from tidytf._dask.aligned import build_aligned_collection
from tidytf._dask.task_graph import DaskFrame, Partitions, map_partitions
from tidytf._dask.weights import ColocatedDocuments, sum_across_partitions
from tidytf._kernels.weighting import TermBounds
from tidytf._pandas import columns, construction, factorize
from tidytf._pandas.bound_call import BoundCall
from tidytf._utils.typing import Ints
from tidytf._verbs._common.term_counts import read_term_table
from tidytf._verbs._common.term_totals import TermTotals, select_vocabulary

_TOTALS = _N, _DF, _DOCUMENTS = "_tidytf_n", "_tidytf_df", "_tidytf_documents"
_IS_SELECTED = "_tidytf_is_selected"


def trim_terms(frame: DaskFrame, call: BoundCall) -> DaskFrame:
    """Return the lazy result of `trim_terms`, with the partitions and the index of `frame`."""
    meta, term, by = call(make_meta(frame)), call["term"], columns.to_labels(call["by"])
    bounds = TermBounds(*(call[field.name] for field in fields(TermBounds)))
    labels = [*by, term]

    def sum_by_term(summaries: pd.DataFrame) -> pd.DataFrame:
        keys = factorize.encode_columns(
            columns.get_columns(summaries, labels, "by"), len(summaries)
        ).drop_unused()
        totals = construction.take_rows(summaries, keys.codes.find_first_rows())
        return construction.assign_columns(
            totals, {name: keys.codes.sum_by_code(summaries[name].to_numpy()) for name in (_N, _DF)}
        )

    def select_terms(totals: pd.DataFrame) -> pd.DataFrame:
        corpus = factorize.encode_columns(columns.get_columns(totals, by, "by"), len(totals)).codes
        values = TermTotals(*(totals[name].to_numpy() for name in _TOTALS))
        rows = select_vocabulary(bounds, totals[term], corpus, values, np.arange(len(totals)))
        return construction.take_rows(totals, rows)

    def add_document_counts(
        terms: pd.DataFrame, groups: pd.DataFrame, group_totals: pd.DataFrame
    ) -> pd.DataFrame:
        documents = group_totals[_DOCUMENTS].to_numpy()[_find_rows(terms, groups, by)]
        return terms.assign(**{_DOCUMENTS: documents})

    def flag_terms(rows: pd.DataFrame, vocabulary: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({_IS_SELECTED: _find_rows(rows, vocabulary, labels) >= 0})

    def filter_terms(terms: pd.DataFrame, flags: pd.DataFrame) -> pd.DataFrame:
        return construction.filter_rows(terms, flags[_IS_SELECTED].to_numpy())

    def bind_flags(partition: pd.DataFrame, _: Hashable, terms: pd.DataFrame) -> pd.DataFrame:
        is_selected = _find_rows(partition, terms, labels) >= 0
        return construction.assign_columns(partition, {_IS_SELECTED: is_selected})

    def filter_partition(partition: pd.DataFrame) -> pd.DataFrame:
        is_selected = partition[_IS_SELECTED].to_numpy(bool)
        unflagged = partition.iloc[:, :-1].set_axis(meta.columns, axis=1)
        return construction.filter_rows(unflagged, is_selected)

    def build_plan(frame: Partitions) -> Partitions:
        documents = ColocatedDocuments(
            frame, columns.to_labels(by, call["document"]), call.replace_kwargs(length=False)
        )
        terms, groups = documents.summarize_partitions(
            lambda partition, _: _summarize_terms(partition, call, documents.n)
        )
        group_totals = sum_across_partitions(groups, by, [_DOCUMENTS])
        summaries = map_partitions(add_document_counts, terms, groups, group_totals)
        totals = map_partitions(sum_by_term, shuffle.shuffle_by_key(summaries, labels))
        vocabulary = map_partitions(select_terms, totals)
        if bounds.max_terms is not None:  # the top terms are among those of each partition
            vocabulary = map_partitions(select_terms, shuffle.shuffle_by_key(vocabulary, by))
        flags = shuffle.lookup_by_key(terms, labels, flag_terms, vocabulary)
        selected = map_partitions(filter_terms, terms, flags)
        return map_partitions(
            filter_partition, documents.bind_columns(bind_flags, [_IS_SELECTED], selected)
        )

    return build_aligned_collection(build_plan, meta, frame)


def _summarize_terms(
    partition: pd.DataFrame, call: BoundCall, n: Hashable
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the totals of a partition of complete documents, as `(term_table, group_table)`."""
    table = read_term_table(
        partition, call["term"], call["document"], n, call["by"], length=False, map_rows=False
    )
    counts = table.counts
    terms, groups = map(np.flatnonzero, (counts.term.mark_used(), table.groups.codes.mark_used()))
    totals = construction.build_series(counts.term.sum_by_code(counts.n)[terms], _N)
    df = construction.build_series(counts.count_term_documents()[terms], _DF)
    documents = construction.build_series(counts.count_group_documents()[groups], _DOCUMENTS)
    return (
        construction.build_frame([*table.terms.decode(terms), totals, df]),
        construction.build_frame([*table.groups.decode(groups), documents]),
    )


def _find_rows(left: pd.DataFrame, right: pd.DataFrame, labels: list[Hashable]) -> Ints:
    """Return, per row of `left`, the first row of `right` with equal `labels` columns, or -1."""
    if not labels:
        return np.zeros(len(left), np.intp)
    return factorize.find_matching_rows(
        *(columns.get_columns(table, labels, "by") for table in (left, right))
    )
