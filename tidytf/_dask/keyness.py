"""`keyness` on Dask: aggregate by document, score by term, and compute `q` from all p-values."""

from collections.abc import Hashable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from dask.dataframe.utils import make_meta

from tidytf._dask.shuffle import gather_partitions, shuffle_by_key
from tidytf._dask.task_graph import DaskFrame, Partitions, build_collection, map_partitions
from tidytf._dask.weights import ColocatedDocuments
from tidytf._kernels.grouping import Codes
from tidytf._kernels.weighting import GroupSums, TermSums, compute_keyness, fdr
from tidytf._pandas import columns, construction, factorize
from tidytf._pandas.bound_call import BoundCall
from tidytf._pandas.factorize import Keys
from tidytf._utils.typing import Array, Floats, Ints
from tidytf._verbs._common.keyness_sums import Comparison, encode_corpora, read_comparison

_PACKED_COLUMN = "_tidytf_pack"


class _PartitionTests(NamedTuple):
    """The hypothesis tests of one partition. Corpus codes are the same in all partitions."""

    p: Floats
    corpus: Ints
    test_counts: Array


def keyness(frame: DaskFrame, call: BoundCall) -> DaskFrame:
    """Return the lazy result of `keyness`, with all rows of a term in one partition."""
    meta, term, by = call(make_meta(frame)), call["term"], columns.to_labels(call["by"])
    labels = columns.to_labels(by, call["group"])
    build_comparison = partial(
        read_comparison, term=term, group=call["group"], document=call["document"], by=by
    )

    def score_terms(
        term_sums: pd.DataFrame, group_sums: pd.DataFrame, length: Hashable
    ) -> pd.DataFrame:
        has_explicit_length = length is not False and length is not np.False_
        groups, group_sizes = _sum_by_key(group_sums, labels)
        group_terms, term_totals = _sum_by_key(term_sums, [*labels, term])
        corpus = encode_corpora(groups.uniques[: len(by)], GroupSums(*group_sizes))
        group = factorize.find_matching_rows(group_terms.uniques[:-1], groups.uniques)
        terms = factorize.encode_columns(
            [*group_terms.uniques[: len(by)], group_terms.uniques[-1]], len(group)
        ).codes
        new_columns, is_test, test_counts = compute_keyness(
            TermSums(*term_totals),
            group,
            terms,
            GroupSums(*group_sizes),
            corpus,
            has_explicit_length,
        )
        table = construction.build_frame(
            [
                *group_terms.uniques,
                *map(construction.build_series, new_columns.values(), new_columns, strict=True),
            ]
        )
        return _pack_objects(
            table,
            is_test,
            _PartitionTests(new_columns["p"][is_test], corpus.values[group[is_test]], test_counts),
        )

    def build_plan(frame: Partitions) -> Partitions:
        documents = ColocatedDocuments(
            frame, columns.to_labels(labels, call["document"]), call, strict=True
        )
        n = documents.n

        def aggregate_partition(partition: pd.DataFrame, length: Hashable) -> pd.DataFrame:
            comparison = build_comparison(partition, n=n, length=length)
            return _pack_objects(_tabulate_term_sums(comparison), _tabulate_group_sums(comparison))

        packed_sums = documents.map_partitions(aggregate_partition, documents.length)
        metas = aggregate_partition(frame.meta, documents.length.meta)[_PACKED_COLUMN]
        term_sums, group_sums = (
            map_partitions(partial(_unpack_table, index=i), packed_sums, meta=metas[i])
            for i in range(2)
        )
        term_sums = shuffle_by_key(term_sums, [*by, term])
        group_sums = gather_partitions(group_sums)
        scored = map_partitions(score_terms, term_sums, group_sums, documents.length)
        fdr_steps = map_partitions(
            _compute_fdr_steps,
            gather_partitions(map_partitions(lambda partition: partition.tail(1), scored)),
        )
        return map_partitions(_attach_q_values, scored, fdr_steps, meta=meta)

    return build_collection(build_plan, meta, frame)


def _pack_objects(*objects: object) -> pd.DataFrame:
    """Return a one-column frame of `objects`, so that they can be passed as one partition."""
    return pd.DataFrame({_PACKED_COLUMN: np.fromiter(objects, object, len(objects))})


def _compute_fdr_steps(packed_tests: pd.DataFrame) -> pd.DataFrame:
    """Return each corpus's Benjamini-Hochberg step function, from the tests of all partitions."""
    if packed_tests.empty:
        return packed_tests
    p, corpus, test_counts = zip(*packed_tests[_PACKED_COLUMN], strict=True)
    corpus_codes = Codes(np.concatenate(corpus), len(test_counts[0]))
    return _pack_objects(
        *fdr.compute_steps(np.concatenate(p), corpus_codes, np.sum(test_counts, axis=0))
    )


def _attach_q_values(scored: pd.DataFrame, fdr_steps: pd.DataFrame) -> pd.DataFrame:
    table, is_test, (p, corpus, _) = scored[_PACKED_COLUMN]
    q = np.ones(len(table))
    q[is_test] = fdr.compute_q_values(
        p, Codes(corpus, len(fdr_steps)), fdr_steps[_PACKED_COLUMN].tolist()
    )
    return construction.assign_columns(table, {"q": q})


def _unpack_table(tables: pd.DataFrame, index: int) -> pd.DataFrame:
    table: pd.DataFrame = tables[_PACKED_COLUMN].array[index]
    return table


def _tabulate_term_sums(comparison: Comparison) -> pd.DataFrame:
    term = construction.take(comparison.terms.uniques[-1], comparison.pairs.second)
    return construction.build_frame(
        [
            *comparison.groups.decode(comparison.pairs.first),
            term,
            *_convert_to_columns(comparison.term_sums),
        ]
    )


def _tabulate_group_sums(comparison: Comparison) -> pd.DataFrame:
    return construction.build_frame(
        [*comparison.groups.uniques, *_convert_to_columns(comparison.sizes)]
    )


def _convert_to_columns(sums: TermSums | GroupSums) -> list[pd.Series]:
    return [
        construction.build_series(values, f"_tidytf_{name}")
        for name, values in sums._asdict().items()
    ]


def _sum_by_key(partition: pd.DataFrame, labels: list[Hashable]) -> tuple[Keys, list[Array]]:
    """Return the distinct keys in `labels`, and the per-key sums of each remaining column."""
    keys = factorize.encode_columns(columns.get_columns(partition, labels, "group"), len(partition))
    keys = keys.drop_unused()
    return keys, [
        keys.codes.sum_by_code(partition[name].to_numpy())
        for name in partition.columns[len(labels) :]
    ]
