"""Readers that load files into DataFrames."""
