"""The verbs, on pandas. Each checks its arguments, calls a kernel and builds the frame."""

from tidytf._verbs import (
    bm25,
    casts,
    copying,
    count,
    joins,
    keyness,
    kwic,
    log_odds,
    matches,
    pairwise,
    search,
    sections,
    sentiments,
    shorthands,
    slice_max,
    stopwords,
    svd,
    tf_idf,
    trends,
    unnest,
)
