"""MOO source: its grammar, nodes, parser and unparser."""
