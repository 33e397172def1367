"""`SearchIndex` and `search`."""

from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, Literal, cast

import numpy as np
import pandas as pd
import pyarrow as pa

from tidytf._arrow import buffers
from tidytf._kernels.grouping import Codes, compute_offsets, concat_ranges
from tidytf._kernels.similarity import Matrix, Postings, Scores, retrieval, sparse_matmul
from tidytf._kernels.weighting import term_weights
from tidytf._nlp.matching import (
    AllowedRows,
    Query,
    WordFormIndex,
    evaluate_filters,
    expand_query_patterns,
)
from tidytf._nlp.segmentation import LocatedTokens, locate_tokens
from tidytf._nlp.tokenizers import Token, Tokenizer
from tidytf._pandas import columns, construction, interop
from tidytf._pandas.expressions import resolve_expressions
from tidytf._pandas.validation import check_frame
from tidytf._utils.memory import MemoryBudget
from tidytf._utils.typing import Array, Floats, Ints, Label, Mask, Strings, Table
from tidytf._utils.validation import check_flags, check_integer, resolve_choice, warn_user
from tidytf._verbs._common.query_terms import (
    AccentVariants,
    QueryTerms,
    build_accent_variants,
    choose_default_token,
    create_word_tokenizer,
    extract_token_terms,
    extract_word_terms,
    has_accents,
    remove_accents,
    stem_words,
)
from tidytf._verbs._common.text_column import read_text_rows
from tidytf._verbs._common.token_counts import count_terms_by_group

Embed = Callable[[list[str]], Any]

_MATCHED_TERMS_BUDGET = MemoryBudget(
    "matched terms", 8, "Use a smaller k, or fewer queries at a time."
)
_RENAME_REMEDY = "Rename that column first."


