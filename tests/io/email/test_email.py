from email.message import EmailMessage

import pandas as pd
import pytest
from helpers import get_rows, import_or_skip, read_words, write_files

import tidytf

HEADERS = "From: Clerk <clerk@example.org>\nSubject: =?utf-8?q?Caf=C3=A9?=\n"
DATE = "Date: Tue, 5 Mar 2024 23:00:00 -0200\n"


def test_read_texts_parses_email_without_suffix(tmp_path):
    body = "Content-Transfer-Encoding: quoted-printable\n\nIt closes in Ju=\nne."
    write_files(tmp_path, {"104": HEADERS + DATE + body})
    frame = tidytf.read_texts(tmp_path, format="email")
    expected_date = pd.Timestamp("2024-03-06 01:00", tz="UTC")
    assert list(frame) == ["path", "folder", "name", "sender", "date", "subject", "text"]
    assert get_rows(frame)[0][3:] == (
        "Clerk <clerk@example.org>",
        expected_date,
        "Café",
        "It closes in June.",
    )


def test_read_message_decodes_parts_once_by_declared_charset(tmp_path):
    message = EmailMessage()
    message.set_content("café", charset="iso-8859-1")
    message.add_alternative("<p>café", subtype="html")
    message.add_attachment("not read", filename="notes.txt")
    message.add_attachment("<p>мир<style>x</style>", "html", "koi8-r", "base64", "inline")
    write_files(tmp_path, {"a.eml": bytes(message)})
    with pytest.warns(UserWarning, match="1 attachment.*notes.txt.*attachments=True"):
        assert read_words(tmp_path) == "café мир"


@pytest.mark.parametrize(
    "body",
    [
        "\nOn Monday, Ann\nwrote:\n\n> Open?\n>> So?\nIt closes.\n-- \nThe clerk\n",
        "\nIt closes.\n\nOn Monday, Ann wrote:\n> Open?",
        "\nIt closes.\n\n-----Original Message-----\nOpen?",
        "\nIt closes.\n\nFrom: Ann\nSent: Monday\n\nOpen?",
        "\nIt closes.\n\nVon: Ann\nGesendet: Montag, 1. Mai 2024 09:00\nAn: Bo\n\nOpen?",
        "\nIt closes.\n\nср, 30 апр. 2025 г. в 15:19, Ann <\nann@example.org>:\n> Open?",
        "\nIt closes.\n\nOp 12 mei 2016 19:05 schreef Ann:\n\nOpen?",
        "Content-Type: text/html\n\nIt closes.<div>Ann wrote:</div><blockquote>Open?</blockquote>",
    ],
)
def test_strip_reply_removes_quotes_and_signatures(tmp_path, body):
    write_files(tmp_path, {"a.eml": (HEADERS + body).replace("\n", "\r\n")})
    assert "open" in read_words(tmp_path)
    assert read_words(tmp_path, drop_boilerplate=True) == "it closes"


def test_read_texts_isolates_undecodable_mbox_message(tmp_path):
    bodies = [b"One.\n>From here\n\nFrom now on", b"caf\xe9", b"Three."]
    write_files(
        tmp_path, {"a.mbox": b"\n\n".join(b"From a\nDate: soon\n\n" + body for body in bodies)}
    )
    with pytest.raises(ValueError, match="a.mbox: message 2: its body is not UTF-8"):
        tidytf.read_texts(tmp_path)
    frame = tidytf.read_texts(tmp_path, on_error="keep")
    assert get_rows(frame[["date", "text"]]) == [
        (None, "One.\nFrom here\n\nFrom now on"), (None, None), (None, "Three."),
    ]  # fmt: skip
    with pytest.warns(UserWarning, match="message 2: its date 'soon' cannot be read"):
        assert tidytf.read_texts(tmp_path, encoding="latin1")["text"][1] == "café"


