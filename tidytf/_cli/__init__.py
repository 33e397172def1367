"""The command line: from a directory or a table to scored terms, quotes, a chart or a report."""

import os
import re
import sys
import warnings
from argparse import Namespace
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import tidytf
from tidytf._cli import input, output
from tidytf._cli.arguments import parse_arguments, rewrite_arguments_as_options
from tidytf._cli.pages import PAGE_STARTS
from tidytf._nlp.tokenizers import Tokenizer
from tidytf._plotting.labels import MAX_PANELS
from tidytf._plotting.top_terms import MAX_BARS
from tidytf._report.analysis import SCORES, AnalysisSpec, Measure
from tidytf._report.api import MAX_GROUPS, Layout, build_report
from tidytf._report.document_inference import Documents, resolve_documents
from tidytf._report.paths import shorten_label_paths
from tidytf._report.search import check_search_limits
from tidytf._utils import cli_startup
from tidytf._utils.atomic_write import Writer, write_atomically

_DEFAULT_TOP = 10
_MIN_TF_IDF_DOCUMENTS, _MIN_ROWS_PER_GROUP = 5, 3  # thresholds for advising --compare


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    cli_startup.finish_startup()
    options = parse_arguments(argv)
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            _run_command(options)
    except BrokenPipeError:  # as with `| head`; without this, Python would try to flush again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyError as error:
        _print_message(
            "error", f"{error.args[0]} Name the columns with --text, --document and --by."
        )
        return 1
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        _print_message("error", str(error) or repr(error))
        return 1
    for message in dict.fromkeys(str(message.message) for message in caught):
        _print_message("warning", message)
    return 0


def _print_message(level: str, message: str) -> None:
    line = output.replace_control_characters(rewrite_arguments_as_options(message))
    print(f"tidytf: {level}: {line}", file=sys.stderr)


def _write_files(writers: dict[Path, Writer]) -> None:
    write_atomically(writers)
    for path in writers:
        print(f"Wrote {path}", file=sys.stderr)


def _run_command(options: Namespace) -> None:
    targets = {name: getattr(options, name) for name in output.SUFFIXES}
    output.check_targets(targets, input.list_input_files(options))
    frame, id_columns, steps = input.read_input(options)
    # Each file numbers its rows from the start.
    if options.document == ["row"] and "path" in id_columns:
        options.document = id_columns
    normalization_options = {"language": options.language, "strip_accents": options.strip_accents}
    normalization_options["strip_url"] = (
        options.pattern is None if options.strip_url is None else options.strip_url
    )
    if options.find:
        _run_concordance(frame, id_columns, options, normalization_options)
    else:
        _run_scoring(frame, id_columns, steps, options, normalization_options)


def _run_concordance(
    frame: pd.DataFrame,
    id_columns: list[str],
    options: Namespace,
    normalization_options: dict[str, Any],
) -> None:
    """Print or write the matches of --find with their context."""
    labels = [
        *dict.fromkeys(
            [*options.by, *options.compare, *options.document, *options.cite, *id_columns]
        )
    ]
    pattern = options.find if len(options.find) > 1 else options.find[0]
    quotes = tidytf.kwic(
        frame[[*labels, options.text]], options.text, pattern, **normalization_options
    )
    if quotes.empty:
        warnings.warn(f"Nothing matches {' or '.join(map(repr, options.find))}.", stacklevel=1)
    if options.top:
        quotes = quotes.groupby(labels[0], dropna=False, observed=True).head(options.top)
    if options.out:
        _write_files({options.out: output.make_table_writer(quotes, options.out)})
    else:
        output.print_table(quotes)


def _run_scoring(
    frame: pd.DataFrame,
    id_columns: list[str],
    steps: list[str],
    options: Namespace,
    normalization_options: dict[str, Any],
) -> None:
    """Score the terms, and print or write the requested outputs."""
    if options.searchable:
        check_search_limits(frame, options.text)
    page_starts = frame.pop(PAGE_STARTS).tolist() if PAGE_STARTS in frame else None
    spec = _build_spec(frame, id_columns, options, normalization_options)
    caption = [options.source or "", *steps]
    if (documents := spec.document) is not None:
        caption.append(documents.statement)
        if documents.is_inferred:
            hint = " To change that, use --document COLUMN or row." if options.compare else ""
            _print_message("note", documents.statement + hint)
    labels = spec.labels
    if conflicts := [label for label in labels if label in ("term", "n", "tf", "idf", "tf_idf")]:
        raise ValueError(
            f"The result has a column {conflicts[0]!r}. Rename that column in the file."
        )
    _check_groups(frame, spec, options)
    _, scored = result = spec.run_analysis(frame, by_row=bool(options.report))
    if scored.empty:
        raise ValueError(f"No terms were found in {options.text!r}.")
    if spec.score == "tf_idf" and not scored["tf_idf"].any():
        warnings.warn("Every tf-idf is 0: no term tells the documents apart.", stacklevel=1)

    def select_top(n: int) -> pd.DataFrame:
        return tidytf.slice_max(scored, spec.score, n, by=labels, with_ties=False)

    row_count = options.top or (MAX_BARS if options.patterns else _DEFAULT_TOP)
    writers: dict[Path, Writer] = {}
    if options.plot:
        chart = tidytf.plot_top_terms(
            shorten_label_paths(
                select_top(row_count), [frame[label].drop_duplicates() for label in labels]
            ),
            "term",
            labels,
            spec.score,
            n=row_count,
            share_x=spec.score != "tf_idf",
            title=options.title,
            source=" ".join(caption).strip(),
        )
        writers[options.plot] = chart.savefig
    if options.out:
        writers[options.out] = output.make_table_writer(
            select_top(options.top or len(scored)), options.out
        )
    if options.report:
        cite = options.cite or id_columns
        layout = Layout(
            options.top,
            cite=cite,
            title=options.title,
            source=options.source,
            steps=steps,
            searchable=options.searchable,
            page_starts=None if options.cite else page_starts,
        )
        writers[options.report] = build_report(frame, spec, result, layout).save
    _write_files(writers)
    if not options.out:
        output.print_table(select_top(row_count))


