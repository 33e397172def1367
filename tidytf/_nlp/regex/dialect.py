"""Compilation of user-supplied regular expressions with R's semantics."""

from typing import Any

import regex

from tidytf._utils.validation import check_string

HOLD_GIL: dict[str, Any] = {"concurrent": False}
"""By default `regex` releases the GIL for every match, which costs more than the match. With these
options a user's pattern must run on the calling thread, where Ctrl-C can interrupt it."""
# R's POSIX classes are Unicode properties. Its [[:punct:]] excludes symbols such as $ and +.
_POSIX = {
    "alnum": r"\p{Alphabetic}\p{Nd}",
    "alpha": r"\p{Alphabetic}",
    "digit": r"\p{Nd}",
    "lower": r"\p{Lowercase}",
    "punct": r"\p{P}",
    "space": r"\p{White_Space}",
    "upper": r"\p{Uppercase}",
}
_ESCAPE_CLASS_OR_ANCHOR = r"\\[pP]\{.*?\}|\\.|(\[\^?\]?(?:\\.|(?1)|[^]])*+\])|(?P<anchor>[.^$])"
# No letter, and no range that ends after "Z". IGNORECASE would only slow these down, by 5 times.
_CASELESS = r"(?a)(?:\\[wWdDsSbB[:punct:]]|(?!-[\[-~])[ -@\[\]-`{-~])*"
_CAPITAL = r"""(?x)
    (?i: \\p\{\^?(?:\w+=)?(?:lu|lt|upper\w*)\} ) | \[:\^?upper:\]
    | (?: \\[pPN]\{.*?\} | \\[pP]. | \\x\w\w | \\u\w{4} | \\U\w{8} | \\[gL]<\w+> | \\.  # escapes
        | \(\?P?<\w+> | \(\?P[=>]\w+ | \(\?[\w-]+[:)] | \(\*\w+\)  # names, flags and verbs
        | A-Za-z | a-zA-Z  # any letter
      ) (*SKIP)(*FAIL)
    | \p{Lu}
"""


def should_ignore_case(pattern: str) -> bool:
    """Return whether `pattern` may refer to lowercase letters, but not to uppercase ones."""
    return not (has_uppercase_reference(pattern) or regex.fullmatch(_CASELESS, pattern))


def has_uppercase_reference(pattern: str) -> bool:
    """Return whether `pattern` refers to uppercase letters, and so needs the original case."""
    return bool(regex.search(_CAPITAL, pattern))


def compile_pattern(pattern: str, flags: int = 0) -> regex.Pattern[str]:
    """Compile `pattern` with R's semantics for POSIX classes, the dot and anchors."""
    check_string("pattern", pattern)
    source = regex.sub(
        rf"\[:(\^?)({'|'.join(_POSIX)}):\]", lambda m: f"[{m[1]}{_POSIX[m[2]]}]", pattern
    )
    try:
        regex.compile(source, regex.V1)  # so that error positions refer to the user's pattern
        # In R the dot and the anchors recognize all line endings, which requires the flag w here.
        source = regex.sub(
            _ESCAPE_CLASS_OR_ANCHOR, lambda m: f"(?w:{m[0]})" if m["anchor"] else m[0], source
        )
        return regex.compile(source, flags | regex.V1)
    except regex.error as error:
        raise ValueError(
            f"pattern={pattern!r} is not a valid regular expression: {error}. Use the syntax "
            "of the regex package; escape a character with a backslash to match it literally."
        ) from None
