"""One-byte tags for words and separators, so that a regular expression can match their sequence."""

from functools import cache

import numpy as np
import pyarrow as pa

from tidytf._arrow import buffers, interning
from tidytf._kernels.grouping import Codes
from tidytf._nlp.language import PARTICLES, TITLES, Normalizer, get_default_stopwords, has_stopwords
from tidytf._utils import parallel
from tidytf._utils.resources import read_bundled_table
from tidytf._utils.typing import Bytes, Mask, Strings

# Tags of words outside names. Later entries take precedence.
_NUMBER_PATTERNS = {"9": r"^\d", "n": r"^\d+(?:st|nd|rd|th)$"}
_ENGLISH_CONNECTORS = {
    "t": "^[Tt]he$",
    "o": "^of$",
    "a": "^and$",
    "f": "^(?:for|on)$",
    "i": "^[Ii]n$",
}
_NON_ENGLISH_CONNECTORS = {"i": "^(?:[Ee]n|[Ii]n|à|[Ee]m)$"}
_GAZETTEERS = {
    # titles
    "T": " ".join(TITLES) + " spokesman spokeswoman manager brigadier ceo treasurer",
    # titles that can be a part of a name: Stephen King, General Motors
    "K": """king queen prince princess pope bishop lord major general justice judge duke duchess
        earl count baron cardinal don""",
    # offices, which belong to the title beside them: Foreign Minister, Secretary of State
    "O": """state defense defence treasury interior commerce labor agriculture energy education
        health foreign finance home press staff executive majority minority police first
        transportation trade food housing securities""",
    # organization and location types, which are not names in isolation
    "B": """academy act administration agency airlines airport alliance army assembly association
        authority avenue bank battle bay board bridge building bureau center centre church city club
        college commission committee company corporation council county court department district
        division federation force forces foundation fund government group hall hospital hotel house
        institute island islands kingdom lake league library ministry motors museum nation nations
        navy office organisation organization park party railroad railway republic river road school
        service services society square states station street treaty union university valley
        federal national presidential members""",
    # name suffixes
    "S": "jr sr inc corp ltd co plc llc ag sa nv gmbh ii iii iv",
    # months that are also names, then capitalized words that are never names
    "M": "april may june august",
    "w": """january february march july september october november december jan feb mar apr jun jul
        aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday mon tue
        tues wed thu thurs fri sat mondays tuesdays wednesdays thursdays fridays saturdays sundays
        i'm i've i'll i'd ok tv re a.m p.m pm gmt utc est edt cst cdt mst mdt pst pdt""",
}
# Tagged as names even if the lowercase word is more frequent or is not a noun.
_ACRONYMS = ["US", "WHO"]
FIRST_NAMES = """Art Bill Bob Carol Chuck Dawn Dean Drew Faith Frank Grace Grant Guy Harry Hope
    Jack Joy Marine Mark Matt Max Nick Pat Penny Ray Rich Rob Rose Sandy Sue""".split()

COMMON_INITIALISMS = ["Q&A", "R&D", "R&B", "B&B", "M&A", "P&L", "T&C", "R&R", "B&W"]

_SUFFIX_RULES = {"s$": "", "ies$": "y", "(?:e[sd]|ing|ly)$": "", "(?:ed|ing)$": "e"}
_ABSTRACT_SUFFIX = "...(?:ing|[st]ion|ism|ment|ity|ness|[ae]nc[ey]|ship|ogy|ure|ics)$"

SEPARATOR_PATTERNS = {
    "!": "",
    "\n": r"\n",
    "~": r"^[ \t]*\r?\n[ \t]*$",  # a line break that may be a soft wrap
    ":": r"^\.?:(?:[^/\d]|$)",
    "@": r"^[^\s,.(]*[@#\\=~<>^$%{}]\S*$|^://$|\s[@#]$",  # within an address, or code
    " ": r"^[\p{Zs}\t]{1,2}$",
    "-": r"^[-\x{2010}\x{2011}]$",
    "&": r"^ ?& ?$",
    ".": r"^\. *(?:\r?\n *)?$",
}


