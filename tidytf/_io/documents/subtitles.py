"""Reader for SubRip and WebVTT subtitles."""

import datetime
import html
import re
from bisect import bisect_right
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from tidytf._io.common import File, ReadOptions, Record, decode_file
from tidytf._nlp.transcripts import remove_stage_directions, split_turns

_TIMING = r"[ \t]*(\d[\d:,.]*)[ \t]*-->[ \t]*[\d:,.]+.*"
_NUMBERED_CUE = re.compile(rf"(?m)^(?:[ \t]*\d+\s*\n)?{_TIMING}$")
_NAMED_CUE = re.compile(rf"(?m)(?:(?<=\n\n)(?!.*-->).+\n)?^{_TIMING}$")
_COMMENT = re.compile(r"(?<=\n\n)NOTE\b.*(?:\n.+)*")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>|</v>")
_STYLING = re.compile(
    r"<rt>[^<]*|</?(?:[biuscv]|font|lang|ruby|rt)(?:[ .][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}", re.I
)
_WORD_TIMING = re.compile(r"<\d[\d:.]+>")
_MAX_VISIBLE_LINES = 4
_MIN_ROLLING_FRACTION = 0.15  # of cues that repeat the previous cue's last lines and add more


class _CueLine(NamedTuple):
    text: str
    voice: str | None
    start: str


def read_subtitles(file: File, options: ReadOptions) -> list[Record]:
    """Return the text without cue numbers, timestamps and tags, as one record or one per turn."""
    text = "\n".join(map(str.strip, decode_file(file, options.encoding).strip().split("\n")))
    if is_vtt := text.startswith("WEBVTT"):
        text = _COMMENT.sub("", text)
    _, *segments = (_NAMED_CUE if is_vtt else _NUMBERED_CUE).split(text)
    if text and not segments and not is_vtt:
        raise ValueError("it has no subtitle timestamps like 00:00:01,000 --> 00:00:02,500.")
    cues = [*filter(None, map(_parse_cue, segments[::2], segments[1::2], strict=True))]
    lines = _deduplicate_rolling_lines(cues, has_word_times=bool(_WORD_TIMING.search(text)))
    if options.unit == "turn" and lines:
        group = _group_by_voice if any(line.voice for line in lines) else _group_by_label
        records = group(lines)
        if options.drop_boilerplate is not False:
            records = [
                record._replace(text=remove_stage_directions(record.text or ""))
                for record in records
            ]
        return [record for record in records if record.speaker or record.text] or records[:1]
    return [Record("\n".join(line.text for line in lines))]


def _parse_cue(start: str, cue: str) -> list[_CueLine]:
    """Return the lines of `cue`. A voice ends at its end tag, the next voice or the cue end."""
    segments = [None, *_VOICE.split(cue)]
    return [
        _CueLine(line, " ".join(html.unescape(voice or "").split()) or None, start)
        for voice, speech in zip(segments[::2], segments[1::2], strict=True)
        for raw_line in re.split(r"<br ?/?>|\\N|\n", _STYLING.sub("", speech or ""))
        if (line := html.unescape(raw_line).strip())
    ]


def _deduplicate_rolling_lines(
    cues: list[list[_CueLine]], *, has_word_times: bool
) -> list[_CueLine]:
    """Flatten `cues`, dropping the lines that roll-up captions repeat from the previous cue."""
    texts = [[line[:2] for line in cue] for cue in cues]
    overlaps = [0, *(_count_overlap(before, after) for before, after in pairwise(texts))]
    rolling_count = sum(
        0 < overlap < len(cue) for overlap, cue in zip(overlaps, cues, strict=False)
    )
    is_rolling = has_word_times or rolling_count > _MIN_ROLLING_FRACTION * len(cues)
    return [
        line
        for overlap, cue in zip(overlaps, cues, strict=False)
        for line in cue[overlap * is_rolling :]
    ]


def _count_overlap(
    previous: list[tuple[str, str | None]], current: list[tuple[str, str | None]]
) -> int:
    sizes = range(1, min(len(current), _MAX_VISIBLE_LINES) + 1)
    return max((size for size in sizes if previous[-size:] == current[:size]), default=0)


def _group_by_voice(lines: list[_CueLine]) -> list[Record]:
    groups = ([*group] for _, group in groupby(lines, lambda line: line.voice))
    return [
        _make_turn_record(group[0].voice, group[0], "\n".join(line.text for line in group))
        for group in groups
    ]


def _group_by_label(lines: list[_CueLine]) -> list[Record]:
    """Return one record per turn, from inline speaker labels, which may repeat in each cue."""
    text = "\n".join(line.text for line in lines)
    ends = [*accumulate(len(line.text) + 1 for line in lines)]
    turns = split_turns(text, drop_non_speech=False)
    groups = ([*group] for _, group in groupby(turns, lambda turn: turn.speaker))
    return [
        _make_turn_record(
            group[0].speaker,
            lines[bisect_right(ends, group[0].start)],
            "\n".join(turn.text for turn in group),
        )
        for group in groups
    ]


def _make_turn_record(speaker: str | None, first_line: _CueLine, speech: str) -> Record:
    units = first_line.start.replace(",", ".").split(":")[::-1]
    if len(units) > 3:  # some programs put a colon before the milliseconds
        units[:2] = [f"{units[1]}.{units[0]}"]
    seconds = sum(float(unit) * 60**exponent for exponent, unit in enumerate(units))
    return Record(speech, speaker=speaker, start=datetime.timedelta(seconds=seconds))
