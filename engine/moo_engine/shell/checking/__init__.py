"""`%check` and `moolab check`: the checks that need a world, and finding the code in files."""
