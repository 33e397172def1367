import base64
import quopri

import pandas as pd
import pytest
from helpers import get_rows, import_or_skip, write_files

import tidytf

HEADERS = "From: ann@example.org\nSubject: Fares\n"
SEPARATOR = "From ann@example.org Fri Mar 10 12:00:00 2023\n"
MULTIPART = (
    f"{HEADERS}Content-Type: multipart/mixed; boundary=b\n\n--b\n\nOuter\n--b\n{{}}\n--b--\n"
)


def read_file(directory, name, content, **options):
    write_files(directory, {name: content})
    return tidytf.read_texts(directory / name, **options)


def test_read_texts_adds_header_columns(tmp_path):
    first = "TO: =?utf-8?q?Zo=C3=AB?=\n <zoe@example.org>\nto: bo@example.org\n"
    mbox = f"{SEPARATOR}{first}\nOne\n\n{SEPARATOR}{HEADERS}\nTwo\n"
    with pytest.warns(UserWarning, match="No message has the header 'Cc'"):
        frame = read_file(tmp_path, "a.mbox", mbox, headers=["To", "Cc"])
    assert get_rows(frame[["To", "Cc"]]) == [
        ("Zoë <zoe@example.org>, bo@example.org", None),
        (None, None),
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("first_separator", [SEPARATOR, "From \n"])
@pytest.mark.parametrize(
    "separator",
    [
        "From \n",
        "From - \n",
        "From bo@example.org\n",
        f"{SEPARATOR}>From - Sat Apr 12 2025 15:59\n",
    ],
)
def test_plan_mbox_splits_at_separators_only(tmp_path, first_separator, separator, newline):
    body = (
        "From London\nDate: soon\n\nFrom noon on Mon at 9:00\nVenue: hall\nFrom a@b.org\nNote: no"
    )
    mbox = f"{first_separator}{HEADERS}\n{body}\n\n{separator}X-A: 1\n{HEADERS}\nTwo\n"
    frame = read_file(tmp_path, "a.mbox", mbox.replace("\n", newline))
    assert get_rows(frame[["subject", "text"]]) == [("Fares", body), ("Fares", "Two")]


@pytest.mark.parametrize(
    ("mailbox", "index"),
    [("Inbox.mbox/mbox", "Inbox.mbox/table_of_contents"), ("Inbox", "Inbox.msf")],
)
def test_read_texts_finds_mailbox_and_skips_its_index(tmp_path, mailbox, index):
    write_files(tmp_path, {mailbox: f"{SEPARATOR}{HEADERS}\nOne\n", index: b"\0\r\xbb"})
    assert tidytf.read_texts(tmp_path)["text"].tolist() == ["One"]


def test_read_message_removes_emlx_framing(tmp_path):
    message = f"{HEADERS}\nOne\n"
    emlx = f"{len(message):<10}\n{message}<?xml version='1.0'?>\n<plist></plist>\n"
    assert get_rows(read_file(tmp_path, "1.emlx", emlx)[["subject", "text"]]) == [("Fares", "One")]


@pytest.mark.parametrize(
    "date",
    [
        "Thu, 9 Mar 2023 15:00:00 +0100 (CET)",
        "Thu, 9 Mar 2023 15:00:00 +01:00",
        "Thu, 9 Mar 2023 15:00:00 +01",
        "Thu, 9 Mar 2023 15:00:00 GMT+1",
        "Thu, 9 Mar 2023 15:00:00 CET",
        "Thu, 9 Mar 2023 16:00:00 MESZ",
        "Thu, 9 Mar 2023 23:00:00 JST",
        "Thu, 9 Mar 2023 14:00:00 -0000",
        "Thu, 9 Mar 2023 19:30:00 +0530 IST",
        "9 Mar 2023 9:00 AM EST",
        "Thu Mar  9 15:00:00 CET 2023",
        "2023-03-09T14:00:00.000Z",
        "2023-03-09 15:00:00+01:00",
        "20230309T150000+0100",
    ],
)
def test_resolve_date_applies_time_zone(tmp_path, date):
    frame = read_file(tmp_path, "a.eml", f"Date: {date}\n\nOne")
    assert frame["date"][0] == pd.Timestamp("2023-03-09 14:00Z")


@pytest.mark.parametrize("day", ["Do, 9 Mär 2023", "jeu., 9 mars 2023", "Чт, 9 мар 2023"])
def test_resolve_date_parses_other_languages(tmp_path, day):
    import_or_skip("dateparser")
    frame = read_file(tmp_path, "a.eml", f"Date: {day} 15:00:00 +0100\n\nOne")
    assert frame["date"][0] == pd.Timestamp("2023-03-09 14:00Z")


@pytest.mark.parametrize("zone", ["", "IST", "XYZ"])
def test_resolve_date_reports_unknown_zone(tmp_path, zone):
    with pytest.warns(UserWarning, match="has no known zone"):
        frame = read_file(tmp_path, "a.eml", f"Date: 9 Mar 2023 14:00 {zone}\n\nOne")
    assert frame["date"][0] == pd.Timestamp("2023-03-09 14:00Z")


@pytest.mark.parametrize("date", ["soon", "03/02/2024 10:00 +0000"])
def test_resolve_date_uses_separator_or_reports_invalid_date(tmp_path, date):
    message = f"Date: {date}\n\nOne"
    frame = read_file(tmp_path, "a.mbox", SEPARATOR + message)
    assert frame["date"][0] == pd.Timestamp("2023-03-10 12:00Z")
    frame = read_file(tmp_path, "a.eml", message, on_error="keep")
    assert get_rows(frame[["date", "text", "problem"]]) == [
        (None, "One", f"its date {date!r} cannot be read.")
    ]


@pytest.mark.parametrize(
    ("content_type", "payload", "expected"),
    [
        ("application/pkcs7-mime", "MIAGCSqGSIb3DQEHA6CA", "encrypted"),
        ("application/octet-stream; name=smime.p7m", "MIAGCSqGSIb3DQEHA6CA", "encrypted"),
        ("application/x-pkcs7-mime", "MIAGCSqGSIb3DQEHAqCA", "inside an S/MIME signature"),
    ],
)
def test_extract_body_rejects_smime(tmp_path, content_type, payload, expected):
    headers = "Content-Disposition: attachment\nContent-Transfer-Encoding: base64\n"
    with pytest.raises(ValueError, match=expected):
        read_file(tmp_path, "a.eml", f"Content-Type: {content_type}\n{headers}\n{payload}")


def test_extract_body_treats_signed_document_as_attachment(tmp_path):
    part = "Content-Type: application/pkcs7-mime; name=contract.pdf.p7m\n\nMIAG"
    with pytest.warns(UserWarning, match="contract.pdf.p7m"):
        assert read_file(tmp_path, "a.eml", MULTIPART.format(part))["text"][0] == "Outer"


@pytest.mark.parametrize(
    ("disposition", "expected"),
    [("attachment", ["Outer", "Café = 5"]), ("inline", ["Outer\n\nCafé = 5"])],
)
@pytest.mark.parametrize(
    ("encoding", "encode"),
    [("BASE64", base64.encodebytes), ("quoted-printable", quopri.encodestring)],
)
def test_parse_mime_decodes_attached_message(tmp_path, encoding, encode, disposition, expected):
    payload = encode("Content-Type: text/plain; charset=utf-8\n\nCafé = 5".encode()).decode()
    part = (
        f"Content-Type: message/rfc822\nContent-Disposition: {disposition}\n"
        f"Content-Transfer-Encoding: {encoding}\n\n{payload}"
    )
    frame = read_file(tmp_path, "a.eml", MULTIPART.format(part), attachments=True)
    assert frame["text"].tolist() == expected


@pytest.mark.parametrize(
    ("charset", "data", "expected"),
    [
        ("gb2312", b"\x80\xa2\xe3", "€€"),
        ("iso-2022-jp", b"\x1b$B-!\x1b(B", "①"),
        ("windows-1252", b"a\x81b", "a\x81b"),
        ("utf-8", "a\ufffdb".encode(), "a\ufffdb"),
        ("cp850", b"caf\x82", "café"),
        ("utf-7", b"caf+AOk-", "café"),
    ],
)
def test_decode_accepts_valid_bytes_of_charset(tmp_path, charset, data, expected):
    message = f"Content-Type: text/plain; charset={charset}\n\n".encode() + data
    assert read_file(tmp_path, "a.eml", message)["text"][0] == expected


def test_plot_trends_draws_gmail_export(tmp_path):
    import_or_skip("matplotlib")
    mbox = "".join(
        f"From 17{month}@xxx Sun {name} 05 08:00:23 +0000 2023\r\nX-GM-THRID: 17{month}\r\n"
        f"X-Gmail-Labels: Inbox\r\nDate: {day} {name} 2023 01:00:12 -0700 (PDT)\r\n\r\n"
        f"{'ferry ' * month}{'word ' * (200 - month)}\r\n\r\n"
        for month, name in enumerate(["Jan", "Feb", "Mar"], start=1)
        for day in (5, 20)
    )
    messages = read_file(tmp_path, "All mail Including Spam and Trash.mbox", mbox)
    trends = tidytf.count_matches(messages, "term", "text", ["ferry"], time="date", freq="M")
    assert trends["n"].tolist() == [2, 4, 6]
    (axes,) = tidytf.plot_trends(trends).axes
    first, second, third = axes.lines[0].get_ydata()
    assert (second / first, third / first) == pytest.approx((2, 3))
