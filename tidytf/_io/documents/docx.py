"""Reader for Word (DOCX) files."""

import email
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from tidytf._io.common import File, ReadOptions, Record, archives, decode, decode_markup
from tidytf._io.documents.news import split_articles
from tidytf._io.email import extract_body
from tidytf._nlp.markup import FOOTNOTE_MARKER, build_text_extractor

MAX_XML_BYTES = 250_000_000  # about 50,000 pages; the parsed tree is ten times larger
# Word duplicates text boxes (Fallback) and moved text (moveFrom). `rt` is a ruby annotation.
_SKIPPED_TAGS = frozenset({"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr"})
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnotes", "endnoteReference": "endnotes"}
# Adobe's Symbol encoding. Its minus sign is what Word's users insert as a dash.
_SYMBOL_FONT = {
    **dict(enumerate(" !∀#∃%&∋()∗+,–./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x20)),
    **dict(enumerate("‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x60)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓", 0xA0)),
}


def read_docx(file: File, options: ReadOptions) -> list[Record]:
    """Return the body text and then the cited notes, or one record per news article."""
    text = _extract_docx_text(file.read(), options, file.depth)
    return split_articles(text, options) or [Record(text)]


def parse_xml(content: bytes) -> Any:
    """Return the root element of a package's part, without resolving entities."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(content, parser)


def pad_footnote_marker(superscript: str) -> str:
    """Return `superscript`, with a space on each side if it is a footnote marker."""
    return f" {superscript} " if re.fullmatch(FOOTNOTE_MARKER, superscript) else superscript


def _extract_docx_text(data: bytes, options: ReadOptions, depth: int) -> str:
    if depth > archives.MAX_DEPTH:
        raise ValueError("it embeds documents too deeply. Open it in Word and save it again.")
    try:
        archives.check_size(io.BytesIO(data), MAX_XML_BYTES)
        return _DocxDocument(_Package(data), options, depth).extract_text()
    except zipfile.BadZipFile, KeyError:
        raise ValueError("it is damaged, has a password, or is an older .doc file.") from None


class _Package:
    """An OPC (Office ZIP) package. Parts are loaded lazily, so unused ones may be absent."""

    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._entries = {unquote(e.filename).lower(): e for e in self._archive.infolist()}

    def read(self, name: str) -> bytes:
        return archives.read_member(self._archive, self._entries[name])

    def parse_xml(self, name: str) -> Any:
        return parse_xml(self.read(name))

    def get_relationships(self, name: str) -> dict[str, str]:
        """Return the targets of part `name`, keyed by relationship id and by type suffix."""
        directory, basename = posixpath.split(name)
        rels_path = posixpath.join(directory, "_rels", f"{basename}.rels")
        targets = {}
        for relation in self.parse_xml(rels_path) if rels_path in self._entries else ():
            target = posixpath.join("/", directory, unquote(relation.get("Target", "")).lower())
            if (target := posixpath.normpath(target).lstrip("/")) in self._entries:
                targets[relation.get("Id")] = targets[
                    relation.get("Type", "").rpartition("/")[2]
                ] = target
        return targets

    def get_content_type(self, name: str) -> str:
        content_types = {
            entry.get("PartName", entry.get("Extension", "")).lower(): entry.get("ContentType")
            for entry in self.parse_xml("[content_types].xml")
        }
        return str(content_types.get(f"/{name}") or content_types.get(name.rpartition(".")[2]))


def _get_attribute(element: Any, name: str) -> str | None:
    attributes = {} if element is None else element.attrib
    return next((value for key, value in attributes.items() if key.endswith(f"}}{name}")), None)


def _parse_toggle(element: Any) -> bool | None:
    """Return the value of an on/off property, or None if `element` is absent."""
    return None if element is None else _get_attribute(element, "val") not in ("0", "false", "off")


def decode_symbol(font: str, code: int) -> str:
    """Return the character for `code` in `font`, or a space for a pictogram."""
    if font.lower() == "symbol":
        return _SYMBOL_FONT.get(code & 0xFF, " ")
    return chr(code) if 0x20 <= code < 0xD800 and "dings" not in font else " "


class _DocxDocument:
    def __init__(self, package: _Package, options: ReadOptions, depth: int) -> None:
        self._package, self._options, self._depth = package, options, depth
        self._main_part = package.get_relationships("")["officeDocument"]
        self._relationships = package.get_relationships(self._main_part)
        self._styles = self._index_part("styles", "styleId")
        self._notes = {name: self._index_part(name, "id") for name in _NOTES.values()}
        self._cited_notes: list[Any] = []

    def _index_part(self, part_type: str, attribute: str) -> dict[str | None, Any]:
        elements = (
            self._package.parse_xml(self._relationships[part_type])
            if part_type in self._relationships
            else ()
        )
        return {_get_attribute(element, attribute): element for element in elements}

    def extract_text(self) -> str:
        body = self._package.parse_xml(self._main_part)
        fragments = [*self._iter_fragments(body, False)]
        for note in dict.fromkeys(self._cited_notes):
            fragments += self._iter_fragments(note, False)
        text = "\n\n".join(filter(str.strip, "".join(fragments).split("\0")))
        if not text and next(body.iter("{*}drawing", "{*}pict"), None) is not None:
            raise ValueError("it has only pictures, so it is probably a scan. Run OCR on it first.")
        return text

    def _iter_fragments(self, parent: Any, is_hidden: bool) -> Iterator[str]:
        """Yield the text fragments under `parent`, with NUL at each paragraph boundary."""
        for element in parent:
            name = str(element.tag).rpartition("}")[2]
            if name == "t":
                yield element.text or ""
            elif name == "r":
                yield self._extract_run_text(element, is_hidden)
            elif name == "sym":
                code = int(_get_attribute(element, "char") or "20", 16)
                yield decode_symbol(_get_attribute(element, "font") or "", code)
            elif name == "symEx":  # an emoji
                yield chr(int(_get_attribute(element, "char") or "20", 16))
            elif name == "ddList":  # a dropdown; the first entry is the default
                entries = [
                    _get_attribute(entry, "val") for entry in element.iterfind("{*}listEntry")
                ]
                selected = int(_get_attribute(element.find("{*}result"), "val") or 0)
                yield from (f" {entry} " for entry in entries[selected : selected + 1])
            elif name == "p":
                style = _get_attribute(element.find("{*}pPr/{*}pStyle"), "val")
                yield from (
                    "\0",
                    *self._iter_fragments(element, self._is_style_hidden(style)),
                    "\0",
                )
            elif name in _CHARACTERS:
                yield _CHARACTERS[name]
            elif name in _NOTES:
                note = self._notes[_NOTES[name]].get(_get_attribute(element, "id"))
                self._cited_notes += [] if note is None else [note]
            elif name == "altChunk":
                target = self._relationships[_get_attribute(element, "id") or ""]
                yield f"\0{self._read_alt_chunk(target)}\0"
            elif name == "sdt" and _parse_toggle(element.find("{*}sdtPr/{*}showingPlcHdr")):
                yield " "  # placeholder text, such as "Click here to enter text"
            elif name not in _SKIPPED_TAGS:
                yield from self._iter_fragments(element, is_hidden)

    def _extract_run_text(self, run: Any, is_hidden: bool) -> str:
        properties = run.find("{*}rPr")
        text = (
            ""
            if self._is_run_hidden(properties, is_hidden)
            else "".join(self._iter_fragments(run, False))
        )
        alignment = (
            None if properties is None else _get_attribute(properties.find("{*}vertAlign"), "val")
        )
        return pad_footnote_marker(text) if alignment == "superscript" else text

    def _is_run_hidden(self, properties: Any, is_paragraph_hidden: bool) -> bool:
        if properties is None:
            return is_paragraph_hidden
        if (vanish := _parse_toggle(properties.find("{*}vanish"))) is not None:
            return vanish
        return is_paragraph_hidden or self._is_style_hidden(
            _get_attribute(properties.find("{*}rStyle"), "val")
        )

    def _is_style_hidden(self, name: str | None) -> bool:
        visited: set[str | None] = {None}
        while name not in visited and (style := self._styles.get(name)) is not None:
            if (vanish := _parse_toggle(style.find("{*}rPr/{*}vanish"))) is not None:
                return vanish
            visited.add(name)
            name = _get_attribute(style.find("{*}basedOn"), "val")
        return False

    def _read_alt_chunk(self, name: str) -> str:
        """Return the text of an altChunk, an embedded file that Word merges on opening."""
        content_type, data = self._package.get_content_type(name), self._package.read(name)
        encoding = self._options.encoding
        if zipfile.is_zipfile(io.BytesIO(data)):
            return _extract_docx_text(data, self._options, self._depth + 1)
        if "html" in content_type:
            return build_text_extractor(is_html=True)(decode_markup(data, encoding, "a part of it"))
        if content_type == "message/rfc822":
            return extract_body(email.message_from_bytes(data), ReadOptions(encoding))
        if content_type == "text/plain":
            return decode(data, encoding, "a part of it")
        raise ValueError(
            f"it embeds a file of type {content_type}. Open it in Word and save it again."
        )
