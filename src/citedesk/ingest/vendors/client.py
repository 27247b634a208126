"""One source's requests: spaced out, tried again after a wait, bounded, and never showing their key."""

import json
import logging
import threading
import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from citedesk.errors import CitedeskError

if TYPE_CHECKING:
    import httpx

FIRST_WAIT, LONGEST_WAIT, TRIES = 1.0, 60.0, 4
LARGEST_REPLY = 200 << 20
_TIMEOUT = 30
_DOWN_AFTER = 3
"""Requests in a row that failed every try. One alone may be the fault of its ticker."""
LIMITING = "it is limiting requests"
_T = TypeVar("_T")


class SourceError(CitedeskError):
    def __init__(self, message: str, *, lasting: bool = False) -> None:
        """`lasting` says that the source's other requests would fail too."""
        super().__init__("source_failed", message)
        self.lasting = lasting


class Busy(Exception):
    """A failure that waiting may mend."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


class Client:
    """Safe to share among threads."""

    def __init__(self, url: str, key: str, a_second: float) -> None:
        self.url, self.key = url.rstrip("/"), key
        self.headers = {"User-Agent": "citedesk"}
        self.tries, self._failed = TRIES, 0
        self._gap, self._next, self._lock = 1 / a_second, 0.0, threading.Lock()

    def get(self, path: str, **parameters: object) -> bytes:
        """`path` is under the source's address, or is a whole one."""
        url = path if path.startswith(("http://", "https://")) else self.url + path
        return self.patiently(lambda: self._request(url, {name: str(v) for name, v in parameters.items()}))

    def json(self, path: str, **parameters: object) -> Any:
        try:
            return json.loads(self.get(path, **parameters))
        except (ValueError, RecursionError):
            raise SourceError("its reply was not JSON") from None

    def patiently(self, request: Callable[[], _T], *, spaced: bool = True) -> _T:
        """Make a request in its turn, and again while it raises `Busy`. Around `get`, it needs no spacing."""
        attempt = 0
        while True:
            with self._lock:
                time.sleep(max(self._next - time.monotonic(), 0))
                self._next = time.monotonic() + self._gap * spaced
            try:
                reply = request()
            except Busy as busy:
                attempt += 1
                if attempt >= self.tries or (busy.wait or 0) > LONGEST_WAIT:
                    self._failed += 1
                    lasting = self._failed >= _DOWN_AFTER or LIMITING in str(busy)
                    raise SourceError(f"{busy}; try again later", lasting=lasting) from None
                with self._lock:  # every thread waits
                    self._next = time.monotonic() + (busy.wait or FIRST_WAIT * 2 ** (attempt - 1))
            else:
                self._failed = 0
                return reply

    def close(self) -> None:
        if "_http" in vars(self):
            self._http.close()

    @cached_property
    def _http(self) -> "httpx.Client":
        import httpx

        logging.getLogger("httpx").addFilter(_without_queries)
        return httpx.Client(timeout=_TIMEOUT, follow_redirects=True)

    def _request(self, url: str, parameters: dict[str, str]) -> bytes:
        import httpx

        body, deadline = bytearray(), time.monotonic() + 4 * _TIMEOUT
        try:
            with self._http.stream("GET", url, params=parameters or None, headers=self.headers) as response:
                for piece in response.iter_bytes():
                    body += piece
                    if len(body) > LARGEST_REPLY or time.monotonic() > deadline:
                        raise SourceError("its reply went on too long")
        except httpx.ConnectError:
            raise SourceError(f"{httpx.URL(url).host} cannot be reached", lasting=True) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Busy(f"the connection failed ({type(error).__name__})") from None
        status, wait = response.status_code, response.headers.get("Retry-After", "")
        if status == 429 or status >= 500:
            cause = LIMITING if status == 429 else "it is failing"
            raise Busy(f"{cause} (HTTP {status})", float(wait) if wait.isdecimal() else None)
        if status >= 400:
            said = "" if b"<" in body[:50] else " ".join(body[:300].decode(errors="replace").split())
            raise SourceError(f"it answered HTTP {status} {said}".strip(), lasting=status == 401)
        return bytes(body)


def _without_queries(record: logging.LogRecord) -> bool:
    """httpx logs each address, and some vendors take their key there."""
    if isinstance(record.args, tuple):
        record.args = tuple(str(a).partition("?")[0] if hasattr(a, "query") else a for a in record.args)
    return True
