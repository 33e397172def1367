"""`read_table`, and a reader for each table format."""

from tidytf._io.tables.header_detection import ColumnRequest, NoMatchingColumnsError
from tidytf._io.tables.reader import READERS, read_columns, read_numbered_table, read_table
