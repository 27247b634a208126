"""Apprise and urllib3 log addresses, tokens and whatever a server answers. This module keeps that out of logs."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_LOGGERS = (
    "apprise",
    "urllib3.connection",
    "urllib3.connectionpool",
    "urllib3.poolmanager",
    "urllib3.response",
    "urllib3.util.retry",
)
_silent: ContextVar[bool] = ContextVar("silent", default=False)


@contextmanager
def libraries_silenced() -> Iterator[None]:
    """Drop what the libraries log from this thread. The rest of the program can still use them and their logs."""
    for name in _LOGGERS:
        logging.getLogger(name).addFilter(_may_be_logged)
    before = _silent.set(True)
    try:
        yield
    finally:
        _silent.reset(before)


def _may_be_logged(record: logging.LogRecord) -> bool:
    return not _silent.get()


class PluginLog(logging.Logger):
    """A plugin of Apprise returns only whether it succeeded, so this takes its logger's place to learn why."""

    def __init__(self) -> None:
        super().__init__("citedesk.delivery", logging.DEBUG)
        self.complaints: list[str] = []
        """These are its warnings, and the answers that it got. They can hold secrets."""
        self.exception_handled: BaseException | None = None
        """This is what the plugin was handling when it last complained."""
        self.text_was_sent = False
        self._handled_before = sys.exception()

    def isEnabledFor(self, level: int) -> bool:
        """Hear everything, even if the program has turned logging off."""
        return True

    def handle(self, record: logging.LogRecord) -> None:
        """Keep what the record tells, and pass it to no handler."""
        text = record.getMessage()
        if record.levelno >= logging.WARNING or text.startswith("Response Details"):
            self.complaints.append(text)
            if sys.exception() is not self._handled_before:
                self.exception_handled = sys.exception()
        elif record.levelno == logging.INFO and text.startswith("Sent ") and " notification" in text:
            self.text_was_sent = True
