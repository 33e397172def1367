"""The table of speaker label formats. To support another format, add a row to `LABEL_FORMATS`."""

from enum import Enum, auto
from typing import NamedTuple

from tidytf._nlp.language import PARTICLES, TITLES
from tidytf._nlp.transcripts.non_speech import (
    IOS_PLACEHOLDERS,
    PLACEHOLDERS,
    STAGE_DIRECTIONS,
    NonSpeech,
)


class Evidence(Enum):
    """What a text must show for a match to count as a speaker label."""

    NAME = auto()
    """The name is uppercase, has a title or a time, recurs, or resembles the other labels."""
    TITLE = auto()
    """The name is uppercase or recurs, and such labels outweigh those of `NAME`."""
    SYNTAX = auto()
    """The match alone, unless the text is a log."""
    CAPTIONS = auto()
    """Another label has a time or a caption marker."""
    INTRODUCTION = auto()
    """Another label has the same name, or this one has an uppercase role."""
    MAJORITY = auto()
    """Most lines have such a label, with a recurring name."""


class LabelFormat(NamedTuple):
    """One syntax of speaker labels."""

    name: str
    examples: dict[str, str | None]
    """Labels with their expected speakers. The tests run each one."""
    pattern: str
    """May capture `name`, `note`, `role`, `time`, `arrows`, `line`, `timestamp` and `notice`."""
    markers: tuple[str, ...]
    """`pattern` is tried at the start of each line with one of these, or anywhere if empty."""
    evidence: Evidence = Evidence.SYNTAX
    is_export: bool = False
    """Whether a program writes the labels. Names are verbatim, and other formats are ignored."""
    is_cue: bool = False
    """Whether the label repeats within a turn."""
    non_speech: NonSpeech = STAGE_DIRECTIONS


AFTER_SENTENCE = r"(?<=(?:\A|[^\pL\s,;]|\n\h*\r?\n)\s{,80})"
_INDENT = r"\ufeff?\h*+"
_LINE_END = r"\h*+(?=\r?$)"
_NAME_CONNECTORS = "|".join([*PARTICLES, "and", "for", "of", "the"])
_CLOCK = r"\d\d?(?::\d\d){1,2}(?:[.,]\d+)?"
_TIME = rf"[\[(]?{_CLOCK}(?: ?(?:-+>|[-–]) ?{_CLOCK})?(?:\h?[aApP]\.?\h?[mM]\b\.?)?[\])]?"
_WORD = r"\p{Lu}(?:[\pL\pM]{0,4}\.(?:\p{Lu}\.)*|[\pL\pM'’`_-]*+)"
_NUMBER = r"(?:(?<!\.) ?#?)\d{1,3}(?![\d:]\d)"  # "Speaker 2", but not "H.R. 2"
_SUFFIX = r"(?:, (?:(?i:[js]r)\.?|II|III|IV)(?= ?[:,(\[]))?"  # but not "SR. EDITOR"
_NAME = (
    rf"{_WORD}(?:(?: ++|(?<=\.))(?:(?:{_NAME_CONNECTORS})[ -]){{,2}}{_WORD}){{,6}}+(?:{_NUMBER})?"
    + _SUFFIX
)
_NOTES = rf"(?: ?[(\[](?:(?P<time>{_TIME})|(?P<note>[^()\[\]\n]{{1,90}}))[)\]]){{,3}}"
_ROLE = r"(?:(?: ?, ?|(?<=\)) )(?P<role>[\pL\d(\"“](?:[^:\n()]{,150}?)))?"
_COLON = r" ?[:：]++(?!//|(?<=\d:)\d)"  # excludes the colon in a URL or a time
_QUALIFIERS = rf"{_NOTES}{_ROLE}{_NOTES}"
_LABEL_PREFIX = (
    rf"(?P<arrows>(?:>>+|[-–])\h*+)?(?:(?P<time>{_TIME})\h*+(?:[-–]\h)?|(?P<line>\d\d?)\h++)?"
)
_TRAILING_TIME = rf"\h++(?:[-–|]\h)?(?P<time>{_TIME})"
_LABEL_END = (
    rf"(?:{_TRAILING_TIME})?{_COLON}(?:\h*+(?=[\[(])(?P<time>{_TIME}))?"
    rf"|{_TRAILING_TIME}\h*+(?=\r?$)"
)

