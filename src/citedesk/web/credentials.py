"""This module holds what a request proves itself with: the token, its cookie, and the value in a form."""

import hashlib
import hmac
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from starlette.requests import Request

TOKEN_VARIABLE = "CITEDESK_WEB_TOKEN"
SESSION_COOKIE = "citedesk_session"
_FORM_SECRET_FILE = ".form-secret"
_SECRET_BYTES = 32
OPEN_PAGES = ("/login", "/logout", "/preferences")


class Keys:
    """These are the token, and the cookie that stands for it."""

    def __init__(self, token: str | None) -> None:
        self.token = token
        self.session = _signed((token or "").encode(), "session")

    def admits(self, request: Request) -> bool:
        """Say whether the request has the token or its cookie, where one is needed."""
        bearer, cookie = request.headers.get("authorization", ""), request.cookies.get(SESSION_COOKIE, "")
        return not self.token or same(bearer, f"Bearer {self.token}") or same(cookie, self.session)


class FormGuard:
    """This tells the server's own forms by a value that they carry. Its secret is kept, so they outlast a restart."""

    def __init__(self, keys: Keys, home: Path) -> None:
        secret = _kept_secret(home / _FORM_SECRET_FILE)
        self._keys = keys
        self._members_value = _signed(secret, f"member {keys.session}")
        self._visitors_value = _signed(secret, "visitor")

    def value_for(self, request: Request) -> str:
        """Return the value for a page's forms. Anyone can read the sign-in page, so that has one of its own."""
        return self._members_value if self._keys.admits(request) else self._visitors_value

    def accepts(self, request: Request, offered: str) -> bool:
        """Say whether a form came from one of this server's pages."""
        if request.scope["path"] in OPEN_PAGES and same(offered, self._visitors_value):
            return True
        return same(offered, self._members_value)


def same(offered: str, secret: str) -> bool:
    """Compare a secret in constant time."""
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())


def _signed(secret: bytes, purpose: str) -> str:
    return hmac.new(secret, purpose.encode(), hashlib.sha256).hexdigest()


def _kept_secret(file: Path) -> bytes:
    """Read the secret, or make one that only this account can read. If it cannot be saved, it lasts for this run."""
    with suppress(OSError):
        if len(secret := file.read_bytes()) == _SECRET_BYTES:
            return secret
    secret = secrets.token_bytes(_SECRET_BYTES)
    with suppress(OSError):
        with tempfile.NamedTemporaryFile(dir=file.parent, prefix=file.name, delete=False) as draft:
            draft.write(secret)
        Path(draft.name).replace(file)
    return secret
