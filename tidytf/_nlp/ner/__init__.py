"""Named-entity recognition (NER) and coreference resolution."""

from tidytf._nlp.ner.capitalization import CaseFeatureExtractor, CaseFeatures
from tidytf._nlp.ner.model_adapter import Model, find_names_with_model
from tidytf._nlp.ner.rule_based import find_names_by_rules
