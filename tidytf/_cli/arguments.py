"""The options of the command line."""

import argparse
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

import tidytf
from tidytf._io.documents import FORMATS
from tidytf._utils.resources import expand_user_path


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"tidytf: error: {message}. See tidytf --help.\n")


def _parse_positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


class Condition(NamedTuple):
    """A parsed --where argument."""

    column: str
    is_included: bool
    value: str


def _parse_condition(text: str) -> Condition:
    if not (match := re.fullmatch(r"(?s)\s*([^=]+?)\s*(!=|==?)\s*(.*?)\s*", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not COLUMN=VALUE or COLUMN!=VALUE")
    return Condition(match[1], match[2] != "!=", match[3])


_TERM_OPTIONS = "ngrams", "token", "pattern", "stopwords", "stopwords_file", "min_count"
_INCOMPATIBLE_OPTIONS = {
    "find": (*_TERM_OPTIONS, "plot", "report", "patterns"),
    "patterns": _TERM_OPTIONS,
}
_REQUIRED_OPTIONS = {
    "title": ("report", "plot"),
    "source": ("report", "plot"),
    "cite": ("report", "find"),
    "searchable": ("report",),
}
_LIBRARY_ARGUMENT = re.compile(
    r"""(?x) (?<![^\s(])
    (?P<name>attachments|dayfirst|encoding|format|language|on_error|pattern|searchable|sheet
      |strip_url|token) =
    (?: '(?P<value>[^']*)' | (?P<flag>True|False)\b | (?=\.?(?:\s|$)) )"""
)
_EXAMPLES = """examples:
  tidytf minutes/ --stopwords --plot chart.png
  tidytf debate.csv --text said --compare speaker --where 'speaker!=Chair' --report out.html
  tidytf minutes/ --unit page --find 'bus fare*'
"""


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    """Return the parsed `argv`, or exit with status 2 and a one-line error."""
    parser = _Parser(
        prog="tidytf",
        usage="tidytf [PATH] [options]",
        description="Find what is distinctive about each document or group, and quote it.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"tidytf {tidytf.__version__}")
    for title, add_options in {
        "what to read": _add_input_options,
        "what to ask (default: each document's tf-idf)": _add_analysis_options,
        "what to count": _add_token_options,
        "what to write (default: print a table)": _add_output_options,
    }.items():
        add_options(parser.add_argument_group(title))
    options, unrecognized = parser.parse_known_args(argv)
    if unrecognized:
        hint = (
            ""
            if unrecognized[0].startswith("-")
            else ". Give one PATH: a folder, or a pattern in quotes"
        )
        parser.error(f"unrecognized argument {unrecognized[0]!r}{hint}")
    specified = {name for name, value in vars(options).items() if value != parser.get_default(name)}
    for name in specified & _INCOMPATIBLE_OPTIONS.keys():
        for incompatible in specified.intersection(_INCOMPATIBLE_OPTIONS[name]):
            parser.error(f"--{incompatible.replace('_', '-')} has no effect with --{name}")
    for name in specified & _REQUIRED_OPTIONS.keys():
        if specified.isdisjoint(_REQUIRED_OPTIONS[name]):
            parser.error(f"--{name} needs --{' or --'.join(_REQUIRED_OPTIONS[name])}")
    return options


def _add_input_options(group: Any) -> None:
    add = group.add_argument
    add(
        "path",
        nargs="?",
        metavar="PATH",
        help="a folder of documents, or a CSV, Excel, Parquet or JSON table (default: Austen)",
    )
    add("--text", default="text", metavar="COLUMN", help="the column of texts (default: text)")
    add(
        "--where",
        **_make_repeatable("COLUMN=VALUE"),
        type=_parse_condition,
        help="keep these rows; or use !=",
    )
    add("--sheet", metavar="NAME", help="of a workbook that has the columns in several")
    add("--encoding", metavar="NAME", help="of files that are not Unicode, such as windows-1252")
    add("--format", choices=FORMATS, metavar="TYPE", help="read every file as text, email, ...")
    add("--unit", choices=["file", "page", "turn"], default="file", help="what a row is")
    add("--attachments", action="store_true", help="also read the files attached to mail")
    add("--headers", **_make_repeatable("NAME"), help="a mail header to add as a column")
    add(
        "--dayfirst",
        action=argparse.BooleanOptionalAction,
        help="a chat's 03/02/2024 is 3 February; or March 2 (default: its other dates decide)",
    )
    add(
        "--drop-boilerplate",
        action=argparse.BooleanOptionalAction,
        help="also drop running headers and quoted mail; or keep even the menus of web pages",
    )
    add("--remove-repeats", action="store_true", help="take out footers and signatures")
    add("--on-error", choices=["raise", "keep"], default="raise", help="keep: go past bad files")


def _add_analysis_options(group: Any) -> None:
    add = group.add_argument
    add(
        "--document",
        **_make_repeatable(),
        help="what identifies a document, or 'row' (default: each file or row; with --compare, "
        "the column that is nested in the groups, such as the author)",
    )
    add(
        "--compare",
        **_make_repeatable(),
        help="find what each of these groups says more, by keyness",
    )
    add("--by", **_make_repeatable(), help="compare only within these groups")
    add(
        "--find",
        **_make_repeatable("PATTERN"),
        help="quote each use of a word or phrase, such as 'tax*'",
    )
    add(
        "--patterns",
        type=expand_user_path,
        metavar="FILE",
        help="find the share of texts for each label in a table of `label` and `pattern`",
    )


def _add_token_options(group: Any) -> None:
    add, unit = group.add_argument, group.add_mutually_exclusive_group().add_argument
    unit("--token", default="words", help="such as phrases or word_stems (default: words)")
    unit("--ngrams", type=_parse_positive_integer, metavar="N", help="count runs of N words")
    add("--pattern", metavar="REGEX", help="for the tokenizers regex and matches")
    add("--stopwords", action="store_true", help="drop common words")
    add("--stopwords-file", type=expand_user_path, metavar="FILE", help="drop the words in FILE")
    add(
        "--min-count",
        type=_parse_positive_integer,
        default=1,
        metavar="N",
        help="show terms used this often",
    )
    add("--language", default="en", metavar="CODE", help="of the texts, such as fr (default: en)")
    add("--strip-accents", action="store_true", help="count words with and without accents as one")
    add(
        "--strip-url",
        action=argparse.BooleanOptionalAction,
        help="leave out links (default, except with --pattern); or count their parts as words",
    )


def _add_output_options(group: Any) -> None:
    add = group.add_argument
    add(
        "--top",
        type=_parse_positive_integer,
        metavar="N",
        help="rows per document or group (default: 10; 15, or all labels, in --report; all in "
        "--out and --find)",
    )
    add(
        "--out",
        type=expand_user_path,
        metavar="FILE",
        help="write the table to a .csv or .parquet file",
    )
    add(
        "--plot",
        type=expand_user_path,
        metavar="FILE",
        help="draw a chart in a .png, .svg or .pdf file",
    )
    add(
        "--report",
        type=expand_user_path,
        metavar="FILE",
        help="write an .html page with bars and quotes",
    )
    add("--searchable", action="store_true", help="put all texts into the report, with a search")
    add("--title", metavar="TEXT", help="a headline for the report or chart")
    add("--source", metavar="TEXT", help="a line for it, such as 'Source: council minutes'")
    add(
        "--cite", **_make_repeatable(), help="says where a quote is from (default: its file or row)"
    )


def _make_repeatable(metavar: str = "COLUMN") -> dict[str, Any]:
    """Return the `add_argument` keywords of an option that may be repeated."""
    return {"action": "append", "default": [], "metavar": metavar}


def rewrite_arguments_as_options(message: str) -> str:
    """Rewrite each `name='value'` of a library message as the command's option.

    Messages reach the command as text, also from worker processes and inside other messages. Only
    Python literals are rewritten, so a path such as `language=en/a.csv` is unchanged.
    """

    def format_option(match: re.Match[str]) -> str:
        prefix = "--no-" if match["flag"] == "False" else "--"
        return f"{prefix}{match['name'].replace('_', '-')} {match['value'] or ''}".rstrip()

    return _LIBRARY_ARGUMENT.sub(format_option, message)