def tag_by_patterns(strings: Strings, patterns: dict[str, str], tags: Bytes | None = None) -> Bytes:
    """Return the tag of the last pattern that each string matches, updating `tags` if passed."""
    tags = np.zeros(len(strings), np.uint8) if tags is None else tags
    for tag, pattern in patterns.items():
        tags[buffers.match_regex(strings, pattern)] = ord(tag)
    return tags


def tag_non_names(raw_words: Strings, normalizer: Normalizer) -> Bytes:
    """Return each word's tag outside a name: "p" or "q" for particles, and "w" by default."""
    is_english = normalizer.language_code == "en"
    particles = "|".join(word for word in PARTICLES if word != "ten")
    patterns = _NUMBER_PATTERNS | (_ENGLISH_CONNECTORS if is_english else _NON_ENGLISH_CONNECTORS)
    patterns["p" if is_english else "q"] = f"^(?:{particles})$"
    return tag_by_patterns(raw_words, patterns, np.full(len(raw_words), ord("w"), np.uint8))


def tag_name_parts(
    raw_words: Strings, terms: Strings, is_common: Mask, normalizer: Normalizer
) -> Bytes:
    """Return each word's tag inside a name.

    In addition to the tags of `_GAZETTEERS`, "N" is a proper name, "C" a word that is mostly
    lowercase, "c" a stop word, and "I" an initial.
    """
    tags = np.where(is_common, ord("C"), ord("N")).astype(np.uint8)
    if has_stopwords(normalizer.language_code):
        is_particle = buffers.is_in(terms, buffers.from_python([*PARTICLES, "los", "las", "will"]))
        tags[
            buffers.is_in(terms, get_default_stopwords(normalizer.language_code)) & ~is_particle
        ] = ord("c")
    for tag, entries in _GAZETTEERS.items():
        if normalizer.language_code == "en" or tag in "TS":
            tags[buffers.is_in(terms, buffers.from_python(entries.split()))] = ord(tag)
    is_acronym = buffers.match_regex(raw_words, r"^\P{Ll}+$")
    tags[is_acronym & (tags == ord("c"))] = ord("w")
    tags[buffers.is_in(raw_words, buffers.from_python(_ACRONYMS + FIRST_NAMES))] = ord("N")
    return tag_by_patterns(raw_words, {"I": r"^\p{Lu}$", "t": "^The$"}, tags)


def lookup_english_words(terms: Strings) -> list[Mask]:
    """Return three masks over `terms`: English word, primarily a noun, and exclusively a noun."""
    words, nouns, exclusive_nouns = _load_english_words()

    def is_inflected_word() -> Mask:
        stems = [buffers.replace_regex(terms, *rule) for rule in _SUFFIX_RULES.items()]
        is_member = buffers.is_in(pa.concat_arrays([terms, *stems]), words)
        return np.asarray(is_member.reshape(len(stems) + 1, -1).any(axis=0))

    is_concrete = ~buffers.match_regex(terms, _ABSTRACT_SUFFIX)
    return parallel.run_concurrently(
        is_inflected_word,
        lambda: buffers.is_in(terms, nouns) & is_concrete,
        lambda: buffers.is_in(terms, exclusive_nouns) & is_concrete,
    )


@cache
def _load_english_words() -> list[Strings]:
    """Return Moby's words, primary nouns and exclusive nouns. Names are included but unmarked."""
    table = read_bundled_table("parts_of_speech").drop_null()
    words, pos_tags = (
        buffers.combine_chunks(table[name]).cast(buffers.STRING) for name in ("word", "pos")
    )
    word_codes = Codes(interning.intern_strings(words)[0], len(words))
    is_noun = buffers.match_regex(pos_tags, "^Noun") & (
        word_codes.find_first_rows()[word_codes.values] == np.arange(len(words))
    )
    is_function_word = word_codes.take(
        buffers.match_regex(pos_tags, "^(?:Adv|Int|Pr|Def|Con)")
    ).mark_used()[word_codes.values]
    has_one_tag = word_codes.sum_by_code()[word_codes.values] == 1
    return [words, words.filter(is_noun & ~is_function_word), words.filter(is_noun & has_one_tag)]
