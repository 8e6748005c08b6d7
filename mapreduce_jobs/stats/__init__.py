"""Exact statistics of groups of rows, and the shape of a summary table."""
