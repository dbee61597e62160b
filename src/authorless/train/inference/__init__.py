"""New text under fixed topics: its shares, and its held-out likelihood."""
