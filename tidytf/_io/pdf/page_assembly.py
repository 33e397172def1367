"""Assembly of PDF lines into records, with dehyphenation."""

import re
import shlex
import sys
from collections import defaultdict
from itertools import pairwise
from typing import TYPE_CHECKING

from tidytf._io.common import File, ReadOptions, Record
from tidytf._io.pdf import headers_footers

if TYPE_CHECKING:
    from tidytf._io.pdf.pdfium.document import Page, Shard

_WORD, _MAX_WORD_LENGTH = re.compile(r"\w*"), 50
_IS_WINDOWS = sys.platform == "win32"
# Characters that cmd.exe or PowerShell interprets even between double quotes.
_WINDOWS_METACHARACTERS = re.compile(r'[%!$`"“”„\x00-\x1f]')
_LINE_END_HYPHEN = re.compile(r"-\n(?<=[^\W\d_]-\n)(?=\w)")


def assemble_records(file: File, options: ReadOptions, shards: list[Shard]) -> list[Record]:
    """Combine `shards` into one record for the file, or one per page if `unit` is "page"."""
    pages = [page for shard_pages, _ in shards for page in shard_pages]
    embedded = shards[0][1]
    annotated = [child for page in pages for child in page.attachments if child not in embedded]
    attachments = tuple(file.make_child(*child) for child in embedded + annotated)
    lines = [page.lines for page in pages]
    numbered_pages = dict(enumerate(pages, start=1))
    if not any(page.lines or page.has_hidden_text for page in pages) and not attachments:
        problems = _get_ocr_problems(numbered_pages)
        font_problems = [problem for problem in problems.values() if "font" in problem]
        cause = (
            f"{font_problems[0]}, so its text cannot be extracted, as with"
            if font_problems
            else "no text, so it is probably"
        )
        raise ValueError(f"it has {cause} a scan. {_format_ocr_hint(file, problems)}")
    if options.drop_boilerplate is not False:
        headers_footers.drop_line_numbers(lines)
    if options.drop_boilerplate:
        headers_footers.drop_headers_footers(lines)
    texts = _dehyphenate_pages(["\n".join(text for text, _ in page) for page in lines])
    if options.unit != "page":
        return [
            Record(
                "\n\n".join(texts),
                problem=_describe_problems(file, numbered_pages),
                attachments=attachments,
            )
        ]
    return [
        Record(
            text,
            number,
            problem=_describe_problems(file, {number: numbered_pages[number]}),
            attachments=attachments if number == len(texts) else (),
        )
        for number, text in enumerate(texts, start=1)
    ]


def _get_ocr_problems(pages: dict[int, Page]) -> dict[int, str]:
    return {number: page.problem for number, page in pages.items() if page.problem}


def _describe_problems(file: File, pages: dict[int, Page]) -> str | None:
    """Describe the content that is missing from `pages`, which are keyed by page number."""
    messages, page_numbers = [], defaultdict(list)
    if hidden := ", ".join(str(number) for number, page in pages.items() if page.has_hidden_text):
        messages.append(f"it has text under an opaque box on page {hidden}, which is left out.")
    problems = _get_ocr_problems(pages)
    for number, problem in problems.items():
        page_numbers[problem].append(str(number))
    for problem, numbers in page_numbers.items():
        messages.append(f"it has {problem} on page {', '.join(numbers)}.")
    if problems:
        messages.append(_format_ocr_hint(file, problems))
    return " ".join(messages) or None


def _format_ocr_hint(file: File, problems: dict[int, str]) -> str:
    """Return an ocrmypdf hint. Only --force-ocr replaces text in a font with no Unicode map."""
    mode = "force" if any("font" in problem for problem in problems.values()) else "redo"
    source = file.uncompressed_name if file.depth else file.path
    paths = [str(source), str(source.with_name(f"{source.stem}-ocr.pdf"))]
    quoted = _quote_paths([f"./{path}" if path.startswith("-") else path for path in paths])
    condition = ", once it is saved as a file" if file.depth else ""
    return f"Run OCR on it{condition}: ocrmypdf --{mode}-ocr {quoted}"


def _quote_paths(paths: list[str]) -> str:
    """Quote the input and output `paths` for the platform's shell.

    cmd.exe has no single quotes and shares no escape syntax with PowerShell, so on Windows paths
    with metacharacters are replaced by placeholders.
    """
    if not _IS_WINDOWS:
        return shlex.join(paths)
    if any(map(_WINDOWS_METACHARACTERS.search, paths)):
        return "INPUT.pdf OUTPUT.pdf"
    return " ".join(f'"{path}"' for path in paths)


def _dehyphenate_pages(pages: list[str]) -> list[str]:
    """Join the words that are hyphenated at the end of a line or of a page."""
    for number in range(len(pages) - 1):
        continuation = re.match(r"([^\W\d_]\S*)\s*", pages[number + 1])
        if (
            continuation
            and continuation[1][0].islower()
            and re.fullmatch(r"[^\W\d_]-", pages[number][-2:])
        ):
            pages[number] += f"\n{continuation[1]}"
            pages[number + 1] = pages[number + 1][continuation.end() :]
    if not any(map(_LINE_END_HYPHEN.search, pages)):
        return pages
    hyphenated = {pair for page in pages for pair in _get_boundary_words(page.lower().split("-"))}

    def join_segments(page: str) -> str:
        joined, *remaining = segments = _LINE_END_HYPHEN.split(page)
        for (before, after), segment in zip(_get_boundary_words(segments), remaining, strict=True):
            # Retain the hyphen if case or character class changes: anti-French, US-Army, F-16.
            is_capitalized = after[0].isupper() and after[1:2].islower()
            is_same_case = before[-1].islower() == after[0].islower() and not is_capitalized
            is_one_word = after[0].isalpha() and is_same_case
            joined += (
                "-" * (not is_one_word or (before.lower(), after.lower()) in hyphenated) + segment
            )
        return joined

    return [join_segments(page) for page in pages]


def _get_boundary_words(segments: list[str]) -> list[tuple[str, str]]:
    """Return the words before and after each boundary between `segments`."""

    def get_first_word(text: str) -> str:
        return _WORD.match(text)[0]  # type: ignore[index]

    return [
        (get_first_word(before[:-_MAX_WORD_LENGTH:-1])[::-1], get_first_word(after))
        for before, after in pairwise(segments)
    ]
