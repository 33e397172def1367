import pandas as pd
import pytest
from helpers import get_rows, read_words, write_files

import tidytf


def write_subtitles(directory, *cues):
    timed_cues = (f"00:0{i}.500 --> 00:0{i + 1}.500\n{cue}\n\n" for i, cue in enumerate(cues))
    write_files(directory, {"a.vtt": "WEBVTT\n\n" + "".join(timed_cues)})
    return directory


@pytest.mark.parametrize(
    "cues",
    [
        ["<v Ann Roe>Fares must</v>", "<v.loud Ann Roe>fall.", "<v Bo>No."],
        ["<v Ann Roe>Fares must</v>", "<v Ann Roe>fall.</v>", "<v Bo><i>No.</i></v>"],
        ["Ann Roe: Fares must", "Ann Roe: fall.", "Bo: No."],
        [">> Ann Roe: Fares must", "fall.", ">> Bo: No."],
    ],
)
def test_read_subtitles_merges_consecutive_cues_by_speaker(tmp_path, cues):
    frame = tidytf.read_texts(write_subtitles(tmp_path, *cues), unit="turn")
    assert get_rows(frame[["speaker", "start", "text"]]) == [
        ("Ann Roe", pd.Timedelta(seconds=0.5), "Fares must\nfall."),
        ("Bo", pd.Timedelta(seconds=2.5), "No."),
    ]


def test_read_subtitles_ends_voice_span_at_cue_end(tmp_path):
    directory = write_subtitles(tmp_path, "<v Ann>Who is there?</v>\n<v Bo>It is me.", "Not me.")
    actual = get_rows(tidytf.read_texts(directory, unit="turn")[["speaker", "text"]])
    assert actual == [("Ann", "Who is there?"), ("Bo", "It is me."), (None, "Not me.")]


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (
            ["it is", "it is", "it is\nlate again", "late again\nthey say"],
            "it is late again they say",
        ),
        (["Go.", "No.", "No.", "Why?"], "go no no why"),
    ],
)
def test_read_subtitles_deduplicates_only_rolling_captions(tmp_path, cues, expected):
    assert read_words(write_subtitles(tmp_path, *cues)) == expected


def test_read_texts_splits_turns_by_speaker_label(tmp_path):
    write_files(
        tmp_path, {"a.md": "**ANN ROE, HOST:** Hello.\n\n**ROE:** Again.", "b.txt": "Prose."}
    )
    assert get_rows(tidytf.read_texts(tmp_path, unit="turn").iloc[:, 2:]) == [
        ("a", "ANN ROE", "Hello."),
        ("a", "ANN ROE", "Again."),
        ("b", None, "Prose."),
    ]
    with pytest.warns(UserWarning, match="no speaker"):
        tidytf.read_texts(tmp_path / "b.txt", unit="turn")


def test_read_subtitles_accepts_tabs_in_cue_timings(tmp_path):
    write_files(tmp_path, {"a.vtt": "WEBVTT\n\n00:01.000\t-->\t00:02.000\nhello\n"})
    assert read_words(tmp_path) == "hello"


def test_read_subtitles_excludes_stage_directions_from_turns(tmp_path):
    directory = write_subtitles(tmp_path, "[Music]", "<v Ann>Yes. (laughs)")
    assert tidytf.read_texts(directory, unit="turn")["text"].tolist() == ["Yes."]
    frame = tidytf.read_texts(directory, unit="turn", drop_boilerplate=False)
    assert frame["text"].tolist() == ["[Music]", "Yes. (laughs)"]
