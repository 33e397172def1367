"""RTF, ODT and EPUB through anydoc.

Its model has no hidden or raised text. So in RTF and ODT these properties are first renamed to two
that it reports: strikethrough stands for hidden or deleted, and italic for raised.
"""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any

from tidytf._io.common import archives
from tidytf._io.documents.docx import MAX_XML_BYTES, decode_symbol, pad_footnote_marker, parse_xml
from tidytf._io.documents.news import TITLE_MARK, remove_marks
from tidytf._nlp.markup import pad_footnote_markers
from tidytf._utils.memory import check_free_memory
from tidytf._utils.optional_dependencies import import_optional

_RTF_RENAMES = {
    b"v": b"strike",
    b"deleted": b"strike",
    b"super": b"i",
    b"nosupersub": b"i0",
    **dict.fromkeys([b"strike", b"striked", b"i"], b"ul"),  # anydoc ignores underlining
}
_RTF_CONTROL = re.compile(
    rb"\\(?:\\|bin(?P<size>\d+) ?|(?P<word>%b)(?![a-zA-Z]))" % b"|".join(_RTF_RENAMES)
)
# Word writes an inserted symbol as a field with an empty result.
_RTF_SYMBOL_FIELD = re.compile(
    rb"\{\\field\s*\{\\\*\\fldinst\s*\{?[^{}]{,200}?"
    rb'SYMBOL (\d{1,5}) \\\\f "([^"]{,50})"[^{}]*\}+\s*'
    rb"\{\\fldrslt(?:\\(?!u\d)\w++\s*+)*\}\}"
)
_MEDIA_SUFFIXES = ".gif .jpeg .jpg .mp3 .mp4 .otf .png .tif .tiff .ttf .webp .woff .woff2".split()
_MAX_ELEMENTS = 2_000_000  # per part. anydoc applies this limit only after it has allocated them
_BYTES_PER_ELEMENT = 600
_ODF = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
_TEXT, _STYLE, _FO = (_ODF % name for name in ("text", "style", "xsl-fo-compatible"))


def extract_marked_text(data: bytes, format: str) -> str:
    """Return the body text and then the notes. A bold paragraph of an RTF has `TITLE_MARK`."""
    if format == "rtf":
        data = _RTF_SYMBOL_FIELD.sub(_encode_rtf_symbol, _rename_rtf_properties(data))
    else:
        data = _rewrite_package(data, _rewrite_odt_part if format == "odt" else _rewrite_epub_part)
    document = import_optional("anydoc", extra="documents").to_document(data, format)
    blocks = [*document.blocks, *(block for note in document.notes for block in note.blocks)]
    return "\n\n".join(filter(str.strip, _iter_paragraphs(blocks, format)))


def extract_rtf_text(data: bytes) -> str:
    """Return the text of an RTF document, without marks."""
    return remove_marks(extract_marked_text(data, "rtf"))


def _iter_paragraphs(blocks: list[Any], format: str) -> Iterator[str]:
    for block in blocks:
        if block.content is not None:
            spans = [*_iter_spans(block.content, format != "epub")]
            text = "".join(span for span, _ in spans).strip()
            is_bold = all(is_bold for span, is_bold in spans if span.strip())
            yield TITLE_MARK + text if text and is_bold and format == "rtf" else text
        elif block.kind == "code_block":
            yield block.text
        else:
            containers = [block]
            if block.list:
                containers = block.list.items
            elif block.table:
                containers = [slot.cell for row in block.table.grid for slot in row if slot.cell]
            for container in containers:
                yield from _iter_paragraphs(container.blocks or [], format)


