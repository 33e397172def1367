import pytest

from tidytf._nlp.transcripts import split_turns
from tidytf._nlp.transcripts.label_formats import LABEL_FORMATS, Evidence
from tidytf._nlp.transcripts.label_selection import find_speaker_labels

PREAMBLES = {  # the context that each kind of evidence requires
    Evidence.CAPTIONS: ">> BO: Go on.\n",
    Evidence.INTRODUCTION: "BO: ",
    Evidence.MAJORITY: "bo: Go on.\n",
}


def get_turns(text):
    return [(turn.speaker, turn.text) for turn in split_turns(text, drop_non_speech=True)]


@pytest.mark.parametrize(
    ("label_format", "label", "expected"),
    [
        pytest.param(label_format, label, speaker, id=f"{label_format.name}-{index}")
        for label_format in LABEL_FORMATS
        for index, (label, speaker) in enumerate(label_format.examples.items())
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_split_turns_parses_each_format_example(label_format, label, expected, newline):
    preamble = PREAMBLES.get(label_format.evidence, "")
    text = f"{preamble}{label} It is shut.\n{label} Till noon.\n".replace("\n", newline)
    assert find_speaker_labels(text.replace("\xa0", " "))[-1].format is label_format
    speaker, utterance = get_turns(text)[-1]
    assert speaker == expected
    assert utterance == ("It is shut.\nTill noon." if label_format.is_cue else "Till noon.")


@pytest.mark.parametrize(
    "text",
    [
        "2024-02-13 09:00:00 INFO server: started\n2024-02-13 09:00:01 INFO server: ready",
        "[2024-02-13 09:00:00] local.ERROR: failed\n[2024-02-13 09:00:01] local.ERROR: failed",
        "INFO: started\nERROR: failed\nINFO: stopped\nERROR: failed",
        "13/02/2024, 09:00 - Walked to the ferry\n14/02/2024, 09:00 - Stayed in",
        "1. Budget (Finance): approved\n2. Roads: deferred",
        "She left [sic] at noon.\n(THE END)",
    ],
)
def test_split_turns_leaves_non_transcripts_unchanged(text):
    assert get_turns(text) == [(None, text)]


@pytest.mark.parametrize(
    ("utterance", "expected"),
    [
        ("We won. (APPLAUSE) (CHEERS) Thanks.", "We won. Thanks."),
        ("We [inaudible 00:01:02] won (laughs).", "We won."),
        ("We won.\n(Beifall bei der SPD)", "We won."),
        ("We won (Laughter and applause.) today (COMMERCIAL BREAK)", "We won today"),
        ("We won.\n(Bell rings)", "We won."),
        ("We lost (by two votes).", None),
        ("The alliance (NATO) agreed (and the applause was loud).", None),
        ("[T]he end.\n(I mean it.)", None),
    ],
)
def test_split_turns_removes_only_stage_directions(utterance, expected):
    assert get_turns(f"ROE: {utterance}") == [("ROE", expected or utterance)]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("SMITH, JR.|SMITH, SR.|SMITH", "SMITH, JR.|SMITH, SR.|SMITH"),
        ("AL SMITH, JR.|SMITH|AL SMITH", "AL SMITH, JR.|AL SMITH, JR.|AL SMITH"),
        ("ROE, ANN|ANN ROE|ROE", "ROE, ANN|ROE, ANN|ROE, ANN"),
    ],
)
def test_split_turns_resolves_suffixes_and_inverted_names(labels, expected):
    turns = get_turns("\n".join(f"{label}: Yes." for label in labels.split("|")))
    assert "|".join(speaker for speaker, _ in turns) == expected


def test_split_turns_excludes_teams_header_and_notices():
    text = (
        "June 3, 2026, 4:00PM\n\nAnn Lee started transcription\n\nAnn Lee   0:03\nHello.\n\n"
        "Lee   0:05\nHi.\n\nAnn Lee   0:09\nBye.\n\nAnn Lee stopped transcription"
    )
    assert get_turns(text) == [
        (None, "June 3, 2026, 4:00PM"),
        ("Ann Lee", "Hello."),
        ("Lee", "Hi."),
        ("Ann Lee", "Bye."),
    ]
