"""Abbreviations whose period does not end a sentence, by language.

Abbreviations that often end a sentence ("etc.", "Inc.") are omitted: ICU does not break before a
lowercase word in any case.
"""

from collections.abc import Iterable
from typing import NamedTuple

import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._nlp.language.word_lists import read_word_list
from tidytf._utils.typing import Mask, Strings

_COMMON = "Dr. Prof. St. Fig. vs. cf."

ABBREVIATIONS = {
    code: tuple(f"{_COMMON} {entries}".split())
    for code, entries in {
        "en": """Mr. Mrs. Ms. Mx. Messrs. Mme. Mlle. Drs. Rev. Fr. Msgr. Hon. Pres. Sen. Sens. Rep.
            Reps. Gov. Govs. Amb. Atty. Supt. Insp. Det. Gen. Col. Maj. Capt. Lt. Lieut. Sgt. Cpl.
            Pvt. Pfc. Adm. Cmdr. Brig. Mt. Ft. Ste. Jan. Feb. Mar. Apr. Jun. Jul. Aug. Sep. Sept.
            Oct. Nov. Dec. U.S. U.K. U.N. E.U. U.S.A. Ph.D. Figs. Eq. Dept. e.g. i.e. viz. v.
            approx.""",
        "de": """Hr. Hrn. Fr. Nr. Str. Abb. Abs. Bd. Dipl. Ing. Mio. Mrd. Jan. Feb. Aug. Sept. Okt.
            Nov. Dez. z.B. d.h. u.a. z. d. u. bzw. ca. evtl. ggf. inkl. sog. vgl.""",
        "es": """Sr. Sra. Srta. Sres. Dra. Dña. Lic. Ing. Gral. Av. Avda. Sto. Sta. Ud. Uds. EE.
            EE.UU. pág. núm. aprox. p.ej.""",
        "fr": "MM. Mme. Mlle. Mgr. Pr. Ste. av. bd. env. janv. févr. juil. oct. nov. déc. p.ex.",
        "it": "Sig. Sigg. Dott. Avv. Ing. Arch. On. Sen. Gen. Mons. pag. art. es.",
        "nl": "dhr. mevr. mw. mr. dr. drs. ir. ing. prof. bijv. o.a. d.w.z. m.b.t. nr. blz. ca.",
        "pt": "Sr. Sra. Srta. Dra. Profa. Eng. Exmo. Exma. Gen. Sen. Dep. Av. Sto. Sta. pág. p.ex.",
        "ru": "ул. пр. им. проф. акад. тов. см. рис. стр. напр. св. т.е. т.к. т.н.",
        "": "",
    }.items()
}


class JoiningRule(NamedTuple):
    """RE2 patterns for a word that does not end a sentence, and for its right context."""

    word: str
    only_before: str = ""
    never_before: str = ""

    @staticmethod
    def build_suffix_pattern(rules: Iterable[JoiningRule]) -> str:
        """Return a pattern for a text whose last word matches one of `rules`."""
        return f"{_WORD_START}(?:{'|'.join(rule.word for rule in rules)}) *$"


# An explicit class: RE2 takes longer to compile "not a letter" than to scan a megabyte.
_WORD_START = """(?:^|[-\\[ ({<>*_:;,"“«„¿¡—–])['‘]?"""
_INITIALS = JoiningRule(r"(?:[^ ]\.)*[^\P{Lu}I]\.")  # "I." is more often the pronoun
_DAYS = "(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
# When capitalized, these words start a sentence, unlike "Senate" after "U.S.".
_SENTENCE_STARTERS = """A After An And As At But For He Her His However I If In It Its Many
    Meanwhile Most My Now On Our She So Some That The Their Then There These They This Those We What
    When While Yet You""".split()
_SENTENCE_START = f"""["'“‘]?(?:{"|".join(_SENTENCE_STARTERS)})[ ,'’]"""
_ENGLISH_IN_CONTEXT = (
    JoiningRule(r"[Nn]os?\.|(?:pp?|[Vv]ols?|[Aa]rt|[Ss]ec|[Cc]h|[Cc]hap|ca?)\.", r"\d"),
    JoiningRule(r"[ap]\.m\.", rf"({_DAYS}|Eastern|Central|Pacific|[ECMP][SD]?T|GMT|BST|UTC|CET)\b"),
    JoiningRule(r"I\.", r"[A-Z]\."),
    JoiningRule(r"(?:\p{Lu}h?\.){2,}", never_before=_SENTENCE_START),
)


def is_abbreviation(words: Strings, language: str) -> Mask:
    """Return whether a period after each of `words` is part of the word."""
    entries = [word.lower().rstrip(".") for word in ABBREVIATIONS.get(language, ABBREVIATIONS[""])]
    is_initials = buffers.match_regex(words, r"^(?:[^\PLiI]|(?:\pL\.)+\pL)$")
    return is_initials | buffers.is_in(pc.utf8_lower(words), buffers.from_python(entries))


def build_joining_rules(abbreviations: Iterable[str] | None, language: str) -> list[JoiningRule]:
    """Return the sentence-joining rules for `abbreviations`.

    None selects the default list of `language`. An empty list yields no rules.
    """
    default = ABBREVIATIONS.get(language, ABBREVIATIONS[""])
    words = read_word_list("abbreviations", default if abbreviations is None else abbreviations)
    prefixes = [word.removesuffix(".") for word in words.to_pylist() if word.strip(".")]
    if not prefixes:
        return []
    forms = {
        form
        for prefix in prefixes
        for form in (prefix, prefix.upper(), prefix[0].upper() + prefix[1:])
    }
    alternation = "|".join(map(buffers.escape_regex, sorted(forms)))
    in_context = _ENGLISH_IN_CONTEXT if abbreviations is None and language == "en" else ()
    return [JoiningRule(rf"(?:{alternation})\."), _INITIALS, *in_context]
