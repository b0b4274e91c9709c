"""Which version of the schema a database has, and bringing it up to date."""

import threading
from pathlib import Path

from sqlalchemy import Connection, MetaData, inspect, text

from rateagain.errors import InputError

_MIGRATIONS = Path(__file__).with_name("migrations")
VERSION_TABLE = "alembic_version"
VERSIONS = sorted(path.name[:4] for path in _MIGRATIONS.glob("versions/[0-9]*.py"))
"""Read from the files' names, since importing Alembic would slow every start."""

_ALWAYS_THERE = {VERSION_TABLE, "head", "log", "model_parts"}
_alembic = threading.Lock()  # It keeps its context in a global.


def version_of(connection: Connection, name: str) -> str | None:
    """One of `VERSIONS`, or None for a database with no tables. Any other is refused."""
    tables = set(inspect(connection).get_table_names())
    if not tables:
        return None
    found = None
    if tables >= _ALWAYS_THERE:
        found = connection.scalar(text(f"SELECT max(version_num) FROM {VERSION_TABLE}"))
    if found is None:
        raise InputError(
            f"{name} is the database of another program: it has the table {min(tables)!r}. "
            "It was left untouched. Give rateagain a database of its own."
        )
    if found not in VERSIONS:
        raise InputError(
            f"{name} was written by a newer version of rateagain: its schema is {found}, and this "
            f"version knows up to {VERSIONS[-1]}. It was left untouched. Upgrade rateagain."
        )
    return str(found)


def upgrade(connection: Connection, version: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    with _alembic:
        command.upgrade(config, version)


def reflected(connection: Connection) -> MetaData:
    """Every table, whichever module defines it."""
    found = MetaData()
    found.reflect(connection)
    return found
