"""Tokenization and matching on Arrow strings, independent of data frames."""
