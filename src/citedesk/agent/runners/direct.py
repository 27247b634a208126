"""This is our own loop, in which the model picks tools until it answers."""

import asyncio

from citedesk.agent.turn import ChatTurn
from citedesk.agent.valve import SentenceValve
from citedesk.models.interface import Message, Model, Request, Streaming


async def run_direct(model: Model, turn: ChatTurn, valve: SentenceValve | None) -> str:
    """Return the model's answer. The loop ends because each round spends some of the turn's tool calls."""
    tools = [
        {"name": name, "description": t.description, "schema": t.input_schema}
        for name, t in turn.tools.items()
    ]
    if valve and isinstance(model, Streaming):
        model = model.streaming(valve.restart, valve.feed)
    while True:
        reply = await turn.ask(
            model, Request(turn.system, "", None, turn.max_tokens, messages=list(turn.messages), tools=tools)
        )
        if not reply.tool_calls:
            turn.last_native = reply.native
            return reply.text
        results = await asyncio.gather(*(turn.use(call.name, call.arguments) for call in reply.tool_calls))
        turn.messages.append(Message("assistant", reply.text, reply.tool_calls, reply.native))
        turn.messages += [
            Message("tool", result.text, (call,))
            for call, result in zip(reply.tool_calls, results, strict=True)
        ]
