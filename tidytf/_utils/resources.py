"""Paths of user files and of the bundled `_datasets`, whose NOTICE.md lists their licences."""

import os
from functools import cache
from importlib import resources
from pathlib import Path

import pyarrow as pa

DATA_DIRECTORY = resources.files("tidytf") / "_datasets"


@cache
def read_bundled_table(name: str) -> pa.Table:
    """Return the bundled table `name`. Caching it is safe, because Arrow tables are immutable."""
    import pyarrow.parquet as pq

    with (DATA_DIRECTORY / f"{name}.parquet").open("rb") as file:
        return pq.ParquetFile(file).read(use_threads=False)


def expand_user_path(raw_path: str | os.PathLike[str]) -> Path:
    """Expand ~ to the home directory. Unlike pathlib, treat "~a.csv" as a file name."""
    return Path(os.path.expanduser(raw_path))
