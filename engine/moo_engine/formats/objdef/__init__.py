"""Source trees, in mooR's object definition format."""
