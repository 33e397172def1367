"""R's tidytext for pandas. Importing this adds the accessor `DataFrame.tidytf`."""

import typing as _typing
from importlib.util import find_spec as _find_spec

# First, because it configures the process for the imports that follow.
from tidytf._utils import cli_startup as _cli_startup

# isort: split
from tidytf import _verbs
from tidytf._datasets.corpora import austen_books, inaugural_addresses
from tidytf._datasets.sentiments import get_sentiments
from tidytf._datasets.word_lists import get_stopwords, nma_words, parts_of_speech, stop_words
from tidytf._dispatch import register_verb as _verb
from tidytf._io.documents import read_texts
from tidytf._io.tables import read_table
from tidytf._plotting import network as _network
from tidytf._plotting import top_terms as _top_terms
from tidytf._plotting import trends as _trends
from tidytf._plotting.reorder import (
    reorder_func,
    reorder_within,
    scale_x_reordered,
    scale_y_reordered,
)
from tidytf._report import api as _report_api
from tidytf._report.api import Report
from tidytf._utils import optional_dependencies as _optional_dependencies
from tidytf._utils import r_hints as _r_hints
from tidytf._utils.memory import TooLargeError
from tidytf._verbs._common.labeled_matrix import Cast
from tidytf._verbs.casts import tidy_matrix
from tidytf._verbs.search import SearchIndex
from tidytf._verbs.topic_tidiers import augment_topics, tidy_topics
from tidytf._verbs.topics import Topics, evaluate_topics, fit_topics
from tidytf._version import __version__ as __version__

add_count = _verb(_verbs.count.add_count, groups="columns")
anti_join = _verb(_verbs.joins.anti_join)
bind_bm25 = _verb(_verbs.bm25.bind_bm25)
bind_copies = _verb(_verbs.text_reuse.bind_copies)
bind_log_odds = _verb(_verbs.log_odds.bind_log_odds)
bind_matches = _verb(_verbs.count_matches.bind_matches)
bind_sentiment = _verb(_verbs.sentiments.bind_sentiment)
bind_stems = _verb(_verbs.stems.bind_stems)
bind_text_stats = _verb(_verbs.text_stats.bind_text_stats)
bind_tf_idf = _verb(_verbs.tf_idf.bind_tf_idf)
cast_dtm = _verb(_verbs.casts.cast_dtm)
cast_sparse = _verb(_verbs.casts.cast_sparse)
cast_tdm = _verb(_verbs.casts.cast_tdm)
compare_means = _verb(_verbs.estimates.compare_means)
count = _verb(_verbs.count.count, groups="columns")
count_cooccurrences = _verb(_verbs.cooccurrences.count_cooccurrences)
count_matches = _verb(_verbs.count_matches.count_matches)
count_tokens = _verb(_verbs.count.count_tokens)
diff_texts = _verb(_verbs.diff.diff_texts)
estimate_mean = _verb(_verbs.estimates.estimate_mean)
find_collocations = _verb(_verbs.collocations.find_collocations)
keyness = _verb(_verbs.keyness.keyness)
kwic = _verb(_verbs.kwic.kwic)
pairwise_cor = _verb(_verbs.pairwise.pairwise_cor, groups="by")
pairwise_count = _verb(_verbs.pairwise.pairwise_count, groups="by")
pairwise_delta = _verb(_verbs.pairwise.pairwise_delta, groups="by")
pairwise_dist = _verb(_verbs.pairwise.pairwise_dist, groups="by")
pairwise_pmi = _verb(_verbs.pairwise.pairwise_pmi, groups="by")
pairwise_similarity = _verb(_verbs.pairwise.pairwise_similarity, groups="by")
plot_network = _verb(_network.plot_network)
plot_top_terms = _verb(_top_terms.plot_top_terms)
plot_trends = _verb(_trends.plot_trends)
remove_repeats = _verb(_verbs.boilerplate.remove_repeats)
remove_stopwords = _verb(_verbs.stopwords.remove_stopwords)
report = _verb(_report_api.report)
search = _verb(_verbs.search.search)
semi_join = _verb(_verbs.joins.semi_join)
shared_passages = _verb(_verbs.text_reuse.shared_passages)
slice_max = _verb(_verbs.slice_max.slice_max)
term_trends = _verb(_verbs.trends.term_trends)
trim_terms = _verb(_verbs.trim.trim_terms)
unnest_character_shingles = _verb(
    _verbs.unnest_wrappers.unnest_character_shingles, groups="collapse"
)
unnest_characters = _verb(_verbs.unnest_wrappers.unnest_characters, groups="collapse")
unnest_lines = _verb(_verbs.unnest_wrappers.unnest_lines, groups="collapse")
unnest_names = _verb(_verbs.entities.unnest_names)
unnest_ngrams = _verb(_verbs.unnest_wrappers.unnest_ngrams, groups="collapse")
unnest_paragraphs = _verb(_verbs.unnest_wrappers.unnest_paragraphs, groups="collapse")
unnest_ptb = _verb(_verbs.unnest_wrappers.unnest_ptb, groups="collapse")
unnest_regex = _verb(_verbs.unnest_wrappers.unnest_regex, groups="collapse")
unnest_sections = _verb(_verbs.sections.unnest_sections)
unnest_sentences = _verb(_verbs.unnest_wrappers.unnest_sentences, groups="collapse")
unnest_sentiments = _verb(_verbs.sentiments.unnest_sentiments)
unnest_skip_ngrams = _verb(_verbs.unnest_wrappers.unnest_skip_ngrams, groups="collapse")
unnest_tokens = _verb(_verbs.unnest.unnest_tokens, groups="collapse")
unnest_tweets = _verb(_verbs.unnest_wrappers.unnest_tweets, groups="collapse")
widely_svd = _verb(_verbs.svd.widely_svd)

