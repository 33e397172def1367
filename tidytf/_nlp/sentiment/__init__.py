"""Context rules for sentiment analysis: negation, function words and emoticons."""

from tidytf._nlp.sentiment.emoticons import find_symbols
from tidytf._nlp.sentiment.function_words import FunctionWordDetector
from tidytf._nlp.sentiment.negation import NegationDetector
