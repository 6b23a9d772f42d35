"""The checks that need only a program's tree."""
