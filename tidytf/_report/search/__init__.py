"""The data and the script of a searchable report."""

from tidytf._report.search.payload import build_search, check_search_limits
