"""Reader for Parquet files, with the partition columns of their Hive-style directories."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa

from tidytf._io.common import escape_path
from tidytf._io.tables.header_detection import ColumnRequest
from tidytf._pandas import construction
from tidytf._utils.memory import probe_arrow_memory

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read_parquet(request: ColumnRequest, _: None) -> pd.DataFrame:
    """Read the requested columns. Partition values are strings."""
    import pyarrow.parquet as pq

    path, content = request.path, request.file.content
    source = path if content is None else pa.BufferReader(content)
    try:
        stored = pq.read_schema(source).names
        partitions = {k: value for k, value in _parse_partitions(path).items() if k not in stored}
        header = [*stored, *partitions]
        source_names = {name: header[index] for name, index in request.find_indices(header).items()}
        columns = [name for name in dict.fromkeys(source_names.values()) if name in stored]
        metadata = pq.read_metadata(source)
        probe_arrow_memory(_sum_column_bytes(metadata, columns))
        table = pq.read_table(source, columns=columns, partitioning=None)
    except MemoryError:  # Arrow's is also an ArrowException
        raise
    except pa.ArrowException as error:
        raise ValueError(f"{path} cannot be read as Parquet: {error}") from None
    frame = table.to_pandas(ignore_metadata=True, types_mapper=_get_nullable_integer_dtype)
    return pd.DataFrame(
        {
            name: pd.Series(partitions[column], range(metadata.num_rows), construction.STRING_DTYPE)
            if column in partitions
            else frame[column]
            for name, column in source_names.items()
        }
    )


def _parse_partitions(path: Path) -> dict[str, str | None]:
    """Return the keys and values of the `key=value` directories in `path`."""
    pairs = (escape_path(part).split("=", 1) for part in path.parent.parts if "=" in part)
    return {unquote(k): None if value == _NULL_PARTITION else unquote(value) for k, value in pairs}


def _sum_column_bytes(metadata: Any, columns: list[str]) -> int:
    """Return the uncompressed size of `columns`. Dictionary decoding can only increase it."""
    chunks = (
        row_group.column(index)
        for row_group in map(metadata.row_group, range(metadata.num_row_groups))
        for index in range(metadata.num_columns)
    )
    return sum(chunk.total_uncompressed_size for chunk in chunks if chunk.path_in_schema in columns)


def _get_nullable_integer_dtype(arrow_type: pa.DataType) -> Any:
    name = str(arrow_type).replace("int", "Int").replace("uI", "UI")
    return pd.api.types.pandas_dtype(name) if pa.types.is_integer(arrow_type) else None
