"""`report` and `Report`."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from tidytf._arrow import buffers, dictionary_encoding
from tidytf._nlp.language import read_word_list
from tidytf._nlp.matching import Patterns
from tidytf._nlp.segmentation import remove_urls
from tidytf._nlp.tokenizers import Token, Tokenizer
from tidytf._pandas import columns, factorize
from tidytf._report import rendering
from tidytf._report.analysis import MAX_BARS, ROW, SCORES, AnalysisResult, AnalysisSpec, Measure
from tidytf._report.citations import Citations, PageStarts
from tidytf._report.common_terms import count_common_terms
from tidytf._report.document_inference import resolve_documents
from tidytf._report.figures import MEASURE_NAMES, build_figures, encode_csv
from tidytf._report.headline import describe_headline, select_headline
from tidytf._report.panels import build_panels
from tidytf._report.search import build_search, check_search_limits
from tidytf._report.wording import choose_row_noun, choose_term_noun, describe_preprocessing
from tidytf._utils.atomic_write import write_atomically
from tidytf._utils.optional_dependencies import import_optional
from tidytf._utils.resources import expand_user_path
from tidytf._utils.typing import Label, Labels
from tidytf._utils.validation import check_flags, check_integer, check_string, resolve_choice
from tidytf._verbs.count import count
from tidytf._verbs.joins import semi_join

MAX_GROUPS, DEFAULT_BAR_COUNT = 50, 15
_MAX_COMMON_TERMS, _MAX_TABLE_CELLS = 1000, 12_000


@dataclass(frozen=True)
class Layout:
    """The presentation options of a report. `steps` describe earlier preprocessing."""

    top: int | None = None
    quotes: int = 10
    cite: Labels | None = None
    title: str | None = None
    source: str | None = None
    steps: Sequence[str] = ()
    searchable: bool = False
    page_starts: PageStarts | None = None

    def __post_init__(self) -> None:
        check_flags(searchable=self.searchable)
        for name, minimum in {"top": 1, "quotes": 0}.items():
            if (size := getattr(self, name)) is None and name == "top":
                continue
            check_integer(name, size, minimum=minimum)
            if size > MAX_BARS:
                raise ValueError(
                    f"{name}={size} is too large for one page. Use at most {MAX_BARS}."
                )
        for name in "title", "source":
            check_string(name, getattr(self, name) or "", allow_empty=True)


@dataclass(frozen=True, eq=False)
class Report:
    """A page of bars and quotes.

    `table` has a row for each bar, `html` is the page, and `save(path)` writes it to one file.

    See Also
    --------
    report : Makes one.

    Examples
    --------
    >>> speeches = tidytf.inaugural_addresses().query("year > 1932")
    >>> page = speeches.tidytf.report("text", "party", measure="keyness", cite="president")
    >>> page.save("parties.html")
    >>> len(page.table)
    30
    """

    table: pd.DataFrame = field(repr=False)
    html: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to one self-contained file. On failure, a previous file is intact."""
        write_atomically({expand_user_path(path): lambda file: file.write_text(self.html, "utf-8")})

    def _repr_html_(self) -> str:
        # An iframe isolates the page's CSS from the notebook's.
        # Without <base>, its fragment links would load the notebook into the iframe.
        framed = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)
        inner = import_optional("markupsafe", extra="report").escape(framed)
        style = "width: 100%; height: 40em; border: 1px solid #ccc"
        sandbox = "allow-downloads allow-scripts"  # the page's own policy restricts its scripts
        return (
            f'<iframe sandbox="{sandbox}" title="Report" style="{style}" srcdoc="{inner}"></iframe>'
        )