_TITLE = "|".join(sorted({"The", *map(str.title, TITLES)}))
_PARAGRAPH_START = rf"(?:\h{{1,8}}+|{AFTER_SENTENCE})"

_GAP = r"[\h\p{Cf}]{,4}+"  # includes direction marks and narrow no-break spaces
_DAY_PERIOD = r"(?:\pL[\pL\pM.]{,11}+\h?){1,3}+"  # "PM", "p. m.", "de la tarde", "klo"
_DATE = r"\d{1,4}+\p{Cf}?[-/.] ?\d\d?\p{Cf}?[-/.] ?\d{1,4}+\.?(?: ?г\.)?[,،]?"
_CHAT_CLOCK = r"\d\d?[:.]\d\d(?:[:.]\d\d)?+"
_TIMESTAMP = (
    rf"{_GAP}(?P<timestamp>{_DATE}{_GAP}(?:{_DAY_PERIOD})?{_CHAT_CLOCK}{_GAP}(?:{_DAY_PERIOD})?)"
)
_MESSAGE_START = (  # A colon inside quotes belongs to a system message, such as a new group name.
    r"""(?:(?P<name>(?:[^:\n"“„«]|["“„«][^:\n"“”»]{,40}+["“”»]){1,60}+):(?!\S)"""
    r"|(?=(?P<notice>[^\n]*+)))"
)

