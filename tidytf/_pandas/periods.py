"""Binning of dates or years into consecutive periods."""

import datetime
import re
from contextlib import suppress

import numpy as np
import pandas as pd

from tidytf._kernels.grouping import Codes
from tidytf._pandas import columns, factorize
from tidytf._pandas.factorize import Keys
from tidytf._pandas.time_parsing import has_text, parse_times
from tidytf._utils.memory import check_result_size
from tidytf._utils.typing import Ints
from tidytf._utils.validation import check_integer

_ANCHORED_ALIAS = re.compile(r"^(\d*[YQM])[SE]$")  # resample's "2MS" is the period "2M"


def encode_times(column: pd.Series) -> Keys:
    """Return codes in chronological order, with a missing time last.

    Equivalent representations of one time share a code, labelled with the one that sorts first.
    Only an ordered categorical defines a custom order.
    """
    times = factorize.encode_column(column, ordered=True).drop_unused()
    labels = columns.decode_dictionary(times.uniques[0]).dropna()
    if isinstance(labels.dtype, pd.CategoricalDtype):
        if labels.cat.ordered:
            return times
        labels = labels.astype(labels.cat.categories.dtype)
    elif not has_text(labels):
        return times
    values = parse_times(labels) if has_text(labels) else labels
    ranks = factorize.encode_column(values, ordered=True).drop_unused().codes
    if len(labels) < times.codes.size:
        ranks = Codes(np.append(ranks.values, [ranks.size]), ranks.size + 1)
    return Keys(ranks.take(times.codes.values), times.decode(ranks.find_first_rows()))


def bin_into_periods(times: Keys, freq: str | int) -> Keys:
    """Return codes for all `freq` periods from the first to the last, labelled by their starts.

    `times` must be encoded in sorted order, with a missing time last.
    """
    if isinstance(freq, str):
        freq = _parse_period_alias(freq)
    else:
        check_integer("freq", freq, minimum=1)
    times = times.drop_unused()
    valid_times = columns.decode_dictionary(times.uniques[0]).dropna()
    if valid_times.empty:
        return times
    if isinstance(freq, str):
        indices, starts = _bin_dates(_to_datetime_index(valid_times, freq), freq)
    else:
        if isinstance(valid_times.iloc[0], str):  # as `read_table` returns years
            with suppress(ValueError):
                valid_times = pd.to_numeric(valid_times.astype(object))
        indices, start_units = _bin_integers(
            columns.to_finite_numbers(valid_times, "time", signed=True) // 1, freq
        )
        starts = pd.Series(start_units)
    codes = np.append(indices, [len(starts)]).astype(np.int32)[times.codes.values]
    uniques = starts.reindex(range(len(starts) + times.codes.size - len(valid_times)))
    return Keys(Codes(codes, len(uniques)), [uniques])


def _parse_period_alias(freq: str) -> str:
    alias = _ANCHORED_ALIAS.sub(r"\1", freq)
    try:
        pd.PeriodDtype(alias)
    except ValueError, TypeError:
        raise ValueError(
            f"freq={freq!r} is not a period alias. Use 'Y', 'Q', 'M', 'W', 'D' or 'h'."
        ) from None
    return alias


def _bin_integers(units: Ints, width: int) -> tuple[Ints, Ints]:
    """Bin `units` at multiples of `width`. Return zero-based bin indices and all bin starts."""
    periods = units.astype(np.int64) // width
    first, last = int(periods.min()), int(periods.max())
    check_result_size(64.0 * (last - first), "These periods", "Use a longer freq.")
    return periods - first, np.arange(first, last + 1) * width


def _to_datetime_index(times: pd.Series, freq: str) -> pd.DatetimeIndex:
    if isinstance(times.dtype, pd.PeriodDtype):
        return pd.PeriodIndex(times).start_time
    if times.dtype.kind != "M":
        values = times.tolist()
        if pd.api.types.infer_dtype(values) not in ("datetime", "date"):
            raise TypeError(
                f"freq={freq!r} needs dates, and time={times.name!r} has dtype {times.dtype}. "
                "Convert it with pd.to_datetime, or for years pass a width, such as freq=10."
            )
        if len({str(getattr(value, "tzinfo", None)) for value in values}) > 1:
            raise ValueError(
                f"time={times.name!r} mixes time zones. Convert it with pd.to_datetime(..., "
                "utc=True), and then .dt.tz_convert to the zone that defines the periods."
            )
        zone = getattr(values[0], "tzinfo", None)
        return pd.DatetimeIndex(values, dtype=pd.DatetimeTZDtype("us", zone) if zone else "M8[us]")
    return pd.DatetimeIndex(times)


def _bin_dates(dates: pd.DatetimeIndex, freq: str) -> tuple[Ints, pd.Series]:
    """Return the zero-based period index of every date, and the start times of all periods."""
    zone, step = dates.tz, pd.PeriodDtype(freq).freq
    if zone is not None and step.rule_code in ("h", "min", "s"):
        # Use a fixed UTC offset, because DST transitions skip or repeat an hour.
        dates = dates.tz_convert(datetime.timezone(dates[0].utcoffset() or datetime.timedelta()))
    indices, start_ordinals = _bin_integers(dates.tz_localize(None).to_period(freq).asi8, step.n)
    starts = pd.PeriodIndex.from_ordinals(start_ordinals, freq=freq).start_time
    if zone is not None:
        is_dst = np.ones(len(starts), bool)  # resolve an ambiguous midnight to the earlier one
        starts = starts.tz_localize(dates.tz, is_dst, "shift_forward").tz_convert(zone)
    return indices, pd.Series(starts)
