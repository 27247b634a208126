"""A pack is several stocks of one date in one call. This module writes its request and splits its reply."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any

from citedesk.desk import fixed_form
from citedesk.desk.agenda import Stage, Turn
from citedesk.desk.assignment import Assignment
from citedesk.desk.form import read_json, schema_for
from citedesk.desk.prompts import system_prompt, turn_lines, user_prompt
from citedesk.models.interface import Reply, Request
from citedesk.models.schemas import object_of
from citedesk.records.runs import Usage
from citedesk.stops import RunStopped, is_final, model_stop

TOKENS_PER_STOCK = 300
_HALVINGS = 2
MOST_PACK_CALLS, MOST_PACK_READINGS = 2 ** (_HALVINGS + 1), _HALVINGS + 2
"""At worst a pack takes this many calls, and each stock's material is sent this many times."""
_STILL_CUT_OFF = "it ran out of tokens even for a part of the pack. Raise --max-tokens."

AskPack = Callable[[Sequence[Assignment], int], Awaitable[Reply]]
"""This sends the request for some stocks, with a `max_tokens`."""


def shortened(stages: Sequence[Stage]) -> list[Stage]:
    """Return the stages as a pack takes them: its roles read fewer texts and write less."""

    def shorten(turn: Turn) -> Turn:
        points = 2 if turn.role.topics else 1
        return replace(turn, role=replace(turn.role, points=points, characters=140, texts=6))

    return [tuple(map(shorten, stage)) for stage in stages]


def packed_request(assignments: Sequence[Assignment], max_tokens: int, *, fixed: bool = False) -> Request:
    """Ask one role for an answer on each stock, under the labels `s1`, `s2` and so on."""
    role, labels = assignments[0].role, _labels(len(assignments))
    system = (
        f"{system_prompt(assignments[0], with_turn=not fixed)}\nThere are several stocks. Answer for each under its "
        f"label, from its own material alone, with at most {role.points} points of under {role.characters} characters."
    )
    blocks = []
    for label, one in zip(labels, assignments, strict=True):
        closing = [*turn_lines(one), *fixed_form.choices_in(one)] if fixed else []
        blocks += [f"<{label}>", user_prompt(one), *closing, f"</{label}>"]
    if fixed:
        system += f"\n{fixed_form.limits_of(role)} `stocks` has one entry for every label, such as s1."
        schema = fixed_form.pack_schema_of(role)
    else:
        schema = object_of({label: {"$ref": "#/$defs/answer"} for label in labels})
        schema["$defs"] = {"answer": schema_for(*assignments)}
    return Request(system, "\n".join(blocks), schema, max_tokens + TOKENS_PER_STOCK * len(labels))


async def first_drafts(assignments: Sequence[Assignment], max_tokens: int, ask: AskPack) -> list[Reply]:
    """Return a first draft for each stock of a pack, or raise `RunStopped`.

    A pack that is cut off is asked again with twice the room, and then in halves. If that fails too, the limit is too
    low for the model, and asking for each stock alone would only buy more answers that are cut off.
    """
    try:
        reply = await ask(assignments, max_tokens)
    except RunStopped as stop:
        if is_final(stop.failure):
            raise
        if stop.model_failure == "too_long":
            return await _in_halves(assignments, max_tokens, ask, _HALVINGS)
        return split_reply("", len(assignments))  # each stock is then asked alone, which may fare better
    if reply.finish != "length":
        return split_reply(reply.text, len(assignments))
    room = more_room(max_tokens, len(assignments))
    try:
        reply = await ask(assignments, room)
    except RunStopped as stop:
        if stop.model_failure not in ("rejected", "too_long"):
            raise
        return await _in_halves(assignments, max_tokens, ask, _HALVINGS)  # the model cannot write so much
    if reply.finish != "length":
        return split_reply(reply.text, len(assignments))
    return await _in_halves(assignments, room, ask, _HALVINGS)


def more_room(max_tokens: int, stocks: int) -> int:
    """Return the `max_tokens` that doubles a pack's limit, of which each stock adds a part."""
    return 2 * max_tokens + TOKENS_PER_STOCK * stocks


async def _in_halves(
    assignments: Sequence[Assignment], max_tokens: int, ask: AskPack, halvings: int
) -> list[Reply]:
    """The halves take turns, so that the second is not paid for if the first shows that there is no hope."""
    middle, drafts = (len(assignments) + 1) // 2, []
    for half in (assignments[:middle], assignments[middle:]):
        can_be_halved = halvings > 1 and len(half) > 1
        try:
            reply = await ask(half, max_tokens)
        except RunStopped as stop:
            if stop.model_failure != "too_long" or not can_be_halved:
                raise
            reply = None
        if reply and reply.finish != "length":
            drafts += split_reply(reply.text, len(half))
        elif can_be_halved:
            drafts += await _in_halves(half, max_tokens, ask, halvings - 1)
        else:
            raise model_stop("cut_off", _STILL_CUT_OFF)
    return drafts


def split_reply(text: str, stocks: int) -> list[Reply]:
    """Return each stock's part of a reply. A missing part is `null`, which fails its check and is redone alone."""
    try:
        answers = read_json(text)
    except ValueError:
        answers = {}
    if not isinstance(answers, dict):
        answers = {}
    if isinstance(listed := answers.get("stocks"), list):
        answers = _by_label(listed)
    return [Reply(json.dumps(answers.get(label)), Usage()) for label in _labels(stocks)]


def _by_label(listed: list[Any]) -> dict[str, Any]:
    """A label that is given twice has no answer, since one of the two may be about another stock."""
    answers: dict[str, Any] = {}
    for entry in listed:
        if isinstance(entry, dict):
            label = str(entry.get("label")).strip("<> ").lower()
            answers[label] = None if label in answers else entry.get("answer")
    return answers


def _labels(count: int) -> list[str]:
    return [f"s{number}" for number in range(1, count + 1)]
