"""Readers for plain text, Markdown and XML."""

import re

from tidytf._io.common import File, ReadOptions, Record, decode_file, decode_markup
from tidytf._io.documents.news import split_articles
from tidytf._nlp.markup import build_text_extractor

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n[\w-]+:.*\n(?:.+\n)*?---[ \t]*\n")


def read_plain_text(file: File, options: ReadOptions) -> list[Record]:
    """Return one record with the decoded text, or one per news article."""
    text = decode_file(file, options.encoding)
    return split_articles(text, options) or [Record(text)]


def read_markdown(file: File, options: ReadOptions) -> list[Record]:
    """Return one record with the text, without markup and front matter."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    text = _FRONT_MATTER.sub("", decode_file(file, options.encoding))
    return [Record(build_text_extractor(is_html=True)(parser.render(text)))]


def read_xml(file: File, options: ReadOptions) -> list[Record]:
    """Return one record with the text of all elements."""
    return [
        Record(
            build_text_extractor(is_html=False)(decode_markup(file.read(), options.encoding, file))
        )
    ]
