"""Decoding of e-mail headers."""

import email.header
import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.message import Message

from tidytf._io.common import decode, resolve_codec

_WORD = r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?="
_ENCODED_WORDS = re.compile(rf"{_WORD}(?:\s*{_WORD})*")


def get_header(message: Message, name: str, encoding: str | None) -> str | None:
    """Return the first header with the lower-case `name`, decoded, or None if absent or empty."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
    return _decode_header(message, name, raw, encoding) or None


def join_headers(message: Message, name: str, encoding: str | None) -> str | None:
    """Return all headers `name` in any case, decoded and joined by commas, or None."""
    values = (
        _decode_header(message, name, raw, encoding)
        for key, raw in message.raw_items()
        if key.lower() == name.lower()
    )
    return ", ".join(filter(None, values)) or None


def _decode_header(message: Message, name: str, raw: str, encoding: str | None) -> str:
    """Decode and unfold `raw`. Non-ASCII bytes are UTF-8 (RFC 6532), or in the body's charset."""
    data = raw.encode("ascii", "surrogateescape")
    try:
        text = data.decode()
    except UnicodeDecodeError:
        charset = next(filter(None, map(resolve_charset, message.get_charsets())), None)
        text = decode(data, charset or encoding, f"its {name}")
    return " ".join(decode_encoded_words(text, encoding).split())


def decode_encoded_words(text: str, encoding: str | None) -> str:
    """Decode the RFC 2047 encoded words in `text`, resolving charsets as for a body."""
    if "=?" not in text:
        return text
    from w3lib.encoding import to_unicode

    def decode_match(words: re.Match[str]) -> str:
        with suppress(HeaderParseError):
            return "".join(
                to_unicode(data, resolve_codec(resolve_charset(charset) or encoding))
                for data, charset in email.header.decode_header(words[0])
                if isinstance(data, bytes)
            )
        return words[0]

    return _ENCODED_WORDS.sub(decode_match, text)


def resolve_charset(charset: str | None) -> str | None:
    """Return the codec for `charset`, or None if it is unknown or ASCII (clients' default)."""
    name = (charset or "us-ascii").partition("*")[0]  # strip an RFC 2231 language tag
    with suppress(ValueError):
        return None if name in ("us-ascii", "ascii") else resolve_codec(name)
    return None
