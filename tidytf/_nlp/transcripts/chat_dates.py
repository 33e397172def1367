"""Parsing of a chat's timestamps, whose field order depends on the locale of the phone."""

import datetime
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from tidytf._nlp.transcripts.non_speech import compile_regex

type _DateFields = tuple[str, ...]
type _Dates = dict[_DateFields, datetime.date]

_YEAR_FIRST, _DAY_FIRST, _MONTH_FIRST = (0, 1, 2), (2, 1, 0), (2, 0, 1)  # year, month, day indices
_PERIOD_START_HOURS = {  # the first of the 12 hours that each day period can denote
    period: hour
    for hour, periods in {
        0: "am vorm morgens fm ap dop de öö pg ص 上午 早上 清晨 凌晨 午前 오전 πμ पूर्वाह्न"
        " delamañana delamadrugada damanhã damadrugada",
        6: "mittags 中午 delmediodía meiodia",
        12: "pm nachm abends em ip odp du ös ptg ch م 下午 傍晚 晚上 午後 오후 μμ अपराह्न"
        " delatarde datarde",
        18: "nachts 半夜 delanoche danoite",
    }.items()
    for period in periods.split()
}
_CONNECTORS = frozenset(
    ["", "klo", "kl", "um", "uhr", "at", "à", "às", "om", "alas", "h", "г", "น"]
)


def parse_dates(
    timestamps: Sequence[str], dayfirst: bool | None
) -> tuple[list[datetime.datetime | None], bool]:
    """Return the local time of each timestamp, or None, and whether the field order is ambiguous.

    Raise ValueError if `dayfirst` contradicts the timestamps.
    """
    find_numbers = compile_regex(r"\d+").findall
    numbers = [tuple(find_numbers(timestamp)) for timestamp in timestamps]
    dates = _resolve_dates([*dict.fromkeys(fields[:3] for fields in numbers)], dayfirst)
    if dates is None:
        return [None] * len(timestamps), True
    find_letters = compile_regex(r"[\pL\pM]+").findall
    results: list[datetime.datetime | None] = []
    for timestamp, fields in zip(timestamps, numbers, strict=True):
        date = dates.get(fields[:3])
        time = _parse_time(fields[3:], "".join(find_letters(timestamp)).lower())
        results.append(datetime.datetime.combine(date, time) if date and time else None)
    return results, False


def _resolve_dates(values: list[_DateFields], dayfirst: bool | None) -> _Dates | None:
    """Return the valid dates under the one field order that fits `values`, or None if two fit."""
    year_first, day_first, month_first = (
        _build_dates(values, order) for order in (_YEAR_FIRST, _DAY_FIRST, _MONTH_FIRST)
    )
    first_count, middle_count, last_count = (len({value[i] for value in values}) for i in range(3))
    # With two-digit years, a last field that varies the most is the day.
    ends_with_day = dayfirst is None and last_count > max(first_count, middle_count)
    if len(year_first) > 2 * max(len(day_first), len(month_first)) or (
        ends_with_day and len(year_first) == len(values)
    ):
        return year_first
    if dayfirst is not None:
        chosen, other = (day_first, month_first) if dayfirst else (month_first, day_first)
        if len(other) > len(chosen):
            example = "/".join(next(value for value in other if value not in chosen))
            raise ValueError(
                f"dayfirst={dayfirst} contradicts the date {example}. "
                f"Omit dayfirst, or use dayfirst={not dayfirst}."
            )
        return chosen
    if day_first == month_first:
        return day_first
    day_score, month_score = (
        (len(dates), [*dates.values()] == sorted(dates.values()))
        for dates in (day_first, month_first)
    )
    if day_score == month_score:
        return None
    return day_first if day_score > month_score else month_first


def _build_dates(values: list[_DateFields], order: tuple[int, int, int]) -> _Dates:
    dates: _Dates = {}
    for value in values:
        year, month, day = (int(value[index]) for index in order)
        with suppress(ValueError):
            if len(value[order[0]]) in (2, 4):
                century = 0 if year > 99 else 2000 if year < 69 else 1900  # as in strptime's %y
                dates[value] = datetime.date(century + year, month, day)
    return dates


@lru_cache(maxsize=4096)
def _parse_time(fields: tuple[str, ...], period: str) -> datetime.time | None:
    """Return None if the time is invalid, or if it depends on an unknown `period`."""
    hour, minute, second, *_ = (*map(int, fields), 0)
    if hour <= 12 and period not in _CONNECTORS:
        if (start := _PERIOD_START_HOURS.get(period)) is None:
            return None
        hour = (start + (hour - start) % 12) % 24
    return datetime.time(hour, minute, second) if hour < 24 and max(minute, second) < 60 else None
