"""Collections that preserve the partitioning and the index of their input.

Dask assigns a column partition by partition only if its expression is co-aligned with the frame's.
Otherwise it shuffles both by index, which pairs the rows of a duplicated index in arbitrary order.
An opaque graph is never co-aligned, so these results are expressions that depend on their input.
Only `_AlignedPlan` uses Dask's expression classes, which are not public.
"""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, ClassVar

import pandas as pd
from dask.dataframe.api import new_collection
from dask.dataframe.dask_expr._cumulative import CumulativeAggregations
from dask.dataframe.dask_expr._expr import Partitions as SelectPartitions
from dask.dataframe.dask_expr.io import FromGraph
from dask.task_spec import Alias

from tidytf._dask.task_graph import (
    DaskFrame,
    GraphPayload,
    Partitions,
    Payload,
    TaskGraph,
    freeze_partitions,
    get_key_prefix,
    get_planned_partitions,
)


def build_aligned_collection(
    plan: Callable[..., Partitions], meta: pd.DataFrame, frame: DaskFrame, *other_frames: DaskFrame
) -> DaskFrame:
    """Return the result of `plan` as a Dask frame that is co-aligned with `frame`.

    Output partition i must contain only rows of partition i of `frame`.
    """
    inputs = [freeze_partitions(other_frame) for other_frame in other_frames]
    return new_collection(_AlignedPlan.from_plan(plan, meta, frame, inputs))


class _AlignedPlan(CumulativeAggregations):  # type: ignore[misc]
    """An expression that, like a cumulative sum, is co-aligned with `frame` but not blockwise.

    The tasks are created after optimization, which may merge the partitions of `frame`.
    """

    _parameters: ClassVar[list[str]] = ["frame", "payload", "prefix"]
    _defaults: ClassVar[dict[str, Any]] = {}

    @classmethod
    def from_plan(
        cls,
        plan: Callable[..., Partitions],
        meta: pd.DataFrame,
        frame: DaskFrame,
        extra_inputs: list[Partitions],
    ) -> _AlignedPlan:
        """Return the expression for `plan`, with keys that sort before those of its inputs."""
        names = [expression._name for expression in frame.expr.walk()]
        keys = (key for extra_input in extra_inputs for key in extra_input.graph)
        payload = Payload((plan, meta, extra_inputs))
        return cls(frame.expr, payload, get_key_prefix([*names, *keys]))

    @property
    def _funcname(self) -> str:
        return str(self.prefix)

    @property
    def _meta(self) -> Any:
        return self.payload.value[1]

    def _divisions(self) -> Any:
        return self.frame.divisions

    def _lower(self) -> None:
        """Skip lowering, because `_layer` creates the tasks."""

    def _simplify_up(self, parent: Any, dependents: Any) -> Any:
        """Prevent the optimizer from merging partitions that `parent` selects by index."""
        if not isinstance(parent, SelectPartitions) or isinstance(self.frame, FromGraph):
            return None
        lowered = self.frame.simplify().lower_completely()
        graph = TaskGraph(lowered.__dask_graph__(), lowered.deterministic_token)
        partitions = Partitions(graph, lowered.__dask_keys__(), lowered._meta)
        frame = FromGraph(
            GraphPayload(partitions), partitions.meta, lowered.divisions, partitions.keys, "input"
        )
        return parent.substitute(self, _AlignedPlan(frame, self.payload, self.prefix))

    def _layer(self) -> dict[Hashable, Any]:
        plan, _, extra_inputs = self.payload.value
        graph = TaskGraph(token=self.deterministic_token)
        for extra_input in extra_inputs:
            graph.update(extra_input.graph)
        partitions = get_planned_partitions(self.frame) or Partitions(
            graph, self.frame.__dask_keys__(), self.frame._meta
        )
        result = plan(*(replace(operand, graph=graph) for operand in (partitions, *extra_inputs)))
        outputs = zip(self.__dask_keys__(), result.keys, strict=True)
        return graph.data | {key: Alias(key, target) for key, target in outputs}
