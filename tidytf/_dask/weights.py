"""`bind_tf_idf` and `bind_bm25` on Dask.

The pandas implementation weights each complete document, using corpus-wide term and group totals.
The rows of a document that spans partitions are copied to one partition, and their weights are
shuffled back, so the result has the partitions, order and index of the input.
"""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from dask.dataframe.utils import make_meta
from dask.task_spec import DataNode

from tidytf._dask import shuffle
from tidytf._dask.aligned import build_aligned_collection
from tidytf._dask.colocation import KeySplit
from tidytf._dask.row_filters import check_key_dtypes
from tidytf._dask.shuffle import select_distinct_rows
from tidytf._dask.task_graph import DaskFrame, Partitions, map_partitions
from tidytf._kernels.grouping import has_repeated_pair
from tidytf._kernels.weighting import term_weights
from tidytf._pandas import columns, construction, count_inference, factorize
from tidytf._pandas.bound_call import BoundCall
from tidytf._pandas.validation import is_dask
from tidytf._utils.typing import Array, Floats, Mask
from tidytf._verbs._common.join_keys import get_reference_idf
from tidytf._verbs._common.lengths import resolve_length
from tidytf._verbs._common.term_counts import TermTable, collect_length_evidence, read_term_table

_DF, _DOCUMENTS, _LENGTH = "_tidytf_df", "_tidytf_documents", "_tidytf_length"
_IS_MOVED = "_tidytf_is_moved"
_TF_IDF_COLUMNS = ["tf", "idf", "tf_idf"]

WeightFunction = Callable[[term_weights.Counts, term_weights.CorpusStats], dict[str, Floats]]


def bind_tf_idf(frame: DaskFrame, call: BoundCall) -> DaskFrame:
    """Return the lazy result of `bind_tf_idf`. `reference` may also be a Dask frame."""

    def compute_weights(
        counts: term_weights.Counts, corpus: term_weights.CorpusStats
    ) -> dict[str, Floats]:
        idf = term_weights.compute_idf(corpus, call["idf"])
        return term_weights.compute_tf_idf(counts, idf, call["tf"], call["norm"])

    if call["reference"] is None:
        plan = partial(
            _bind_weights, call=call, compute_weights=compute_weights, names=_TF_IDF_COLUMNS
        )
        return build_aligned_collection(plan, call(make_meta(frame)), frame)
    if not is_dask(reference := call["reference"]):
        return build_aligned_collection(
            partial(_bind_reference_idf, call=call), call(make_meta(frame)), frame
        )
    call = call.replace_kwargs(reference=make_meta(reference))
    meta, labels = call(make_meta(frame)), [*columns.to_labels(call["by"]), call["term"]]
    check_key_dtypes(frame, labels, reference, labels)
    return build_aligned_collection(partial(_bind_reference_idf, call=call), meta, frame, reference)


def bind_bm25(frame: DaskFrame, call: BoundCall) -> DaskFrame:
    """Return the lazy result of `bind_bm25`."""

    def compute_weights(
        counts: term_weights.Counts, corpus: term_weights.CorpusStats
    ) -> dict[str, Floats]:
        return {"bm25": term_weights.compute_bm25(counts, corpus, call["k1"], call["b"])}

    plan = partial(_bind_weights, call=call, compute_weights=compute_weights, names=["bm25"])
    return build_aligned_collection(plan, call(make_meta(frame)), frame)


