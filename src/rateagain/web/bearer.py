"""The key that a request shows."""

from starlette.types import Scope


def bearer_key(scope: Scope) -> str | None:
    """Another scheme is a proxy's business."""
    for name, value in scope["headers"]:
        if name == b"authorization":
            scheme, _, key = value.decode(errors="replace").partition(" ")
            return str(key.strip()) if scheme.lower() == "bearer" else None
    return None
