"""Reader for mbox files. `mailbox` would also split at an unescaped "From " in a body."""

import os
import re
from functools import partial
from itertools import pairwise

from tidytf._io.common import File, ReadOptions, ReadTask, Record
from tidytf._io.email.dates import SEPARATOR_DATE
from tidytf._io.email.messages import parse_message, read_message_bytes

_LINE_END = rb".*\n(?:>+From .*\n)*"  # Thunderbird's exports add an escaped second separator
_ANY_HEADER = rb"[!-9;-~]+:(?!//)"
_STANDARD_HEADER = (
    rb"(?:(?:[!-9;-~]+:|[ \t]).*\n)*?"
    rb"(?i:Date|From|To|Subject|Message-ID|Received|X-Mozilla-Status):"
)
_SHARD_BYTES = 500_000


def is_mailbox(file: File) -> bool:
    """Return whether `file` is an mbox without a suffix, from Apple Mail or Thunderbird."""
    if file.path.name == "mbox":
        return file.path.parent.suffix.lower() == ".mbox"
    return not file.suffix and os.path.isfile(f"{file.path}.msf")


def is_mailbox_index(file: File) -> bool:
    """Return whether `file` is the index that Apple Mail or Thunderbird stores beside an mbox."""
    if file.path.name == "table_of_contents":
        return file.path.parent.suffix.lower() == ".mbox"
    return file.suffix == ".msf" and os.path.isfile(file.path.with_suffix(""))


def plan_mbox(file: File, options: ReadOptions) -> ReadTask:
    """Return a task with one call per shard of messages. Errors are isolated per message."""
    if not (data := read_message_bytes(file).lstrip()):
        return ReadTask([], lambda _: [Record("")])
    shards: dict[int, list[tuple[int, bytes]]] = {}
    for number, (start, end) in enumerate(pairwise([*_find_separators(data), len(data)]), start=1):
        shards.setdefault(start // _SHARD_BYTES, []).append((number, data[start:end]))
    mbox = file._replace(content=None)
    return ReadTask([partial(_read_shard, mbox, shard, options) for shard in shards.values()])


def _find_separators(data: bytes) -> list[int]:
    """Return the offset of each message's "From " line.

    A line with a date needs any header after it. A line without one needs a standard header, and
    a sender that is empty, "-", an address or that of the first separator.
    """
    if not (first := re.match(rb"From (\S*)" + _LINE_END + _ANY_HEADER, data[:_SHARD_BYTES])):
        raise ValueError("it does not start with a 'From ' line, as an mbox file does.")
    dated = rb"(?=(?:.* )?%b)%b%b" % (SEPARATOR_DATE.encode(), _LINE_END, _ANY_HEADER)
    sender = rb"(?:|-|[^\s@]*@\S*|%b)(?=\s)" % re.escape(first[1])
    pattern = rb"\nFrom (?=%b|%b)" % (dated, sender + _LINE_END + _STANDARD_HEADER)
    return [0, *(line.start() + 1 for line in re.finditer(pattern, data))]


def _read_shard(
    mbox: File, messages: list[tuple[int, bytes]], options: ReadOptions
) -> list[Record]:
    records = []
    for number, data in messages:
        message_file = mbox._replace(path=mbox.path / str(number))
        try:
            record = parse_message(message_file, re.sub(rb"\n>(>*From )", rb"\n\1", data), options)
        except (ValueError, RecursionError) as error:
            record = Record(None, problem=str(error))
        problem = record.problem and f"message {number}: {record.problem}"
        records.append(record._replace(position=number, problem=problem))
    return records
