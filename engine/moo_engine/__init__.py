"""The MOO engine behind moolab."""
