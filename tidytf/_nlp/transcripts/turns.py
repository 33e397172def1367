"""Segmentation of a transcript or a chat into turns."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from tidytf._nlp.transcripts.label_selection import find_speaker_labels
from tidytf._nlp.transcripts.non_speech import remove_matches, remove_stage_directions
from tidytf._nlp.transcripts.speaker_resolution import resolve_speakers
from tidytf._utils.validation import warn_user


class Turn(NamedTuple):
    """A speaker, or None if unnamed, and the utterance."""

    speaker: str | None
    text: str
    start: int
    """The character offset at which the label ends."""
    timestamp: str = ""
    """The date and time of a chat message, as written."""


def split_turns(text: str, *, drop_non_speech: bool) -> list[Turn]:
    """Split `text` into turns, excluding the labels. Omit blank turns that have no speaker.

    `drop_non_speech` removes stage directions, and a chat's placeholders and system messages.
    A text without labels is unchanged.
    """
    labels = find_speaker_labels(text.replace("\xa0", " "))
    preamble_end, *ends = [*(label.start for label in labels), len(text)]
    preamble = text[:preamble_end].strip()
    if labels and drop_non_speech:
        preamble = remove_stage_directions(preamble)
    groups = [(Turn(None, "", 0), [preamble])] if preamble else []
    for label, speaker, end in zip(labels, resolve_speakers(labels), ends, strict=True):
        utterance = text[label.end : end].strip()
        if drop_non_speech:
            speech = utterance[len(label.notice.strip()) :]
            utterance = remove_matches(speech, label.format.non_speech)
        if not utterance and (not speaker or (drop_non_speech and label.timestamp)):
            continue
        if not (label.format.is_cue and groups and groups[-1][0].speaker == speaker):
            groups.append((Turn(speaker, "", label.end, label.timestamp), []))
        groups[-1][1].append(utterance)
    return [turn._replace(text="\n".join(filter(None, parts))) for turn, parts in groups]


def warn_if_unattributed(sections: Iterable[tuple[object, str]], remedy: str) -> None:
    """Warn, suggesting `remedy`, if most of the text in `sections` has no speaker or heading."""
    lengths = Counter[bool]()
    for heading, text in sections:
        lengths[heading is None] += len(text)
    if lengths[True] > lengths[False]:
        warn_user(
            f"{lengths[True] / lengths.total():.0%} of the text has no speaker or heading. {remedy}"
        )