__all__ = [
    "Cast",
    "Report",
    "SearchIndex",
    "TooLargeError",
    "Topics",
    "add_count",
    "anti_join",
    "augment_topics",
    "austen_books",
    "bind_bm25",
    "bind_copies",
    "bind_log_odds",
    "bind_matches",
    "bind_sentiment",
    "bind_stems",
    "bind_text_stats",
    "bind_tf_idf",
    "cast_dtm",
    "cast_sparse",
    "cast_tdm",
    "compare_means",
    "count",
    "count_cooccurrences",
    "count_matches",
    "count_tokens",
    "diff_texts",
    "estimate_mean",
    "evaluate_topics",
    "find_collocations",
    "fit_topics",
    "get_sentiments",
    "get_stopwords",
    "inaugural_addresses",
    "keyness",
    "kwic",
    "nma_words",
    "pairwise_cor",
    "pairwise_count",
    "pairwise_delta",
    "pairwise_dist",
    "pairwise_pmi",
    "pairwise_similarity",
    "parts_of_speech",
    "plot_network",
    "plot_top_terms",
    "plot_trends",
    "read_table",
    "read_texts",
    "remove_repeats",
    "remove_stopwords",
    "reorder_func",
    "reorder_within",
    "report",
    "scale_x_reordered",
    "scale_y_reordered",
    "search",
    "semi_join",
    "shared_passages",
    "slice_max",
    "stop_words",
    "term_trends",
    "tidy_matrix",
    "tidy_topics",
    "trim_terms",
    "unnest_character_shingles",
    "unnest_characters",
    "unnest_lines",
    "unnest_names",
    "unnest_ngrams",
    "unnest_paragraphs",
    "unnest_ptb",
    "unnest_regex",
    "unnest_sections",
    "unnest_sentences",
    "unnest_sentiments",
    "unnest_skip_ngrams",
    "unnest_tokens",
    "unnest_tweets",
    "widely_svd",
]
if _find_spec("sklearn"):  # `from tidytf import *` must work without it
    __all__ += ["Vectorizer"]

if _typing.TYPE_CHECKING:
    from tidytf._vectorizer import Vectorizer
else:

    def __getattr__(name: str) -> object:
        if name != "Vectorizer":
            raise _r_hints.make_attribute_error(name, __all__)
        _optional_dependencies.import_optional("sklearn", extra="sklearn")
        from tidytf._vectorizer import Vectorizer

        return Vectorizer
