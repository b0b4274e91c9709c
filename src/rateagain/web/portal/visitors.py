"""Who is visiting. All of it lives in a signed cookie, so looking round stores nothing."""

import secrets
import time
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from typing import Any, Self

from fastapi import Request, Response
from itsdangerous import BadData, Signer, URLSafeSerializer

from rateagain.store.answers import VISITOR_PREFIX

_DAY = 86_400
_KEPT_FOR = 400 * _DAY  # The most that browsers allow.


@dataclass(frozen=True)
class Visitor:
    id: str = field(default_factory=lambda: VISITOR_PREFIX + secrets.token_hex(16))
    kept_on: int | None = None
    """The day of the latest answer. Until there is one, the cookie ends with the session."""
    wants_second_looks: bool = True
    wants_keys: bool = True
    skipped_at: float = 0
    """When a second look was last skipped."""
    skipped: tuple[str, ...] = ()
    """Fingerprints of the works whose second look was skipped."""

    def kept(self) -> Self:
        return replace(self, kept_on=int(time.time() // _DAY))


class Seal:
    """Signs values for one purpose, so that none passes for another's."""

    def __init__(self, secret: str, purpose: str) -> None:
        self._serializer = URLSafeSerializer(
            secret, salt=purpose, signer_kwargs={"digest_method": sha256}
        )

    def close(self, value: Any) -> str:
        return self._serializer.dumps(value)

    def open(self, sealed: str) -> Any:
        """The value, or None unless it was sealed here."""
        try:
            return self._serializer.loads(sealed)
        except BadData:
            return None


class VisitorCookie:
    def __init__(self, secret: str) -> None:
        self._seal = Seal(secret, "visitor")
        self._signer = Signer(secret, salt="csrf", digest_method=sha256)
        # Cookies are blind to ports, so two portals on one host need two names.
        self.name = f"visitor_{self._signer.get_signature('name').hex()[:8]}"

    def read(self, request: Request) -> Visitor | None:
        fields = self._seal.open(request.cookies.get(self.name, ""))
        return None if fields is None else Visitor(**fields | {"skipped": tuple(fields["skipped"])})

    def write(self, request: Request, response: Response, visitor: Visitor) -> None:
        response.set_cookie(
            self.name,
            self._seal.close(asdict(visitor)),
            max_age=None if visitor.kept_on is None else _KEPT_FOR,
            httponly=True,
            samesite="lax",
            secure=request.scope["scheme"] == "https",
        )

    def csrf_token(self, visitor: Visitor) -> str:
        return self._signer.get_signature(visitor.id).decode()
