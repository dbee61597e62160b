"""What every stage runs on: threads and clusters, progress, compilation, scratch files, errors and the terminal."""
