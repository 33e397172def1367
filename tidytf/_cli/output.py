"""The command's terminal and file output."""

import errno
import io
import math
import os
import re
import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._pandas.type_compatibility import format_key
from tidytf._report.csv_writer import iter_csv_blocks
from tidytf._utils.atomic_write import Writer

SUFFIXES = {"out": (".csv", ".parquet"), "plot": (".png", ".svg", ".pdf"), "report": (".html",)}
_NUMBER_FORMATS: dict[Hashable, str] = {
    **dict.fromkeys(("log_ratio", "z"), "{:.2f}"),
    **dict.fromkeys(("p", "q"), "{:.2g}"),
}
_PROPORTION_COLUMNS = "tf idf tf_idf rate other_rate share other_share lower upper".split()
_CONTROL = "[\x00-\x1f\x7f-\x9f]"


def replace_control_characters(text: str) -> str:
    """Return `text` with a space for each control character, including newlines."""
    return re.sub(_CONTROL, " ", text)


def print_table(table: pd.DataFrame) -> None:
    """Print a table in aligned columns."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    cells = []
    for name, column in table.items():
        format_value = _choose_number_format(column) if column.dtype == float else str
        values = column.astype(object).where(column.notna(), None).tolist()
        texts = buffers.from_python(
            [str(name), *("" if v is None else format_value(v) for v in values)]
        )
        texts = pc.replace_substring_regex(texts, _CONTROL, " ")
        pad = pc.utf8_lpad if column.dtype.kind in "iuf" or name == "before" else pc.utf8_rpad
        cells.append(pad(texts, min(pc.max(pc.utf8_length(texts)).as_py(), 60)))
    lines = "\n".join(pc.binary_join_element_wise(*cells, buffers.to_scalar("  ")).to_pylist())
    try:
        print(lines, flush=True)
    except OSError as error:
        if error.errno == errno.EINVAL:  # how Windows reports a closed pipe
            raise BrokenPipeError from error
        raise


def _choose_number_format(column: pd.Series) -> Callable[[float], str]:
    if column.name in _PROPORTION_COLUMNS:
        # Six decimals, or enough for three significant digits of the largest value.
        largest = column.max() if column.max() > 0 else 1
        return f"{{:.{max(6, 2 - math.floor(math.log10(largest)))}f}}".format
    return _NUMBER_FORMATS[column.name].format if column.name in _NUMBER_FORMATS else format_key


def check_targets(targets: Mapping[str, Path | None], inputs: Sequence[Path]) -> None:
    """Raise if an output path is invalid, read-only, or one of the `inputs`."""
    for name, path in targets.items():
        option, suffixes = f"--{name}", SUFFIXES[name]
        if path is None:
            continue
        if path.suffix.lower() not in suffixes:
            raise ValueError(f"{option} {path} must end in {' or '.join(suffixes)}.")
        if not path.parent.is_dir() or path.is_dir():
            raise ValueError(f"{option} {path} must be a file in a directory that exists.")
        if not path.exists():
            continue
        if any(file.exists() and path.samefile(file) for file in inputs):
            raise ValueError(f"{option} {path} would overwrite the input. Choose another path.")
        if not os.access(path, os.W_OK):
            raise ValueError(f"{option} {path} is read-only. Choose another path.")


def make_table_writer(table: pd.DataFrame, path: Path) -> Writer:
    """Return a writer for `table` in the format of the suffix of `path`."""
    if path.suffix.lower() == ".parquet":
        return lambda target: table.to_parquet(target, index=False)
    return lambda target: _write_csv(table, target)


def _write_csv(table: pd.DataFrame, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(iter_csv_blocks(table))
