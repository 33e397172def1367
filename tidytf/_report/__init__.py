"""The report: one page in which every bar opens to its quotes."""
