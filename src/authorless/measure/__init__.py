"""Pure functions from trained states to tables."""
