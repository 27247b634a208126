"""Several stocks of one date through the desk together: one call for each turn, and one check for each stock."""

import asyncio
import json
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import replace

from citedesk.desk.agenda import Stage, Turn
from citedesk.desk.assignment import Assignment
from citedesk.desk.form import object_of, read_json, schema_for
from citedesk.desk.prompts import system_prompt, user_prompt
from citedesk.desk.steps import Desk, Halt, Minutes, Piece
from citedesk.desk.writers import ModelWriter
from citedesk.journal.spending import CapReached
from citedesk.models.interface import ModelError, Reply, Request
from citedesk.records.evidence import Evidence
from citedesk.records.runs import Failure, Usage
from citedesk.settings.desk import DeskOptions

TOKENS_A_STOCK = 300
_FATAL = ("capped", "model_unusable", "model_unreachable")


def tersely(stages: Sequence[Stage]) -> list[Stage]:
    """In a pack, roles read fewer texts and write less."""

    def terse(turn: Turn) -> Turn:
        points = 2 if turn.role.topics else 1
        return replace(turn, role=replace(turn.role, points=points, characters=140, texts=6))

    return [tuple(map(terse, stage)) for stage in stages]


def packed_request(assignments: Sequence[Assignment], max_tokens: int) -> Request:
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
    return Request(system, "\n".join(blocks), schema, max_tokens + TOKENS_A_STOCK * len(labels))


async def decide_together(
    stocks: Sequence[Evidence], stages: Sequence[Stage], options: DeskOptions, writer: ModelWriter
) -> list[Minutes]:
    """Raises `Halt` if no other call would fare better. Any other failure is in that stock's `stops`."""
    # A stock's part of a packed reply is a draft beyond those that it may have alone.
    options = options.model_copy(update={"max_drafts": options.max_drafts + (len(stocks) > 1)})
    desks = [
        (Desk(writer.run_id, evidence, options, writer, None), Minutes([], [], [])) for evidence in stocks
    ]
    for stage in stages:
        going = [(desk, minutes) for desk, minutes in desks if not minutes.stops]
        turns = [[(Piece(desk, turn, minutes.notes), minutes) for desk, minutes in going] for turn in stage]
        turns = [[pair for pair in pairs if pair[0].assignment.has_material] for pairs in turns]
        await _all(_take(turn, pairs, writer) for turn, pairs in zip(stage, turns, strict=True))
        for piece, minutes in (pair for pairs in turns for pair in pairs):
            minutes.add(piece.result)
    return [minutes for _, minutes in desks]


async def _take(turn: Turn, pairs: Sequence[tuple[Piece, Minutes]], writer: ModelWriter) -> None:
    if len(pairs) > 1:
        answers = await _ask_together(turn, [piece.assignment for piece, _ in pairs], writer)
        for (piece, _), answer in zip(pairs, answers, strict=True):
            piece.receive(Reply(json.dumps(answer), Usage()))
    await _all(_finish_alone(*pair) for pair in pairs if pair[0].result is None)


async def _ask_together(turn: Turn, assignments: Sequence[Assignment], writer: ModelWriter) -> list[object]:
    """Each stock's part of the reply, or None where it has none."""
    try:
        reply = await writer.ask(turn.role.tier, packed_request(assignments, writer.max_tokens), turn.id)
        answers = read_json(reply.text)
    except CapReached as cap:
        raise Halt(Failure(code="capped", message=str(cap))) from cap
    except ModelError as error:
        if f"model_{error.kind}" in _FATAL:
            raise Halt(
                Failure(code=f"model_{error.kind}", message=f"The model did not answer: {error}")
            ) from error
        answers = None
    except ValueError:
        answers = None
    return [answers.get(label) if isinstance(answers, dict) else None for label in _labels(len(assignments))]


async def _finish_alone(piece: Piece, minutes: Minutes) -> None:
    try:
        await piece.finish()
    except Halt as halt:
        if halt.failure.code in _FATAL:
            raise
        minutes.stops.append(halt.failure)


async def _all(work: Iterable[Awaitable[None]]) -> None:
    """When one fails, the others still finish the calls that are being paid for."""
    for result in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result


def _labels(count: int) -> list[str]:
    return [f"s{number}" for number in range(1, count + 1)]
