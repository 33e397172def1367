"""Division of parsed documents into speakers' turns."""

import datetime
from typing import cast

import pandas as pd

from tidytf._io.common import ReadOptions, Record
from tidytf._io.documents.diagnostics import format_document_paths
from tidytf._io.documents.scheduler import ParsedDocument
from tidytf._nlp.transcripts import parse_dates, split_turns, warn_if_unattributed
from tidytf._utils.validation import warn_user

_MISSING_DATE = cast("datetime.datetime", pd.NaT)  # unlike None, it creates the `date` column
_AMBIGUOUS_DATES = (
    "The dates are missing, because either the day or the month could come first. "
    "Pass dayfirst=True or dayfirst=False for"
)
_INVALID_DATES = "Some dates are missing, because their timestamps cannot be parsed, in"


def split_documents(documents: list[ParsedDocument], options: ReadOptions) -> list[ParsedDocument]:
    """Return `documents` with one record per turn."""
    results: list[ParsedDocument] = []
    documents_by_warning: dict[str, list[ParsedDocument]] = {}
    for document in documents:
        records: list[Record] = []
        for record in document.records:
            try:
                turns, warning = _split_record(record, options)
            except ValueError as error:
                raise ValueError(f"{document.file}: {error}") from None
            records += turns
            if warning:
                documents_by_warning.setdefault(warning, []).append(document)
        results.append(document._replace(records=records))
    for message, affected in documents_by_warning.items():
        warn_user(f"{message} {format_document_paths(affected, 5)}.")
    utterances = (
        (record.speaker, record.text or "") for document in results for record in document.records
    )
    warn_if_unattributed(utterances, "Read whole files, and give unnest_sections a pattern.")
    return results


def _split_record(record: Record, options: ReadOptions) -> tuple[list[Record], str | None]:
    """Return one record per turn, and a warning if any chat message has no date."""
    if not record.text or record.start is not None:
        return [record], None
    turns = split_turns(record.text, drop_non_speech=options.drop_boilerplate is not False)
    # A mail message or an article keeps its own date.
    timestamps = [turn.timestamp for turn in turns if turn.timestamp and record.date is None]
    dates, is_ambiguous = parse_dates(timestamps, options.dayfirst)
    dates_by_timestamp = {
        timestamp: date or _MISSING_DATE for timestamp, date in zip(timestamps, dates, strict=True)
    }
    records = [
        record._replace(
            speaker=turn.speaker,
            text=turn.text,
            date=dates_by_timestamp.get(turn.timestamp, record.date),
        )
        for turn in turns
    ]
    warning = _AMBIGUOUS_DATES if is_ambiguous else _INVALID_DATES if None in dates else None
    return records or [record._replace(text="")], warning
