"""The service's model. It lives in the database, so that servers share it and a backup has it."""

import json
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select

from rateagain.store.database import Store, bump, head_of
from rateagain.store.tables import model_parts

_PART_BYTES = 4 << 20
"""Both databases limit the size of one value, and drivers copy it whole."""


class SavedModel(NamedTuple):
    version: int
    """The head's `model`."""
    about: dict[str, Any]
    content: bytes
    """A model file."""


def saved_model(store: Store) -> SavedModel | None:
    with store.reading() as connection:
        version = head_of(connection).model
        query = select(model_parts.c.content).order_by(model_parts.c.part)
        parts = connection.scalars(query).all()
    return SavedModel(version, json.loads(parts[0]), b"".join(parts[1:])) if parts else None


def save_model(connection: Connection, about: dict[str, Any], content: bytes) -> int:
    """Replace the saved model, and give the new version."""
    version = drop_model(connection)
    connection.execute(insert(model_parts), {"part": 0, "content": json.dumps(about).encode()})
    for part, first in enumerate(range(0, len(content), _PART_BYTES), 1):
        some = content[first : first + _PART_BYTES]
        connection.execute(insert(model_parts), {"part": part, "content": some})
    return version


def drop_model(connection: Connection) -> int:
    connection.execute(delete(model_parts))
    return bump(connection, "model")
