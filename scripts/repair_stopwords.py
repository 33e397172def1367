"""Repair of stop words that are wrongly encoded (mojibake) in their sources."""

import re
from itertools import product

# Lists that were decoded with the wrong 8-bit code page.
_TRANSLATION_TABLES = {
    ("stopwords-iso", "uk"): str.maketrans("╡╞╙", "іїє"),
    ("stopwords-iso", "lt"): str.maketrans("ðèá", "ščį"),
    ("stopwords-iso", "sk"): str.maketrans("\x9d", "ť"),
    ("nltk", "hu"): str.maketrans("õû", "őű"),
}
_LOWERCASED_UTF8_LISTS = {("stopwords-iso", code) for code in ("bg", "cs", "hu", "it", "pl")}

# The Urdu list was copied from a PDF whose font mapped most letters to an adjacent code point.
# Below are the default mapping and its exceptions. Both are model-labelled.
_URDU_TRANSLATION = str.maketrans("بثةًٌيىهٍذضطغخنجزػ", "اببننننمہدسسشجمبحش")
_URDU_UNCHANGED = "آخر اطراف ضرور ضرورت ضروری طرف طریق طریقوں طریقہ طریقے طور طورپر کیطرف".split()
_URDU_EXCEPTIONS = """
    آخرکبر:آخرکار اخبزت:اجازت اختتبم:اختتام اش:اس اضتعوبل:استعمال اضتعوبلات:استعمالات
    اضطرذ:اسطرح تبزٍ:تازہ تت:تب ترتیت:ترتیب توبم:تمام توہی:تمہی توہیں:تمہیں ثبترتیت:باترتیب
    ثبلترتیت:بالترتیب ثدبئے:بجائے ثرش:برس ثغیر:بغیر خبهوظ:خاموش خت:جب ختن:ختم خص:جس خططرذ:جسطرح
    دش:دس رریعہ:ذریعہ رریعے:ذریعے زبضر:حاضر زکویہ:حکمیہ زیبدٍ:زیادہ صسیر:صحیح صورتسبل:صورتحال ضت:سب
    عووهی:عمومی غخص:شخص لازهی:لازمی لوجب:لمبا لوجی:لمبی لوجے:لمبے لوسبت:لمحات لوسہ:لمحہ
    هختلف:مختلف هسترم:محترم هسترهہ:محترمہ هسطوش:محسوس هسیذ:مزید هطتعول:مستعمل هطلق:مطلق
    هػتول:مشتمل هوکي:ممکن هوکٌبت:ممکنات هوکٌہ:ممکنہ هٌبضت:مناسب هکول:مکمل ًبگسیر:ناگزیر ًقطہ:نقطہ
    پبش:پاس پیع:پیش چیسیں:چیزیں کت:کب کوتر:کمتر کورا:کمرا کوروں:کمروں کورٍ:کمرہ کورے:کمرے
    کوطي:کمسن کےرریعے:کےذریعے ہوبرا:ہمارا ہوبری:ہماری ہوبرے:ہمارے آش:آس"""
_URDU_WORDS = dict(pair.split(":") for pair in _URDU_EXCEPTIONS.split())


def repair_word(word: str, source: str, language: str) -> str:
    """Return `word` with the encoding errors of the (`source`, `language`) list reversed."""
    if (source, language) in _LOWERCASED_UTF8_LISTS:
        return re.sub(
            "[ãäåðñ].", _decode_lowercased_utf8, re.sub("ã$", "à", word)
        )  # a final 0xA0 was stripped
    if (source, language) == ("stopwords-iso", "ur") and word not in _URDU_UNCHANGED:
        return _URDU_WORDS.get(word.split()[-1], word.translate(_URDU_TRANSLATION))
    return word.translate(_TRANSLATION_TABLES.get((source, language), {}))


def _decode_lowercased_utf8(match: re.Match[str]) -> str:
    """Recover a letter from two UTF-8 bytes that were decoded as Windows-1252 and lowercased."""
    first, second = match[0]
    for candidate in product(first.upper(), (second, second.upper()[0])):
        data = b"".join(
            c.encode("cp1252", "ignore") or c.encode("latin-1", "ignore") for c in candidate
        )
        if (
            len(letter := data.decode(errors="ignore")) == 1
            and letter.islower()
            and not letter.isascii()
        ):
            return letter
    return match[0]
