"""Readers for RTF, DOC, ODT, PowerPoint and EPUB files."""

from tidytf._io.documents.office.conversion import CONVERSION_TARGETS, format_conversion_hint
from tidytf._io.documents.office.reader import read_office_file
from tidytf._io.documents.office.rich_text import extract_rtf_text
