"""The layouts of news databases' downloads, as patterns over the extracted text.

Where only the markup identifies a field, the reader inserts a mark, which is a noncharacter.
"""

import re
from typing import NamedTuple

SOURCE_MARK, TITLE_MARK, BODY_MARK, END_MARK = _MARKS = "\ufdd0\ufdd1\ufdd2\ufdd3"


class Layout(NamedTuple):
    """Multiline patterns for one layout. All but `boundary` see lines without outer spaces."""

    boundary: str
    """The line between two articles, or a lookahead at the first line of one."""
    has_leading_boundary: bool
    header: str
    """From the first field to the start of the body. Has the groups title, source and date."""
    trailer: str
    """The start of the fields after the body."""
    uses_marks: bool = False
    body_label: str = "(?!)"
    """A label inside the body, which is removed."""


_LINE = r"(?:.++\n++)"
_PARAGRAPH = r"(?:(?:.++\n)++\n*+)"
_COPYRIGHT = r"(?i:©|\(c\)|copyright|all rights)"
_DATE_LINE = (
    rf"(?![\p{{L}} /-]++:|.*{_COPYRIGHT})(?=.{{,100}}$).*\b(?:1[89]|20)\d\d\b.*"  # has no label
)
_UNDATED_LINE = rf"(?:(?!{_DATE_LINE}){_LINE})"
_WORD_COUNT = r"\d[\d,. ]* \p{L}+"

_NEXIS_HEADER_LABEL = (
    "(?:BYLINE|SECTION|LENGTH|DATELINE|HIGHLIGHT|SOURCE|SERIES|NAME|AUTEUR|RUBRIQUE|LONGUEUR|ENCART"
    "|ORIGINE-DEPECHE|AUTOR|RUBRIK|LÄNGE|LENGTE|SECTIE) ?:"
)
_NEXIS_TRAILER_LABEL = (
    "(?:LOAD-DATE|LANGUAGE|PUBLICATION-TYPE|DATE-CHARGEMENT|LANGUE|UPDATE(?=:.*\n+SPRACHE)|SPRACHE"
    "|TAAL) ?:"
)
# These may also start a paragraph of the body, so they count only before a trailer label.
_NEXIS_INDEX_LABEL = (
    "(?:GRAPHIC|SUBJECT|PERSON|COMPANY|ORGANIZATION|GEOGRAPHIC|COUNTRY|STATE|CITY|INDUSTRY|TICKER"
    "|URL|NOTES|TYPE|SUJET|SOCIETE|PERSONNE|ORGANISATION|SYMBOLE-BOURSIER|SECTEUR-ACTIVITE"
    "|LOCALISATION-GEO|GRAPHIQUE|GRAFIK) ?:"
)
_FACTIVA_BOUNDARY = r"(?:AN\s+)?Do[ck]umento? [A-Za-z0-9]{6,10}\d{8}[a-z0-9]{9}"
_FACTIVA_CODE = r"(?:CO|IN|NS|RE|IPC|IPD|PUB|AN|RF|CT|ART)(?:$|  |\t)"