def _build_spec(
    frame: pd.DataFrame,
    id_columns: list[str],
    options: Namespace,
    normalization_options: dict[str, Any],
) -> AnalysisSpec:
    text, by = options.text, options.by
    if options.patterns:
        # Without --compare, each --document gets its own shares.
        group = options.compare or options.document
        labels = options.document if options.compare and options.document else None
        documents = resolve_documents(frame, text, group, by, labels)
        patterns = input.read_patterns(options)
        return AnalysisSpec(
            text, "tf_idf", group, documents, by, 1, None, patterns, normalization_options
        )
    token, exclude = _resolve_tokenizer_options(options)
    shared_arguments = by, options.min_count, exclude, None, token | normalization_options
    if options.compare:
        documents = resolve_documents(frame, text, options.compare, by, options.document or None)
        return AnalysisSpec(text, "keyness", options.compare, documents, *shared_arguments)
    draws_files = (options.report or options.plot) and id_columns == ["name", "page"]
    default = ["name"] if draws_files and frame["name"].nunique() > 1 else id_columns
    return AnalysisSpec(text, "tf_idf", options.document or [*default], None, *shared_arguments)


def _resolve_tokenizer_options(options: Namespace) -> tuple[dict[str, Any], list[str] | None]:
    """Return the tokenizer options, and the stop words to remove after tokenizing."""
    token = {"token": "ngrams", "n": options.ngrams} if options.ngrams else {"token": options.token}
    if options.pattern is not None:
        token["pattern"] = options.pattern
    tokenizer = Tokenizer(**token)
    stopwords = input.read_stopwords(options, tokenizer.options.get("stopwords") is True) or None
    if stopwords and tokenizer.spec.is_passage:
        raise ValueError(
            f"Nearly all {options.token} hold a stop word, and would be dropped whole. Leave out "
            "the stop words or --token."
        )
    if stopwords and tokenizer.spec.needs_stopwords_option:
        return token | {"stopwords": stopwords}, None
    return token, stopwords


def _check_groups(frame: pd.DataFrame, spec: AnalysisSpec, options: Namespace) -> None:
    """Raise if the groups cannot be drawn or tested, and advise --compare if there are few."""
    labels = spec.labels
    groups = len(frame.drop_duplicates(labels)) if labels else 1
    column = "compare" if options.compare else "document"
    for name, limit in {"plot": MAX_PANELS, "report": MAX_GROUPS}.items():
        if getattr(options, name) and groups > limit:
            raise ValueError(
                f"--{name} shows up to {limit} documents or groups, and there are {groups:,}. "
                f"Select some with --where, or give a coarser column as --{column}."
            )
    if options.report and groups < 2 and not options.patterns:
        raise ValueError(
            f"--report compares at least 2 documents or groups, and there is {groups}. Give a "
            f"finer column as --{column}, or divide a file with --unit page or --unit turn."
        )
    if spec.score == "z" and groups > 1 and not _has_subdivided_group(frame, labels, spec.document):
        raise ValueError(
            f"--compare needs groups of several documents, and each of these {groups:,} is one. "
            "Give a finer --document, or a coarser --compare. Without --compare, --document "
            f"{options.compare[-1]} ranks each one's terms."
        )
    if (
        spec.score == "tf_idf"
        and 1 < groups < _MIN_TF_IDF_DOCUMENTS
        and len(frame) >= _MIN_ROWS_PER_GROUP * groups
    ):
        documents = resolve_documents(frame, options.text, spec.group, spec.by, None)
        if _has_subdivided_group(frame, labels, documents):
            comparison = " ".join(f"--compare {label}" for label in spec.group)
            _print_message(
                "note",
                f"with {groups} documents, tf-idf scores every shared word 0. To find who says "
                f"what more, use {comparison}{' in place of --document' * bool(options.document)}.",
            )


def _has_subdivided_group(
    frame: pd.DataFrame, labels: list[Hashable], documents: Documents | None
) -> bool:
    """Return whether some group has more than one document, as the keyness test requires."""
    assert documents is not None
    ids, keys = pd.Series(documents.ids, frame.index), [frame[label] for label in labels]
    return bool(ids.groupby(keys, dropna=False, observed=True).nunique().max() > 1)
