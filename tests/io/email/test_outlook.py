import datetime

from helpers import get_rows, import_or_skip, write_files

import tidytf

msg = import_or_skip("aspose.email_foss.msg")

INTEGER, STRING, TIME, BINARY = 0x3, 0x1F, 0x40, 0x102
SUBMIT_TIME = datetime.datetime(2023, 3, 9, 14, tzinfo=datetime.UTC)


def make_item(subject="Café", body="Fares rise."):
    item = msg.MapiMessage.create(subject, body)
    item.set_property(0x0042, STRING, "Roe, Zoë")
    item.set_property(0x0065, STRING, "/O=EXCHANGE/CN=ZOE")
    item.set_property(0x5D02, STRING, "zoe@example.org")
    item.set_property(0x0039, TIME, SUBMIT_TIME)
    return item


def read_item(directory, item, **options):
    write_files(directory, {"a.msg": item.to_bytes()})
    return tidytf.read_texts(directory, **options)


def test_read_outlook_message_builds_headers_from_properties(tmp_path):
    item = make_item()
    item.add_recipient("bo@example.org", display_name="Bo")
    frame = read_item(tmp_path, item, headers="to")
    assert get_rows(frame[["sender", "date", "subject", "to", "text"]]) == [
        ('"Roe, Zoë" <zoe@example.org>', SUBMIT_TIME, "Café", "Bo <bo@example.org>", "Fares rise.")
    ]


def test_read_outlook_message_uses_transport_headers(tmp_path):
    item = make_item()
    headers = "Microsoft Mail Internet Headers Version 2.0\r\nX-Spam: no\r\nFrom: a@example.org\r\n"
    item.set_property(0x007D, STRING, headers + "Content-Type: application/ms-tnef\r\n\r\n")
    frame = read_item(tmp_path, item, headers="X-Spam")
    assert get_rows(frame[["sender", "X-Spam", "text"]]) == [("a@example.org", "no", "Fares rise.")]


def test_read_outlook_message_returns_row_per_attachment(tmp_path):
    item = make_item()
    item.add_attachment("zoë.txt", b"Notes", mime_type="text/plain")
    item.add_attachment("logo.png", b"PNG", mime_type="image/png", content_id="logo")
    item.add_embedded_message_attachment(make_item("Inner", "Forwarded."), filename="inner.msg")
    assert get_rows(read_item(tmp_path, item, attachments=True)[["name", "subject", "text"]]) == [
        ("a", "Café", "Fares rise."), ("zoë", "Café", "Notes"), ("inner", "Inner", "Forwarded."),
    ]  # fmt: skip


def test_read_outlook_message_reads_embedded_message_with_24_byte_header(tmp_path):
    item = make_item()
    item.add_embedded_message_attachment(make_item("Inner", "Forwarded."), filename="inner")
    document = item.to_msg_document()
    attachment = document.root.find_storage("__attach_version1.0_#00000000")
    stream = attachment.storages[0].find_stream("__properties_version1.0")
    stream.data = stream.data[:24] + stream.data[32:]
    write_files(tmp_path, {"a.msg": msg.MsgWriter.to_bytes(document)})
    assert tidytf.read_texts(tmp_path, attachments=True)["text"][1] == "Forwarded."


def test_read_outlook_message_decodes_ansi_strings_by_code_page(tmp_path):
    item = msg.MapiMessage.create(
        "s", "мир".encode("cp1251").decode("cp1252"), unicode_strings=False
    )
    item.set_property(0x3FFD, INTEGER, 1251)
    assert read_item(tmp_path, item)["text"][0] == "мир"


def test_read_outlook_message_decodes_html_by_code_page(tmp_path):
    item = make_item()
    item.set_property(0x3FDE, INTEGER, 20866)
    item.set_property(0x1013, BINARY, "<p>мир".encode("koi8-r"))
    assert read_item(tmp_path, item)["text"][0] == "мир"


def test_read_outlook_message_reads_rtf_only_body(tmp_path):
    import_or_skip("anydoc")
    item = make_item(body="")
    rtf = rb"{\rtf1\b Fares}"
    item.set_property(0x1009, BINARY, import_or_skip("compressed_rtf").compress(rtf))
    assert read_item(tmp_path, item)["text"][0] == "Fares"


def test_read_outlook_message_reports_encryption(tmp_path):
    item = make_item(body="")
    item.message_class = "IPM.Note.SMIME"
    item.add_attachment("smime.p7m", b"\x30\x80")
    assert "encrypted" in read_item(tmp_path, item, on_error="keep")["problem"][0]


def test_read_outlook_message_isolates_damaged_files(tmp_path):
    data = make_item().to_bytes()
    size_offset = data.index("__substg1.0_1000001F".encode("utf-16-le")) + 120
    oversized = data[:size_offset] + (2**30).to_bytes(4, "little") + data[size_offset + 4 :]
    files = {
        "a.msg": data[: len(data) // 2],
        "b.msg": b"int32 x",
        "c.msg": oversized,
        "d.msg": data,
    }
    write_files(tmp_path, files)
    frame = tidytf.read_texts(tmp_path, on_error="keep")
    assert frame["problem"][:3].str.contains("it is damaged").all()
    assert "larger than the file" in frame["problem"][2]
    assert frame["text"][3] == "Fares rise."
