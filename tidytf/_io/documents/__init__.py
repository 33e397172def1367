"""`read_texts`, and the readers for formats that are implemented in one module."""

from tidytf._io.documents.formats import FORMATS, resolve_format
from tidytf._io.documents.reader import NoDocumentsError, read_texts
