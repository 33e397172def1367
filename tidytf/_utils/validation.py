"""Argument validation. Each error message names the parameter, the cause and the remedy."""

import difflib
import math
import numbers
import os
import warnings
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

_PACKAGE_PREFIX = os.path.dirname(os.path.dirname(__file__)) + os.sep


class RowError(ValueError):
    """An invalid value at position `row`. The calling verb adds the column name and row label."""

    def __init__(self, row: int, reason: str, error_type: type[Exception] = ValueError) -> None:
        super().__init__(row, reason)
        self.row, self.reason, self.error_type = row, reason, error_type


def warn_user(message: str) -> None:
    """Issue a `UserWarning` attributed to the first stack frame outside tidytf."""
    warnings.warn(message, skip_file_prefixes=(_PACKAGE_PREFIX,))


def suggest_name(value: object, valid_names: Collection[object]) -> str:
    """Return a sentence that suggests the valid name closest to `value`, or "" if none is close."""
    names_by_casefold = {str(name).casefold(): name for name in valid_names}
    close_matches = difflib.get_close_matches(str(value).casefold(), names_by_casefold, n=1)
    return f" Did you mean {names_by_casefold[close_matches[0]]!r}?" if close_matches else ""


def format_names(names: Collection[object], max_count: int = 20) -> str:
    """Return the reprs of `names`, comma-separated and truncated after `max_count` items."""
    formatted = ", ".join(repr(name) for name in list(names)[:max_count])
    return (
        formatted if len(names) <= max_count else f"{formatted} and {len(names) - max_count:,} more"
    )


def resolve_choice[T](parameter: str, value: object, choices: Mapping[Any, T]) -> T:
    """Return `choices[value]`, or raise an error that names `parameter` and lists the choices."""
    if isinstance(value, str) and value in choices:
        return choices[value]
    error_type = ValueError if isinstance(value, str) else TypeError
    raise error_type(
        f"{parameter}={value!r} is not available.{suggest_name(value, choices)} "
        f"Choose from {format_names(choices, max_count=60)}."
    )


def check_integer(parameter: str, value: object, *, minimum: int) -> None:
    """Raise unless `value` is an integer of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{parameter}={value!r} must be a whole number, {minimum} or more.")
    if int(value) < minimum:
        raise ValueError(f"{parameter}={value} must be {minimum} or more.")


def check_number(
    parameter: str, value: object, *, minimum: float = -math.inf, maximum: float = math.inf
) -> None:
    """Raise unless `value` is a finite number from `minimum` to `maximum`, inclusive."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{parameter}={value!r} must be a number.")
    if not (math.isfinite(value) and minimum <= float(value) <= maximum):
        raise ValueError(f"{parameter}={value} must be finite, and from {minimum} to {maximum}.")


def check_flags(**flags: object) -> None:
    """Raise unless all `flags` are booleans: the string "False" would otherwise be truthy."""
    for parameter, value in flags.items():
        if not isinstance(value, bool | np.bool_):
            raise TypeError(f"{parameter}={value!r} must be True or False.")


def check_string(parameter: str, value: object, *, allow_empty: bool = False) -> None:
    """Raise unless `value` is a string, which must be non-empty unless `allow_empty` is set."""
    if not isinstance(value, str):
        raise TypeError(f"{parameter} must be a string, not {type(value).__name__}.")
    if not value and not allow_empty:
        raise ValueError(f"{parameter} is empty. Pass at least one character.")
