"""The classes that a `Cast` or `Topics` pickled by 1.0.0 refers to by this path."""

from tidytf._verbs._common.labeled_matrix import Cast, TermsByDocuments

__all__ = ["Cast", "TermsByDocuments"]
