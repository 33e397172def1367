"""Text extraction from HTML, XML and LaTeX."""

from tidytf._nlp.markup.formats import FORMATS, Format
from tidytf._nlp.markup.html import FOOTNOTE_MARKER, build_text_extractor, pad_footnote_markers
