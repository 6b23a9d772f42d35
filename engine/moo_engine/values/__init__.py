"""MOO's values, their equality and their literals."""
