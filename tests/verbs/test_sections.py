import pandas as pd
import pytest
from helpers import get_rows


def split_sections(text, *args):
    return get_rows(pd.DataFrame({"text": [text]}).tidytf.unnest_sections("said", "text", *args))


def test_unnest_sections_splits_by_speaker():
    text = "Part one\r\nCHAIR: Order.\r\n Ms. O’Ward: At 10:30: yes.\nStill me.\nSpeaker 2:\nÉVA:no"
    assert split_sections(text) == [
        (None, "Part one"),
        ("CHAIR", "Order."),
        ("Ms. O’Ward", "At 10:30: yes.\nStill me."),
        ("Speaker 2", ""),
        ("ÉVA", "no"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "At 10:30 we met",
        "HTTP://x.org",
        "He said: no",
        "A B C D E F G H: g",
        "Fellow Citizens:\nWe meet again.",
        "From: Ann\nSubject: Fares\nX-Mailer: Pine\n\nThey rise.",
        "She turned and said to\nJane: it is late.",
        "MAYOR\nGood morning.\nLook: fares fall.",
        "H.R. 23: Mr. Smith.\nH.R. 23: Ms. Roe.",
        "It was\nMr. Darcy. He bowed.\n\nMr. Darcy. How odd.",
    ],
)
def test_unnest_sections_warns_without_speaker_labels(text):
    with pytest.warns(UserWarning, match="100% of the text has no speaker.*pattern"):
        assert split_sections(text) == [(None, text)]


@pytest.mark.parametrize("label", ["Ursula von der Leyen", "Mr. al-Hassan", "WARD (Leeds) (Lab)"])
def test_unnest_sections_accepts_name_particles_and_annotations(label):
    assert split_sections(f"{label}: Yes.") == [(label, "Yes.")]


def test_unnest_sections_uses_matched_group_as_heading():
    assert split_sections("Q: Why?\nA: So.", "^(Q):|^(A):") == [("Q", "Why?"), ("A", "So.")]


def test_unnest_sections_uses_group_or_full_match_as_heading():
    book = "Chapter 1\nSee Chapter 2.\n\nChapter 2\nEnd"
    assert split_sections(book, r"^Chapter \d") == [
        ("Chapter 1", "See Chapter 2."),
        ("Chapter 2", "End"),
    ]
    assert split_sections(book, r"^Chapter (\d)$") == [("1", "See Chapter 2."), ("2", "End")]


@pytest.mark.parametrize(
    ("label", "heading"),
    [
        ("CY DOE, CITY REPORTER (voice-over):", "CY DOE"),
        ("CY DOE (ON CAMERA):", "CY DOE"),
        ("SEN. CY DOE (R-SD), CANDIDATE:", "SEN. CY DOE (R-SD)"),
        ("Rep. Ward, R-Ohio:", "Rep. Ward"),
        ("SPEAKER_01:", "SPEAKER_01"),
        ("AUDIENCE MEMBER #2:", "AUDIENCE MEMBER #2"),
        ("CY\xa0DOE,\xa0HOST:", "CY DOE"),
        (">> LEE:", "LEE"),
        ("\fLEE:", "LEE"),
        ("12   MS. QUILL:", "MS. QUILL"),
        ("[00:00:05] Cy Doe:", "Cy Doe"),
        ("Cy Doe (00:05):", "Cy Doe"),
        ("Cy Doe: (00:05)\n", "Cy Doe"),
        ("Loe, Ed   0:05\n", "Loe, Ed"),
        ("1/2/24, 9:00 PM - +1 555 0100:", "+1 555 0100"),
    ],
)
def test_unnest_sections_parses_transcript_label_formats(label, heading):
    result = split_sections(f"ROE: Over to you.\n{label} It is shut.\nROE: Thanks.")
    assert result == [("ROE", "Over to you."), (heading, "It is shut."), ("ROE", "Thanks.")]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("ANN ROE, HOST|BO POE, MAYOR|ROE", "ANN ROE|BO POE|ANN ROE"),
        ("AL ROE|BO ROE|B. ROE|ROE", "AL ROE|BO ROE|BO ROE|ROE"),
        ("Loe, Ed|Loe, Ann|Loe, Ed", "Loe, Ed|Loe, Ann|Loe, Ed"),
        ("Ann Roe (Lab)|Bo|Ann Roe", "Ann Roe (Lab)|Bo|Ann Roe (Lab)"),
        ("VICE CHAIR|CHAIR|MR. ROE|MS. ROE", "VICE CHAIR|CHAIR|MR. ROE|MS. ROE"),
        ("ROE|ANN ROE", "ROE|ANN ROE"),
        ("|".join(["John Roe|John"] * 4), "|".join(["John Roe|John"] * 4)),
        ("ann|李明|ann|李明", "ann|李明|ann|李明"),
    ],
)
def test_unnest_sections_resolves_speaker_aliases(labels, expected):
    result = split_sections("\n".join(f"{label}: Yes." for label in labels.split("|")))
    assert "|".join(heading for heading, _ in result) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("WARD: Two things.\nFirst: tax.\nBus Fares: low.\nROE: No.", ["WARD", "ROE"]),
        ("Ann: Hi.\nNote: late.\nBo: Hello.\nNote: early.", ["Ann", "Bo"]),
        ("WARD: Go on.\nROE: It is shut. WARD: Why? PS: no", ["WARD", "ROE", "WARD"]),
        (">> WARD: Go on, all of you.\n>> Why?", ["WARD", None]),
        ("Q. Where?\nA. Home.\nQ. When?\nA. Late.", ["Q", "A", "Q", "A"]),
        (
            "  Mr. WARD of Ohio. I quote.\n  Tax Rates: low.\n  The SPEAKER pro tempore. Order.",
            ["Mr. WARD of Ohio", "The SPEAKER pro tempore"],
        ),
        ("    The Chairman. Go on.\n    Ms. Roe. Yes.\n" * 3, ["The Chairman", "Ms. Roe"] * 3),
    ],
)
def test_unnest_sections_infers_label_format_per_text(text, expected):
    assert [heading for heading, _ in split_sections(text)] == expected


def test_unnest_sections_returns_named_groups_and_rejects_ambiguous_groups():
    chat = pd.DataFrame({"text": ["09:00 Ann: Hello"]})
    result = chat.tidytf.unnest_sections("said", "text", r"^(?P<when>\S+) (\w+):")
    assert result.to_dict("list") == {"heading": ["Ann"], "when": ["09:00"], "said": ["Hello"]}
    result = chat.tidytf.unnest_sections(
        "said", "text", r"(?P<at>\S+) (?P<who>\w+):", heading="who"
    )
    assert result.to_dict("list") == {"who": ["Ann"], "at": ["09:00"], "said": ["Hello"]}
    with pytest.raises(ValueError, match="'09:00', 'Ann'.*P<name>"):
        chat.tidytf.unnest_sections("said", "text", r"^(\S+) (\w+):")


@pytest.mark.parametrize(
    ("pattern", "drop_boilerplate", "expected"),
    [
        (None, None, "Yes."),
        (None, False, "Yes. (APPLAUSE)"),
        ("^(ROE):", None, "Yes. (APPLAUSE)"),
        ("^(ROE):", True, "Yes."),
    ],
)
def test_unnest_sections_drop_boilerplate_controls_stage_directions(
    pattern, drop_boilerplate, expected
):
    frame = pd.DataFrame({"text": ["ROE: Yes. (APPLAUSE)"]})
    result = frame.tidytf.unnest_sections(
        "said", "text", pattern, drop_boilerplate=drop_boilerplate
    )
    assert get_rows(result) == [("ROE", expected)]
