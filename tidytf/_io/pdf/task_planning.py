"""Partitioning of a PDF into page shards, at most one per core."""

import math
import pickle
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import Any

import pyarrow as pa

from tidytf._io.common import File, ReadOptions, ReadTask, pickle_by_value
from tidytf._io.pdf.page_assembly import assemble_records
from tidytf._utils.optional_dependencies import import_optional

SHARD_BYTES = 400_000  # reading this many bytes takes about as long as starting a process


class _SerializedOnce:
    """A function that is pickled by value once. Doing so takes longer than reading a short PDF."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __call__(self, *arguments: Any) -> Any:
        return self._function(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self._payload,)

    @cached_property
    def _payload(self) -> bytes:
        return bytes(import_optional("cloudpickle", extra="documents").dumps(self._function))


@cache
def _load_shard_reader() -> _SerializedOnce:
    from tidytf._io.pdf import pdfium
    from tidytf._io.pdf.pdfium.document import read_shard

    pickle_by_value(pdfium)
    return _SerializedOnce(read_shard)


def plan_pdf(file: File, options: ReadOptions) -> ReadTask:
    """Return a task with one call per shard of pages."""
    import_optional("pypdfium2", extra="documents")
    read_shard = _load_shard_reader()
    source = file.path if file.content is None else file.read()
    shard_count = min(math.ceil(file.size / SHARD_BYTES), pa.cpu_count()) or 1
    flags = bool(options.drop_boilerplate), options.attachments
    calls = [
        partial(read_shard, source, index, shard_count, *flags) for index in range(shard_count)
    ]
    return ReadTask(calls, partial(assemble_records, file, options))
