"""Studies: treatments × seeds × measures. Each kind is a module with a `Design`, and one runner serves them all."""
