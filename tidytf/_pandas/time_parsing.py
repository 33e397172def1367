"""Parse a column of times that is stored as text: all numbers, or all ISO 8601."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

import pandas as pd

_DATE = r"\d{4}-?(?:\d\d-?\d\d|W\d\d-?\d)"
_TIME = r"[T ]\d\d(?::?\d\d){0,2}(?:[.,]\d+)?"
_ZONE = r"(?:Z|[+-]\d\d(?::?\d\d)?)"


def _parse_number(text: str) -> float:
    if text.lstrip("+-").isdigit():
        return int(text)  # a float would merge nanosecond timestamps
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


# Format name -> (regex, parser that returns the number or the start of the period).
_FORMATS: dict[str, tuple[str, Callable[[str], float | datetime]]] = {
    "a number": (r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?", _parse_number),
    "a date without a time zone": (rf"{_DATE}(?:{_TIME})?", datetime.fromisoformat),
    "a time with a time zone": (
        rf"{_DATE}{_TIME}{_ZONE}",
        lambda text: datetime.fromisoformat(text).astimezone(UTC),
    ),
    "a week": (r"\d{4}-?W\d\d", datetime.fromisoformat),
    "a month": (r"\d{4}-\d\d", lambda text: datetime.fromisoformat(f"{text}-01")),
    "a quarter": (
        r"\d{4}-?Q[1-4]",
        lambda text: datetime(int(text[:4]), 3 * int(text[-1]) - 2, 1),
    ),
}


def has_text(times: pd.Series) -> bool:
    """Return whether any value is a string. `times` must have no missing value."""
    values = times if times.dtype == object else times.head(1)
    return any(isinstance(value, str | bytes) for value in values)


def parse_times(times: pd.Series) -> pd.Series:
    """Parse `times` to numbers or start datetimes. All values must have the same format."""
    texts = [str(value).strip() for value in times.tolist()]
    for pattern, parse in _FORMATS.values():
        if all(map(re.compile(pattern, re.ASCII).fullmatch, texts)):
            with suppress(ValueError, OverflowError):
                return pd.Series(list(map(parse, texts)), name=times.name)
    examples = {_classify_time(text): text for text in reversed(texts)}
    if None in examples:
        problem = f"the text {examples[None]!r:.60}, which is no number or ISO 8601 date or period"
    else:
        problem = " and ".join(
            f"{format_name} ({text!r})" for format_name, text in examples.items()
        )
        problem += ", which have no common order"
    raise ValueError(
        f"time={times.name!r} holds {problem}. Convert the column with pd.to_datetime, passing "
        "format= or dayfirst=, and errors='coerce' to make invalid values missing. For a custom "
        "order, use an ordered categorical: pd.Categorical(values, categories, ordered=True)."
    )


def _classify_time(text: str) -> str | None:
    """Return the key of the format in `_FORMATS` that parses `text`, or None."""
    for format_name, (pattern, parse) in _FORMATS.items():
        if re.fullmatch(pattern, text, re.ASCII):
            with suppress(ValueError, OverflowError):
                parse(text)
                return format_name
    return None
