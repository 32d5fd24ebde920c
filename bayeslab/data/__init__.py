"""Data: generators, splits and reading tables."""
