"""Slow reference tokenizers, which run ICU on each complete text."""

from itertools import accumulate

import regex
from icu4py.breakers import CharacterBreaker, SentenceBreaker, WordBreaker

MARK = r"[[\p{WB=Extend}--\p{sc=Han}]\p{WB=Format}\p{WB=ZWJ}]"
KANJI = r"[\p{sc=Han}\p{sc=Hiragana}\p{WB=Katakana}]"
HANGUL = r"[\uac00-\ud7a3]"
DIGIT = r"\p{WB=Numeric}"
CONNECTOR = r"\p{WB=ExtendNumLet}"
KANA = r"\p{WB=Katakana}"
HEBREW = r"\p{WB=Hebrew_Letter}"
LETTER = rf"[[\p{{WB=ALetter}}--{KANJI}--{HANGUL}]{HEBREW}[\p{{lb=SA}}--\p{{WB=Extend}}]]"

ENDS_WORD = regex.compile(
    rf"(?V1r)(?:[{LETTER}{KANA}\p{{sc=Hiragana}}\p{{Ideographic}}]{MARK}*|{HANGUL}|{KANJI}{KANJI}"
    rf"|{HEBREW}{MARK}*'|[{LETTER}{KANA}{CONNECTOR}]{MARK}*{CONNECTOR})\Z"
)
ENDS_NUMBER = regex.compile(rf"(?V1r){DIGIT}{MARK}*{CONNECTOR}?\Z")
CONTINUES_WORD = regex.compile(
    rf"(?V1)(?<=[{LETTER}{DIGIT}{CONNECTOR}]{MARK}*)[{LETTER}{DIGIT}{CONNECTOR}]"
    rf"|(?<=[{KANA}{CONNECTOR}]{MARK}*)[{KANA}{CONNECTOR}]|(?<={KANJI}){KANJI}|(?<={HANGUL}){HANGUL}"
    rf"|{MARK}(?<![\n\r\x0b\x0c\x85\u2028\u2029].)"
)


def strip_bom(tokens):
    """Strip leading byte order marks from each token, as R does, and drop empty tokens."""
    return [token.lstrip("\ufeff") for token in tokens if token.lstrip("\ufeff")]


def split_icu_words(text, strip_punct=True, strip_numeric=False):
    text = "\u4e2d\u6587\n" + text.lstrip("\ufeff")  # Han makes the breaker load its dictionary
    segments = list(WordBreaker(text, "en_US"))
    words, pending = [], []
    for segment, end in zip(segments, accumulate(map(len, segments)), strict=True):
        pending.append(segment)
        if CONTINUES_WORD.match(text, end):
            continue
        is_word = ENDS_WORD.search("".join(pending))
        is_number = ENDS_NUMBER.search("".join(pending))
        if is_word or is_number or not strip_punct:
            words += [w for w in pending if strip_punct or not regex.search(r"\p{White_Space}", w)]
        pending = []
    number_pattern = r"\PL*\p{Nd}\PL*" if strip_numeric else ""
    return strip_bom(word for word in words[1:] if not regex.fullmatch(number_pattern, word))


def split_icu_characters(text, strip_non_alphanum=True):
    if strip_non_alphanum:
        text = regex.sub(r"[\p{P}\p{White_Space}]", "", text)
    return list(CharacterBreaker(text, "en_US"))


def split_icu_sentences(text):
    spaced = regex.sub(r"\p{White_Space}", " ", text.lstrip("\ufeff"))
    return strip_bom(part.strip(" ") for part in SentenceBreaker(spaced, "en_US"))
