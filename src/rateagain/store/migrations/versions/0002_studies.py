"""Studies and their participants."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "studies",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("name", _ID, nullable=False),
        sa.Column("design", sa.Text, nullable=False),
        sa.Column("invited", sa.Integer, nullable=False),
        sa.Column("created", sa.Double, nullable=False),
        sa.Column("closed", sa.Double),
    )
    op.create_index("studies_by_name", "studies", ["name"], unique=True)
    op.create_table(
        "participants",
        sa.Column("user", _ID, primary_key=True),
        sa.Column("study", sa.Integer, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("token", _ID, nullable=False),
    )
    op.create_index("participants_by_study", "participants", ["study", "number"], unique=True)
    op.create_index("participants_by_token", "participants", ["token"], unique=True)
