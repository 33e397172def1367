"""The bundled tables. NOTICE.md gives their sources and licences."""

import pandas as pd
import pyarrow as pa

from tidytf._pandas import construction


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Convert an Arrow `table` to a new DataFrame."""
    return construction.build_frame(
        construction.build_strings(column, name)
        if column.type in (pa.string(), pa.large_string())
        else construction.build_series(column.to_numpy().copy(), name)
        for name, column in zip(table.column_names, table.columns, strict=True)
    )
