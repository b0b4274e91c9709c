"""Alembic's scripts. The name of a revision's file starts with its number."""
