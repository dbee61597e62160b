"""What `check` finds in a corpus before training, and its advice."""
