"""A pack is several stocks of one date in one call. This module writes its request and splits its reply."""

import json
from collections.abc import Sequence
from dataclasses import replace

from citedesk.desk.agenda import Stage, Turn
from citedesk.desk.assignment import Assignment
from citedesk.desk.form import object_of, read_json, schema_for
from citedesk.desk.prompts import system_prompt, user_prompt
from citedesk.models.interface import Reply, Request
from citedesk.records.runs import Usage

TOKENS_PER_STOCK = 300


def shortened(stages: Sequence[Stage]) -> list[Stage]:
    """Return the stages as a pack takes them: its roles read fewer texts and write less."""

    def shorten(turn: Turn) -> Turn:
        points = 2 if turn.role.topics else 1
        return replace(turn, role=replace(turn.role, points=points, characters=140, texts=6))

    return [tuple(map(shorten, stage)) for stage in stages]


def packed_request(assignments: Sequence[Assignment], max_tokens: int) -> Request:
    """Ask one role for an answer on each stock, under the labels `s1`, `s2` and so on."""
    role, labels = assignments[0].role, _labels(len(assignments))
    system = (
        f"{system_prompt(assignments[0])}\nThere are several stocks. Answer for each under its label, from its own "
        f"material alone, with at most {role.points} points of under {role.characters} characters."
    )
    blocks = (
        f"<{label}>\n{user_prompt(one)}\n</{label}>" for label, one in zip(labels, assignments, strict=True)
    )
    schema = object_of({label: {"$ref": "#/$defs/answer"} for label in labels})
    schema["$defs"] = {"answer": schema_for(*assignments)}
    return Request(system, "\n".join(blocks), schema, max_tokens + TOKENS_PER_STOCK * len(labels))


def split_reply(text: str, stocks: int) -> list[Reply]:
    """Return each stock's part of a reply. A missing part is `null`, which fails its check and is redone alone."""
    try:
        answers = read_json(text)
    except ValueError:
        answers = {}
    if not isinstance(answers, dict):
        answers = {}
    return [Reply(json.dumps(answers.get(label)), Usage()) for label in _labels(stocks)]


def _labels(count: int) -> list[str]:
    return [f"s{number}" for number in range(1, count + 1)]
