"""The command that shows the portal with no files."""

COMMANDS = ()
