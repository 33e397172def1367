"""Utilities that every layer uses: validation, memory limits, threads and types."""
