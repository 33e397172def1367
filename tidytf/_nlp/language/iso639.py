"""Resolution of the `language` argument to an ISO 639-1 code."""

from tidytf._utils.validation import format_names, suggest_name

STEMMERS = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek",
    "en": "english", "eo": "esperanto", "es": "spanish", "et": "estonian", "eu": "basque",
    "fa": "persian", "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi",
    "hu": "hungarian", "hy": "armenian", "id": "indonesian", "it": "italian", "lt": "lithuanian",
    "nb": "norwegian", "ne": "nepali", "nl": "dutch", "no": "norwegian", "pl": "polish",
    "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian", "st": "sesotho",
    "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
LEGACY_STEMMERS = {"porter": "en", "dutch_porter": "nl"}

_SNOWBALL_NAMES = {name: code for code, name in STEMMERS.items()} | LEGACY_STEMMERS

_ISO_639_1 = frozenset(
    """
    aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de
    dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia
    id ie ig ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo
    lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl
    ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti tk
    tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu
    """.split()
)


def get_language_code(language: object) -> str:
    """Return the ISO 639-1 code for `language`, which is a code or a Snowball stemmer name."""
    if not isinstance(language, str):
        raise TypeError(f"language={language!r} must be a string, such as 'en' or 'english'.")
    code = _SNOWBALL_NAMES.get(language.lower(), language.lower())
    if code not in _ISO_639_1:
        raise ValueError(
            f"language={language!r} is not known.{suggest_name(language, _SNOWBALL_NAMES)} "
            "Pass a two-letter ISO 639-1 code, such as 'en' or 'zh', or one of "
            f"{format_names(sorted(_SNOWBALL_NAMES), max_count=60)}."
        )
    return code
