"""Dask's undocumented behaviour that tidytf depends on.

Each docstring names the dependent code. If a test fails after a Dask upgrade, update that code.
"""

import importlib
from functools import partial

import pandas as pd
import pytest
from helpers import import_or_skip
from pandas.api.typing import DataFrameGroupBy

dask = import_or_skip("dask")
dd = import_or_skip("dask.dataframe")
dask_api = import_or_skip("dask.dataframe.api")
aligned = importlib.import_module("tidytf._dask.aligned")
shuffle = importlib.import_module("tidytf._dask.shuffle")
task_graph = importlib.import_module("tidytf._dask.task_graph")

FRAME = pd.DataFrame({"doc": [1, 1, 2, 2], "n": [1, 2, 3, 4]})
IDENTITY_PLAN = partial(task_graph.map_partitions, pd.DataFrame.copy)


@pytest.fixture
def frame():
    return dd.from_pandas(FRAME, npartitions=2)


@pytest.fixture
def projected_frame(tmp_path):
    """Return two columns of four Parquet files, which the optimizer merges."""
    wide_frame = FRAME.assign(**dict.fromkeys("stuvwxyz", 0))
    dd.from_pandas(wide_frame, npartitions=4).to_parquet(tmp_path)
    frame = dd.read_parquet(tmp_path, columns=["doc", "n"]).map_partitions(pd.DataFrame.copy)
    assert frame.optimize().npartitions < frame.npartitions
    return frame


def test_dask_optimize_takes_first_sorted_keys_as_output():
    """`get_key_prefix` depends on this, and can be deleted when the second assertion fails."""

    def compute_optimized(prefix):
        graph = {("input", 0): FRAME, ("output", 0): (pd.DataFrame.head, ("input", 0), 1)}
        frame = dd.from_graph(graph, FRAME.head(0), (None, None), [("output", 0)], prefix)
        return dask.optimize(frame)[0].compute()

    assert len(compute_optimized(task_graph.get_key_prefix([("input", 0), ("output", 0)]))) == 1
    assert len(compute_optimized("tidytf")) == len(FRAME)


def test_cumulative_aggregations_subclass_is_co_aligned_but_from_graph_is_not(frame):
    """`_AlignedPlan` subclasses `CumulativeAggregations` so that `assign` does not shuffle."""
    result = aligned.build_aligned_collection(IDENTITY_PLAN, FRAME.head(0), frame)
    opaque_result = task_graph.build_collection(IDENTITY_PLAN, FRAME.head(0), frame)
    assert dask_api.are_co_aligned(frame.expr, result.expr)
    assert not dask_api.are_co_aligned(frame.expr, opaque_result.expr)


def test_expression_hooks_define_name_meta_divisions_and_tasks(frame):
    """`_AlignedPlan` overrides `_funcname`, `_meta`, `_divisions`, `_lower` and `_layer`."""
    plan = partial(task_graph.map_partitions, lambda partition: partition[["n"]])
    result = aligned.build_aligned_collection(plan, FRAME[["n"]].head(0), frame)
    assert result.__dask_keys__()[0][0].startswith("+tidytf-")
    assert list(result.columns) == ["n"]
    assert result.divisions == frame.divisions
    pd.testing.assert_frame_equal(result.compute(), FRAME[["n"]])


def test_simplify_up_hook_runs_before_parquet_files_are_merged(projected_frame):
    """`_AlignedPlan._simplify_up` wraps its input in `FromGraph` under a `Partitions` parent."""
    result = aligned.build_aligned_collection(IDENTITY_PLAN, FRAME.head(0), projected_frame)
    assert result.partitions[3].compute()["n"].tolist() == [4]


def test_from_graph_keeps_graph_object_as_expression_operand(frame):
    """`get_planned_partitions` searches `expr.operands` for the `GraphPayload`."""
    result = task_graph.build_collection(IDENTITY_PLAN, FRAME.head(0), frame)
    assert len(task_graph.get_planned_partitions(result.expr)) == 2
    assert task_graph.get_planned_partitions(result[["n"]].expr) is None


def test_to_delayed_partitions_share_one_graph(projected_frame):
    """`freeze_partitions` reads only the first partition's graph."""
    partitions = task_graph.freeze_partitions(projected_frame)
    assert len(partitions) > 1
    assert set(partitions.keys) <= set(partitions.graph)


def test_dispatch_concat_takes_union_of_categories():
    """`concat_partitions` calls `dask.dataframe.dispatch.concat`."""
    partitions = (pd.DataFrame({"word": pd.Categorical([word])}) for word in ("bus", "tax"))
    assert list(shuffle.concat_partitions(*partitions)["word"].cat.categories) == ["bus", "tax"]


def test_strip_unknown_categories_removes_placeholder_from_meta(frame):
    """`shuffle_rows` calls it, so that the placeholder category is not treated as a value."""
    meta = dd.utils.make_meta(frame.astype({"doc": "category"}))
    assert len(meta["doc"].cat.categories) == 1
    assert dd.utils.strip_unknown_categories(meta)["doc"].cat.categories.empty


def test_groupby_exposes_obj_by_and_meta(frame):
    """`tidytf._pandas.groupby` reads these attributes, and `_meta` of the grouped frame."""
    groups = frame.groupby("doc")
    assert groups.obj is frame
    assert groups.by == ["doc"]
    assert isinstance(groups._meta, DataFrameGroupBy)
    pd.testing.assert_frame_equal(frame._meta, FRAME.head(0))


def test_groupby_class_accepts_accessor_property(frame):
    """`add_accessor_to_dask` sets it on `dask.dataframe.api.GroupBy`, which has no registry."""
    importlib.import_module("tidytf.dask")
    assert type(frame.groupby("doc").tidytf) is type(FRAME.tidytf)
