"""This module gives a model room to think, and tells its thinking from its answer."""

import json
from collections.abc import Callable

THINKING_ENDS = "</think>"
EXPECTED_THINKING = 500
"""A quote counts this many tokens a reply for a model that thinks unasked. It is an assumption."""
_ROOMS = {None: 16_000, "minimal": 4_000, "low": 8_000, "medium": 16_000, "high": 24_000}
_MOST_ROOM = 40_000


def room_for(effort: str | None, *, own_server: bool) -> int:
    """Return the tokens that a thinking model gets beside its answer's. An own server's context is often short."""
    room = _ROOMS.get(effort, _MOST_ROOM)
    return room // 2 if own_server else room


def without_thinking(text: str) -> str:
    """Return what follows a lone `</think>`, which a model writes when its template has opened the tag for it."""
    if THINKING_ENDS not in text:
        return text
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return text.partition(THINKING_ENDS)[2].lstrip()
    return text  # the tag is quoted inside an answer


class HeldText:
    """This holds streamed text back until it is known to be the answer, and not thinking before a lone tag."""

    def __init__(self, show: Callable[[str], None]) -> None:
        self._show = show
        self._pieces: list[str] = []
        self._tail = ""
        self._thinking_ended = self._answer_began = False

    def feed(self, piece: str) -> None:
        """Take the next piece of the text."""
        if not self._thinking_ended:
            self._pieces.append(piece)
            self._tail = self._tail[-len(THINKING_ENDS) :] + piece
            if THINKING_ENDS not in self._tail:
                return
            self._thinking_ended, self._pieces = True, []
            piece = self._tail.partition(THINKING_ENDS)[2]
        if piece := piece if self._answer_began else piece.lstrip():
            self._answer_began = True
            self._show(piece)

    def finish(self) -> None:
        """Pass on what is held. With no tag in it, all of it was the answer."""
        for piece in self._pieces:
            self._show(piece)
