"""Sampling on this machine's cores."""
