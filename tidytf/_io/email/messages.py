"""Extraction of the body text, headers and attachments of a MIME message."""

import email
import mimetypes
import re
from collections.abc import Iterator
from email.message import Message
from pathlib import PureWindowsPath
from typing import Any

from tidytf._io.common import (
    File,
    ReadOptions,
    Record,
    decode,
    decode_markup,
    normalize_newlines,
    strip_bom,
)
from tidytf._io.email.dates import resolve_date
from tidytf._io.email.headers import decode_encoded_words, get_header, join_headers, resolve_charset
from tidytf._io.email.reply_stripping import strip_reply
from tidytf._nlp.markup import build_text_extractor

_MESSAGE_TYPES = "message/rfc822", "message/global"
_SEPARATOR_LINES = re.compile(rb"[\r\n]*(?:>*From (?! *:).*\n)*")
_EMLX_LENGTH_LINE = re.compile(rb"\d+ *\r?\n")
_SIGNED_DATA_OID = bytes.fromhex("2a864886f70d010702")
_ENCRYPTED_PROBLEM = "it is encrypted. Save it from your mail program without encryption."


class _MimePart(Message):
    """A part whose attached message, if transfer-encoded, is opaque to the parser."""

    _content_type: str | None = None

    def get_content_type(self) -> str:
        """Return the content type, cached because each lookup scans the headers."""
        if self._content_type is None:
            self._content_type = super().get_content_type()
        return self._content_type

    def get_content_maintype(self) -> str:
        content_type = self.get_content_type()
        is_encoded_message = content_type in _MESSAGE_TYPES and str(
            self["content-transfer-encoding"]
        ).strip().lower() in ("base64", "quoted-printable")
        return "encoded-message" if is_encoded_message else content_type.partition("/")[0]


def read_message(file: File, options: ReadOptions) -> list[Record]:
    """Return one record for an .eml or .emlx file."""
    data = read_message_bytes(file)
    if length_line := _EMLX_LENGTH_LINE.match(data):  # Apple Mail also appends a property list
        end = data.rfind(b"<?xml") if data.rstrip().endswith(b"</plist>") else None
        data = data[length_line.end() : end]
    return [parse_message(file, data, options)]


def read_message_bytes(file: File) -> bytes:
    """Return the bytes of `file`, undoing any BOM encoding or CR line endings from an editor."""
    data = file.read()
    has_bom = len(strip_bom(data, None)[0]) < len(data)
    data = decode(data, None, file).encode() if has_bom else data
    return data if b"\n" in data else data.replace(b"\r", b"\n")


def parse_message(file: File, data: bytes, options: ReadOptions) -> Record:
    """Parse the message `data`, which may start with mbox separators, into a record."""
    separators = _SEPARATOR_LINES.match(data)
    assert separators
    message = parse_mime(data[separators.end() :])
    return build_record(file, message, options, separators[0].decode("latin-1"))


def parse_mime(data: bytes) -> Message:
    """Parse `data` into a tree of MIME parts."""
    return email.message_from_bytes(data, _MimePart)


def build_record(file: File, message: Message, options: ReadOptions, separator: str = "") -> Record:
    """Return the record for `message`. `file` is the parent of its attachments."""
    text = extract_body(message, options)
    try:
        date_header = get_header(message, "date", options.encoding)
    except ValueError:  # undecodable bytes, usually in the name of a weekday or zone
        date_header = str(message["date"])
    date, problem = resolve_date(date_header, separator)
    return Record(
        text,
        sender=get_header(message, "from", options.encoding),
        date=date,
        subject=get_header(message, "subject", options.encoding),
        problem=problem,
        headers=tuple(join_headers(message, name, options.encoding) for name in options.headers),
        attachments=tuple(
            _extract_attachment(file, part, options) for part in _iter_attachments(message)
        ),
    )


def extract_body(message: Message, options: ReadOptions) -> str:
    """Return the displayed text of `message`, without attachments."""
    text = "\n\n".join(filter(str.strip, _iter_body_texts(message, options)))
    if text.lstrip().startswith("-----BEGIN PGP MESSAGE-----"):
        raise ValueError(_ENCRYPTED_PROBLEM)
    return (strip_reply(text) if options.drop_boilerplate else text).strip()


