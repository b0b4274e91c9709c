"""The commands that fill and empty a database."""

COMMANDS = ()
