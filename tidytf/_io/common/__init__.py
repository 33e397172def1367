"""Shared reader utilities: file discovery, archive extraction and decoding."""

from tidytf._io.common import archives
from tidytf._io.common.discovery import escape_path, find_files
from tidytf._io.common.encodings import (
    decode,
    decode_file,
    decode_markup,
    normalize_newlines,
    resolve_codec,
    strip_bom,
)
from tidytf._io.common.extracted_copies import ExtractedCopies
from tidytf._io.common.files import File
from tidytf._io.common.process_pool import pickle_by_value, run_calls, try_call
from tidytf._io.common.records import Reader, ReadOptions, ReadTask, Record
