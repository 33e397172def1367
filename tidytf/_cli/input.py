"""The command's input: reading, filtering and word lists."""

import re
import warnings
from argparse import Namespace
from collections.abc import Iterable
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path

import pandas as pd

import tidytf
from tidytf._cli.arguments import Condition
from tidytf._cli.labels import group_spellings, merge_spellings, normalize_label
from tidytf._cli.pages import join_pages
from tidytf._io.common import File, ReadOptions, archives, decode_file, find_files
from tidytf._io.documents import NoDocumentsError, resolve_format
from tidytf._io.tables import READERS, NoMatchingColumnsError, read_numbered_table
from tidytf._nlp.language import Normalizer, get_default_stopwords
from tidytf._report.paths import make_path_shortener
from tidytf._utils.resources import expand_user_path
from tidytf._utils.validation import format_names, suggest_name, warn_user

_STEP_DESCRIPTIONS = {
    "drop_boilerplate": "Running headers, menus and quoted mail are left out.",
    "remove_repeats": "Footers, disclaimers and signatures that several texts repeat are left out.",
    "attachments": "The files attached to mail are texts too.",
}
_DOCUMENT_COLUMNS = {"text", "name", "folder", "path", "page"}
_METADATA_PATH = r"(?:.*[/\\])?(?:read_?me|licen[cs]e)(?:\.\w+)?"


def list_input_files(options: Namespace) -> list[Path]:
    """Return the paths that the command will read, which no output may overwrite."""
    files = [path for path in (options.stopwords_file, options.patterns) if path]
    if options.path is not None and any(
        p and p.exists() for p in (options.out, options.plot, options.report)
    ):
        _, paths = find_files(options.path)
        files += _select_readable_files([*map(File, paths)], options)
    return files


def _select_readable_files(files: list[File], options: Namespace) -> list[Path]:
    """Return the paths of the documents and archives in `files`, or all if there are none."""
    documents = [f for f in files if resolve_format(f, options.format) or archives.is_archive(f)]
    return [file.path for file in documents or files]


def read_input(options: Namespace) -> tuple[pd.DataFrame, list[str], list[str]]:
    """Return the selected rows, their identifying columns, and the preprocessing steps as text."""
    where_columns = [condition.column for condition in options.where]
    requested = options.document, options.compare, options.by, where_columns, options.cite
    names = [*dict.fromkeys([options.text, *chain(*requested)])]
    optional = [names.pop(names.index("row"))] if "row" in names[1:] else []
    path = expand_user_path(options.path or "")
    # Excel saves tables as .txt too. Naming a column that documents lack says that it is one.
    is_text_document = File(path).suffix == ".txt" and (
        set(names) <= _DOCUMENT_COLUMNS or options.unit == "turn"
    )
    is_document = options.format or is_text_document
    if options.path is None:
        frame = tidytf.austen_books()
        id_columns = ["row" if options.compare or options.find else "book"]
    elif path.is_file() and File(path).suffix in READERS and not is_document:
        frame, id_columns = _read_table(path, names, optional, options), ["row"]
    else:
        frame, id_columns = _read_files(path, names, optional, options)
    if unknown := [name for name in names if name not in frame]:
        source = options.path or "With no PATH, the text is Jane Austen's. It"
        raise KeyError(
            f"{source} has no column {unknown[0]!r}, only {format_names(frame.columns)}."
        )
    if "row" in (*id_columns, *optional) and "row" not in frame:
        frame["row"] = frame.index + (options.path is None or "row" not in id_columns)
    selected = _filter_rows(frame.reset_index(drop=True), options.where)
    for name in dict.fromkeys([*options.compare, *options.by, *options.document]):
        is_identifier = name in options.document and selected[name].is_unique
        if name not in (options.text, "path", *id_columns) and not is_identifier:
            selected = selected.assign(**{name: merge_spellings(selected[name])})
    steps = [
        description for name, description in _STEP_DESCRIPTIONS.items() if getattr(options, name)
    ]
    if (
        "problem" in frame
        and options.on_error == "keep"
        and (failure_count := frame["problem"].count())
    ):
        steps.append(f"{failure_count:,} file(s) or message(s) could not be read.")
    if options.where:
        description = " and ".join(
            map(_describe_conditions, groupby(sorted(options.where), itemgetter(0, 1)))
        )
        steps.insert(0, f"Only the {len(selected):,} of {len(frame):,} rows where {description}.")
    if options.remove_repeats:
        selected = tidytf.remove_repeats(selected, options.text, language=options.language)
    return selected, id_columns, steps


def _describe_conditions(group: tuple[tuple[str, bool], Iterable[Condition]]) -> str:
    """Describe the conditions on one column. An excluded value may be private, so it is omitted."""
    (column, is_included), conditions = group
    values = [condition.value for condition in conditions]
    if not is_included and any(values):
        return f"{column} is not one of {len(values):,} excluded value(s)"
    shorten = make_path_shortener(values)
    quoted = " or ".join(f"“{shorten(value)}”" if value else "empty" for value in values)
    return f"{column} is {'' if is_included else 'not '}{quoted}"


def read_patterns(options: Namespace) -> dict[str, list[str]]:
    """Return the --patterns file as a dict. An empty label repeats the previous row's."""
    table = tidytf.read_table(options.patterns, ["pattern", "label"], encoding=options.encoding)
    table = table.assign(label=table["label"].ffill()).dropna(subset="pattern")
    if table.empty or table["label"].hasnans:
        raise ValueError(
            f"--patterns {options.patterns} needs a label and a pattern in its first row."
        )
    return {
        str(label): patterns.tolist()
        for label, patterns in table.groupby("label", sort=False)["pattern"]
    }


