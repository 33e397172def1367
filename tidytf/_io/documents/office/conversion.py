"""The LibreOffice command for files that no reader supports."""

import shlex

from tidytf._io.common import File

CONVERSION_TARGETS = {
    **dict.fromkeys(
        ".abw .docm .dot .dotx .fodt .hwp .lwp .ott .pages .sdw .sxw .wpd .wps .wri".split(), "docx"
    ),
    **dict.fromkeys(".fodp .key .odp .otp .pot .potx .pps .ppsx .pptm .sxi".split(), "pptx"),
}
"""The format to convert to, for each unsupported suffix."""


def format_conversion_hint(file: File) -> str:
    """Return a sentence with the command that converts `file` to a supported format."""
    target = CONVERSION_TARGETS.get(file.suffix, "pptx" if ".ppt" in file.suffix else "docx")
    path = f"./{file.uncompressed_name}" if file.depth else str(file.path.absolute())
    command = shlex.join(["soffice", "--headless", "--convert-to", target, path])
    return f"{'Extract it and convert' if file.depth else 'Convert'} it with LibreOffice: {command}"
