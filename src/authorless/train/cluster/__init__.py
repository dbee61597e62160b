"""Sampling one model on a Dask cluster."""
