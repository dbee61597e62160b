"""One run: its job, checkpoints and tables, the guided treatment, and new documents."""