class ColocatedDocuments:
    """A frame with each document in one partition. Only those that span several are shuffled."""

    def __init__(
        self, frame: Partitions, labels: list[Hashable], call: BoundCall, *, strict: bool = False
    ) -> None:
        """Co-locate documents by the columns `labels`. `strict` is passed to `resolve_length`."""
        term, n = call["term"], call["n"]
        self._source = split = KeySplit.from_partitions(frame, labels)
        self._moved = shuffle.shuffle_by_key(shuffle.record_positions(split.shared_rows), labels)
        self._split = replace(
            split, shared_rows=map_partitions(shuffle.drop_positions, self._moved)
        )
        self.n = n
        """The argument `n` to pass for each partition."""

        names = [term, *labels]
        label = count_inference.resolve_label(frame.meta, n, names)
        if isinstance(frame.key_split, KeySplit) and {*frame.meta.columns[:-1]} == {*names}:
            self.n = n if label is None else label  # the plan counted by exactly these keys
        if n is None and label is None:
            self.n = False  # an unnamed count column is detected over all partitions, not in each
            if count_inference.get_integer_labels(frame.meta, names):
                evidence = shuffle.gather_partitions(
                    self.map_partitions(partial(_collect_count_evidence, names=names))
                )
                checked = map_partitions(
                    lambda shared_rows, _: shared_rows,
                    self._split.shared_rows,
                    map_partitions(_check_unnamed_counts, evidence),
                )
                self._split = replace(split, shared_rows=checked)
        self.length = self._resolve_length(frame, labels, call, strict)
        """The argument `length` to pass for each partition, as a single task."""

    def _resolve_length(
        self, frame: Partitions, labels: list[Hashable], call: BoundCall, strict: bool
    ) -> Partitions:
        length, n = call["length"], self.n
        if length is None and "total" not in columns.get_labels(frame.meta):
            length = False
        if length is not None:
            return Partitions(frame.graph, [DataNode(None, length)], length)

        def collect_evidence(partition: pd.DataFrame) -> pd.DataFrame:
            evidence = collect_length_evidence(partition, call["term"], labels, n, None)
            return pd.DataFrame({"evidence": [evidence]})

        def resolve_from_evidence(evidence: pd.DataFrame) -> Hashable:
            return resolve_length(evidence["evidence"], strict=strict)

        return map_partitions(
            resolve_from_evidence,
            shuffle.gather_partitions(self.map_partitions(collect_evidence)),
            meta=False,
        )

    def map_partitions(
        self, function: Callable[..., pd.DataFrame], *extra_inputs: Partitions
    ) -> Partitions:
        """Apply `function` to each partition and the corresponding ones of `extra_inputs`."""
        return self._split.map_partitions(function, *extra_inputs)

    def summarize_partitions(
        self, function: Callable[..., tuple[pd.DataFrame, ...]]
    ) -> list[Partitions]:
        """Return the tables that `function` computes from each partition's unmoved and moved rows.

        `function` takes the rows and `length`. Each table has the column `_IS_MOVED`, by which
        `bind_columns` separates the two again.
        """

        def summarize_partition(
            partition: pd.DataFrame, moved: pd.DataFrame, length: Hashable
        ) -> list[pd.DataFrame]:
            unmoved = [table.assign(**{_IS_MOVED: False}) for table in function(partition, length)]
            if not len(moved):
                return unmoved
            moved_tables = (table.assign(**{_IS_MOVED: True}) for table in function(moved, length))
            return list(map(shuffle.concat_partitions, unmoved, moved_tables, strict=True))

        tables = self._split.map_unshared(summarize_partition, self._split.shared_rows, self.length)
        return [map_partitions(itemgetter(i), tables) for i in range(len(tables.meta))]

    def bind_columns(
        self, function: Callable[..., pd.DataFrame], names: list[str], *tables: Partitions
    ) -> Partitions:
        """Return the input plus the columns `names`, which `function` adds to complete documents.

        `function` also receives `length`, and the rows of `tables` that summarize those documents.
        """

        def bind_partition(
            partition: pd.DataFrame, length: Hashable, *summaries: pd.DataFrame, is_moved: bool
        ) -> pd.DataFrame:
            masks = (table[_IS_MOVED].to_numpy() == is_moved for table in summaries)
            return function(
                partition, length, *map(construction.filter_rows, summaries, masks, strict=True)
            )

        def bind_moved_rows(partition: pd.DataFrame, *arguments: Any) -> pd.DataFrame:
            if not len(partition):
                return pd.DataFrame(columns=names, dtype=np.float64)
            return bind_partition(partition, *arguments, is_moved=True)[names]

        values = map_partitions(bind_moved_rows, self._split.shared_rows, self.length, *tables)
        returned = shuffle.return_to_origin(values, self._moved)
        return self._source.attach_columns(
            partial(bind_partition, is_moved=False), returned, self.length, *tables
        )


def _colocate_documents(frame: Partitions, call: BoundCall) -> ColocatedDocuments:
    labels = columns.to_labels(call["by"], call["document"])
    return ColocatedDocuments(frame, labels, call)


def _collect_count_evidence(partition: pd.DataFrame, names: list[Hashable]) -> pd.DataFrame:
    term, *documents = columns.get_columns(partition, names, "document")
    document = factorize.encode_columns(documents, len(partition)).codes
    has_duplicates = partial(has_repeated_pair, document, factorize.encode_column(term).codes)
    return pd.DataFrame(
        {
            "evidence": [
                count_inference.CountEvidence.from_frame(partition, names, document, has_duplicates)
            ]
        }
    )


def _check_unnamed_counts(evidence: pd.DataFrame) -> pd.DataFrame:
    if len(evidence):
        count_inference.check_not_aggregated(evidence["evidence"], "n")
    return evidence.head(0)


