"""Inference: one method per file."""
