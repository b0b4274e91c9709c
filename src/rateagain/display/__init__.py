"""Showing work and results to people, with the standard library alone."""