def _bind_reference_idf(
    frame: Partitions, reference: Partitions | None = None, *, call: BoundCall
) -> Partitions:
    """Plan `bind_tf_idf` with the idf of `reference`, or of the pandas reference in `call`."""
    documents = _colocate_documents(frame, call)
    call = call.replace_kwargs(n=documents.n)
    if reference is None:
        return documents.bind_columns(
            lambda partition, length: call(partition, length=length), _TF_IDF_COLUMNS
        )
    labels = [*columns.to_labels(call["by"]), call["term"]]

    def lookup_idf(requests: pd.DataFrame, reference_terms: pd.DataFrame) -> pd.DataFrame:
        idf = get_reference_idf(columns.get_columns(requests, labels, "term"), reference_terms)
        return pd.DataFrame({"idf": idf})

    def add_idf(requests: pd.DataFrame, responses: pd.DataFrame) -> pd.DataFrame:
        return requests.assign(idf=responses["idf"].to_numpy())

    def bind_partition(partition: pd.DataFrame, length: Hashable, idf: pd.DataFrame) -> Any:
        return call(partition, length=length, reference=idf)

    (requests,) = documents.summarize_partitions(
        lambda partition, _: (select_distinct_rows(partition, labels),)
    )
    reference_terms = map_partitions(
        partial(select_distinct_rows, labels=[*labels, "idf"]), reference
    )
    responses = shuffle.lookup_by_key(requests, labels, lookup_idf, reference_terms)
    return documents.bind_columns(
        bind_partition, _TF_IDF_COLUMNS, map_partitions(add_idf, requests, responses)
    )


def _bind_weights(
    frame: Partitions, *, call: BoundCall, compute_weights: WeightFunction, names: list[str]
) -> Partitions:
    """Plan the columns `names`, which `compute_weights` derives from corpus-wide totals."""
    documents = _colocate_documents(frame, call)
    term, by = call["term"], columns.to_labels(call["by"])
    read_counts = partial(
        read_term_table, term=term, document=call["document"], n=documents.n, by=by, ordered=True
    )

    def bind_partition(
        partition: pd.DataFrame, length: Hashable, terms: pd.DataFrame, groups: pd.DataFrame
    ) -> pd.DataFrame:
        table = read_counts(partition, length=length)
        group, has_rows = table.counts.term_group, table.groups.codes.mark_used()
        corpus = term_weights.CorpusStats(
            df=_scatter_to_codes(terms[_DF], table.counts.term.mark_used()),
            documents=_scatter_to_codes(groups[_DOCUMENTS], has_rows)[group],
            total_length=_scatter_to_codes(groups[_LENGTH], has_rows)[group],
        )
        return table.assign_weights(compute_weights(table.counts, corpus))

    terms, groups = documents.summarize_partitions(
        lambda partition, length: _summarize_corpus(read_counts(partition, length=length))
    )
    totals = (
        sum_across_partitions(terms, [*by, term], [_DF]),
        sum_across_partitions(groups, by, [_DOCUMENTS, _LENGTH]),
    )
    return documents.bind_columns(bind_partition, names, *totals)


def _summarize_corpus(table: TermTable) -> Any:
    """Return one partition's corpus statistics as `(term_table, group_table)`."""
    counts = table.counts
    terms, groups = map(np.flatnonzero, (counts.term.mark_used(), table.groups.codes.mark_used()))
    df = construction.build_series(counts.count_term_documents()[terms], _DF)
    sizes = counts.count_group_documents()[groups], counts.sum_group_lengths()[groups]
    return (
        construction.build_frame([*table.terms.decode(terms), df]),
        construction.build_frame(
            [
                *table.groups.decode(groups),
                *map(construction.build_series, sizes, (_DOCUMENTS, _LENGTH), strict=True),
            ]
        ),
    )


def sum_across_partitions(sums: Partitions, labels: list[Hashable], names: list[str]) -> Partitions:
    """Return, for each row of `sums`, the totals of the columns `names` over all partitions."""

    def sum_by_key(partition: pd.DataFrame) -> pd.DataFrame:
        codes = factorize.encode_columns(
            columns.get_columns(partition, labels, "by"), len(partition)
        ).codes
        totals = {
            name: codes.sum_by_code(partition[name].to_numpy())[codes.values] for name in names
        }
        return partition[[_IS_MOVED]].assign(**totals)

    return shuffle.lookup_by_key(sums, labels, sum_by_key)


def _scatter_to_codes(values: pd.Series, is_used: Mask) -> Array:
    """Return an array with `values` where `is_used` is true, and 0 elsewhere."""
    result = np.zeros(len(is_used), values.to_numpy().dtype)
    result[is_used] = values
    return result
