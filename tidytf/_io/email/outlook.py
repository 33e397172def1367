"""Reader for Outlook's .msg files, by conversion of their MAPI properties to a MIME message."""

import email.utils
import re
from collections.abc import Callable
from email.message import Message
from enum import IntEnum
from itertools import islice
from typing import Any

from tidytf._io.common import File, ReadOptions, Record, decode, decode_markup
from tidytf._io.email.headers import resolve_charset
from tidytf._io.email.messages import build_record, parse_mime
from tidytf._utils.memory import check_free_memory
from tidytf._utils.optional_dependencies import import_optional

_MEMORY_PER_FILE_BYTE = 6  # the streams, the properties and the MIME parts are copies
_INTEGER, _STRING8, _STRING, _TIME, _BINARY = 0x3, 0x1E, 0x1F, 0x40, 0x102  # MAPI property types
_RECIPIENT_HEADERS = {1: "To", 2: "Cc", 3: "Bcc"}
_CHARSETS_BY_CODE_PAGE = {
    20127: ("us-ascii", 1252), 20866: ("koi8-r", 1251), 21866: ("koi8-u", 1251),
    28591: ("iso-8859-1", 1252), 28592: ("iso-8859-2", 1250), 28594: ("iso-8859-4", 1257),
    28595: ("iso-8859-5", 1251), 28596: ("iso-8859-6", 1256), 28597: ("iso-8859-7", 1253),
    28598: ("iso-8859-8", 1255), 28599: ("iso-8859-9", 1254), 28605: ("iso-8859-15", 1252),
    50220: ("iso-2022-jp", 932), 50221: ("iso-2022-jp", 932), 50222: ("iso-2022-jp", 932),
    51932: ("euc-jp", 932), 51949: ("euc-kr", 949), 54936: ("gb18030", 936),
}  # fmt: skip
"""The MIME charset and the ANSI code page of Internet code pages that are not ANSI themselves."""


class _Property(IntEnum):
    """Property identifiers of [MS-OXPROPS]."""

    SUBJECT = 0x0037
    SUBMIT_TIME = 0x0039
    AUTHOR_NAME = 0x0042
    AUTHOR_ADDRESS = 0x0065
    TRANSPORT_HEADERS = 0x007D
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    DELIVERY_TIME = 0x0E06
    BODY = 0x1000
    COMPRESSED_RTF = 0x1009
    HTML = 0x1013
    MESSAGE_ID = 0x1035
    DISPLAY_NAME = 0x3001
    ADDRESS = 0x3003
    SHORT_FILENAME = 0x3704
    FILENAME = 0x3707
    SMTP_ADDRESS = 0x39FE
    INTERNET_CODE_PAGE = 0x3FDE
    MESSAGE_CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01
    AUTHOR_SMTP_ADDRESS = 0x5D02


def read_outlook_message(
    file: File, options: ReadOptions, *, extract_rtf_text: Callable[[bytes], str]
) -> list[Record]:
    """Return one record for a .msg file. `extract_rtf_text` reads a body that is only RTF."""
    check_free_memory(_MEMORY_PER_FILE_BYTE * file.size)
    converter = _MimeConverter(_load_item(file.read()), options, extract_rtf_text)
    return [build_record(file, converter.build_message(), options)]


def _load_item(data: bytes) -> Any:
    """Return the `MapiMessage` in `data`."""
    cfb = import_optional("aspose.email_foss.cfb", extra="documents")
    msg = import_optional("aspose.email_foss.msg", extra="documents")
    try:
        container = cfb.CFBReader(data)
        _check_container_size(container)
        document = msg.MsgDocument.from_reader(msg.MsgReader(container))
        _pad_embedded_headers(document.root)
        return msg.MapiMessage.from_msg_document(document)
    except (cfb.CFBError, msg.MsgError, RecursionError) as error:
        raise ValueError(f"it is damaged, or no Outlook message ({error}).") from None


def _check_container_size(container: Any) -> None:
    """Raise if entries of the compound file share content, which could expand to any size."""
    entry_count = container.directory_entry_count
    entries = [entry for _, entry in islice(container.iter_tree(), entry_count + 1)]
    byte_count = sum(entry.stream_size for entry in entries if entry.is_stream())
    if len(entries) > entry_count or byte_count > container.file_size:
        raise ValueError("it is damaged: its streams are larger than the file.")


def _pad_embedded_headers(storage: Any) -> None:
    """Pad the 24-byte property header of embedded messages to the 32 that the library expects."""
    for child in storage.storages:
        stream = child.find_stream("__properties_version1.0")
        if child.role == "embedded_message" and stream and len(stream.data) % 16:
            stream.data = stream.data[:24] + bytes(8) + stream.data[24:]
        _pad_embedded_headers(child)


def _get_value(owner: Any, identifier: _Property, property_type: int) -> Any:
    """Return a property of `owner` (an item, recipient or attachment), or None if it is absent."""
    entry = owner.properties.get(identifier, property_type)
    return entry and (entry.raw_direct_stream if property_type == _STRING8 else entry.value)


