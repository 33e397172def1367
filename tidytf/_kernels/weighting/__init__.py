"""Term weighting formulas, significance tests and lexical diversity."""

from tidytf._kernels.weighting import fdr, term_weights
from tidytf._kernels.weighting.collocations import count_ngrams, score_collocations
from tidytf._kernels.weighting.keyness import (
    GroupSums,
    KeynessResult,
    TermSums,
    argsort_within_groups,
    compute_keyness,
    compute_keyness_sums,
)
from tidytf._kernels.weighting.lexical_diversity import compute_lexical_diversity
from tidytf._kernels.weighting.term_bounds import TermBounds
from tidytf._kernels.weighting.term_weights import Counts, normalize_weights, rescale_weights
