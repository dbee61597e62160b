"""The command line: it parses, calls a function of `commands`, and prints."""
