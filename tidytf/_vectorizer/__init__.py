"""The scikit-learn transformer. Importing this package imports scikit-learn."""

from tidytf._vectorizer.estimator import Vectorizer
