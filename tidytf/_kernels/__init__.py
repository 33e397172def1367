"""Numeric kernels on integer codes, independent of data frames and strings."""
