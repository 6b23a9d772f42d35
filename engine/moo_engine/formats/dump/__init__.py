"""The text dump that the C servers keep a world in."""
