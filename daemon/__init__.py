"""The daemon: the command line, the loop, chat commands, wording and the store."""
