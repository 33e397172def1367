"""Extraction of the pages and attachments of a PDF."""

from collections import deque
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as raw

from tidytf._io.pdf.pdfium.annotations import open_annotations
from tidytf._io.pdf.pdfium.form_fields import insert_field, read_form_fields
from tidytf._io.pdf.pdfium.hidden_text import find_hidden_characters
from tidytf._io.pdf.pdfium.lines import Line, PageText, load_upright_text_page
from tidytf._io.pdf.pdfium.page_objects import PageObjects
from tidytf._io.pdf.pdfium.scan_detection import has_unmapped_font, is_scanned_page
from tidytf._io.pdf.pdfium.watermarks import find_watermarks

Attachment = tuple[str, bytes]
"""The name and content of an attached file."""

# PDFium frees a font with the last open page that uses it, and parsing it again is slow.
_OPEN_PAGE_COUNT = 8


class Page(NamedTuple):
    """The content of one page."""

    lines: list[Line]
    problem: str | None
    """The reason why the page needs OCR, if any."""
    has_hidden_text: bool
    attachments: list[Attachment]


Shard = tuple[list[Page], list[Attachment]]
"""A range of pages, and the files that are attached to the document as a whole."""


def read_shard(
    source: Path | bytes,
    shard_index: int,
    shard_count: int,
    drop_boilerplate: bool,
    with_attachments: bool,
) -> Shard:
    """Read one of `shard_count` equal page ranges. Shard 0 also returns the attachments."""
    try:
        document = pypdfium2.PdfDocument(source)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise ValueError("it needs a password. Open it, and save a copy without one.") from None
        raise ValueError("it cannot be parsed: the file is damaged, or not a PDF.") from None
    with closing(document):
        if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            raise ValueError("it is a dynamic XFA form. Print it to PDF from Adobe Reader first.")
        # A PDF merged from forms has fields but declares no form type, so always initialize.
        settings = raw.FPDF_FORMFILLINFO(version=2)
        form = raw.FPDFDOC_InitFormFillEnvironment(document, settings)
        try:
            start, stop = (len(document) * i // shard_count for i in (shard_index, shard_index + 1))
            pages, open_pages = [], deque[Any]()
            for index in range(start, stop):
                open_pages.append(page := document[index])
                pages.append(_read_page(page, form, drop_boilerplate, with_attachments))
                if len(open_pages) > _OPEN_PAGE_COUNT:
                    open_pages.popleft().close()
        finally:
            raw.FPDFDOC_ExitFormFillEnvironment(form)
        files = map(
            document.get_attachment, range(0 if shard_index else document.count_attachments())
        )
        return pages, [_read_attachment(file, with_attachments) for file in files]


def _read_attachment(attachment: Any, with_content: bool) -> Attachment:
    content = b""
    if with_content:
        with suppress(pypdfium2.PdfiumError):  # raised for an empty attachment
            content = bytes(attachment.get_data())
    return attachment.get_name(), content


def _read_page(page: Any, form: Any, drop_boilerplate: bool, with_attachments: bool) -> Page:
    objects = PageObjects(page)
    if drop_boilerplate:
        objects.set_active(find_watermarks(objects), False)
    with closing(load_upright_text_page(page)) as text_page, open_annotations(page) as annotations:
        attachments = [
            _read_attachment(pypdfium2.PdfAttachment(handle, page.pdf), with_attachments)
            for annotation in annotations
            if annotation.subtype == raw.FPDF_ANNOT_FILEATTACHMENT
            and (handle := raw.FPDFAnnot_GetFileAttachment(annotation.handle))
        ]
        text = text_page.get_text_range(errors="replace")
        if has_unmapped_font(text, text_page):
            return Page([], "a font that maps to no letters", False, attachments)
        fields = read_form_fields(form, page, annotations)
        hidden = find_hidden_characters(page, text_page, objects, annotations)
        lines = PageText(page, text_page, text).read_lines(hidden, drop_boilerplate or bool(fields))
        for field in fields:
            insert_field(lines, field)
        problem = "only a picture" if is_scanned_page(text, page) and not fields else None
        return Page(lines, problem, bool(hidden), attachments)
