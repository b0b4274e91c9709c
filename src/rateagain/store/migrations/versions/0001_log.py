"""The log, the catalogue and the saved model."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    _create_head()
    _create_log()
    _create_catalog()
    _create_service_tables()


def _create_head() -> None:
    counters = "log", "catalog", "model", "erasures", "keys"
    head = op.create_table(
        "head",
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in counters),
        *(sa.Column(name, sa.Double, nullable=name == "step") for name in ("low", "high", "step")),
    )
    op.bulk_insert(head, [dict.fromkeys(counters, 0) | {"low": 1, "high": 5, "step": 1}])


def _create_log() -> None:
    position = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "log",
        sa.Column("position", position, primary_key=True, autoincrement=False),
        *(sa.Column(name, _ID, nullable=False) for name in ("user", "item")),
        sa.Column("event", sa.Text, nullable=False),
        sa.Column("rating", sa.Double),
        sa.Column("trial", sa.Integer, nullable=False),
        sa.Column("time", sa.Double),
        sa.Column("at_random", sa.Boolean),
        *(sa.Column(name, _ID) for name in ("origin", "id")),
        sa.Column("is_current", sa.Boolean, nullable=False),
    )
    op.create_index("log_by_pair", "log", ["user", "item", "is_current"])
    has_id = sa.text("id IS NOT NULL")
    op.create_index(
        "log_by_id",
        "log",
        ["user", "id"],
        unique=True,
        sqlite_where=has_id,
        postgresql_where=has_id,
    )


def _create_catalog() -> None:
    op.create_table(
        "concepts",
        sa.Column("id", _ID, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("kind", "label")),
        *(sa.Column(name, sa.Text) for name in ("property", "picture", "link", "description")),
    )
    op.create_table(
        "links",
        sa.Column("item", _ID, nullable=False),
        sa.Column("property", sa.Text, nullable=False),
        sa.Column("topic", _ID, nullable=False),
    )
    op.create_index("links_by_item", "links", ["item"])
    for name in "withdrawn", "rated_topics":
        op.create_table(name, sa.Column("id", _ID, primary_key=True))


def _create_service_tables() -> None:
    for table, key, column, kind in (
        ("settings", "name", "value", sa.Text()),
        ("keys", "digest", "created", sa.Double()),
    ):
        op.create_table(
            table, sa.Column(key, _ID, primary_key=True), sa.Column(column, kind, nullable=False)
        )
    op.create_table(
        "model_parts",
        sa.Column("part", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "refits",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("state", "reason")),
        sa.Column("requested", sa.Double, nullable=False),
        *(sa.Column(name, sa.Double) for name in ("started", "finished")),
        sa.Column("report", sa.Text),
    )
