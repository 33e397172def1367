"""Text extraction from HTML and XML. The parser builds no tree and fetches no resources."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Set
from html.entities import html5

from tidytf._arrow import buffers
from tidytf._utils.progress import track_progress
from tidytf._utils.typing import Strings
from tidytf._utils.validation import RowError

# Elements that browsers do not render: code, fallback content and ruby annotations.
_NON_TEXT = frozenset("script style template iframe noframes noembed rt rp rtc".split())
_PARAGRAPHS = """address article aside blockquote body caption center dd details dialog div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr legend main menu nav
    noscript ol p pre section summary table title ul"""
_SEPARATORS = {
    **dict.fromkeys("td th img button select textarea input iframe svg text".split(), " "),
    **dict.fromkeys("br li tr option".split(), "\n"),
    **dict.fromkeys(_PARAGRAPHS.split(), "\n\n"),
}
_VOID = frozenset({"embed", "source", "track", "wbr"})  # the parser does not close these
_BOILERPLATE_TAGS = frozenset(
    "nav aside footer header button select datalist search dialog".split()
)
_BOILERPLATE_ROLES = frozenset(
    """navigation complementary contentinfo banner search button combobox listbox menu menubar
    tablist toolbar dialog alertdialog""".split()
)
_SECTIONS = frozenset({"article", "main", "section"})  # their <header> is not boilerplate
FOOTNOTE_MARKER = r"[\s\[(]*[\d*†‡][\d\s,*†‡\[\])–-]{,40}"
"""The content of a superscript footnote marker, which would corrupt an adjacent number."""
_SUPERSCRIPT_MARK = re.compile(
    rf"(?i)<sup\b[^<>]*>(?:<[^<>]*>|\[){{,4}}{FOOTNOTE_MARKER}(?:<[^<>]*>|\]){{,4}}?</sup>"
)
_DEPTH_THRESHOLD = _MAX_UNMATCHED_END_TAGS = 1000  # parsing time is negligible within both
_HTML_SPACE = re.compile(r"[ \t\r\n\f]+")


class _TextCollector:
    """An lxml parser target that collects visible text, with the separators a browser renders."""

    def __init__(self, is_html: bool, hidden_tags: Set[str], keep_boilerplate: bool) -> None:
        self._is_html, self._keeps_boilerplate = is_html, keep_boilerplate
        self._excluded_tags = _NON_TEXT | hidden_tags if is_html else hidden_tags
        self.markup = ""
        self._reset_state()

    def _reset_state(self) -> None:
        self._parts: list[str] = []
        self._separator = ""
        self._excluded_depth = self._pre_depth = self._section_depth = self._depth = (
            self._max_depth
        ) = 0
        self._hidden_depth = 0  # depth of the outermost open hidden element, or 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._is_html and not self._hidden_depth and self._should_exclude(tag, attributes):
            self._hidden_depth = self._depth + 1
        if tag == "br" and self._separator == "\n":
            self._separator = "\n\n"
        self._update_depths(tag, 1)
        if self._depth > self._max_depth:
            self._max_depth = self._depth
            if self._depth == _DEPTH_THRESHOLD and self._is_html:
                _check_end_tags(self.markup)

    def _should_exclude(self, tag: str, attributes: Mapping[str, str]) -> bool:
        if tag in _VOID:
            return False
        if attributes and _is_hidden(tag, attributes):
            return True
        if self._keeps_boilerplate:
            return False
        if roles := attributes.get("role", "").lower().split():
            return roles[0] in _BOILERPLATE_ROLES
        return tag in _BOILERPLATE_TAGS and not (tag == "header" and self._section_depth)

    def end(self, tag: str) -> None:
        self._update_depths(tag, -1)
        if self._depth < self._hidden_depth:
            self._hidden_depth = 0

    def _update_depths(self, tag: str, delta: int) -> None:
        name = tag.rpartition("}")[2]
        self._depth += delta
        self._excluded_depth += delta * (name in self._excluded_tags)
        self._pre_depth += delta * (name == "pre")
        self._section_depth += delta * (name in _SECTIONS)
        self._widen_separator(_SEPARATORS.get(name, "") if self._is_html else "\n")

    def _widen_separator(self, separator: str) -> None:
        self._separator = max(self._separator, separator, key=("", " ", "\n", "\n\n").index)

    def data(self, text: str) -> None:
        if self._excluded_depth or self._hidden_depth:
            return
        collapses_space = self._is_html and not self._pre_depth
        if collapses_space:
            text = _HTML_SPACE.sub(" ", text)
            self._widen_separator(" " * text.startswith(" "))
        if visible := text.strip(" ") if collapses_space else text:
            self._parts += [self._separator, visible]
            self._separator = " " * (collapses_space and text.endswith(" "))

    def close(self) -> str:
        text = "".join(self._parts).strip()
        self._reset_state()
        return text


def _is_hidden(tag: str, attributes: Mapping[str, str]) -> bool:
    if tag in ("html", "body"):  # hidden only until a script has run
        return False
    has_display_none = re.search(r"(?i)(?:^|;)\s*display\s*:\s*none", attributes.get("style", ""))
    return bool(has_display_none) or attributes.get("hidden", "until-found") != "until-found"


def _check_end_tags(markup: str) -> None:
    """Raise ValueError if `markup` has too many unmatched end tags.

    The parser scans all open elements for each one, which takes quadratic time.
    """
    opened, closed = (Counter(re.findall(rf"{tag}(\w+)", markup.lower())) for tag in ("<", "</"))
    if (unmatched_count := (closed - opened).total()) > _MAX_UNMATCHED_END_TAGS:
        raise ValueError(
            f"this HTML is over {_DEPTH_THRESHOLD:,} elements deep and has {unmatched_count:,} "
            f"end tags that close nothing; at that depth the limit is {_MAX_UNMATCHED_END_TAGS:,}. "
            "Fix or drop it."
        )


def _replace_named_entities(xml: str) -> str:
    """Replace named entities, such as &eacute;, with numeric character references.

    Most are defined in an external DTD, which is never fetched.
    """
    declared = set(re.findall(r"<!ENTITY\s+(\w+)", xml))

    def to_numeric_reference(match: re.Match[str]) -> str:
        characters = "" if match[1] in declared else html5.get(f"{match[1]};", "")
        return "".join(f"&#{ord(character)};" for character in characters) or match[0]

    return re.sub(r"(?s)<!\[CDATA\[.*?(?:]]>|\Z)|&(\w+);", to_numeric_reference, xml)


def pad_footnote_markers(html: str) -> str:
    """Return `html` with a space on each side of each superscript footnote marker."""
    return _SUPERSCRIPT_MARK.sub(r" \g<0> ", html)


def build_text_extractor(
    *, is_html: bool, hidden_tags: Set[str] = frozenset(), keep_boilerplate: bool = True
) -> Callable[[str], str]:
    """Return a function that extracts the text of one HTML or XML document.

    Elements whose tag is in `hidden_tags` are omitted. Unless `keep_boilerplate` is set, so are the
    elements marked as navigation, sidebars, controls, page header or page footer.
    """
    from lxml import etree

    target = _TextCollector(is_html, hidden_tags, keep_boilerplate)
    parser = (
        etree.HTMLParser(target=target, encoding="utf-8", no_network=True, huge_tree=True)
        if is_html
        else etree.XMLParser(
            target=target,
            encoding="utf-8",
            no_network=True,
            huge_tree=True,
            resolve_entities="internal",
        )
    )

    def extract_text(markup: str) -> str:
        if not markup.strip():
            return ""
        if not is_html and not re.match(r"\ufeff?\s*<[?!]", markup):
            markup = f"<text>{markup}</text>"  # a fragment may have several roots, or none
        target.markup = markup = (pad_footnote_markers if is_html else _replace_named_entities)(
            markup
        )
        try:
            return str(etree.fromstring(markup.lstrip().encode(), parser))
        except etree.XMLSyntaxError as error:
            raise ValueError(
                f"this is not well-formed XML ({error.msg}). format='html' tolerates errors."
            ) from None

    return extract_text


def strip_markup(texts: Strings, *, is_html: bool) -> Strings:
    """Return the text content of each HTML or XML document in `texts`."""
    extract_text, extracted = build_text_extractor(is_html=is_html), []
    for row, text in enumerate(track_progress(texts, len(texts))):
        try:
            extracted.append(extract_text(text.as_py()))
        except ValueError as error:
            raise RowError(row, str(error)) from None
    return buffers.from_python(extracted)