@pytest.mark.parametrize(
    "body",
    ["From: the pier\nTo: the park\nIt is far.", "We meet at 10:00 on 5 May 2024:\nin the hall."],
)
def test_strip_reply_preserves_text_resembling_quote(tmp_path, body):
    write_files(tmp_path, {"a.eml": f"{HEADERS}\n{body}"})
    assert tidytf.read_texts(tmp_path, drop_boilerplate=True)["text"][0] == body


def test_read_message_prefers_html_alternative(tmp_path):
    message = EmailMessage()
    message.set_content("Your program cannot show this. https://example.org/track")
    message.add_alternative("<title>Letter</title><a href='/track'>Fares</a> rise", subtype="html")
    write_files(tmp_path, {"a.eml": bytes(message)})
    assert read_words(tmp_path) == "fares rise"


@pytest.mark.parametrize(
    "subject",
    [
        b"=?iso-8859-1?Q?Jos=E9=92s_=805?=",
        b"=?utf-8?Q?Jos=C3?=\n =?UTF-8?Q?=A9=E2=80=99s?= \xe2\x82\xac5",
        "José’s €5".encode(),
        "José’s €5".encode("cp1252"),
    ],
)
def test_get_header_decodes_charsets_like_body(tmp_path, subject):
    rest = b"\nDate: 1 Jan 2024 3:30 PM -0500\nContent-Type: text/plain; charset=iso-8859-1\n\nHi"
    write_files(tmp_path, {"a.eml": b"Subject: " + subject + rest})
    row = tidytf.read_texts(tmp_path).iloc[0]
    assert (row["subject"], row["date"].hour) == ("José’s €5", 20)


def test_plan_mbox_splits_only_at_dated_from_lines(tmp_path):
    start = "From a@example.org Mon Jan  1 10:00:00 2024\n"
    body = "Hi.\n\nFrom the agenda\nItem: off"
    write_files(tmp_path, {"box.mbox": f"{start}{HEADERS}\n{body}\n\n{start}{HEADERS}\nNoted.\n"})
    frame = tidytf.read_texts(tmp_path)
    assert get_rows(frame[["name", "text"]]) == [("box#1", body), ("box#2", "Noted.")]


def test_read_texts_returns_row_per_attachment(tmp_path):
    message, forwarded = EmailMessage(), EmailMessage()
    message["From"], forwarded["From"] = "ann@example.org", "bo@example.org"
    message.set_content("See these.")
    forwarded.set_content("Forwarded.")
    message.add_attachment("café", charset="iso-8859-1", filename="../a.txt")
    message.add_attachment(b"no", "application", "pdf", filename="b.pdf")
    message.add_attachment("again", filename="a.txt")
    message.add_attachment(forwarded)
    write_files(tmp_path, {"box.mbox": b"From a\n" + bytes(message)})
    import_or_skip("pypdfium2")
    with pytest.raises(ValueError, match=r"1.b\.pdf: it cannot be parsed"):
        tidytf.read_texts(tmp_path, attachments=True)
    frame = tidytf.read_texts(tmp_path, attachments=True, on_error="keep")
    assert get_rows(frame[["name", "sender", "text"]]) == [
        ("box#1", "ann@example.org", "See these."),
        ("a", "ann@example.org", "café\n"),
        ("b", "ann@example.org", None),
        ("a (2)", "ann@example.org", "again\n"),
        ("unnamed", "bo@example.org", "Forwarded."),
    ]


@pytest.mark.parametrize(
    ("attribution", "is_stripped"),
    [
        ("Ann wrote:", False),
        ("In 2019 Ann wrote:", False),
        ("On 5 May 2019 at 10:00, Ann wrote:", True),
        ("On 5 May 2019 at 10:00 (08:00 UTC), Ann wrote:", True),
    ],
)
def test_strip_reply_needs_two_timestamps_for_unmarked_quote(tmp_path, attribution, is_stripped):
    body = f"It closes.\n\n{attribution}\nThe pier is safe."
    write_files(tmp_path, {"a.eml": f"{HEADERS}\n{body}"})
    expected = "It closes." if is_stripped else body
    assert tidytf.read_texts(tmp_path, drop_boilerplate=True)["text"][0] == expected
