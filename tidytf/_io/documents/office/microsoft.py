"""DOC, PPT and PPTX through office-oxide, which omits deleted and hidden text."""

import io
from collections.abc import Iterator
from typing import Any

from tidytf._io.common import ReadOptions, Record, archives
from tidytf._io.documents.docx import MAX_XML_BYTES, pad_footnote_marker
from tidytf._utils.optional_dependencies import import_optional

_CHILD_KEYS = "elements", "content", "items", "nested", "rows", "cells"
_SKIPPED_NOTES = "comment", "header/footer", "header text box"


def read_doc(data: bytes) -> Record:
    """Return the body text, followed by the footnotes and endnotes."""
    sections, problem = _parse_sections(data, "doc")
    return Record(_extract_text(sections), problem=problem)


def read_slides(data: bytes, format: str, options: ReadOptions) -> list[Record]:
    """Return the visible slides: one record each if `options.unit` is "page", else one for all."""
    if format == "pptx":
        archives.check_size(io.BytesIO(data), MAX_XML_BYTES)
    sections, problem = _parse_sections(data, format)
    slides = {page: slide for page, slide in enumerate(sections, 1) if not slide.get("hidden")}
    if options.unit != "page" or not slides:
        return [Record(_extract_text([*slides.values()]), problem=problem)]
    first, *others = (Record(_extract_text([slide]), page) for page, slide in slides.items())
    return [first._replace(problem=problem), *others]


def _parse_sections(data: bytes, format: str) -> tuple[list[Any], str | None]:
    """Return the sections or slides, and a description of any content that was not read."""
    office_oxide = import_optional("office_oxide", extra="documents")
    document = office_oxide.Document.from_bytes(data, format).to_ir()
    metadata = document["metadata"]
    problem = " ".join(["it was read only in part.", *metadata.get("warnings", ())])
    return document["sections"], problem if metadata.get("text_truncated") else None


def _extract_text(sections: list[Any]) -> str:
    return "\n\n".join(filter(str.strip, "".join(_iter_fragments(sections)).split("\0")))


def _iter_fragments(node: Any) -> Iterator[str]:
    """Yield the text fragments under `node`, with NUL at each paragraph boundary."""
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for child in node:
            yield from _iter_fragments(child)
    elif node.get("type") == "text":
        is_raised = node.get("vertical_align") == "superscript"
        yield pad_footnote_marker(node["text"]) if is_raised else node["text"]
    elif node.get("type") == "line_break":
        yield "\n"
    elif node.get("marker") not in _SKIPPED_NOTES:
        for key in _CHILD_KEYS:
            if node.get(key):
                yield from ("\0", *_iter_fragments(node[key]), "\0")
