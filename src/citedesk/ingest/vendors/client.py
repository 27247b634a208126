"""This module makes a source's requests, with a rate limit, retries and a size limit, and keeps keys out of
logs.
"""

import json
import logging
import math
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from citedesk.errors import CitedeskError

if TYPE_CHECKING:
    import httpx
    from tenacity import RetryCallState

FIRST_WAIT, LONGEST_WAIT, TRIES = 1.0, 60.0, 4
LARGEST_REPLY = 200 << 20
NOT_IN_PLAN = "have access to this resource"
"""A refusal with these words is of one thing that the key's plan lacks, and not of the key."""
_TIMEOUT = 30
_DOWN_AFTER = 3
"""A source is down once this many requests in a row fail every try. One alone may be its ticker's fault."""
_T = TypeVar("_T")


class SourceError(CitedeskError):
    """A source could not give what was asked for."""

    def __init__(self, message: str, *, lasting: bool = False, blocked: bool = False) -> None:
        """Set `lasting` if the source's other requests would fail too, and `blocked` if it has shut us out."""
        super().__init__("source_failed", message)
        self.lasting, self.blocked = lasting or blocked, blocked


class RetryableError(Exception):
    """A request failed in a way that waiting may mend."""

    def __init__(self, cause: str, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class ThrottledError(RetryableError):
    """The source says that it is getting too many requests."""

    def __init__(self, detail: str = "", retry_after: float | None = None) -> None:
        super().__init__(f"it is limiting requests {detail}".strip(), retry_after)


class _RateLimit:
    """This makes all of one source's threads keep to its rate, and wait out a back-off together."""

    def __init__(self, requests_per_second: float) -> None:
        from limits import RateLimitItemPerSecond, storage, strategies

        # The library counts whole requests in whole seconds, so a fraction is rounded to the slower side.
        if requests_per_second >= 1:
            self._limit = RateLimitItemPerSecond(int(min(requests_per_second, 1e6)))
        else:
            self._limit = RateLimitItemPerSecond(1, math.ceil(1 / requests_per_second))
        self._window = strategies.MovingWindowRateLimiter(storage.MemoryStorage())
        self._paused_until = 0.0

    def pause(self, seconds: float) -> None:
        """Hold back every thread's next request for this long."""
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def wait(self, *, counted: bool) -> None:
        """Block until no pause is in force and, if the request is `counted`, the rate allows it."""
        while True:
            if (pause := self._paused_until - time.monotonic()) > 0:
                time.sleep(pause)
            elif not counted or self._window.hit(self._limit):
                return
            else:
                time.sleep(max(self._window.get_window_stats(self._limit).reset_time - time.time(), 0.001))


class Client:
    """A client makes one source's requests. It is safe to share among threads."""

    def __init__(self, url: str, key: str, requests_per_second: float) -> None:
        self.url, self.key = url.rstrip("/"), key
        self.headers = {"User-Agent": "citedesk"}
        self.tries, self._failures_in_a_row = TRIES, 0
        self.waits = True
        """If this is false, a failed request is repeated only when the source says that no wait is needed."""
        self.blocks_with_403 = False
        """If this is true, HTTP 403 is a block. Otherwise it refuses only what was asked for."""
        self.one_at_a_time = False
        """If this is true, no request is on its way while another meets a block."""
        self._rate, self._rate_limit = requests_per_second, _RateLimit(requests_per_second)
        self._turn, self._others = threading.RLock(), list[Client]()
        self._refusal: SourceError | None = None

    def another(self) -> "Client":
        """Return a client for another site, with a rate and a block of its own. It is closed with this one."""
        self._others.append(other := Client(self.url, self.key, self._rate))
        return other

    def get(self, path: str, **parameters: object) -> bytes:
        """Return the body of the reply. `path` is either under the source's address or a whole address."""
        url = path if path.startswith(("http://", "https://")) else self.url + path
        return self.with_retries(lambda: self._request(url, {name: str(v) for name, v in parameters.items()}))

    def json(self, path: str, **parameters: object) -> Any:
        """Return the reply parsed as JSON."""
        try:
            return json.loads(self.get(path, **parameters))
        except (ValueError, RecursionError):
            raise SourceError("its reply was not JSON") from None

    def with_retries(self, request: Callable[[], _T], *, counted: bool = True) -> _T:
        """Make a request within the rate limit, and again for as long as it raises `RetryableError`.

        Pass `counted=False` for a request that goes through `get`, which counts it against the rate itself.
        After a lasting failure nothing more is sent, and every request raises that failure.
        """
        with self._turn if self.one_at_a_time else nullcontext():
            try:
                return self._retried(request, counted=counted)
            except SourceError as error:
                if error.lasting:
                    self._refusal = error
                raise

    def _retried(self, request: Callable[[], _T], *, counted: bool) -> _T:
        import tenacity

        def wait_for_turn(_: object) -> None:
            if self._refusal is None:
                self._rate_limit.wait(counted=counted)
            if refusal := self._refusal:  # it may have come during the wait
                raise SourceError(refusal.message, lasting=True, blocked=refusal.blocked)

        backoff = tenacity.wait_exponential(multiplier=FIRST_WAIT)
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(self._is_worth_retrying),
            stop=tenacity.stop_after_attempt(self.tries),
            wait=lambda state: (_retry_after(state) or backoff(state)) if self.waits else 0,
            sleep=self._rate_limit.pause,
            before=wait_for_turn,
            reraise=True,
        )
        try:
            reply = retrying(request)
        except RetryableError as error:
            self._failures_in_a_row += 1
            raise SourceError(
                f"{error}; try again later",
                lasting=self._failures_in_a_row >= _DOWN_AFTER,
                blocked=isinstance(error, ThrottledError),
            ) from None
        self._failures_in_a_row = 0
        return reply

    def _is_worth_retrying(self, error: BaseException) -> bool:
        if not isinstance(error, RetryableError):
            return False
        return (error.retry_after or 0) <= LONGEST_WAIT if self.waits else error.retry_after == 0

    def close(self) -> None:
        """Close any open connections."""
        for other in self._others:
            other.close()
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
            raise RetryableError(f"the connection failed ({type(error).__name__})") from None
        status, header = response.status_code, response.headers.get("Retry-After", "")
        retry_after = float(header) if header.isdecimal() else None
        if status == 429:
            raise ThrottledError("(HTTP 429)", retry_after)
        if status >= 500:
            raise RetryableError(f"it is failing (HTTP {status})", retry_after)
        if status >= 400:
            said = "" if b"<" in body[:50] else " ".join(body[:300].decode(errors="replace").split())
            raise SourceError(
                f"it answered HTTP {status} {said}".strip(),
                lasting=status == 401 and NOT_IN_PLAN not in said,
                blocked=status == 403 and self.blocks_with_403,
            )
        return bytes(body)


def _retry_after(state: "RetryCallState") -> float | None:
    """Return the wait in seconds that the source asked for when it refused the last try."""
    error = state.outcome.exception() if state.outcome else None
    return error.retry_after if isinstance(error, RetryableError) else None


def _without_queries(record: logging.LogRecord) -> bool:
    """Remove the query from each address that httpx logs, since some vendors take their key there."""
    if isinstance(record.args, tuple):
        record.args = tuple(str(a).partition("?")[0] if hasattr(a, "query") else a for a in record.args)
    return True
