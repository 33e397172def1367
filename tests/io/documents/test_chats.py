import pandas as pd
import pytest
from helpers import get_rows, import_or_skip

import tidytf

ANDROID, IOS = "13/02/2024, 09:00 - ", "[13/02/2024, 09:00:00] "


def read_chat(directory, lines, **options):
    (directory / "chat.txt").write_text("\n".join(lines), encoding="utf-8")
    return tidytf.read_texts(directory, unit="turn", **options)


def read_dates(directory, timestamps, **options):
    lines = [f"{timestamp} - Ann: Hello" for timestamp in timestamps]
    return read_chat(directory, lines, **options)["date"]


@pytest.mark.parametrize(
    ("timestamps", "expected"),
    [
        (["03/02/2024, 09:00", "13/02/2024, 09:00"], "2024-02-03 09:00"),
        (["3/2/24, 12:05\u202fAM", "3/13/24, 9:00\u202fPM"], "2024-03-02 00:05"),
        (["01/02/24, 09:00", "02/02/24, 09:00", "01/03/24, 09:00"], "2024-02-01 09:00"),
        (["02/02/24, 12:00 p. m."], "2024-02-02 12:00"),
        (["13.02.24, 9:00 abends"], "2024-02-13 21:00"),
        (["13.02.24, 1:00 nachts"], "2024-02-13 01:00"),
        (["13.2.2024 klo 9.05"], "2024-02-13 09:05"),
        (["2024/2/3 下午9:00"], "2024-02-03 21:00"),
        (["24/02/13, 09:00", "24/02/14, 09:00"], "2024-02-13 09:00"),
        (["١٣\u200f/٢\u200f/٢٠٢٤، ٩:٠٠ م"], "2024-02-13 21:00"),
    ],
)
def test_read_texts_infers_chat_date_order(tmp_path, timestamps, expected):
    assert read_dates(tmp_path, timestamps)[0] == pd.Timestamp(expected)


def test_read_texts_requires_dayfirst_for_ambiguous_dates(tmp_path):
    timestamps = ["03/02/2024, 09:00", "04/02/2024, 09:00"]
    with pytest.warns(UserWarning, match="dayfirst=True.*chat.txt"):
        assert read_dates(tmp_path, timestamps).isna().all()
    assert read_dates(tmp_path, timestamps, dayfirst=True).dt.month.tolist() == [2, 2]
    assert read_dates(tmp_path, timestamps, dayfirst=False).dt.month.tolist() == [3, 4]


def test_read_texts_rejects_contradictory_dayfirst(tmp_path):
    with pytest.raises(ValueError, match="chat.txt: dayfirst=False contradicts the date 13/02/24"):
        read_dates(tmp_path, ["03/02/24, 09:00", "13/02/24, 09:00"], dayfirst=False)


@pytest.mark.parametrize("timestamp", ["31/02/24, 09:00", "14/02/24, 25:00", "14/02/24, 9:00 xy"])
def test_read_texts_warns_about_invalid_timestamps(tmp_path, timestamp):
    with pytest.warns(UserWarning, match="cannot be parsed"):
        assert read_dates(tmp_path, ["13/02/24, 09:00", timestamp]).isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("prefix", "message", "expected"),
    [
        (ANDROID, "Lee: <Medien ausgeschlossen>", None),
        (ANDROID, "Lee: This message was deleted", None),
        (ANDROID, 'Lee changed the subject to "Ferry: times"', None),
        (ANDROID, "Lee: IMG-20240213-WA0001.jpg (file attached)\nThe pier", "The pier"),
        (ANDROID, "Lee: At noon <This message was edited>", "At noon"),
        (ANDROID, "Lee: <3 [sic] (laughs) use <b>", "<3 [sic] (laughs) use <b>"),
        (ANDROID, "Lee: He said\nBO: no\nBO: never", "He said\nBO: no\nBO: never"),
        (ANDROID, "Lee: POLL:\nWhen?\nOPTION: Friday (2 votes)", "When?\nFriday"),
        (IOS, "Lee: \u200eFine, see you", "\u200eFine, see you"),
        (IOS, "Ferry group: \u202b\u200fLee added Bo\u202c", None),
        (IOS, "Ferry group: \u200eLee added Bo", None),
        (IOS, "Lee: \u200e<attached: 00000012-PHOTO.jpg>", None),
        (IOS, "Lee: plan.pdf • \u200e3 pages \u200edocument omitted", None),
        (IOS, "Lee: The pier \u200eimage omitted", "The pier"),
    ],
)
def test_read_texts_excludes_placeholders_and_system_messages(tmp_path, prefix, message, expected):
    lines = [
        prefix + line
        for line in (
            "Ann Lee: Is the ferry running on Friday?",
            message,
            "Ann Lee: Bye for now, everyone",
        )
    ]
    assert get_rows(read_chat(tmp_path, lines)[["speaker", "text"]]) == [
        ("Ann Lee", "Is the ferry running on Friday?"),
        *([("Lee", expected)] if expected else []),
        ("Ann Lee", "Bye for now, everyone"),
    ]
    assert message.endswith(read_chat(tmp_path, lines, drop_boilerplate=False)["text"][1])


def test_read_texts_chat_feeds_plot_trends(tmp_path):
    import_or_skip("matplotlib")
    lines = [
        f"{day}/0{month}/2024, 09:00 - Ann: {'ferry ' * month}today"
        for month in (1, 2, 3)
        for day in (10, 20)
    ]
    counts = read_chat(tmp_path, lines).tidytf.count_matches(
        "term", "text", ["ferry"], time="date", freq="M"
    )
    assert counts["n"].tolist() == [2, 4, 6]
    line = counts.tidytf.plot_trends().axes[0].lines[0]
    assert line.get_ydata()[0] < line.get_ydata()[1] < line.get_ydata()[2]
