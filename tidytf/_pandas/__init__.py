"""The pandas adapter: the only layer that handles pandas dtypes and indexes."""