LABEL_FORMATS = (
    LabelFormat(
        "WhatsApp for Android",
        {
            "1/2/24, 9:00\u202fPM - \u202a+1 555 0100\u202c:": "+1 555 0100",
            "13.02.24, 9:00 vorm. - ann:": "ann",
            "13/2/2024, 9:00\xa0p.\xa0m. - Roe, Ann:": "Roe, Ann",
            "13.2.2024 klo 14.00 - Ann 🌻:": "Ann 🌻",
            "2024/2/13 下午9:00 - 李明:": "李明",
            "2024. 2. 13. 오후 9:00 - 민수:": "민수",
            "١٣\u200f/٢\u200f/٢٠٢٤، ٩:٠٠ م - علي:": "علي",
        },
        rf"{_TIMESTAMP}[-–]\h{_MESSAGE_START}",
        ("- ", "– "),
        is_export=True,
        non_speech=PLACEHOLDERS,
    ),
    LabelFormat(
        "WhatsApp for iOS",
        {
            "\u200e[13/02/2024, 09:00:05] ~\u202fAnn:": "~ Ann",
            "[2/13/24, 9:00:05\u202fAM] Ann Roe:": "Ann Roe",
            "[12.3.2022 klo 14.00.18] Ann Roe:": "Ann Roe",
        },
        rf"{_GAP}\[{_TIMESTAMP}\]\h{_MESSAGE_START}",
        ("] ",),
        is_export=True,
        non_speech=IOS_PLACEHOLDERS,
    ),
    LabelFormat(
        "other chats",
        {"2024-02-13 09:00 ann:": "ann", "13/02/24 09:00:05: Ann Roe:": "Ann Roe"},
        rf"{_GAP}(?P<timestamp>{_DATE}\h{_CHAT_CLOCK}(?:\h?[aApP]\.?[mM]\b\.?)?):?\h(?![-–])"
        r"(?:(?P<name>[^:\n\[]{1,50}+):(?!\S))?",
        (":",),
        is_export=True,
        non_speech=PLACEHOLDERS,
    ),
    LabelFormat(
        "Zoom captions",
        {"[Ann Roe (she/her)] 09:30:10\n": "Ann Roe (she/her)"},
        rf"{_INDENT}\[(?P<name>[^\n]{{1,80}}?)\] \d\d:\d\d:\d\d{_LINE_END}",
        ("] ",),
        is_export=True,
        is_cue=True,
    ),
    LabelFormat(
        "Teams, with cue timings",
        {"0:0:3.270 --> 0:0:4.25\nRoe, Ann (Guest)\n": "Roe, Ann (Guest)"},
        rf"{_INDENT}\d:\d\d?:\d\d?\.\d++ --> [\d:.]++{_LINE_END}"
        r"(?:\s{1,4}+(?P<name>[^\n:]{1,80}+)(?=\n\s*+(?![\d:.]++ -->)\S))?",
        (" --> ",),
        is_export=True,
        is_cue=True,
    ),
    LabelFormat(
        "Teams and Otter, with start times",
        {"Loe Diaz, Ed   0:05\n": "Loe Diaz, Ed", "ann.roe   1:02:05\n": "ann.roe"},
        rf"{_INDENT}(?P<name>\pL[^\s:]{{,40}}+(?: [^\s:]{{1,40}}+){{,6}}+)\h{{2,3}}{_CLOCK}"
        + _LINE_END,
        ("  ",),
        Evidence.MAJORITY,
        is_export=True,
    ),
    LabelFormat(
        "whisper.cpp",
        {"(speaker 0)": "speaker 0", "[00:00:00.000 --> 00:00:03.000]  (speaker 1)": "speaker 1"},
        rf"{_INDENT}(?:{_TIME}\h*+)?\((?:(?P<name>(?i:speaker) \d++)|speaker \?)\)",
        ("peaker ",),
        is_export=True,
        is_cue=True,
    ),
    LabelFormat(
        "Hansard's numbered question",
        {
            "2. Mia Poe (Southby) (Con):": "Mia Poe (Southby) (Con)",
            "T1. [900123] Mia Poe (Southby) (Lab/Co-op):": "Mia Poe (Southby) (Lab/Co-op)",
            "14. Mr. Poe:": "Mr. Poe",
        },
        rf"{_INDENT}[QT]?\d{{1,3}}\.\h++(?:\[\d++\]\h*+)?"
        r"(?=(?:Mrs?|Ms|Miss|Dr|Sir|Dame)\b|[^:\n]{1,150}\) \()"
        rf"(?P<name>{_NAME}){_NOTES}{_COLON}",
        (":",),
    ),
    LabelFormat(
        "name and colon, or name and time",
        {
            "ANN ROE, HOST (voice-over):": "ANN ROE",
            "JOHN SMITH, JR., WITNESS:": "JOHN SMITH, JR.",
            "ANN ROE, SR. EDITOR:": "ANN ROE",
            "Sen. Ward (R-Ohio):": "Sen. Ward (R-Ohio)",
            "[00:00:05] Ann Roe:": "Ann Roe",
            "Ann Roe 00:05\n": "Ann Roe",
            ">> LEE:": "LEE",
            "Q12 Chair:": "Chair",
        },
        rf"{_INDENT}(?:Q\d++\h++)?{_LABEL_PREFIX}(?P<name>{_NAME}){_QUALIFIERS}(?:{_LABEL_END})",
        (":", "："),
        Evidence.NAME,
    ),
    LabelFormat(
        "Congressional Record",
        {"Mr. WARD of Ohio.": "Mr. WARD of Ohio", "The SPEAKER.": "The SPEAKER"},
        rf"{_PARAGRAPH_START}(?P<name>(?:{_TITLE})\.?"
        rf"(?: (?:of (?:the )?|(?:{'|'.join(PARTICLES)}) )?(?:\p{{Lu}}\.|\p{{Lu}}[\pL'’-]++))"
        rf"{{1,5}}(?: pro tempore)?){_NOTES}\.(?=\s+\S)",
        (". ", ".\n"),
        Evidence.TITLE,
    ),
    LabelFormat(
        "deposition",
        {"Q.": "Q"},
        rf"{_PARAGRAPH_START}(?P<name>[QA])(?:\. |\t|  )",
        ("Q", "A. ", "A  ", "A\t"),
        Evidence.TITLE,
    ),
    LabelFormat("caption marker", {">>": None}, r"[ \t]*+>>++", (">>",), Evidence.CAPTIONS),
    LabelFormat(
        "after a missing line break",
        {"Go on. ANN ROE, HOST:": "ANN ROE"},
        r"(?=\p{Lu})(?<=[-.?!)\]\"”] +)(?P<name>(?:\p{Lu}\. )?\p{Lu}[\p{Lu}'’`-]++"
        rf"(?: \p{{Lu}}[\p{{Lu}}'’`-]++){{,3}}{_SUFFIX}){_QUALIFIERS}{_COLON}",
        (),
        Evidence.INTRODUCTION,
    ),
    LabelFormat(
        "nickname, or a script without case",
        {"ann_92:": "ann_92", "李明：": "李明"},
        rf"{_INDENT}(?:{_TIME}\h*+)?(?P<name>[^\s:：](?:[^\n:：?!]{{,40}}))(?:: |：)(?=\h*\S)",
        (": ", "："),
        Evidence.MAJORITY,
    ),
)
