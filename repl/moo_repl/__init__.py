"""The terminal shell and the command line."""