def _iter_spans(inlines: list[Any], is_renamed: bool) -> Iterator[tuple[str, bool]]:
    """Yield the text of each visible span, and whether it is bold."""
    for inline in inlines:
        if inline.kind == "link":
            yield from _iter_spans(inline.content, is_renamed)
        elif inline.kind == "line_break":
            yield "\n", False
        elif inline.kind == "text" and not (is_renamed and inline.style.strike):
            is_raised = is_renamed and inline.style.italic
            yield pad_footnote_marker(inline.text) if is_raised else inline.text, inline.style.bold


def _encode_rtf_symbol(field: re.Match[bytes]) -> bytes:
    return rb"{\uc0\u%d}" % ord(decode_symbol(field[2].decode("latin-1"), int(field[1])))


def _rename_rtf_properties(data: bytes) -> bytes:
    if not data.rstrip(b"\0\x1a\r\n\t ").endswith(b"}"):
        raise ValueError("it is damaged: it does not end with the closing brace of an RTF file.")
    parts, copied_end, offset = [], 0, 0
    while match := _RTF_CONTROL.search(data, offset):
        offset = min(match.end() + int(match["size"] or 0), len(data))  # skips binary data
        if match["word"]:
            parts += [data[copied_end : match.start("word")], _RTF_RENAMES[match["word"]]]
            copied_end = offset
    return b"".join([*parts, data[copied_end:]])


def _rewrite_package(data: bytes, rewrite_part: Callable[[str, bytes], bytes]) -> bytes:
    """Return a copy of the ZIP package `data`, with each part rewritten and empty media files."""

    def is_text(name: str) -> bool:
        return PurePosixPath(name).suffix.lower() not in _MEDIA_SUFFIXES

    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(output, "w") as target:
        entries = {entry.filename: entry for entry in source.infolist()}
        size = sum(entry.file_size for name, entry in entries.items() if is_text(name))
        if size > MAX_XML_BYTES:
            raise ValueError(
                f"it unpacks to {size / 1e6:,.0f} MB, and the limit is "
                f"{MAX_XML_BYTES / 1e6:,.0f} MB. Split it, or save it as text."
            )
        for name, entry in entries.items():
            content = archives.read_member(source, entry) if is_text(name) else b""
            _check_element_count(name, content)
            target.writestr(name, rewrite_part(name, content))
    return output.getvalue()


def _check_element_count(name: str, content: bytes) -> None:
    """Raise if the part is too large to parse, since a failed allocation aborts the process."""
    if (element_count := content.count(b"<") - content.count(b"</")) > _MAX_ELEMENTS:
        raise ValueError(
            f"its part {name} has {element_count:,} elements, and the limit is {_MAX_ELEMENTS:,}. "
            "Split it, or save it as text."
        )
    check_free_memory(_BYTES_PER_ELEMENT * element_count)


def _rewrite_odt_part(name: str, content: bytes) -> bytes:
    from lxml import etree

    if name not in ("content.xml", "styles.xml"):
        return content
    root = parse_xml(content)
    for properties in root.iter(f"{_STYLE}text-properties"):
        etree.strip_attributes(properties, f"{_STYLE}text-line-through-style", f"{_FO}font-style")
        if properties.get(f"{_TEXT}display") == "none":
            properties.set(f"{_STYLE}text-line-through-style", "solid")
        if re.match("super|[1-9]", properties.get(f"{_STYLE}text-position", "")):
            properties.set(f"{_FO}font-style", "italic")
    for element in [*root.iter(f"{_TEXT}section", f"{_TEXT}hidden-text", f"{_TEXT}ruby-text")]:
        if element.tag != f"{_TEXT}section" or element.get(f"{_TEXT}display") == "none":
            element.clear(keep_tail=True)
    return bytes(etree.tostring(root))


def _rewrite_epub_part(name: str, content: bytes) -> bytes:
    if not name.lower().endswith(("html", ".htm", ".xml")):
        return content
    markup = pad_footnote_markers(content.decode(errors="surrogateescape"))
    return re.sub(r"<(r[tp])\b[^<>]*>[^<>]*</\1>", "", markup).encode(errors="surrogateescape")