def _iter_body_texts(part: Message, options: ReadOptions) -> Iterator[str]:
    """Yield the text of each inline MIME part. Of alternatives, use the richest non-empty one."""
    content_type = part.get_content_type()
    _check_encryption(part, content_type)
    if _is_attachment(part):
        return
    if not part.is_multipart() and content_type not in _MESSAGE_TYPES:
        # A multipart without a boundary is treated as a single text part.
        if content_type in ("text/plain", "text/html") or content_type.startswith("multipart/"):
            yield _decode_text_part(part, options)
    elif content_type.endswith("/alternative"):
        plain_text_last = sorted(
            _get_subparts(part), key=lambda p: p.get_content_type() == "text/plain"
        )
        texts = ("\n\n".join(_iter_body_texts(subpart, options)) for subpart in plain_text_last)
        yield next(filter(str.strip, texts), "")
    elif content_type not in _MESSAGE_TYPES or not options.drop_boilerplate:
        yield from (
            text for subpart in _get_subparts(part) for text in _iter_body_texts(subpart, options)
        )


def _check_encryption(part: Message, content_type: str) -> None:
    """Raise if `part` is an encrypted or opaque-signed body, as opposed to an attached file."""
    if content_type == "multipart/encrypted":
        raise ValueError(_ENCRYPTED_PROBLEM)
    if not content_type.startswith("application/"):
        return
    default_name = "smime.p7m" if content_type.endswith("pkcs7-mime") else ""
    if (part.get_filename() or default_name).lower() != "smime.p7m":
        return
    if _SIGNED_DATA_OID in _decode_payload(part)[:32]:
        raise ValueError(
            "its text is inside an S/MIME signature. Save it as .eml, and extract the text with "
            "`openssl smime -verify -noverify -in FILE`."
        )
    raise ValueError(_ENCRYPTED_PROBLEM)


def _decode_payload(part: Message) -> bytes:
    data = part.get_payload(decode=True) or b""
    assert isinstance(data, bytes)
    return data


def _decode_text_part(part: Message, options: ReadOptions) -> str:
    data = _decode_payload(part)
    encoding = resolve_charset(part.get_content_charset()) or options.encoding
    if part.get_content_subtype() == "html":
        hidden = {"title", "blockquote"} if options.drop_boilerplate else {"title"}
        return build_text_extractor(is_html=True, hidden_tags=hidden)(
            decode_markup(data, encoding, "its body")
        )
    text = normalize_newlines(decode(data, encoding, "its body"))
    if str(part.get_param("delsp")).lower() == "yes":  # RFC 3676: soft breaks may split words
        text = re.sub(r"(?m)^(?!>|-- $)(.*) \n", r"\1", text)
    return text


def _get_subparts(part: Message) -> Any:
    if part.is_multipart():
        return part.get_payload()
    return [parse_mime(_decode_payload(part))] if part.get_content_type() in _MESSAGE_TYPES else []


def _is_attachment(part: Message) -> bool:
    """Return whether `part` is an attachment, including inline files such as Apple Mail's PDFs."""
    is_file = part.get_content_maintype() == "application"
    return is_file or part.get_content_disposition() == "attachment"


def _iter_attachments(part: Message) -> Iterator[Message]:
    """Yield the attachment parts, excluding inline images and digital signatures."""
    if not _is_attachment(part):
        yield from (
            attachment
            for subpart in _get_subparts(part)
            for attachment in _iter_attachments(subpart)
        )
    elif not part.get_content_type().endswith("-signature"):
        yield part


def _extract_attachment(file: File, part: Message, options: ReadOptions) -> File:
    """Return `part` as a child of `file`, with content only if `options.attachments` is set."""
    name = (
        PureWindowsPath(decode_encoded_words(part.get_filename() or "", options.encoding)).name
        or "unnamed"
    )
    if part.get_content_type() in _MESSAGE_TYPES and not name.lower().endswith(".eml"):
        name += ".eml"
    elif not PureWindowsPath(name).suffix:
        name += mimetypes.guess_extension(part.get_content_type()) or ""
    if not options.attachments:
        return file.make_child(name, b"")
    data = (
        b"".join(map(bytes, _get_subparts(part))) if part.is_multipart() else _decode_payload(part)
    )
    if "x-apple-content-length" in part and not data.strip():
        return file.make_child(name, ValueError("Apple Mail stores it outside the .emlx file."))
    if part.get_content_maintype() == "text" and (
        charset := resolve_charset(part.get_content_charset())
    ):
        try:  # transcode to UTF-8 with a BOM, which overrides the reader's `encoding`
            data = decode(data, charset, "it").encode("utf-8-sig")
        except ValueError as error:
            return file.make_child(name, error)
    return file.make_child(name, data)
