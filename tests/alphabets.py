"""Characters that cover every word and grapheme boundary rule of UAX #29."""

ASCII = "aAbzIZ019 \t\n\r.,;:'\"_-!#@/\x00\x0b\x1c^"
CONFUSABLES = "\u2018\u2019\ufb01\u00ad\u200e\u2060\ufeff\u202f\u037e\u212a"
MARKS = "\u0301\u0308\u0338\u0307\u200d\u200c\ufe0f\u20e3\U0001f3fd\uff9e\u3099\u0e31\u093f\u094d"
LETTERS = "éÉßİıΣσςΑЖжאבשᄀ가각ᅡᆨकषกาრ\u0600ب"  # fmt: skip
CJK = "中文日本ーですカタｶ々〱\U00020000"
MISCELLANEOUS = (
    "٣１·\u2024\u066c\u203f\u00a0\u3000\u2028\x85—“«…€©Ⓜ\u05f3\u05f4👍👩\U0001f1fa\U0001f1f8"
)

EDGE_CASE_CHARACTERS = ASCII * 3 + CONFUSABLES + MARKS + LETTERS + CJK + MISCELLANEOUS
