"""Reader for HTML files, with boilerplate removal."""

import re
import warnings
from collections import defaultdict
from functools import cache
from types import ModuleType
from typing import Any

from tidytf._io.common import File, ReadOptions, Record, decode_markup
from tidytf._io.documents import news
from tidytf._nlp.markup import build_text_extractor, pad_footnote_markers
from tidytf._utils.optional_dependencies import import_optional

_OPEN_GRAPH = re.compile(
    r"""(?i)<meta\s(?=[^<>]*\bog:type\b)[^<>]*\bcontent\s*=\s*["']?\s*article\b"""
)
_SCHEMA = re.compile(
    r"""(?:"@type"\s*:\s*(?:\[[^\[\]]{,100})?"|itemtype\s*=\s*["']?https?://schema\.org/)"""
    r"(?:\w*Article|BlogPosting)\b"
)
_HIDDEN_XPATH = "//rt | //rp | //body//*[@hidden and @hidden != 'until-found']"
_MAX_ARTICLES = 3  # a page that declares more is an index page
_ARTICLE_CLASSES = frozenset({"article", "post", "entry", "hentry", "story"})
_MIN_ARTICLE_LENGTH = 250  # characters in paragraphs; a teaser is shorter
_MIN_PROSE_LENGTH = 100
# Selects the pages whose full text is worth extracting to look for a news download.
_NEWS_VENDOR = re.compile(
    r"DocPublicationName|Factiva|DOCUMENT|Dokument \d|End of Document|\wArticle[\"']>"
)


def read_html(file: File, options: ReadOptions) -> list[Record]:
    """Return the main content, the page without boilerplate, the full text, or news articles."""
    markup, drop = decode_markup(file.read(), options.encoding, file), options.drop_boilerplate
    if _NEWS_VENDOR.search(markup):
        marked_text = build_text_extractor(is_html=True)(news.insert_html_marks(markup))
        if articles := news.split_articles(marked_text, options):
            return articles
    text = _extract_main_text(markup) if drop or (drop is None and _is_article(markup)) else ""
    if not text and drop is not False:
        text = build_text_extractor(is_html=True, keep_boilerplate=False)(markup)
    return [Record(text or build_text_extractor(is_html=True)(markup))]


def _is_article(markup: str) -> bool:
    return bool(_OPEN_GRAPH.search(markup)) or 0 < len(_SCHEMA.findall(markup)) <= _MAX_ARTICLES


@cache
def _import_trafilatura() -> ModuleType:
    """Import it without urllib3's warning about proxies, which are never used.

    The filter is permanent: `catch_warnings` would discard the filters that other threads add.
    """
    warnings.filterwarnings("ignore", "SOCKS support in urllib3", module="urllib3")
    return import_optional("trafilatura", extra="documents")


def _extract_main_text(markup: str) -> str:
    """Extract the main content as HTML: Trafilatura's text has Markdown and no table newlines."""
    from lxml import etree

    trafilatura = _import_trafilatura()
    if (tree := trafilatura.load_html(pad_footnote_markers(markup))) is None:
        return ""
    # On a page that declares itself one article, the others are recommendations.
    if not _OPEN_GRAPH.search(markup) and (articles := _find_parallel_articles(tree)):
        extract_text = build_text_extractor(is_html=True, keep_boilerplate=False)
        return "\n\n".join(
            extract_text(etree.tostring(article, encoding=str, method="html", with_tail=False))
            for article in articles
        )
    _convert_lists_to_paragraphs(tree)
    main = trafilatura.extract(
        tree,
        fast=True,
        output_format="html",
        include_comments=False,
        prune_xpath=_HIDDEN_XPATH,
    )
    return build_text_extractor(is_html=True)(main or "")


def _count_characters(element: Any, tag: str) -> int:
    """Return the length of the text in the `tag` elements under `element`."""
    return sum(len(child.text_content().strip()) for child in element.iter(tag))


def _find_parallel_articles(tree: Any) -> list[Any]:
    """Return the articles of a page that consists of several, of which Trafilatura keeps one."""
    groups = defaultdict[tuple[str, ...], list[Any]](list)
    for element in tree.iter("article", "div", "section", "li"):
        if element.tag == "article" or _ARTICLE_CLASSES & {*element.get("class", "").split()}:
            path = [element, *element.iterancestors()]
            # The classes of <body> and <html> describe the page, as in "has-comments".
            names = " ".join(f"{node.get('class')} {node.get('id')}" for node in path[:-2])
            if "comment" not in names.lower():
                groups[tuple(node.tag for node in path)].append(element)
    page_length = _count_characters(tree, "p")
    for group in groups.values():
        lengths = [_count_characters(element, "p") for element in group]
        long_count = sum(length >= _MIN_ARTICLE_LENGTH for length in lengths)
        if long_count > 1 and 2 * long_count >= len(group) and 2 * sum(lengths) > page_length:
            return group
    return []


def _convert_lists_to_paragraphs(tree: Any) -> None:
    """Retag the lists that stand among prose. Trafilatura drops them outside a known container."""
    for parent in {element.getparent(): None for element in tree.iter("ul", "ol")}:
        if any(len(child.text_content()) >= _MIN_PROSE_LENGTH for child in parent.iterfind("p")):
            for element in [*parent.iterchildren("ul", "ol")]:
                if 2 * _count_characters(element, "a") < len(element.text_content().strip()):
                    for item in element.iterchildren("li"):
                        item.tag = "p" if item.find("p") is None else "div"
                    element.tag = "div"