LAYOUTS = {
    "Nexis Uni": Layout(
        "(?:End of Document|Ende des Dokuments|Fin du document|Fin del documento"
        "|Einde van (?:het )?document)",
        False,
        rf"^(?P<title>(?:(?<=\n\n).++\n)?.++)\n++(?P<source>.++)\n++(?P<date>{_DATE_LINE})\n++"
        rf"{_UNDATED_LINE}{{,8}}?(?:\p{{L}}+ ?: ?{_WORD_COUNT}\n++{_LINE}{{,30}}?)?"
        r"(?:Body|Textkörper|Corps|Texte|Cuerpo)$",
        r"^(?:Load-Date ?:|Graphic$|Classification\n+\p{L}+ ?:)",
    ),
    "Nexis, numbered": Layout(
        r"(?:FOCUS - )?(?:\d+ (?:of|de|sur|von|van|di) \d+ DO[CK]UMENT[A-Z]*"
        r"|Do[ck]ument \d+ (?:of|de|von|van) \d+)",
        True,
        rf"\A\s*(?:{_COPYRIGHT}{_PARAGRAPH})?(?P<source>.++)\n++{_UNDATED_LINE}{{,3}}"
        rf"(?P<date>{_DATE_LINE})\n(?:.++\n)*+\n++"
        rf"(?P<title>(?:(?!{_NEXIS_HEADER_LABEL}){_PARAGRAPH}){{,3}})"
        rf"(?:{_NEXIS_HEADER_LABEL}\s*+{_PARAGRAPH})+",
        rf"^(?:{_NEXIS_INDEX_LABEL}{_PARAGRAPH})*{_NEXIS_TRAILER_LABEL}"
        rf"|^Copyright \d{{4}}{_PARAGRAPH}\Z",
    ),
    "Factiva, with field codes": Layout(
        _FACTIVA_BOUNDARY,
        False,
        rf"^HD\s++(?P<title>.++)\n++{_LINE}{{,12}}?PD\s++(?P<date>.++)\n++{_LINE}{{,2}}?"
        rf"SN\s++(?P<source>.++)\n++{_LINE}{{,30}}?LP\s",
        rf"^{_FACTIVA_CODE}",
        body_label=r"^TD\s+",
    ),
    "Factiva": Layout(
        _FACTIVA_BOUNDARY,
        False,
        rf"^(?:{TITLE_MARK}(?P<title>.++)\n++(?:(?!{TITLE_MARK}){_LINE}){{,3}}?"
        rf"|(?!(?i:by) )(?P<title>.++)\n++(?:(?i:by) {_LINE})?)"
        rf"{_WORD_COUNT}\n++(?P<date>{_DATE_LINE})\n++(?:\d\d?:\d\d.*\n++)?(?P<source>.++)\n++"
        rf"(?:(?:.{{1,80}}\n++){{,8}}?.{{,80}}{_COPYRIGHT}.*+)?",
        END_MARK,
        uses_marks=True,
    ),
    "Europresse": Layout(
        f"(?={SOURCE_MARK})",
        True,
        rf"\A\s*(?P<source>.+?)(?:, no\. .*)?\n(?P<date>[^{TITLE_MARK}]*+){TITLE_MARK}\s*+"
        rf"(?P<title>.++)[^{BODY_MARK}]*+{BODY_MARK}",
        rf"{END_MARK}|^©.*\s+.*news·",
        uses_marks=True,
    ),
}
COVER_SHEET = (
    r"^(?:Job Number|Client/Matter|Download Request|Time Of Request|Search Summary"
    r"|Zusammenfassung der Suche|Résumé de la recherche|Resumen de la búsqueda)\b|Factiva, Inc\."
)

# For each vendor: a pattern that identifies its HTML, and the start tags that get each mark.
_HTML_MARKS = {
    r"""class=["']?article \w+Article\b""": {
        TITLE_MARK: r"""<\w+ class=["']?[a-z]{2,4}Headline\b[^<>]*>""",
        END_MARK: r"<p>(?=[^<]*</p>\s*<p>Do[ck]ument)",  # the publisher's name
    },
    r"""class=["']?DocPublicationName\b""": {
        SOURCE_MARK: r"""<span class=["']?DocPublicationName\b[^<>]*>""",
        TITLE_MARK: r"""<\w+ class=["']?[^<>"']*[tT]itreArticleVisu\b[^<>]*>""",
        # The standfirst, or else the body. Before about 2014, both follow the title unmarked.
        BODY_MARK: r"""<b><p>|<\w+ class="rdp__subtitle">|<section\b[^<>]*>|</span><br><br>""",
        END_MARK: r"<(?:aside|footer)\b[^<>]*>",
    },
}


def insert_html_marks(markup: str) -> str:
    """Return `markup` with a mark at the start of each field that a vendor's classes identify."""
    for signature, tags in _HTML_MARKS.items():
        if re.search(signature, markup):
            for mark, tag in tags.items():
                markup = re.sub(tag, rf"\g<0>{mark}", markup)
    return markup


def remove_marks(text: str) -> str:
    """Return `text` without marks."""
    for mark in _MARKS:
        text = text.replace(mark, "")
    return text
