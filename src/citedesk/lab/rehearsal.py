"""A rehearsal takes a stock through the desk with no model, to see what each call would ask for."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from citedesk.desk.agenda import Stage
from citedesk.desk.assignment import Assignment
from citedesk.desk.drafting import Desk
from citedesk.desk.long_roles import LongRole
from citedesk.desk.roles import Role
from citedesk.desk.stages import run_stages
from citedesk.desk.submissions import Rejection, Submission
from citedesk.desk.writers import request_for
from citedesk.models.interface import Reply, Request
from citedesk.records.evidence import Evidence, Fact
from citedesk.records.runs import ChosenDepth, Note, Point, Usage
from citedesk.settings.desk import DeskOptions

PROMPT_CHARACTERS_PER_TOKEN, PROSE_CHARACTERS_PER_TOKEN = 3, 4
"""Prompts are dense with ids, figures and JSON, which take more tokens than prose does."""
FULLNESS = 0.85
"""An answer is expected to use this share of its allowance."""
NO_REPLY = Reply("", Usage())
_TOKENS_A_SENTENCE = 50
_SHORT_VALUE = 20
"""An id, a choice or a number takes about this many characters."""


@dataclass(frozen=True)
class PlannedCall:
    """This is a role's first request, as it would be if the roles before wrote as much as usual."""

    step: str
    role: Role
    request: Request
    """Its schema enumerates the ids and holds the answer's limits."""
    assignment: Assignment


async def rehearse_note(
    evidence: Evidence, stages: Sequence[Stage], options: DeskOptions, max_tokens: int
) -> list[PlannedCall]:
    """Return the calls that a research note would take, in order."""
    writer = _ListingWriter(max_tokens)
    desk = Desk("", evidence, options, writer, check=usual_note, depth=ChosenDepth(depth="full"))
    await run_stages([desk], stages)
    return writer.calls


async def usual_note(submission: Submission) -> Note:
    """Stand in for the check, and pass a note of the usual size for later roles to read."""
    turn = submission.turn
    sources, text = submission.assignment.sources, "x" * round(turn.role.characters * FULLNESS)
    ids = list(sources)
    if isinstance(turn.role, LongRole):  # it cites texts, which later roles are then reminded of
        ids = [key for key, item in sources.items() if not isinstance(item, Fact)]
    points = [
        Point(text=text, draft=text, cites=ids[2 * n : 2 * n + 2] or ids[:1]) for n in range(turn.role.points)
    ]
    return Note(id=turn.id, role=turn.role.name, stance="neutral", points=points)


def prompt_tokens(request: Request) -> int:
    """Estimate the tokens that a request sends, its schema included."""
    return len(request.system + request.prompt + json.dumps(request.schema)) // PROMPT_CHARACTERS_PER_TOKEN


def answer_tokens(request: Request) -> int:
    """Estimate the tokens of an answer that uses the usual share of all that its schema allows."""
    return round(longest_answer(request.schema or {}) * FULLNESS / PROSE_CHARACTERS_PER_TOKEN)


def answer_sentences(request: Request) -> int:
    """Estimate the sentences of such an answer, each of which a verifier reads."""
    return math.ceil(answer_tokens(request) / _TOKENS_A_SENTENCE)


def longest_answer(schema: Mapping[str, Any]) -> int:
    """Return the characters of an answer at its schema's limits."""
    if "anyOf" in schema:
        return max(map(longest_answer, schema["anyOf"]))
    if "properties" in schema:
        return sum(len(f'"{name}": , ') + longest_answer(part) for name, part in schema["properties"].items())
    if "items" in schema:
        return int(schema.get("maxItems", 1)) * longest_answer(schema["items"])
    return int(schema.get("maxLength", _SHORT_VALUE))


@dataclass
class _ListingWriter:
    """This writer keeps each request in place of sending it."""

    max_tokens: int
    calls: list[PlannedCall] = field(default_factory=list)

    async def draft(self, assignment: Assignment, step: str, rejections: Sequence[Rejection]) -> Reply:
        request = request_for(assignment, (), self.max_tokens)
        self.calls.append(PlannedCall(step, assignment.role, request, assignment))
        return NO_REPLY