class SearchIndex[T: Table = pd.DataFrame]:
    """An index of a frame's texts, to search many times.

    Parameters
    ----------
    frame : DataFrame
        One row for each document. For a Polars DataFrame or an Arrow table, `search` returns one.
    input : label
        The column of texts.
    method : {"bm25", "cosine", "hybrid"}
        "cosine" has scikit-learn's weighting. "hybrid" fuses BM25 with the vectors of `embed`.
    embed : callable, optional
        For "hybrid": a function from a list of strings to a 2-D array.
    token : str or callable, optional
        The tokenizer, for the texts and the queries alike. By default "fares" finds "fare", and a
        query's stop words are removed unless it has no other word. "words" matches each word
        exactly, and is the default for "cosine".
    k1 : float
        Term frequency saturation: higher values give repeats more weight; 0 or more.
    b : float
        The strength of document length normalization; from 0 to 1.
    **options
        `format`, `to_lower`, `normalize`, `strip_accents` and `language`, as in `unnest_tokens`,
        and tokenizer options, such as `n` or `stopwords`.

    See Also
    --------
    search : Searches once, without keeping an index.

    Examples
    --------
    >>> rules = pd.DataFrame({"text": ["Buses run daily.", "Trams run on Sundays."]})
    >>> tidytf.SearchIndex(rules, "text").search("Do trams run?").round(2)
                        text  score  rank       matched
    0  Trams run on Sundays.   0.38     1  [trams, run]
    1       Buses run daily.   0.09     2         [run]
    """

    def __init__(
        self,
        frame: T,
        input: Label,
        *,
        method: Literal["bm25", "cosine", "hybrid"] = "bm25",
        embed: Embed | None = None,
        token: Token | None = None,
        k1: float = 1.2,
        b: float = 0.75,
        **options: Any,
    ) -> None:
        table: Any = frame
        self._empty_source = None  # determines the type of the results, unless they are pandas
        if interop.is_polars_or_arrow(table):
            self._empty_source, table = interop.create_empty_like(table), interop.to_pandas(table)
        check_frame("frame", table, "SearchIndex")
        options = {
            name: interop.convert_argument(resolve_expressions(name, value))
            for name, value in options.items()
        }
        _check_method(method, embed, k1, b)
        _reject_top_k_aliases(options, token or "words")
        columns.check_no_collision(
            ["score", "rank", "matched"], columns.get_labels(table), _RENAME_REMEDY
        )
        self._is_natural_language = token is None and method != "cosine"
        if token is None:
            token = choose_default_token(options) if self._is_natural_language else "words"
        options |= Tokenizer(token, **options).options  # copies of the caller's word lists
        self._create_tokenizer = partial(Tokenizer, token, **options)
        source = read_text_rows(table, resolve_expressions("input", input))
        self._frame = construction.assign_columns(table, {})  # isolated from later mutation
        self._frame.attrs = deepcopy(table.attrs)
        self._texts, self._embed = source.texts, embed

        rows = len(table)
        documents = Codes(np.arange(rows, dtype=np.int32), rows)
        document, (term, self._vocabulary), n = count_terms_by_group(
            source, self._tokenizer, documents
        )
        counts = term_weights.Counts.from_codes(
            Codes(document, rows), Codes(term, len(self._vocabulary)), n
        )
        # A row with no tokens is a document too.
        corpus = counts.compute_corpus_stats()._replace(documents=np.full(counts.term.size, rows))
        self._idf = None
        if method == "cosine":
            self._idf = term_weights.compute_idf(corpus, "smooth")
        values = (
            term_weights.compute_bm25(counts, corpus, k1, b)
            if self._idf is None
            else self._compute_tf_idf(counts)
        )
        self._matrix = sparse_matmul.build_csr_from_sorted(counts.document, counts.term, values)
        self._postings = Postings.from_matrix(self._matrix)
        if embed is not None:
            self._vectors = _compute_unit_embeddings(embed, self._strip_markup().to_pylist())

    def __getstate__(self) -> dict[str, Any]:
        """Exclude the cached properties, which are rebuilt on demand."""
        return {name: value for name, value in vars(self).items() if not hasattr(type(self), name)}

    def __repr__(self) -> str:
        rows, terms = self._matrix.shape
        return f"<SearchIndex of {rows:,} rows and {terms:,} terms>"

    def search(self, query: str | Iterable[str], k: int = 10, *, operators: bool = True) -> T:
        """Find the rows that match a query best.

        Parameters
        ----------
        query : str or list
            The words to search for. A list of queries adds the column `query`.
        k : int
            The maximum number of rows to return for a query.
        operators : bool
            Apply AND, OR, NOT, +word, -word, word*, parentheses and "quoted phrases". False reads
            the query as plain text.

        Returns
        -------
        DataFrame
            The matching rows, best first, with `score`, `rank` and the `matched` terms.

        See Also
        --------
        kwic : Shows each occurrence of a word in context.

        Examples
        --------
        >>> index = tidytf.SearchIndex(pd.DataFrame({"text": ["Buses", "Trams"]}), "text")
        >>> index.search("trams")["text"].tolist()
        ['Trams']
        """
        check_integer("k", k, minimum=1)
        check_flags(operators=operators)
        query = resolve_expressions("query", query)
        is_list = not isinstance(query, str)
        if is_list:
            if not pd.api.types.is_list_like(query) or isinstance(query, Mapping | pd.DataFrame):
                raise TypeError(f"query={query!r:.60} must be a string or a list of strings.")
            columns.check_no_collision(["query"], columns.get_labels(self._frame), _RENAME_REMEDY)
        query_column = pd.Series(list(query) if is_list else [query], dtype=object, name="query")
        queries = buffers.combine_chunks(columns.to_strings(query_column, "query"))
        k = max(min(k, len(self._frame)), 1)

        stripped_queries, terms, row_filters = self._parse_queries(queries.fill_null(""), operators)
        hits = self._retrieve_top_k(terms, stripped_queries, k, row_filters)
        _warn_if_operators_exclude_all(queries, terms, row_filters, hits)
        result = construction.build_frame(
            [
                *(
                    [construction.take(construction.build_strings(queries, "query"), hits.left)]
                    if is_list
                    else []
                ),
                *construction.take_with_memory_check(
                    columns.get_all_columns(self._frame), hits.right, "These hits"
                ),
                construction.build_series(hits.values, "score"),
                construction.build_series(retrieval.compute_ranks(hits), "rank"),
                self._build_matched_column(terms, hits),
            ]
        )
        result.attrs = deepcopy(self._frame.attrs)
        source = self._empty_source
        return cast(T, result if source is None else interop.convert_like(source, result))

    def _parse_queries(
        self, raw_queries: Strings, has_operators: bool
    ) -> tuple[Strings, QueryTerms, dict[int, AllowedRows]]:
        """Return the queries without operators, the terms to score, and row filters by query."""
        parsed_queries = [*map(Query.from_string, raw_queries.to_pylist())] if has_operators else []
        if all(query.has_no_operators for query in parsed_queries):
            return (
                raw_queries,
                self._encode_queries(raw_queries, np.zeros(len(raw_queries), bool)),
                {},
            )
        stripped_queries = buffers.from_python([query.scored_text for query in parsed_queries])
        terms = self._encode_queries(
            stripped_queries, np.array([bool(query.patterns) for query in parsed_queries])
        )
        expanded_terms = self._encode_queries(
            expand_query_patterns(parsed_queries, *self._token_index), None
        )
        row_filters = evaluate_filters(
            parsed_queries, *self._token_index, self._find_rows_with_words
        )
        return stripped_queries, terms.merge_terms(expanded_terms), row_filters

    def _find_rows_with_words(self, texts: Strings) -> list[Ints]:
        """Return, for each of `texts`, the rows that have any of its terms."""
        terms = self._encode_queries(texts, np.zeros(len(texts), bool))
        bounds = np.searchsorted(terms.query, np.arange(len(texts) + 1))
        return [self._find_rows(terms.term[start:end]) for start, end in pairwise(bounds)]

    def _find_rows(self, terms: Ints) -> Ints:
        """Return the rows that have any of `terms`."""
        rows: Ints = np.unique(self._postings.by_column[terms].indices)
        return rows

    def _encode_queries(self, queries: Strings, has_patterns: Mask | None) -> QueryTerms:
        index_components = self._tokenizer, self._vocabulary, self._accent_variants
        if self._is_natural_language:
            return extract_word_terms(queries, *index_components, has_patterns)
        return extract_token_terms(queries, *index_components)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return self._create_tokenizer()

    @cached_property
    def _accent_variants(self) -> AccentVariants:
        """The accented forms that an unaccented query word also matches."""
        is_accented = has_accents(self._vocabulary)
        words = stems = self._vocabulary.filter(is_accented)
        if len(words) and self._is_natural_language and self._tokenizer.spec.needs_stopwords_option:
            # A stem depends on the accents: "résumé" keeps its ending, and "resume" does not.
            texts = self._texts.take(self._find_rows(np.flatnonzero(is_accented)))
            tokenize = create_word_tokenizer(self._tokenizer)
            vocabularies = [
                tokenize(self._tokenizer.strip_markup(batch)).strings
                for _, batch in buffers.iter_text_batches(texts)
            ]
            words = pa.concat_arrays(vocabularies).unique()
            words = words.filter(has_accents(words)).sort()
            stems = stem_words(words, self._tokenizer)
        return build_accent_variants(words, stems, self._vocabulary)

    @cached_property
    def _token_index(self) -> tuple[LocatedTokens, WordFormIndex]:
        """The located tokens and their word forms, which only query operators need."""
        normalizer = replace(self._tokenizer.normalizer, to_lower=True, normalize=True)
        located = locate_tokens(self._strip_markup(), normalizer)
        return located, WordFormIndex(located.terms, aliases=remove_accents(located.terms))

    def _strip_markup(self) -> Strings:
        return self._tokenizer.strip_markup(buffers.combine_chunks(self._texts).fill_null(""))

    def _compute_tf_idf(self, counts: term_weights.Counts) -> Floats:
        assert self._idf is not None
        return term_weights.compute_tf_idf(counts, self._idf, "count", "l2")["tf_idf"]

    def _retrieve_top_k(
        self, terms: QueryTerms, queries: Strings, k: int, row_filters: retrieval.DocumentFilters
    ) -> Scores:
        """Return the top `k` rows per query. With `embed`, fuse lexical and vector rankings."""
        query = Codes(terms.query, len(queries))
        term = Codes(terms.term, len(self._vocabulary))
        matrix: Matrix = sparse_matmul.build_csr(query, term, np.ones(len(terms.term)))
        if self._idf is not None:
            rows, codes, n = sparse_matmul.get_entries(matrix)
            counts = term_weights.Counts.from_codes(
                Codes(rows, query.size), Codes(codes, term.size), n
            )
            matrix.data = self._compute_tf_idf(counts)
        if self._embed is None or not self._vectors.size:
            return retrieval.search_sparse(matrix, self._postings, k, row_filters)
        depth = max(k, retrieval.FUSION_DEPTH)
        rankings = [retrieval.search_sparse(matrix, self._postings, depth, row_filters)]
        if (vectors := _compute_unit_embeddings(self._embed, queries.to_pylist())).size:
            rankings.append(retrieval.search_dense(vectors, self._vectors, depth, row_filters))
        return retrieval.fuse_rankings(rankings, (query.size, len(self._frame)), k)

    def _build_matched_column(self, terms: QueryTerms, hits: Scores) -> pd.Series:
        """Return the column `matched`: the query terms in each hit's row, in query order."""
        terms = terms.drop_duplicates()
        starts, ends = (np.searchsorted(terms.query, hits.left + step) for step in (0, 1))
        lengths = ends - starts

        def find_matched_terms(block: slice) -> tuple[Array, Ints]:
            term_indices = concat_ranges(starts[block], lengths[block])
            rows = hits.right[block].repeat(lengths[block])
            is_present = sparse_matmul.has_entries(self._matrix, rows, terms.term[term_indices])
            return term_indices[is_present], compute_offsets(is_present)[
                compute_offsets(lengths[block])
            ]

        term_lists: list[list[str]] = []
        match_count = 0
        for term_indices, bounds in map(
            find_matched_terms, sparse_matmul.partition_by_cost(compute_offsets(lengths))
        ):
            _MATCHED_TERMS_BUDGET.check_row_count(match_count := match_count + len(term_indices))
            words = terms.word[term_indices].tolist()
            term_lists += (words[start:end] for start, end in pairwise(bounds.tolist()))
        return construction.build_series(
            np.fromiter(term_lists, object, len(term_lists)), "matched"
        )