class _MimeConverter:
    """Converts an item to MIME. The library's own conversion ignores code pages and RTF."""

    def __init__(
        self, item: Any, options: ReadOptions, extract_rtf_text: Callable[[bytes], str]
    ) -> None:
        self._item, self._options, self._extract_rtf_text = item, options, extract_rtf_text
        code_page = _get_value(item, _Property.INTERNET_CODE_PAGE, _INTEGER)
        charset, ansi_code_page = _CHARSETS_BY_CODE_PAGE.get(
            code_page, (f"cp{code_page}", None if code_page == 65001 else code_page)
        )
        ansi_code_page = _get_value(item, _Property.MESSAGE_CODE_PAGE, _INTEGER) or ansi_code_page
        self._html_encoding = resolve_charset(charset) or options.encoding
        self._string_encoding = resolve_charset(f"cp{ansi_code_page}") or options.encoding

    def build_message(self) -> Message:
        """Return the item as a multipart message."""
        item = self._item
        transport_headers = self._get_string(item, _Property.TRANSPORT_HEADERS)
        transport_headers = re.sub(r"^Microsoft Mail .*\n", "", transport_headers)
        message = Message()
        message["Content-Type"] = "multipart/mixed"
        for name, value in parse_mime(transport_headers.encode()).raw_items():
            if name.lower() not in ("content-type", "content-disposition"):
                message[name] = value
        for name, value in self._build_headers().items():
            if name not in message:
                message[name] = value.encode().decode("ascii", "surrogateescape")
        if ".smime" in (item.message_class or "").lower() and len(item.attachments) == 1:
            data = item.attachments[0].data  # a signed MIME entity, or else PKCS #7 in DER
            is_der = data.startswith(b"\x30")
            parts = [_build_part("application/pkcs7-mime", data) if is_der else parse_mime(data)]
        else:
            parts = [self._build_body(), *map(self._build_attachment, item.attachments)]
        message.set_payload([*parts])
        return message

    def _get_string(self, owner: Any, *identifiers: _Property) -> str:
        """Return the first non-empty string property of `identifiers`, or an empty string."""
        for identifier in identifiers:
            text: str | None = _get_value(owner, identifier, _STRING)
            if not text and (data := _get_value(owner, identifier, _STRING8)):
                text = decode(data.rstrip(b"\0"), self._string_encoding, "it")
            if text:
                return text
        return ""

    def _format_address(self, owner: Any, name: _Property, *addresses: _Property) -> str:
        """Return "Name <address>", without Exchange's internal X.500 addresses."""
        display_name, address = self._get_string(owner, name), self._get_string(owner, *addresses)
        if address.startswith("/") or address in ("", display_name):
            return display_name or address
        if re.search(r'[,;@<>"]', display_name):
            display_name = f'"{email.utils.quote(display_name)}"'
        return f"{display_name} <{address}>" if display_name else address

    def _build_headers(self) -> dict[str, str]:
        """Return the headers of an item that has no transport headers, such as a sent message."""
        item = self._item
        author = _Property.AUTHOR_NAME, _Property.AUTHOR_SMTP_ADDRESS, _Property.AUTHOR_ADDRESS
        sender = _Property.SENDER_NAME, _Property.SENDER_SMTP_ADDRESS, _Property.SENDER_ADDRESS
        receiver = _Property.DISPLAY_NAME, _Property.SMTP_ADDRESS, _Property.ADDRESS
        date = _get_value(item, _Property.SUBMIT_TIME, _TIME) or _get_value(
            item, _Property.DELIVERY_TIME, _TIME
        )
        return {
            "From": self._format_address(item, *author) or self._format_address(item, *sender),
            "Date": email.utils.format_datetime(date) if date else "",
            "Subject": self._get_string(item, _Property.SUBJECT),
            "Message-ID": self._get_string(item, _Property.MESSAGE_ID),
        } | {
            name: ", ".join(
                self._format_address(recipient, *receiver)
                for recipient in item.recipients
                if recipient.recipient_type == recipient_type
            )
            for recipient_type, name in _RECIPIENT_HEADERS.items()
        }

    def _build_body(self) -> Message:
        """Return the HTML body, or else the plain text body, or else the RTF body."""
        item = self._item
        html = self._get_string(item, _Property.HTML)
        if data := _get_value(item, _Property.HTML, _BINARY):
            html = decode_markup(data.rstrip(b"\0"), self._html_encoding, "its body")
        text = html or self._get_string(item, _Property.BODY)
        if not text.strip() and (data := _get_value(item, _Property.COMPRESSED_RTF, _BINARY)):
            rtf = import_optional("compressed_rtf", extra="documents").decompress(data)
            text = self._extract_rtf_text(rtf)
        return _build_part(f"text/{'html' if html else 'plain'}; charset=utf-8", text.encode())

    def _build_attachment(self, attachment: Any) -> Message:
        name = self._get_string(
            attachment, _Property.FILENAME, _Property.DISPLAY_NAME, _Property.SHORT_FILENAME
        )
        content_type, data = attachment.mime_type or "application/octet-stream", attachment.data
        if attachment.embedded_message:
            name = re.sub(r"[/\\:]", "_", name.removesuffix(".msg") or "unnamed") + ".msg"
            content_type = "application/vnd.ms-outlook"
            data = attachment.embedded_message.to_bytes() if self._options.attachments else b""
        part = _build_part(content_type, data)
        is_inline = attachment.content_id and content_type.startswith("image/")
        part.add_header(
            "Content-Disposition", "inline" if is_inline else "attachment", filename=name
        )
        return part


def _build_part(content_type: str, data: bytes) -> Message:
    part = Message()
    part["Content-Type"] = content_type
    part.set_payload(data)
    return part
