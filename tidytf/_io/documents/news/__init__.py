"""Division of downloads from news databases into articles."""

from tidytf._io.documents.news.articles import split_articles
from tidytf._io.documents.news.layouts import TITLE_MARK, insert_html_marks, remove_marks
