"""Input and output types of the document readers."""

import datetime
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tidytf._io.common.files import File
from tidytf._io.common.process_pool import Call


class ReadOptions(NamedTuple):
    """The `read_texts` options that are passed to each reader."""

    encoding: str | None
    unit: str = "file"
    drop_boilerplate: bool | None = None
    attachments: bool = False
    dayfirst: bool | None = None
    headers: tuple[str, ...] = ()


class Record(NamedTuple):
    """One row: a file, a page, a message, an article or a turn."""

    text: str | None
    page: int = 1
    sender: str | None = None
    date: datetime.datetime | None = None
    subject: str | None = None
    speaker: str | None = None
    start: datetime.timedelta | None = None
    problem: str | None = None
    """The error message if `text` is None, else a description of the missing content."""
    position: int | None = None
    """The 1-based position in a file of several documents: a mailbox or a news download."""
    title: str | None = None
    source: str | None = None
    headers: tuple[str | None, ...] = ()
    """The values of `ReadOptions.headers`."""
    attachments: tuple[File, ...] = ()


def _concatenate_records(batches: list[list[Record]]) -> list[Record]:
    return [record for batch in batches for record in batch]


class ReadTask(NamedTuple):
    """A plan for reading one file: picklable `calls`, and `join` to combine their results."""

    calls: Sequence[Call]
    join: Callable[[list[Any]], list[Record]] = _concatenate_records


Reader = Callable[[File, ReadOptions], list[Record]]
