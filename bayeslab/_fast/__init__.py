"""What makes the engine quick, kept away from the formulas."""
