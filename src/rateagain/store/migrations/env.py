"""Alembic runs this, inside the transaction that `schema.upgrade` was given."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
