"""Looks for mistakes in code that compiles. A new rule goes in `rules`, and is listed in `catalogue`."""
