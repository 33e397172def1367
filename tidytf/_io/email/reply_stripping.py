"""Removal of quoted replies and signatures.

Mail clients localize attribution lines, so the patterns mostly match structure, not words.
"""

import re

_QUOTED = re.compile(r"[ \t]*[|:]?>")
_TIME_OR_YEAR = re.compile(r"\b\d\d?[:.h]\d\d\b|\b20\d\d\b|\b19\d\d\b")
_ATTRIBUTION_VERB = re.compile(
    r"(?i)\b(?:wrote|writes|écrit|schrieb|escribió|escreveu|scritto|schreef|skrev|kirjoitti"
    r"|napisał\w*|napsal\w*|пишет|написал\w*)\b|写道|작성"
)
_FROM = "From|Von|De|Da|Van|Fra|Från|Od|От|Від|Lähettäjä|Feladó|Kimden|Από|发件人|差出人|보낸 사람"
_FIELD = r"\*?[^\W\d][^:：\n]{,24}[:：].*\n+"
_REPLY_END = re.compile(
    rf"(?m)^(?:(?:[-_]{{2,}}.*\n+)?\*?(?:{_FROM}) ?[:：].*\n+(?:[^:\n]+\n)?"  # Outlook headers
    rf"(?:{_FIELD}){{,3}}?\*?[^\W\d][^:：\n]{{,24}}[:：].*(?:\d[:.h]\d\d|20\d\d|day\b).*"
    r"|(?i:-{2,} ?Original Message ?-{2,} *|Sent from my \w+(?: \w+){,2}|Get Outlook for \w+.*)"
    r"|-- |--(?=(?:\n.*){,12}\Z))$"  # "--" without a space matches only near the end
)


def strip_reply(body: str) -> str:
    """Return `body` without quoted messages, their attribution lines and the signature."""
    lines = _REPLY_END.split(body, maxsplit=1)[0].rstrip().split("\n")
    non_empty = [index for index, line in enumerate(lines) if line.strip()]
    excluded = {index for index in non_empty if _QUOTED.match(lines[index])}
    for index, next_index in zip(non_empty, [*non_empty[1:], None], strict=False):
        if index in excluded or not lines[index].rstrip(" -").endswith((":", "：")):
            continue
        line_count, is_unambiguous = _match_attribution(lines[max(index - 2, 0) : index + 1])
        if line_count and (next_index is None or next_index in excluded):
            excluded.update(range(index + 1 - line_count, index + 1))
        elif is_unambiguous:  # the quoted message follows without quote markers
            excluded.update(range(index + 1 - line_count, len(lines)))
            break
    return "\n".join(line for index, line in enumerate(lines) if index not in excluded)


def _match_attribution(lines: list[str]) -> tuple[int, bool]:
    """Return `(line_count, is_unambiguous)` for a quote attribution at the end of `lines`.

    `line_count` is 0 if there is none. An unambiguous one needs no quote markers after it.
    """
    line_count = 1
    while (
        line_count < len(lines)
        and _is_attribution_prefix(lines[-line_count - 1])
        and not _TIME_OR_YEAR.search(lines[-line_count])
    ):
        line_count += 1
    attribution = " ".join(lines[-line_count:])
    has_time = _TIME_OR_YEAR.search(attribution)
    has_address = "@" in attribution
    has_verb = _ATTRIBUTION_VERB.search(attribution)
    if not (has_verb or (has_time and has_address)):
        return 0, False
    is_unambiguous = len(_TIME_OR_YEAR.findall(attribution)) > 1 and bool(
        has_verb or re.search(r"@\S+>", attribution)
    )
    return line_count, is_unambiguous


def _is_attribution_prefix(line: str) -> bool:
    """Return whether `line` may start a wrapped "On Monday at 9:00, Ann wrote:"."""
    is_likely = _TIME_OR_YEAR.search(line) or "@" in line or line.startswith(("On ", "In article"))
    return bool(is_likely) and not _QUOTED.match(line) and line.rstrip()[-1] not in ".?!"
