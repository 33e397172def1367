"""Low-level task graphs that are opaque to Dask's expression optimizer.

A plan is a function from input `Partitions` to output `Partitions`, and reads each input several
times. The optimizer would traverse every path through those reads, and might merge the input files
differently for each. So a plan receives frozen partitions, and Dask sees only its result.
"""

from collections import UserDict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from uuid import uuid4

import cloudpickle
import dask.dataframe as dd
import pandas as pd
from dask.dataframe.utils import make_meta
from dask.utils import funcname

from tidytf._dask.malloc_tuning import retain_freed_memory

type DaskFrame = Any
"""A Dask DataFrame."""
_INDEX_STRIDE = 10**10  # more than the rows of any partition


class Payload:
    """A value inside a Dask expression. `pickle` accepts it even if it contains closures."""

    def __init__(self, value: Any, token: str | None = None) -> None:
        self.value, self.token = value, token or uuid4().hex

    def __dask_tokenize__(self) -> str:
        """Return the token, so that Dask does not pickle the value to name the expression."""
        return self.token

    def __getstate__(self) -> bytes:
        return bytes(cloudpickle.dumps(vars(self)))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(cloudpickle.loads(state))


class TaskGraph(UserDict[Hashable, Any]):
    """A task graph, with a token that makes the names of its new tasks unique."""

    def __init__(self, tasks: Any = (), token: str | None = None) -> None:
        self.data, self.token = dict(tasks), token or uuid4().hex


class GraphPayload(Payload, UserDict[Hashable, Any]):
    """The graph of `partitions` as the operand of a Dask expression."""

    def __init__(self, partitions: Partitions) -> None:
        super().__init__(partitions, partitions.graph.token)
        self.data = partitions.graph.data


@dataclass(frozen=True)
class Partitions:
    """The keys of one task per partition. `meta` is an empty instance of the tasks' result."""

    graph: TaskGraph
    keys: list[Hashable]
    """A `DataNode` instead of a key is a constant."""
    meta: Any
    key_split: Any = None
    """The `KeySplit` that the partitions are computed from, which a later plan may reuse."""

    def __len__(self) -> int:
        return len(self.keys)

    def add_tasks(self, tasks: Iterable[tuple[Any, ...]], name: str, meta: Any) -> Partitions:
        """Add `tasks`, each `(function, *argument_keys)`, to the graph. Return their outputs."""
        keys: list[Hashable] = []
        name = f"{name.strip('_')}-{self.graph.token}{len(self.graph):x}"
        for index, (function, *arguments) in enumerate(tasks):
            keys.append((name, index))
            self.graph[name, index] = partial(_run_task, function), *arguments
        return Partitions(self.graph, keys, meta)


def map_partitions(
    function: Callable[..., Any],
    partitions: Partitions,
    *extra_inputs: Partitions,
    meta: Any = None,
) -> Partitions:
    """Apply `function` to each partition and the corresponding partitions of `extra_inputs`.

    An input with one partition is broadcast. Unless `meta` is passed, `function` is first called on
    the inputs' `meta`, which infers the output's and raises argument errors eagerly.
    """
    if meta is None:
        meta = function(partitions.meta, *(operand.meta for operand in extra_inputs))
    tasks = (
        (function, *(operand.keys[index % len(operand)] for operand in (partitions, *extra_inputs)))
        for index in range(len(partitions))
    )
    return partitions.add_tasks(tasks, funcname(function), meta)


def build_collection(
    plan: Callable[..., Partitions], meta: pd.DataFrame, *frames: DaskFrame
) -> DaskFrame:
    """Run `plan` on the partitions of `frames`, and return a Dask frame with a unique index."""
    inputs = [freeze_partitions(frame) for frame in frames]
    graph = TaskGraph(task for partitions in inputs for task in partitions.graph.data.items())
    result = assign_unique_index(plan(*(replace(partitions, graph=graph) for partitions in inputs)))
    output = GraphPayload(replace(result, meta=meta))
    divisions = (None,) * (len(result) + 1)
    return dd.from_graph(output, meta, divisions, result.keys, get_key_prefix(graph))


def assign_unique_index(partitions: Partitions) -> Partitions:
    """Assign a range index with a different offset per partition, so that Dask can align rows.

    A consecutive index would make each partition depend on the lengths of all the previous ones.
    """

    def set_index(partition: pd.DataFrame, start: int) -> pd.DataFrame:
        return partition.set_axis(pd.RangeIndex(start, start + len(partition)))

    tasks = (
        (partial(set_index, start=i * _INDEX_STRIDE), key) for i, key in enumerate(partitions.keys)
    )
    return replace(
        partitions.add_tasks(tasks, "index", partitions.meta), key_split=partitions.key_split
    )


def get_key_prefix(keys: Iterable[Any]) -> str:
    """Return a prefix that sorts before `keys`: `dask.optimize` takes the first keys as output."""
    names = (str(key[0] if isinstance(key, tuple) else key) for key in keys)
    return "+" * (max(len(name) - len(name.lstrip("+")) for name in names) + 1) + "tidytf"


def get_planned_partitions(expression: Any) -> Partitions | None:
    """Return the partitions of an expression from `build_collection`, or None for any other."""
    payloads = (operand for operand in expression.operands if isinstance(operand, GraphPayload))
    return next((payload.value for payload in payloads), None)


def freeze_partitions(frame: DaskFrame) -> Partitions:
    """Return the partitions of `frame` as tasks, which later optimization cannot merge."""
    if (partitions := get_planned_partitions(frame.expr)) is not None:
        return partitions
    delayed_partitions = frame.to_delayed()
    graph = TaskGraph(delayed_partitions[0].__dask_graph__())
    return Partitions(graph, [partition.key for partition in delayed_partitions], make_meta(frame))


def _run_task(function: Callable[..., Any], *arguments: Any) -> Any:
    with retain_freed_memory():
        return function(*arguments)
