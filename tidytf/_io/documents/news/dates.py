"""Parsing of publication dates."""

import datetime
import re
from functools import lru_cache

from tidytf._utils.optional_dependencies import import_optional

_LANGUAGES = "en fr de es it nl pt sv da nb fi pl cs ru".split()
_MONTH = r"[^\W\d]{3,}\.?"
# Only a complete date whose order is unambiguous. Weekdays, times and editions surround it.
_DATE = re.compile(
    rf"\b(?:\d\d?(?:\.|er|º)? (?:de )?{_MONTH},? (?:de )?\d{{4}}|{_MONTH} \d\d?,? \d{{4}}"
    r"|\d{4}-\d\d-\d\d)\b"
)


def parse_date(text: str) -> datetime.datetime | None:
    """Return the first date in `text`, at midnight, or None."""
    return _parse_phrase(match[0]) if (match := _DATE.search(text)) else None


@lru_cache(maxsize=10_000)
def _parse_phrase(phrase: str) -> datetime.datetime | None:
    date: datetime.datetime | None = import_optional("dateparser", extra="documents").parse(
        phrase,
        date_formats=["%Y-%m-%d"],
        languages=_LANGUAGES,
        settings={"STRICT_PARSING": True, "PARSERS": ["custom-formats", "absolute-time"]},
    )
    return date
