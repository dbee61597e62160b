"""The workbench: the report served from a run folder, with every text to read and search, and a model to shape."""
