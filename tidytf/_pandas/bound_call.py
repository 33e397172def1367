"""A verb bound to all its arguments except the frame."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import Signature
from typing import Any

import pandas as pd

from tidytf._pandas.expressions import resolve_expressions
from tidytf._utils.r_hints import get_keyword_hint


def _to_label(value: Any) -> Any:
    """Return `value` with labels for its column expressions, or unchanged if one is computed."""
    try:
        return resolve_expressions("", value)
    except TypeError:
        return value


@dataclass(frozen=True)
class BoundCall:
    """A verb and its arguments, callable on any frame or partition."""

    verb: Callable[..., Any]
    args: tuple[Any, ...]
    """The variadic positional arguments, such as the keys of `count`."""
    kwargs: dict[str, Any]
    """All remaining arguments by parameter name, including defaults."""

    @classmethod
    def from_arguments(
        cls,
        verb: Callable[..., Any],
        signature: Signature,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
    ) -> BoundCall:
        """Bind `args` and `kwargs` to `signature`, skipping the frame and resolving `pd.col`."""
        try:
            bound = signature.bind(None, *args, **kwargs)
        except TypeError as error:
            hint = "".join(
                get_keyword_hint(
                    verb.__name__, name, _to_label(value), _to_label(args), signature.parameters
                )
                for name, value in kwargs.items()
                if f"unexpected keyword argument {name!r}" in str(error)
            )
            raise TypeError(f"{verb.__name__}(): {error}.{hint}") from None
        bound.apply_defaults()
        var_args = ()
        keyword_args: dict[str, Any] = {}
        for name, parameter in list(signature.parameters.items())[1:]:
            if parameter.kind is parameter.VAR_POSITIONAL:
                var_args = resolve_expressions(name, bound.arguments[name])
            elif parameter.kind is parameter.VAR_KEYWORD:
                keyword_args |= bound.arguments[name]
            else:
                keyword_args[name] = bound.arguments[name]
        resolved = {name: resolve_expressions(name, value) for name, value in keyword_args.items()}
        return cls(verb, var_args, resolved)

    def __call__(self, frame: pd.DataFrame, **overrides: Any) -> Any:
        """Apply the verb to `frame`, with `overrides` replacing bound keyword arguments."""
        return self.verb(frame, *self.args, **self.kwargs | overrides)

    def __getitem__(self, name: str) -> Any:
        return self.kwargs[name]

    def replace_kwargs(self, **overrides: Any) -> BoundCall:
        """Return a copy with `overrides` replacing bound keyword arguments."""
        return BoundCall(self.verb, self.args, self.kwargs | overrides)

    def map_arguments(self, function: Callable[[Any], Any]) -> BoundCall:
        """Return a copy with `function` applied to every argument."""
        kwargs = {name: function(value) for name, value in self.kwargs.items()}
        return BoundCall(self.verb, tuple(map(function, self.args)), kwargs)

    def get_frame_arguments(self) -> dict[str, Any]:
        """Return the secondary frame argument (`reference` or `other`), keyed by name."""
        names = ["other"] if self.kwargs.get("reference") is None else ["reference"]
        return {name: self[name] for name in names if name in self.kwargs}
