"""Error hints that map names from R, and misplaced names, to the tidytf or pandas call."""

from collections.abc import Collection, Sequence
from types import FunctionType

from tidytf._utils.validation import suggest_name

_FUNCTION_HINTS = {
    "top_n": "slice_max('n', 10, by='book'). Name the column that R takes by default: the last",
    "slice_min": "sort_values('n').groupby('book').head(10), which are pandas methods",
    "slice slice_head": "head(10), which is a pandas method, also after groupby",
    "slice_sample sample_n": "sample(10), which is a pandas method",
    "filter": "query('n > 5'), which is a pandas method. For filter(n() > 5), add_count first",
    "mutate transmute": "assign(share=lambda d: d['n'] / d['n'].sum()), which is a pandas method",
    "arrange": "sort_values('n', ascending=False), which is a pandas method",
    "select pull": "frame[['book', 'word']] or frame['word']",
    "distinct": "drop_duplicates(['book', 'word']), which is a pandas method",
    "group_by": "frame.groupby('book').tidytf.verb(...), or the verb's by=",
    "ungroup": "nothing: every verb returns an ungrouped frame",
    "summarise summarize": "groupby('book', as_index=False).agg(total=('n', 'sum'))",
    "tally": "count('book', wt='n')",
    "inner_join left_join right_join full_join": "merge(other, on='word', how='inner') or 'left'",
    "separate": "unnest_ngrams(['word1', 'word2'], 'text', n=2), or a column's .str.split",
    "separate_rows unnest": "assign(genre=frame['genre'].str.split(', ')).explode('genre')",
    "pivot_longer gather": "melt(id_vars='word'), which is a pandas method",
    "bind_rows": "pd.concat([frame, other])",
    "unite": "assign(bigram=lambda d: d['word1'] + ' ' + d['word2'])",
    "pivot_wider spread": "pivot_table(index='word', columns='book', values='n', fill_value=0)",
    "fct_reorder reorder": "p9.aes('reorder(word, n)', 'n') in plotnine, or tidytf.reorder_within",
    "tidy": "tidytf.tidy_matrix(dtm) for a cast, or the .beta and .gamma of fit_topics",
    "cast_dfm dfm DocumentTermMatrix": "count('document', 'word'), which the verbs take as it is, "
    "or cast_dtm('document', 'word') for a sparse matrix",
    "corpus docvars": "a DataFrame with one row for each text, or tidytf.read_texts(directory)",
    "corpus_subset tokens_subset dfm_subset": "query('year > 1990'), which is a pandas method",
    "corpus_reshape": "unnest_sentences('sentence', 'text') or unnest_paragraphs",
    "corpus_segment": "unnest_sections('section', 'text', pattern)",
    "tokens": "unnest_tokens('word', 'text')",
    "tokens_ngrams": "unnest_ngrams('bigram', 'text', n=2)",
    "tokens_skipgrams": "unnest_skip_ngrams('ngram', 'text', n=2, k=1)",
    "tokens_remove dfm_remove": "remove_stopwords('word', words)",
    "tokens_select tokens_keep dfm_select dfm_keep": "semi_join(words, on='word')",
    "tokens_compound": "unnest_tokens('word', 'text', keep=['new york'])",
    "tokens_wordstem dfm_wordstem char_wordstem wordStem": "bind_stems('word')",
    "tokens_lookup dfm_lookup dictionary": "count_matches('label', 'text', {'tax': ['tax*']})",
    "dfm_trim removeSparseTerms": "trim_terms('word', 'document', min_count=5, min_documents=2)",
    "dfm_group": "count('party', 'word', wt='n')",
    "dfm_tfidf dfm_weight": "bind_tf_idf('word', 'document', 'n')",
    "topfeatures textstat_frequency": "count('word', sort=True)",
    "fcm": "count_cooccurrences('word', 'document', window=5), or pairwise_count('word', "
    "'document') for whole documents",
    "textstat_collocations": "find_collocations('phrase', 'text', min_count=5)",
    "textstat_keyness": "keyness('word', 'party', 'document')",
    "textstat_simil": "pairwise_similarity('document', 'word', 'n')",
    "textstat_dist": "pairwise_dist('document', 'word', 'n')",
    "textstat_lexdiv textstat_readability ntoken nsentence": "bind_text_stats('text')",
    "textmodel_lsa": "widely_svd('document', 'word', 'n')",
    "textplot_keyness": "plot_top_terms('word', 'party', 'z') on the result of keyness",
    "textplot_network": "count_cooccurrences('word', 'document').tidytf.plot_network()",
    "readtext": "tidytf.read_texts(directory)",
    "searchK FindTopicsNumber": "tidytf.evaluate_topics(dtm, [5, 10, 20])",
    "LDA stm textmodel_lda": "tidytf.fit_topics(dtm, k, method='lda')",
    "sentiments": "tidytf.get_sentiments('bing')",
}
_KEYWORD_HINTS = {
    ("anti_join", "by"): "Name the columns with on=, as in on='word' or on={'word1': 'word'}.",
    ("semi_join", "by"): "Name the columns with on=, as in on='word' or on={'word1': 'word'}.",
    ("slice_max", "prop"): "Pass a row count, as in slice_max('n', len(frame) // 10).",
}
_NON_VERB_CALLS = {
    "fit_topics": "fit_topics(frame.tidytf.cast_dtm('document', 'word'), k)",
    "evaluate_topics": "evaluate_topics(frame.tidytf.cast_dtm('document', 'word'), [5, 10, 20])",
    "SearchIndex": "SearchIndex(frame, 'text')",
    "reorder_within": "reorder_within(pd.col('word'), pd.col('n'), pd.col('book')) in assign",
}
# Each parameter of `trim_terms`, and its names in tidytf, quanteda and scikit-learn.
_TRIM_PARAMETERS = {
    "min_count": "min_count min_termfreq",
    "min_documents": "min_documents min_docfreq min_df",
    "max_share": "max_share max_docfreq max_df",
    "max_terms": "max_terms max_features",
}


