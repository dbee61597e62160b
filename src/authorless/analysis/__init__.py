"""Effects: how topics differ between groups of documents and change over time, with honest intervals."""
