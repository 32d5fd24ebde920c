"""Measurements of a fit that the pictures need: densities, slices and errors."""
