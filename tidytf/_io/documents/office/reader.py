"""Selection of a reader by content, since Word opens several formats under the suffix .doc."""

import re
import zipfile
import zlib

from tidytf._io.common import File, ReadOptions, Record
from tidytf._io.documents import docx, html, news
from tidytf._io.documents.office import microsoft, rich_text
from tidytf._io.documents.office.conversion import format_conversion_hint
from tidytf._utils.optional_dependencies import import_optional

_HTML_START = re.compile(rb"(?is)\W*(?:<[?!].*?>\s*)?<(?:html|head|body|meta|div|table|p)\b")


def read_office_file(file: File, options: ReadOptions) -> list[Record]:
    """Return one record for the file, or one per slide or news article."""
    from lxml import etree

    anydoc = import_optional("anydoc", extra="documents")
    office_oxide = import_optional("office_oxide", extra="documents")
    if not (data := file.read()):
        return [Record("")]
    try:
        match format := anydoc.format_from_bytes(data):
            case "docx":
                return docx.read_docx(file, options)
            case "ppt" | "pptx":
                return microsoft.read_slides(data, format, options)
            case "doc":
                record = microsoft.read_doc(data)
            case "rtf" | "odt" | "epub":
                record = Record(rich_text.extract_marked_text(data, format))
            case None if _HTML_START.match(data[:2000]):
                return html.read_html(file, options)
            case _:
                cause = f"its content is {format.upper()}" if format else "unknown content"
                raise anydoc.UnsupportedError(cause)
    except (
        anydoc.ConvertError,
        office_oxide.OfficeOxideError,
        etree.XMLSyntaxError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise ValueError(
            f"it is damaged, too large, has a password or is of another type ({error}). "
            + format_conversion_hint(file)
        ) from None
    text = record.text or ""
    articles = [] if record.problem else news.split_articles(text, options)
    return articles or [record._replace(text=news.remove_marks(text))]
