"""Registry of document formats and their readers."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from tidytf._io.common import File, Reader, ReadOptions, ReadTask
from tidytf._io.documents import docx, html, office, plain_text, subtitles
from tidytf._io.email import is_mailbox, plan_mbox, read_message, read_outlook_message
from tidytf._io.pdf import SHARD_BYTES, plan_pdf

Format = Literal[
    "text",
    "markdown",
    "html",
    "xml",
    "pdf",
    "docx",
    "doc",
    "rtf",
    "odt",
    "pptx",
    "epub",
    "email",
    "mbox",
    "msg",
    "subtitles",
]
Planner = Callable[[File, ReadOptions], ReadTask]


class FormatSpec(NamedTuple):
    """The suffixes, task planner and parallelization threshold of a document format."""

    suffixes: tuple[str, ...]
    plan: Planner
    min_parallel_bytes: float = float("inf")
    """The input size above which worker processes save more than their start-up time."""
    is_mail: bool = False


def _make_local_planner(read: Reader) -> Planner:
    return lambda file, options: ReadTask([], lambda _: read(file, options))


def _make_worker_planner(read: Reader) -> Planner:
    return lambda file, options: ReadTask([partial(read, file, options)])


_plan_office_file = _make_worker_planner(office.read_office_file)
_plan_outlook_message = _make_worker_planner(
    partial(read_outlook_message, extract_rtf_text=office.extract_rtf_text)
)

FORMATS: dict[Format, FormatSpec] = {
    "text": FormatSpec((".txt", ".text"), _make_local_planner(plain_text.read_plain_text)),
    "markdown": FormatSpec(
        (".md", ".markdown"), _make_worker_planner(plain_text.read_markdown), 3e6
    ),
    "html": FormatSpec((".html", ".htm"), _make_worker_planner(html.read_html), 8e6),
    # No suffix: most XML files in a directory are configuration or metadata.
    "xml": FormatSpec((), _make_local_planner(plain_text.read_xml)),
    "pdf": FormatSpec((".pdf",), plan_pdf, SHARD_BYTES),
    "docx": FormatSpec((".docx",), _make_worker_planner(docx.read_docx), 5e6),
    "doc": FormatSpec((".doc",), _plan_office_file, 5e7),
    "rtf": FormatSpec((".rtf",), _plan_office_file, 2e7),
    "odt": FormatSpec((".odt",), _plan_office_file, 5e6),
    "pptx": FormatSpec((".pptx", ".ppt"), _plan_office_file, 2e7),
    "epub": FormatSpec((".epub",), _plan_office_file, 5e6),
    "email": FormatSpec((".eml", ".emlx"), _make_worker_planner(read_message), 1e8, is_mail=True),
    "mbox": FormatSpec((".mbox",), plan_mbox, 2e7, is_mail=True),
    "msg": FormatSpec((".msg",), _plan_outlook_message, 1e7, is_mail=True),
    "subtitles": FormatSpec((".srt", ".vtt"), _make_local_planner(subtitles.read_subtitles)),
}
FORMAT_BY_SUFFIX = {suffix: format for format, spec in FORMATS.items() for suffix in spec.suffixes}


def resolve_format(file: File, format: Format | None) -> Format | None:
    """Return `format` if set, else the format for the suffix of `file`, or None."""
    return format or FORMAT_BY_SUFFIX.get(file.suffix) or ("mbox" if is_mailbox(file) else None)
