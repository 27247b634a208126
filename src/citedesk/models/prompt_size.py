"""This module bounds a prompt's tokens from both sides, without the model's tokenizer."""

import json
import re
from typing import NamedTuple

from citedesk.models.interface import Message, Request

_LARGEST_PIECES = re.compile(r"(?:[^\w\s]|_)?[^\W\d_]+|\d{1,3}|(?:[^\w\s]|_)+")
"""Tokenizers first split text at about these places, so they seldom make one token of two such pieces."""
_SMALL_PIECES = re.compile(r"[A-Za-z]{1,6}| ?\d|\S|\n")
"""A tokenizer with a small vocabulary splits long words, and takes digits and signs one at a time."""
_MARGIN = 1.15
_TOKENS_AROUND_A_MESSAGE = 16


class PromptSize(NamedTuple):
    """These are the bounds, in tokens."""

    least: int
    most: int
    longest_earlier_message: int
    """This is the most for any one message before the last, or 0 if there is none."""


def size_of(request: Request) -> PromptSize:
    """Return the bounds of a request's prompt.

    Servers enforce a schema without showing it to the model, and each words a tool's arguments in its own way, so
    neither counts towards the least.
    """
    messages = [_written(message) for message in request.messages] or [request.prompt]
    purposes = [f"{tool['name']} {tool['description']}" for tool in request.tools]
    least = sum(len(_LARGEST_PIECES.findall(text)) for text in (request.system, *messages, *purposes))
    each = [_most(text) for text in messages]
    most = _most(request.system) + sum(each) + sum(_most(json.dumps(tool)) for tool in request.tools)
    return PromptSize(least, most, max(each[:-1], default=0))


def _most(text: str) -> int:
    return round(len(_SMALL_PIECES.findall(text)) * _MARGIN) + _TOKENS_AROUND_A_MESSAGE


def _written(message: Message) -> str:
    if message.role != "assistant":
        return message.text
    calls = (f"{call.name} {json.dumps(call.arguments, ensure_ascii=False)}" for call in message.calls)
    return " ".join([message.text, *calls])