def make_attribute_error(name: str, valid_names: Collection[str]) -> AttributeError:
    """Return the `AttributeError` for `name`, with its equivalent or the closest valid name."""
    hint = next((hint for names, hint in _FUNCTION_HINTS.items() if name in names.split()), None)
    return AttributeError(
        f"tidytf has no {name!r}." + (f" Use {hint}." if hint else suggest_name(name, valid_names))
    )


def make_non_verb_error(name: str) -> AttributeError:
    """Return the `AttributeError` for a public `name` that is not a method of the accessor."""
    call = _NON_VERB_CALLS.get(name, f"{name}(...)")
    return AttributeError(f"{name} is not a method of frame.tidytf. Call tidytf.{call}.")


def get_keyword_hint(
    verb: str, name: str, value: object, args: Sequence[object], valid_names: Collection[str]
) -> str:
    """Return a hint for the invalid keyword in `verb(*args, name=value)`, or "" if it has none."""
    if hint := _KEYWORD_HINTS.get((verb, name)):
        return f" {hint}"
    for parameter, aliases in _TRIM_PARAMETERS.items():
        if name in aliases.split():
            return (
                f" To filter terms by frequency, call trim_terms('word', 'document', "
                f"{parameter}=...) on the table of tokens or counts."
            )
    if verb in ("count", "add_count") and name in ("by", "group", "groups", "group_by"):
        keys = [*(value if isinstance(value, list) else [value]), *args]
        return f" Pass the groups as the first columns: {verb}({', '.join(map(repr, keys))})."
    if verb in ("count", "add_count") and not suggest_name(name, valid_names):
        return f" Create the column first: .assign({name}=...).tidytf.{verb}({name!r})."
    return suggest_name(name, valid_names)


def reject_uncalled_loader(argument: object) -> None:
    """Raise `TypeError` if `argument` is a dataset loader, such as `stop_words` (a table in R)."""
    if isinstance(argument, FunctionType) and str(argument.__module__).startswith(
        "tidytf._datasets."
    ):
        name = argument.__name__
        raise TypeError(f"{name} is a function. Add the parentheses: tidytf.{name}().")
