"""Requests become calls, and results responses."""
