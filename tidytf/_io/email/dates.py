"""Parsing of the dates in Date headers and mbox separators."""

import email.utils
import re
import zoneinfo
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache

from tidytf._utils.optional_dependencies import import_optional

SEPARATOR_DATE = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(?:\w{3} +\d\d?|\d\d? \w{3}) .*\d:\d\d.*"
_MAX_DATE_LENGTH = 100
_COMMENT = re.compile(r"\(.*")
_TIME_AND_ZONE = re.compile(
    r"(?P<hour>\d\d?)(?P<minutes_seconds>:\d\d(?::\d\d)?)(?:[.,]\d+)?"
    r"(?: ?(?P<period>[APap])[Mm]\b)? ?(?P<zone>[A-Za-z][A-Za-z ]*)?"
    r'(?:"?(?P<sign>[+-])(?P<offset_hours>\d\d?):?(?P<offset_minutes>[0-5]\d)?\b(?: [A-Z]+)?)?'
)
_WEEKDAY_PREFIX = re.compile(r"^[^\d\s,]+, ?")
_NUMERIC_DATE = re.compile(r"(?<![\d./-])(\d\d?)[./-] ?(\d\d?)[./-] ?\d\d")
_RFC_5322_ZONE_HOURS = {
    "UT": 0, "UTC": 0, "GMT": 0, "Z": 0,
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip
_ZONE_ALIASES = {"MET": "CET", "MEZ": "CET", "MEST": "CEST", "MESZ": "CEST", "MET DST": "CEST"}


def resolve_date(header: str | None, separator: str) -> tuple[datetime | None, str | None]:
    """Return `(date, problem)` in UTC, from the Date `header` or else the mbox `separator`."""
    date = _parse_date(header) if header else None
    if date and date.tzinfo:
        return date, None
    if date:
        return date.replace(tzinfo=UTC), f"its date {header!r} has no known zone. UTC was assumed."
    if (match := re.search(SEPARATOR_DATE, separator)) and (date := _parse_date(match[0])):
        return date.replace(tzinfo=UTC), None  # RFC 4155 defines a separator's date as UTC
    return None, header and f"its date {header!r} cannot be read."


def _parse_date(text: str) -> datetime | None:
    """Return `text` in UTC, or as a naive datetime if its zone is unknown, or None if invalid.

    The zone is parsed here, because `email.utils` silently ignores "+01:00", "CET" and "PM".
    """
    text = _COMMENT.sub("", text[:_MAX_DATE_LENGTH]).strip()
    with suppress(ValueError, OverflowError):
        if not (match := _TIME_AND_ZONE.search(text)):
            date = _parse_calendar_date(text)
            return date.astimezone(UTC) if date and date.tzinfo else date
        hour = int(match["hour"])
        if match["period"]:
            hour = hour % 12 + 12 * (match["period"] in "Pp")
        prefix, suffix = text[: match.start()], text[match.end() :]
        date = _parse_calendar_date(f"{prefix}{hour:02}{match['minutes_seconds']} {suffix}".strip())
        if date is None:
            return None
        date = date.replace(tzinfo=None)
        offset = _get_utc_offset(match, date.year)
        return date if offset is None else (date - offset).replace(tzinfo=UTC)
    return None


def _parse_calendar_date(text: str) -> datetime | None:
    """Parse `text` as RFC 5322, as ISO 8601 or in any language, unless day and month may swap."""
    for parse in (email.utils.parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError):
            return parse(text)
    numeric = _NUMERIC_DATE.search(text)
    numbers = set(map(int, numeric.groups())) if numeric else set()
    if (len(numbers) == 2 and max(numbers) <= 12) or not re.search(r"\d{4}", text):
        return None
    with suppress(ImportError):  # one malformed date must not make a mailbox require the extra
        date: datetime | None = import_optional("dateparser", extra="documents").parse(
            _WEEKDAY_PREFIX.sub("", text),
            settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]},
        )
        return date
    return None


def _get_utc_offset(match: re.Match[str], year: int) -> timedelta | None:
    """Return the UTC offset in a `_TIME_AND_ZONE` match, or None if it is unknown or ambiguous."""
    if match["sign"]:
        minutes = 60 * int(match["offset_hours"]) + int(match["offset_minutes"] or 0)
        return timedelta(minutes=-minutes if match["sign"] == "-" else minutes)
    if not (name := (match["zone"] or "").strip().upper()):
        return None
    if name in _RFC_5322_ZONE_HOURS:
        return timedelta(hours=_RFC_5322_ZONE_HOURS[name])
    offsets = _index_zone_offsets(year).get(_ZONE_ALIASES.get(name, name), set())
    return next(iter(offsets)) if len(offsets) == 1 else None


@cache
def _index_zone_offsets(year: int) -> dict[str | None, set[timedelta | None]]:
    """Return the UTC offsets of each abbreviation that the IANA database has for `year`."""
    offsets: dict[str | None, set[timedelta | None]] = {}
    for zone in _load_zones():
        for month in (1, 7, 12):
            date = datetime(year, month, 15, tzinfo=zone)
            offsets.setdefault(date.tzname(), set()).add(date.utcoffset())
    return offsets


@cache
def _load_zones() -> list[zoneinfo.ZoneInfo]:
    return [zoneinfo.ZoneInfo(key) for key in zoneinfo.available_timezones()]