def report(
    frame: pd.DataFrame,
    input: Label,
    group: Labels | None = None,
    *,
    measure: Measure = "tf_idf",
    top: int | None = None,
    patterns: Patterns | None = None,
    quotes: int = 10,
    cite: Labels | None = None,
    title: str | None = None,
    source: str | None = None,
    token: Token = "words",
    document: Labels | None = None,
    by: Labels | None = None,
    min_count: int = 1,
    exclude: Iterable[str] | None = None,
    searchable: bool = False,
    **options: Any,
) -> Report:
    """Make a page on which every bar opens to its quotes. Needs the "report" extra.

    Parameters
    ----------
    {input}
    group : label or list
        One panel for each, from 2 to 50. With `patterns` it may be left out.
    measure : {"tf_idf", "keyness"}
        "tf_idf" ranks each group's terms, and "keyness" tests their differences.
    top : int, optional
        The most bars in a panel: by default 15 terms, or every label of `patterns`, up to 100.
    patterns : str, list or dict, optional
        Draw these, as `count_matches` takes them, by each group's share of texts, with its
        interval and the test of `compare_means`.
    quotes : int
        The most quotes for a bar.
    cite : label or list, optional
        The columns that say where a quote is from. By default the file's name and page for a table
        from `read_texts`, and otherwise the index. A row with the unnamed index 0 is "row 1".
    title : str, optional
        A headline.
    source : str, optional
        Where the texts are from, and which ones you kept, as in "Source: survey, bus riders only".
    token : str or callable
        A tokenizer, such as "words", "ngrams", "sentences" or "word_stems" (`unnest_tokens` lists
        them all), or a function from one string to its tokens.
    document : label, list or False, optional
        For keyness and patterns, what identifies an independent document, such as the author;
        False is the row. By default it is the coarsest column whose values lie within the groups,
        which the page names.
    by : label or list, optional
        Compare only within these groups.
    min_count : int
        Show only the terms that a group uses this often.
    exclude : list, optional
        Leave out these words, and the terms that start or end with one.
    searchable : bool
        Put all the texts into the page, with a script, so that its reader can count any word or
        phrase, and open a quote to its whole text.
    **options
        Those of the tokenizer, as in `count_tokens`. URLs are left out unless `strip_url=False`.

    Returns
    -------
    Report
        It shows itself in a notebook, and has `.table` and `.save(path)`.

    See Also
    --------
    keyness : The table behind measure="keyness".
    kwic : All the quotes.

    Examples
    --------
    >>> speeches = tidytf.inaugural_addresses().query("year > 1932")
    >>> page = speeches.tidytf.report("text", "party", measure="keyness", cite="president")
    >>> page.save("parties.html")
    >>> len(page.table)
    30
    """
    resolve_choice("measure", measure, SCORES)
    check_integer("min_count", min_count, minimum=1)
    if "n" in options and token == "words":
        raise TypeError("n goes to the tokenizer, and words take none. The number of bars is top=.")
    has_inference = measure == "keyness" or patterns is not None
    if document is not None and document is not False and not has_inference:
        raise ValueError("document has no effect with measure='tf_idf': each group is one.")
    options.setdefault("strip_url", "pattern" not in options)
    if patterns is None:
        options = {"token": token, **options}
    elif (measure, token, min_count) != ("tf_idf", "words", 1) or exclude is not None:
        raise ValueError("measure, token, min_count and exclude have no effect with patterns.")
    excluded = None if exclude is None else read_word_list("exclude", exclude).to_pylist()
    layout = Layout(top, quotes, cite, title, source, searchable=searchable)
    if searchable:
        check_search_limits(frame, input)
    group_labels, by_labels, documents = columns.to_labels(group), columns.to_labels(by), None
    if has_inference:
        labels = (
            None if document is None else [] if document is False else columns.to_labels(document)
        )
        documents = resolve_documents(frame, input, group_labels, by_labels, labels)
    spec = AnalysisSpec(
        input, measure, group_labels, documents, by_labels, min_count, excluded, patterns, options
    )
    _encode_groups(frame, spec)
    return build_report(frame, spec, spec.run_analysis(frame, by_row=True), layout)


def build_report(
    frame: pd.DataFrame, spec: AnalysisSpec, result: AnalysisResult, layout: Layout
) -> Report:
    """Return the report for `result`, which must have been computed with `by_row=True`."""
    groups = _encode_groups(frame, spec)
    citations = Citations.from_frame(frame, layout.cite, layout.page_starts)
    texts = columns.to_strings(columns.get_column(frame, spec.input, "input"), "input")
    has_text = np.bincount(result.counts[ROW].to_numpy(), minlength=len(frame)) > 0
    termless_texts = buffers.combine_chunks(
        dictionary_encoding.take_rows(texts, np.flatnonzero(~has_text))
    ).fill_null("")
    tokenizer = Tokenizer(**spec.options)
    termless_texts = tokenizer.strip_markup(termless_texts)
    termless_texts = (
        remove_urls(termless_texts) if tokenizer.normalizer.strip_url else termless_texts
    )
    has_text[~has_text] = buffers.match_regex(termless_texts, r"[\pL\pN]")
    headline = select_headline(result.scored, spec)
    bar_count = layout.top or (DEFAULT_BAR_COUNT if spec.patterns is None else MAX_BARS)
    table, panels = build_panels(
        texts, has_text, groups, spec, result, headline, bar_count, layout.quotes
    )

    terms = result.scored
    if spec.min_count > 1:  # the score table omits counts below min_count
        terms = count(semi_join(result.counts, terms, "term"), spec.labels, "term", wt="n")
    is_shown = groups.codes.take(has_text).mark_used()
    max_terms = _MAX_TABLE_CELLS // groups.codes.size
    row_noun, term_noun = choose_row_noun(frame, texts), choose_term_noun(spec, tokenizer)
    figures = build_figures(panels, spec.score, row_noun, term_noun)
    page = rendering.render_page(
        spec=spec,
        layout=layout,
        panels=panels,
        citations=citations.format_quotes(
            [quote for panel in panels for bar in panel.bars for quote in bar.quotes]
        ),
        empty=len(frame) - has_text.sum(),
        steps=[*layout.steps, *describe_preprocessing(spec)],
        row_noun=row_noun,
        term_noun=term_noun,
        measure=MEASURE_NAMES[spec.score],
        figures=figures,
        csv=encode_csv(figures),
        common_terms=count_common_terms(terms, groups, is_shown, min(max_terms, _MAX_COMMON_TERMS)),
        search=build_search(texts, groups, tokenizer, citations, row_noun)
        if layout.searchable
        else None,
        **describe_headline(headline, result.scored, spec, groups),
        **rendering.compute_scale(table, spec.score),
    )
    return Report(table, page)


def _encode_groups(frame: pd.DataFrame, spec: AnalysisSpec) -> factorize.Keys:
    """Return each row's group, after checking the number of groups."""
    groups = factorize.encode_columns(
        columns.get_columns(frame, spec.labels, "group"), len(frame), ordered=True
    )
    groups, min_groups = groups.drop_unused(), 2 if spec.patterns is None else 1
    if not min_groups <= groups.codes.size <= MAX_GROUPS:
        raise ValueError(
            f"group={spec.group} has {groups.codes.size:,} value(s), and a report "
            f"compares 2 to {MAX_GROUPS}. Select some rows first, or group by another column."
        )
    return groups
