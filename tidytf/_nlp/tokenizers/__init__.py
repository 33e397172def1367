"""The tokenizer registry, and one module per tokenizer family."""

from tidytf._nlp.tokenizers.tokenizer import Token, Tokenizer, get_option_names
from tidytf._nlp.tokenizers.words import tokenize_words
