"""TCP: a world served to MUD clients."""
