"""The import path that pickles from 1.0.0 record. No other code uses it."""
