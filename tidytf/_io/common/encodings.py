"""Decoding of bytes. The encoding is never inferred: a wrong one corrupts text silently."""

import codecs

from tidytf._io.common.files import File

_BINARY_PROBE_LENGTH = 200  # a binary file nearly always has a NUL within this prefix
_REPLACEMENT_CHARACTER = "\ufffd"


def resolve_codec(name: str | None) -> str:
    """Return the Python codec for the WHATWG label `name`, where Latin-1 means Windows-1252."""
    from w3lib.encoding import resolve_encoding

    if not isinstance(name, str | None):
        raise TypeError(f"encoding={name!r} must be a name, such as 'windows-1252'.")
    name = name or "utf-8"
    try:
        if codec := resolve_encoding(name):
            return codec
        b"a".decode(name, "replace")  # a Python-only codec, such as cp850
    except LookupError:
        raise ValueError(f"encoding={name!r} is not known. Try 'windows-1252'.") from None
    return codecs.lookup(name).name


def strip_bom(data: bytes, encoding: str | None) -> tuple[memoryview, str]:
    """Return `(content, codec)`, without any BOM. Precedence: the BOM, `encoding`, UTF-8."""
    from w3lib.encoding import read_bom

    for codec in ("utf-32-le", "utf-32-be"):  # not in the WHATWG standard
        if data.startswith("\ufeff".encode(codec)):
            return memoryview(data)[4:], codec
    bom_codec, bom = read_bom(data)
    return memoryview(data)[len(bom or b"") :], bom_codec or resolve_codec(encoding)


def decode(data: bytes, encoding: str | None, source: object) -> str:
    """Decode `data` as browsers do, but raise for invalid bytes. `source` names it in errors."""
    from w3lib.encoding import to_unicode

    content, codec = strip_bom(data, encoding)
    text = to_unicode(data[len(data) - len(content) :], codec)
    if (index := text.find(_REPLACEMENT_CHARACTER)) >= 0 and _has_invalid_bytes(data, text, codec):
        line = text.count("\n", 0, index) + 1
        remedy = "name it: Excel in western Europe and the Americas uses encoding='windows-1252'"
        remedy = remedy if codec == "utf-8" else "name the right one"
        raise ValueError(
            f"{source} is not {codec.upper()} text (line {line}). Save it as UTF-8. Or, if "
            f"all the files share one encoding, {remedy}. Then check a few accents and quotes."
        )
    if "\0" in text[:_BINARY_PROBE_LENGTH]:
        raise ValueError(
            f"{source} has NUL bytes, so it is not text, or it is UTF-16 with no byte order mark. "
            "For that, use encoding='utf-16-le'."
        )
    return text


def _has_invalid_bytes(data: bytes, text: str, codec: str) -> bool:
    """Return whether `text` has more replacement characters than `data` itself encodes."""
    encoded = _REPLACEMENT_CHARACTER.encode(codec) if codec.startswith(("utf", "gb18030")) else None
    return text.count(_REPLACEMENT_CHARACTER) > (data.count(encoded) if encoded else 0)


def decode_file(file: File, encoding: str | None = None) -> str:
    """Return the decoded text of `file`, with LF line endings."""
    return normalize_newlines(decode(file.read(), encoding, file))


def decode_markup(data: bytes, encoding: str | None, source: object) -> str:
    """Decode HTML or XML, using its declared charset if `encoding` is None."""
    from w3lib.encoding import html_body_declared_encoding

    declared_encoding = html_body_declared_encoding(data) or ""
    # An ASCII-readable declaration of UTF-16 is necessarily wrong, so browsers ignore it.
    return decode(
        data,
        encoding or (None if declared_encoding.startswith("utf") else declared_encoding),
        source,
    )


def normalize_newlines(text: str) -> str:
    """Convert CRLF and CR line endings to LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n")
