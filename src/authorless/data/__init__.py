"""The table of tokens that every stage works on."""
