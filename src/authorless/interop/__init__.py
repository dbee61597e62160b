"""Working with other tools: their files and models, in both directions."""
