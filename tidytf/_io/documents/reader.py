"""`read_texts`: documents to a DataFrame."""

import os
from collections.abc import Sequence
from typing import Literal

import pandas as pd

from tidytf._io.common import File, ReadOptions, Record, find_files, resolve_codec
from tidytf._io.documents import diagnostics, office
from tidytf._io.documents.formats import FORMAT_BY_SUFFIX, FORMATS, Format, resolve_format
from tidytf._io.documents.frames import IDENTIFIER_COLUMNS, build_frame
from tidytf._io.documents.scheduler import read_documents
from tidytf._io.documents.turns import split_documents
from tidytf._io.tables import READERS
from tidytf._utils.memory import check_free_memory, translate_memory_errors
from tidytf._utils.validation import check_flags, resolve_choice


class NoDocumentsError(ValueError):
    """No input file has a supported document format."""


def read_texts(
    source: str | os.PathLike[str],
    *,
    encoding: str | None = None,
    format: Format | None = None,
    unit: Literal["file", "page", "turn"] = "file",
    drop_boilerplate: bool | None = None,
    attachments: bool = False,
    headers: str | Sequence[str] = (),
    dayfirst: bool | None = None,
    on_error: Literal["raise", "keep"] = "raise",
) -> pd.DataFrame:
    """Read documents into a table.

    It reads text, Markdown, HTML, DOCX, e-mail and subtitles, also inside zip and gzip files. PDF,
    DOC, RTF, ODT, PowerPoint, EPUB, MSG, news downloads and the articles of web pages need the
    "documents" extra. A warning names files of other types, and empty ones.
    Hidden and system files are not documents.

    Parameters
    ----------
    source : path or str
        A directory, which is read recursively, a pattern such as `notes/*.txt`, or a file.
    encoding : str, optional
        For text that is not UTF-8 and has no byte order mark, such as "windows-1252".
    format : str, optional
        Read every file as "text", "markdown", "html", "xml", "pdf", "docx", "doc", "rtf", "odt",
        "pptx", "epub", "email", "mbox", "msg" or "subtitles", whatever its suffix.
    unit : {"file", "page", "turn"}
        "page" gives a row for each page of a PDF or each slide, and the column `page`, from 1.
        "turn" gives one for each speaker's turn, with `speaker`, a chat's `date`, and the `start`
        of subtitles.
    drop_boilerplate : bool, optional
        By default, marked boilerplate is removed: a web page's navigation, everything outside a
        declared article, a PDF's line numbers, and the stage directions and placeholders of turns.
        False keeps these. True also removes all but the main content of any web page, a PDF's
        headers, footers and watermarks, and a message's quoted lines and signature.
    attachments : bool
        Give each file that is attached to a message or a PDF a row too.
    headers : str or list of str, optional
        Mail headers to add as columns, such as `["To", "X-Gmail-Labels"]`.
    dayfirst : bool, optional
        Whether a chat's 03/02/2024 is 3 February. By default the file's other dates decide.
    on_error : {"raise", "keep"}
        By default one error names all the files that cannot be read, scans among them. "keep" gives
        each a row with no text, and adds the column `problem`.

    Returns
    -------
    DataFrame
        `path`, `folder`, `name` and `text`. `name` is the file's stem or, if files share that, its
        relative path. E-mail has a row and a name for each message, with `sender`, `date`
        (in UTC) and `subject`. A download from Nexis, Factiva or Europresse has them for each
        article, with `title`, `source` and `date`, unless `drop_boilerplate` is False.

    See Also
    --------
    read_table : Reads spreadsheets.
    unnest_sections : Splits texts by speaker or chapter.

    Examples
    --------
    >>> _ = (folder / "budget.txt").write_text("Fares rise.")
    >>> tidytf.read_texts(folder)[["name", "text"]]
         name         text
    0  budget  Fares rise.
    """
    if not isinstance(source, str | os.PathLike):
        raise TypeError(
            f"source must be one directory, file or pattern, not a {type(source).__name__}."
        )
    check_flags(attachments=attachments)
    if drop_boilerplate is not None:
        check_flags(drop_boilerplate=drop_boilerplate)
        drop_boilerplate = bool(drop_boilerplate)
    if dayfirst is not None:
        check_flags(dayfirst=dayfirst)
        dayfirst = bool(dayfirst)
    if format is not None:
        resolve_choice("format", format, FORMATS)
    resolve_codec(encoding)
    resolve_choice("unit", unit, dict.fromkeys(["file", "page", "turn"]))
    keep_errors = resolve_choice("on_error", on_error, {"raise": False, "keep": True})
    root, paths = find_files(source)
    options = ReadOptions(
        encoding, unit, drop_boilerplate, attachments, dayfirst, _resolve_headers(headers)
    )
    files = [*map(File, paths)]
    with translate_memory_errors(source):
        # Plain text is held twice: as Python strings, and as the column.
        check_free_memory(
            2 * sum(file.size for file in files if resolve_format(file, format) == "text")
        )
        results = read_documents(files, format, options)
    if not (documents := [document for document in results if document.records]):
        cause = (
            f"{diagnostics.format_document_paths(results, 5)} cannot be read"
            if results
            else f"{source} has no files"
        )
        hints = [
            office.format_conversion_hint(document.file)
            for document in results
            if document.file.suffix in office.CONVERSION_TARGETS
        ]
        raise NoDocumentsError(
            "\n".join([f"{cause}.", *hints[:5]])
            if hints
            else f"{cause}. Documents must be {', '.join(FORMAT_BY_SUFFIX)}; for other names, "
            f"give their type, as in format='text'. For {', '.join(READERS)}, use read_table."
        )
    if not keep_errors:
        diagnostics.check_problems(documents)
    diagnostics.warn_skipped_content(results)
    diagnostics.warn_missing_headers(documents, options.headers)

    if unit == "turn":
        documents = split_documents(documents, options)
    with translate_memory_errors(source):
        return build_frame(documents, root, options, keep_errors)


def _resolve_headers(headers: str | Sequence[str]) -> tuple[str, ...]:
    """Return the unique names of `headers`, which must not equal a column of the result."""
    names = [headers] if isinstance(headers, str) else headers
    if not isinstance(names, Sequence) or not all(isinstance(name, str) for name in names):
        raise TypeError(f"headers must be a list of names such as ['To'], not {headers!r}.")
    for name in set(names) & {*IDENTIFIER_COLUMNS, *Record._fields}:
        raise ValueError(
            f"headers has {name!r}, which is a column of the result. Use {name.title()!r}."
        )
    return tuple(dict.fromkeys(names))
