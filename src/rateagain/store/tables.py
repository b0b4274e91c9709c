"""Every table. `migrations/` builds the same."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

metadata = MetaData()

Id = Text().with_variant(Text(collation="C"), "postgresql")
"""Sorts by code point on both databases, whatever the server's locale."""
_Position = BigInteger().with_variant(Integer(), "sqlite")  # Only INTEGER is SQLite's row id.

head = Table(
    "head",
    metadata,
    Column("log", BigInteger, nullable=False),
    Column("catalog", BigInteger, nullable=False),
    Column("model", BigInteger, nullable=False),
    Column("erasures", BigInteger, nullable=False),
    Column("keys", BigInteger, nullable=False),
    Column("low", Double, nullable=False),
    Column("high", Double, nullable=False),
    Column("step", Double),
)
"""One row. Writers queue for its lock, and readers poll it to learn what changed."""

log = Table(
    "log",
    metadata,
    Column("position", _Position, primary_key=True, autoincrement=False),
    Column("user", Id, nullable=False),
    Column("item", Id, nullable=False),
    Column("event", Text, nullable=False),
    Column("rating", Double),
    Column("trial", Integer, nullable=False),
    Column("time", Double),
    Column("at_random", Boolean),
    Column("origin", Id),
    Column("id", Id),
    Column("is_current", Boolean, nullable=False),
    Index("log_by_pair", "user", "item", "is_current"),
    Index(
        "log_by_id",
        "user",
        "id",
        unique=True,
        sqlite_where=text("id IS NOT NULL"),
        postgresql_where=text("id IS NOT NULL"),
    ),
)
"""An answer is never changed. Only its bookkeeping is: `is_current` and, rarely, `trial`."""

concepts = Table(
    "concepts",
    metadata,
    Column("id", Id, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("property", Text),
    Column("picture", Text),
    Column("link", Text),
    Column("description", Text),
)

links = Table(
    "links",
    metadata,
    Column("item", Id, nullable=False),
    Column("property", Text, nullable=False),
    Column("topic", Id, nullable=False),
    Index("links_by_item", "item"),
)

withdrawn = Table("withdrawn", metadata, Column("id", Id, primary_key=True))

erased = Table(
    "erased",
    metadata,
    Column("digest", Id, primary_key=True),
    Column("until", Double, nullable=False),
)
"""A salted hash of each erased id, and the time up to which their answers were erased."""

rated_topics = Table("rated_topics", metadata, Column("id", Id, primary_key=True))
"""Ids that a ratings file called topics, with or without a catalogue."""

settings = Table(
    "settings",
    metadata,
    Column("name", Id, primary_key=True),
    Column("value", Text, nullable=False),
)

keys = Table(
    "keys",
    metadata,
    Column("digest", Id, primary_key=True),
    Column("created", Double, nullable=False),
)

model_parts = Table(
    "model_parts",
    metadata,
    Column("part", Integer, primary_key=True, autoincrement=False),
    Column("content", LargeBinary, nullable=False),
)

refits = Table(
    "refits",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=True),
    Column("state", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("requested", Double, nullable=False),
    Column("started", Double),
    Column("finished", Double),
    Column("report", Text),
)

studies = Table(
    "studies",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("name", Id, nullable=False),
    Column("design", Text, nullable=False),
    Column("invited", Integer, nullable=False),
    Column("created", Double, nullable=False),
    Column("closed", Double),
    Index("studies_by_name", "name", unique=True),
)

participants = Table(
    "participants",
    metadata,
    Column("user", Id, primary_key=True),
    Column("study", Integer, nullable=False),
    Column("number", Integer, nullable=False),
    Column("token", Id, nullable=False),
    Index("participants_by_study", "study", "number", unique=True),
    Index("participants_by_token", "token", unique=True),
)
