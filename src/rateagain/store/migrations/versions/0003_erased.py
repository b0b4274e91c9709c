"""Hashes of erased users."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "erased",
        sa.Column("digest", _ID, primary_key=True),
        sa.Column("until", sa.Double, nullable=False),
    )