def _read_files(
    path: Path, names: list[str], optional: list[str], options: Namespace
) -> tuple[pd.DataFrame, list[str]]:
    """Read the tables or the documents of a directory, archive or pattern."""
    files = [
        member
        for file in find_files(path)[1]
        for member in (
            archives.extract_files(File(file), lambda _: False)
            if file.suffix.lower() == ".zip"
            else [File(file)]
        )
    ]
    suffixes = READERS.keys() - ({".txt"} if set(names) <= _DOCUMENT_COLUMNS else set())
    if options.format or options.unit != "file" or not any(f.suffix in suffixes for f in files):
        return _read_documents(path, options)
    try:
        with warnings.catch_warnings(record=True, action="always") as table_warnings:
            table = _read_table(path, [name for name in names if name != "path"], optional, options)
    except (KeyError, ValueError) as error:
        try:
            documents, id_columns = _read_documents(path, options)
        except NoDocumentsError:
            raise error from None
        is_unrelated = isinstance(error, NoMatchingColumnsError) or set(names) <= set(documents)
        if is_unrelated and not _select_content(documents).empty:
            return documents, id_columns
        raise
    if _has_more_document_text(path, table, names, options):
        return _read_documents(path, options)
    sources = {Path(source).resolve() for source in table["path"].unique()}
    if options.out and options.out.resolve() in sources:
        raise ValueError(f"--out {options.out} would overwrite an input file.")
    for warning in table_warnings:
        warnings.warn(warning.message, stacklevel=1)
    return table, ["path", "row"]


def _has_more_document_text(
    path: Path, table: pd.DataFrame, names: list[str], options: Namespace
) -> bool:
    """Return whether the documents in `path` have the columns, and more text than `table`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            documents, _ = _read_documents(path, Namespace(**vars(options) | {"on_error": "keep"}))
    except NoDocumentsError:
        return False
    if not set(names) <= set(documents):
        return False
    document_length, table_length = (
        frame[options.text].astype("string").str.len().sum()
        for frame in (_select_content(documents), table)
    )
    return bool(document_length > table_length)


def _select_content(documents: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `documents` that are not README or licence files."""
    return documents[~documents["path"].str.fullmatch(_METADATA_PATH, case=False)]


def _read_table(
    path: Path, names: list[str], optional: list[str], options: Namespace
) -> pd.DataFrame:
    infers_document = bool(options.compare) and not options.document
    frame = read_numbered_table(
        path, names, options.encoding, options.sheet, optional=optional, all_columns=infers_document
    )
    for name in names[1:]:  # two encodings of one accent would make two authors
        if isinstance(frame[name].dtype, pd.StringDtype):
            frame[name] = frame[name].str.normalize("NFC")
    return frame


def _read_documents(path: Path, options: Namespace) -> tuple[pd.DataFrame, list[str]]:
    names = (*ReadOptions._fields, "format", "on_error")
    arguments = {name: getattr(options, name) for name in names}
    # --remove-repeats shortens the texts, which would invalidate the offsets of their pages.
    if cites_pages := options.report and options.unit == "file" and not options.remove_repeats:
        arguments["unit"] = "page"
    frame = tidytf.read_texts(path, **arguments)
    if options.on_error == "keep":  # the column of problems is not shown
        for file, problem in frame.dropna(subset="problem")[["path", "problem"]].to_numpy():
            warnings.warn(problem if file in problem else f"{file}: {problem}", stacklevel=1)
    if cites_pages:
        frame = join_pages(frame)
    if options.unit == "turn":
        frame["turn"] = frame.groupby("name").cumcount() + 1
    return frame, ["name"] if options.unit == "file" else ["name", options.unit]


def _filter_rows(frame: pd.DataFrame, conditions: list[Condition]) -> pd.DataFrame:
    """Return the rows that satisfy `conditions`. Included values of one column are ORed."""
    keep = pd.Series(True, frame.index)
    for column in dict.fromkeys(condition.column for condition in conditions):
        cells = frame[column].astype("string").fillna("")
        labels = cells.unique().tolist()
        spellings = group_spellings(labels)
        values: dict[bool, list[str]] = {True: [], False: []}
        for _, is_included, value in filter(lambda c: c.column == column, conditions):
            matches = spellings.get(normalize_label(value), [])
            if value and not matches:  # a typo would silently keep or drop everything
                raise ValueError(
                    f"--where: no row has {value!r} as its {column}.{suggest_name(value, labels)} "
                    f"There are {format_names(labels, max_count=10)}."
                )
            if variants := [match for match in matches if match != value]:
                warn_user(
                    f"--where: in {column!r}, {value!r} matches "
                    f"{format_names(variants, max_count=5)}."
                )
            values[is_included] += matches
        has_inclusion = any(c.column == column and c.is_included for c in conditions)
        keep &= ~cells.isin(values[False]) & (cells.isin(values[True]) | (not has_inclusion))
    if conditions and not keep.any():
        raise ValueError("--where leaves no rows.")
    return frame[keep] if conditions else frame


def read_stopwords(options: Namespace, has_default: bool) -> list[str]:
    """Return the stop words. With `has_default`, a file extends the default list."""
    normalizer, words = Normalizer(language=options.language), []
    if options.stopwords or (options.stopwords_file and has_default):
        words += get_default_stopwords(normalizer.language_code).to_pylist()
    if options.stopwords_file:
        content = normalizer.fold_text(decode_file(File(options.stopwords_file), options.encoding))
        words += re.findall(r"[^\s,;\"]+", content)
    return words
