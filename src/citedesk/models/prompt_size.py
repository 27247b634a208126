"""This module bounds a prompt's tokens from both sides, without the model's tokenizer."""

import json
import re
from functools import cached_property

from citedesk.models.interface import Message, Request

_LARGEST_PIECES = re.compile(r"(?:[^\w\s]|_)?[^\W\d_]+|\d{1,3}|(?:[^\w\s]|_)+")
"""Tokenizers first split text at about these places, so they seldom make one token of two such pieces."""
_SMALL_PIECES = re.compile(r"[A-Za-z]{1,6}| ?\d|\S|\n")
"""A tokenizer with a small vocabulary splits long words, and takes digits and signs one at a time."""
_MARGIN = 1.15
_TOKENS_AROUND_A_MESSAGE = 16


class PromptSize:
    """This has the bounds of a request's prompt, in tokens. Each takes milliseconds, so it is counted when needed.

    Servers enforce a schema without showing it to the model, and each words a tool's arguments in its own way, so
    neither counts towards the least.
    """

    def __init__(self, request: Request) -> None:
        self._request = request
        self._messages = [_written(message) for message in request.messages] or [request.prompt]
        purposes = [f"{tool['name']} {tool['description']}" for tool in request.tools]
        self._shown = [request.system, *self._messages, *purposes]
        self.characters = sum(map(len, self._shown))

    @cached_property
    def least(self) -> int:
        """Return the fewest tokens that the prompt can have."""
        return sum(len(_LARGEST_PIECES.findall(text)) for text in self._shown)

    @cached_property
    def most(self) -> int:
        """Return the most tokens that the prompt is likely to have."""
        tools = map(json.dumps, self._request.tools)
        return sum(map(_most, (self._request.system, *self._messages, *tools)))

    @property
    def longest_earlier_message(self) -> int:
        """Return the most for any one message before the last, or 0 if there is none."""
        return max(map(_most, self._messages[:-1]), default=0)


def _most(text: str) -> int:
    return round(len(_SMALL_PIECES.findall(text)) * _MARGIN) + _TOKENS_AROUND_A_MESSAGE


def _written(message: Message) -> str:
    if message.role != "assistant":
        return message.text
    calls = (f"{call.name} {json.dumps(call.arguments, ensure_ascii=False)}" for call in message.calls)
    return " ".join([message.text, *calls])
