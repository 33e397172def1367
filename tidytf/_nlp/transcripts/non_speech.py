"""Removal of text that nobody said: stage directions, and the placeholders of chat exports."""

from functools import cache

import regex

compile_regex = cache(regex.compile)  # compiled lazily to reduce import time

type NonSpeech = tuple[tuple[str, str], ...]
"""Pairs of a prefilter substring and a regular expression without capture groups."""

_EVENTS = (  # may have a qualifier, as in "(Laughter and boos.)"
    "applause|laughter|laughs|chuckles|inaudible|unintelligible|indiscernible|cross-? ?talk|booing"
    "|off-mi(?:c|ke)|whereupon"
    "|beifall|heiterkeit|applaudissements|rires|aplausos|risas|risos|applausi|applaus"
)
_AMBIGUOUS_EVENTS = (  # also ordinary words, so only without a qualifier
    "laugh(?:ing)?|cheers|cheering|boos|coughs|sighs|music|pause|silence|interruption|phonetic|sic"
)
STAGE_DIRECTIONS: NonSpeech = (
    ("[", r"\[[^\[\]]{1,200}+\](?![\pL(])"),  # but not "[T]he" or a Markdown link
    ("(", rf"(?i)\((?:\pL++ and |audience |scattered )?(?:{_EVENTS})\b[^()]{{,120}}+\)"),
    ("(", rf"\((?:(?i:{_AMBIGUOUS_EVENTS})\.?|ph)\)"),
    # Uppercase: several words, or one after a sentence. "the alliance (NATO)" is speech.
    (
        "(",
        r"\((?:(?<=(?:^|[.?!)-])\h{,3}\()|(?=[\p{Lu}-]++ \p{Lu}{2}))\p{Lu}{3}[^()\p{Ll}]{,80}+\)",
    ),
    ("(", r"\((?<=\n\h{,80}\()\p{Lu}[^()\n]{1,200}+(?<![.?!])\)(?=\h*+\r?$)"),  # not a sentence
    (" transcription", r"^\p{Lu}(?:\S*+ ){1,5}(?<!\b(?:I|We) )st(?:art|opp)ed transcription\r?$"),
)

_DELETED_MESSAGES = (  # Android exports do not mark these
    "This message was deleted|You deleted this message|Missed (?:voice|video) call|null"
    "|Waiting for this message|live location shared"
    "|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht"
    "|Se eliminó este mensaje|Eliminaste este mensaje|Este mensaje fue eliminado"
    "|Ce message a été supprimé|Vous avez supprimé ce message"
    "|Mensagem apagada|Es[st]a mensagem foi apagada|Você apagou es[st]a mensagem"
    "|Questo messaggio è stato eliminato|Hai eliminato questo messaggio"
    "|Dit bericht is verwijderd|(?:U hebt|Je hebt) dit bericht verwijderd"
    "|Pesan ini (?:telah )?dihapus|Anda menghapus pesan ini|Bu mesaj silindi|Bu mesajı sildiniz"
    "|Данное сообщение удалено|Вы удалили данное сообщение"
)
_ATTACHMENT_SUFFIXES = "jpe?g|png|webp|gif|opus|ogg|aac|m4a|mp[34]|pdf|vcf|docx?|xlsx?|pptx?|zip"
_VOTES = r"\(\p{Cf}?\d++ \pL++\)(?=\r?$)"
_POLL_OPTION = rf"\p{{Cf}}?[\p{{Lu}}\p{{Lo}}]{{2,12}}: [^\n]{{1,110}}{_VOTES}"
PLACEHOLDERS: NonSpeech = (
    ("<", r"\A\p{Cf}*+<\p{Cf}*+\pL[^<>/\n]{1,200}+>\r?$"),  # "<Media omitted>"
    ("<", r"\p{Cf}?<(?:\pL++:? [^<>/=\n]{1,200}+|\p{Lo}{4,40}+)>\Z"),  # "<This message was edited>"
    (" (", rf"\A[^\n]{{1,200}}\.(?:{_ATTACHMENT_SUFFIXES}) \([\pL\pM ]{{4,30}}\)\r?$"),
    ("?q=", r"^\p{Cf}*+\pL++: https://maps\.google\.com/\?q=\S++\Z"),
    (" (", r"\A\u200e[^\n()]{1,200}+\([\pL\pM ]{4,30}\)\r?$"),  # an attachment without a suffix
    # A poll keeps its question and options, without "POLL:", "OPTION:" and "(2 votes)".
    (" (", rf"\A\p{{Cf}}*+\pL++:(?=\r?\n[^\n]*+\n{_POLL_OPTION})"),
    (" (", rf"^(?={_POLL_OPTION})\p{{Cf}}*+\pL++: |{_VOTES}(?<=\n{_POLL_OPTION})"),
    ("", rf"\A\p{{Cf}}*+(?:{_DELETED_MESSAGES})\.?\Z"),
)
IOS_PLACEHOLDERS: NonSpeech = (  # iOS writes U+200E before generated text
    *PLACEHOLDERS,
    ("\u200e", r"\A[^\n\u200e]{1,200}+(?<=• )\u200e[^\n]*+"),  # "a.pdf • 3 pages"
    ("\u200e", r"\A\u200e(?![^\n]{,200}, \p{Ll})[^\n?!]*+$|\A\u200e[^\n?!]*\.\r?$"),
    ("\u202b", r"\A\u202b[\u200e\u200f][^\n]*\u202c\Z"),  # in a right-to-left locale
    ("\u200e", r"\u200e[\pL\pM]++(?: [\pL\pM]++){1,3}\Z"),  # "image omitted" after a caption
)


def remove_matches(text: str, patterns: NonSpeech) -> str:
    """Return `text` stripped, without the matches of `patterns`."""
    text = text.strip()
    for marker, pattern in patterns:
        if marker in text:
            # Removing a match must neither join two words nor leave a double space.
            head, *tails = compile_regex(pattern, regex.MULTILINE).split(text)
            parts = [head]
            for tail in tails:
                parts[-1] = parts[-1].rstrip(" ")
                needs_space = tail[:1].isalnum() and not parts[-1].endswith("\n")
                parts.append(" " * needs_space + tail)
            text = "".join(parts).strip()
    return text


def remove_stage_directions(text: str) -> str:
    """Return `text` stripped, without annotations such as "(APPLAUSE)" and "[inaudible]"."""
    return remove_matches(text, STAGE_DIRECTIONS)
