"""The shell in a COOL world: what it does otherwise than for MOO."""
