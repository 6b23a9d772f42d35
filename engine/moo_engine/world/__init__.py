"""A running world: scheduler, clock, connections, command parser and server hooks. It does no I/O."""