def search(
    frame: pd.DataFrame,
    query: str | Iterable[str],
    input: Label,
    *,
    k: int = 10,
    operators: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Find the rows whose texts match a query best.

    Parameters
    ----------
    frame : DataFrame
        One row for each document.
    query : str or list
        The words to search for. A list of queries adds the column `query`.
    input : label
        The column of texts.
    k : int
        The maximum number of rows to return for a query.
    operators : bool
        Apply AND, OR, NOT, +word, -word, word*, parentheses and "quoted phrases". False reads the
        query as plain text.
    **options
        Those of `SearchIndex`, such as `method` and `token`.

    Returns
    -------
    DataFrame
        The matching rows, best first, with `score`, `rank` and the `matched` terms.

    See Also
    --------
    SearchIndex : Keeps the index, for repeated searches.
    kwic : Shows each occurrence of a word in context.

    Examples
    --------
    >>> rules = pd.DataFrame({"text": ["Buses run daily.", "Trams run on Sundays."]})
    >>> rules.tidytf.search("buses", "text").round(2)
                   text  score  rank  matched
    0  Buses run daily.   0.33     1  [buses]
    """
    check_integer("k", k, minimum=1)
    return SearchIndex(frame, input, **options).search(query, k, operators=operators)


def _check_method(method: str, embed: Embed | None, k1: float, b: float) -> None:
    needs_embed = resolve_choice("method", method, {"bm25": False, "cosine": False, "hybrid": True})
    term_weights.check_bm25(k1, b)
    if needs_embed and embed is None:
        raise ValueError("method='hybrid' needs embed=, a function from strings to a 2-D array.")
    if embed is not None and not needs_embed:
        raise ValueError(f"embed has no effect with method={method!r}. Use method='hybrid'.")
    if embed is not None and not callable(embed):
        raise TypeError(f"embed must be a function, such as model.encode, not {embed!r:.40}.")
    if method == "cosine" and (k1, b) != (1.2, 0.75):
        raise ValueError("k1 and b have no effect with method='cosine'. Omit them.")


def _reject_top_k_aliases(options: dict[str, Any], token: Token) -> None:
    """Raise TypeError for other libraries' names for `k`, before the tokenizer rejects them."""
    names = ["top_k", "top_n", "top", "limit", "size", *(["k", "n"] if token == "words" else [])]
    if not callable(token) and (name := next((n for n in names if n in options), None)):
        raise TypeError(f"There is no option {name!r}. The number of hits is k= in search.")


def _warn_if_operators_exclude_all(
    queries: Strings, terms: QueryTerms, row_filters: dict[int, AllowedRows], hits: Scores
) -> None:
    """Warn if a query has no hits because of its operators.

    Pasted text may contain quotes or a hyphen that were not intended as operators.
    """
    empty_queries = np.setdiff1d(
        np.intersect1d(terms.query, np.array([*row_filters], int)), hits.left
    ).tolist()
    if empty_queries:
        count_suffix = (
            f" (and {len(empty_queries) - 1:,} more like it)" if len(empty_queries) > 1 else ""
        )
        warn_user(
            f"{queries[empty_queries[0]].as_py()!r}{count_suffix} finds nothing because "
            f"{row_filters[empty_queries[0]].explain_empty_result()}. To search it as plain words, "
            "use operators=False."
        )


def _compute_unit_embeddings(embed: Embed, texts: list[str]) -> Floats:
    """Return L2-normalized embeddings. A blank text gets a zero vector, which matches nothing."""
    rows = [row for row, text in enumerate(texts) if text.strip()]
    if not rows:
        return np.zeros((len(texts), 0))
    embeddings = np.asarray(embed([texts[row] for row in rows]), np.float64)
    if embeddings.ndim != 2 or len(embeddings) != len(rows) or not np.isfinite(embeddings).all():
        raise ValueError(
            f"embed must return one row of finite numbers for each of the {len(rows)} strings, "
            f"and it returned an array of shape {embeddings.shape}."
        )
    vectors = np.zeros((len(texts), embeddings.shape[1]))
    vectors[rows] = embeddings / np.maximum(
        np.linalg.norm(embeddings, axis=1, keepdims=True), 1e-300
    )
    return vectors
