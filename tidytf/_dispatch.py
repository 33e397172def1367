"""The verb dispatcher: registers accessor methods, and routes each call by DataFrame type."""

# mypy: disable-error-code="overload-overlap"

import inspect
import sys
from collections.abc import Callable, Hashable
from copy import deepcopy
from functools import cache, wraps
from typing import Any, Concatenate, NoReturn, Protocol, cast, overload

import pandas as pd
from pandas.api.typing import DataFrameGroupBy

from tidytf._pandas import interop
from tidytf._pandas.bound_call import BoundCall
from tidytf._pandas.groupby import GroupArgument, is_grouped, ungroup_frame
from tidytf._pandas.validation import check_frame, is_dask
from tidytf._utils.docstrings import expand_placeholders
from tidytf._utils.optional_dependencies import import_optional
from tidytf._utils.r_hints import make_attribute_error, make_non_verb_error
from tidytf._utils.typing import Table


@pd.api.extensions.register_dataframe_accessor("tidytf")
class Accessor:
    """The verbs of tidytf: `frame.tidytf.verb(...)` is `tidytf.verb(frame, ...)`."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def __getattr__(self, name: str) -> NoReturn:
        if name in sys.modules["tidytf"].__all__:
            raise make_non_verb_error(name)
        raise make_attribute_error(name, [*vars(Accessor)])


setattr(DataFrameGroupBy, "tidytf", property(Accessor))  # noqa: B010


@cache
def add_accessor_to_dask() -> None:
    """Register the `tidytf` accessor on Dask's DataFrame and GroupBy."""
    extensions = import_optional("dask.dataframe.extensions", extra="dask")
    extensions.register_dataframe_accessor("tidytf")(Accessor)
    import_optional("dask.dataframe.api", extra="dask").GroupBy.tidytf = property(Accessor)


class _DaskGroupBy(Protocol):
    @property
    def obj(self) -> Any: ...


type _PandasInput = pd.DataFrame | DataFrameGroupBy[Any, Any]


class _Implementation[**P, R](Protocol):
    __name__: str

    def __call__(self, frame: pd.DataFrame, *args: P.args, **kwargs: P.kwargs) -> R: ...


class Verb[**P, R](Protocol):
    """The type of a verb whose pandas implementation returns `R`.

    A returned table has the type of `frame`. The last overload is for figures, casts and reports,
    which are hashable or tuples. It must exclude DataFrame: for a verb with
    `**options: Any`, mypy infers `Any` if overloads with different `self` types match.
    """

    __name__: str

    @property
    def __wrapped__(self) -> Callable[Concatenate[pd.DataFrame, P], R]:
        """The pandas implementation."""

    @overload
    def __call__(
        self: Verb[P, pd.DataFrame], frame: _PandasInput, *args: P.args, **kwargs: P.kwargs
    ) -> pd.DataFrame: ...
    @overload
    def __call__[T: Table](
        self: Verb[P, pd.DataFrame], frame: T, *args: P.args, **kwargs: P.kwargs
    ) -> T: ...
    @overload
    def __call__(
        self: Verb[P, pd.DataFrame], frame: _DaskGroupBy, *args: P.args, **kwargs: P.kwargs
    ) -> Any: ...
    @overload
    def __call__[S: Hashable | tuple[object, ...]](
        self: Verb[P, S], frame: _PandasInput | Table, *args: P.args, **kwargs: P.kwargs
    ) -> S: ...


def register_verb[**P, R](
    function: _Implementation[P, R], groups: GroupArgument = None
) -> Verb[P, R]:
    """Register `function`, which takes a pandas DataFrame first, and return its public wrapper.

    The wrapper also accepts grouped, Dask, Polars and Arrow frames. `groups` is the parameter that
    receives the keys of a grouped frame: by default `by`, if the function has it.
    """
    signature = inspect.signature(function)
    groups = groups or ("by" if "by" in signature.parameters else None)

    @wraps(function)
    def dispatch_call(frame: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(frame, Accessor):
            frame = frame._frame
        call = BoundCall.from_arguments(function, signature, args, kwargs).map_arguments(
            interop.convert_argument
        )
        if is_grouped(frame):
            frame, call = ungroup_frame(frame, call, groups)
        if is_dask(frame) and frame.ndim == 2:
            add_accessor_to_dask()
            from tidytf import _dask

            if function in _dask.IMPLEMENTATIONS:
                return _dask.run_verb(frame, call)
        if interop.is_polars_or_arrow(frame):
            result = _run_on_pandas(interop.to_pandas(frame), call)
            return (
                interop.convert_like(frame, result) if isinstance(result, pd.DataFrame) else result
            )
        return _run_on_pandas(frame, call)

    dispatch_call.__doc__ = expand_placeholders(function.__doc__ or "")
    dispatch_call.__module__ = "tidytf"  # the public path, which pickle records
    setattr(Accessor, function.__name__, dispatch_call)
    return cast("Verb[P, R]", dispatch_call)


def _run_on_pandas(frame: Any, call: BoundCall) -> Any:
    check_frame("frame", frame, call.verb.__name__)
    for name, table in call.get_frame_arguments().items():
        check_frame(name, table, f"A pandas frame's {call.verb.__name__}")
    result = call(frame)
    if isinstance(result, pd.DataFrame):
        result.attrs = deepcopy(frame.attrs)
    return result
