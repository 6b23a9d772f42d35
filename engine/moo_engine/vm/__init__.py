"""Compiles MOO to Python and runs it. docs/architecture.md follows a verb through these modules."""
