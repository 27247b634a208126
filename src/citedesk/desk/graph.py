"""This module runs the desk as a LangGraph graph.

It only sets the stage runner's turns going, and its state is plain JSON.
"""

import operator
from collections.abc import Awaitable, Mapping, Sequence
from typing import Annotated, Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import interrupt

from citedesk.desk.agenda import Stage, Turn
from citedesk.desk.checkpoints import Checkpointer, run_graph
from citedesk.desk.drafting import Desk
from citedesk.desk.stages import DeskResult, TurnResult, take_turn
from citedesk.records.evidence import Gap
from citedesk.records.runs import Failure, Note

Begun = Mapping[str, Awaitable[list[TurnResult]]]
"""These turns, by their ids, were set going before the graph was."""


class State(TypedDict):
    """The state holds each finished turn's note or gap, by the turn's id."""

    notes: Annotated[dict[str, Any], operator.or_]
    gaps: Annotated[dict[str, Any], operator.or_]


async def run_with_checkpoints(
    checkpointer: Checkpointer, desk: Desk, stages: Sequence[Stage], begun: Begun | None = None
) -> DeskResult:
    """Run the stages, or go on from the run's checkpoint."""
    graph = _graph(stages, desk, begun or {})
    state, stops = await run_graph(graph, checkpointer, desk.run_id + desk.suffix, {"notes": {}, "gaps": {}})
    order = [turn.id for stage in stages for turn in stage]
    return DeskResult(
        [Note.model_validate(state["notes"][key]) for key in order if key in state["notes"]],
        [Gap.model_validate(state["gaps"][key]) for key in order if key in state["gaps"]],
        [Failure(**stop) for stop in stops],
    )


def draw(stages: Sequence[Stage]) -> str:
    """Return the graph as Mermaid."""
    return _graph(stages, None, {}).compile().get_graph().draw_mermaid()


def _graph(stages: Sequence[Stage], desk: Desk | None, begun: Begun) -> StateGraph[Any]:
    """Without a desk, the graph can only be drawn."""
    graph: StateGraph[Any] = StateGraph(State)
    previous, earlier = [START], list[str]()
    for stage in stages:
        for turn in stage:
            graph.add_node(turn.id, _node(turn, tuple(earlier), desk, begun))
            graph.add_edge(previous if len(previous) > 1 else previous[0], turn.id)
        previous = [turn.id for turn in stage]
        earlier += previous
    graph.add_edge(previous[0], END)
    return graph


def _node(turn: Turn, earlier: tuple[str, ...], desk: Desk | None, begun: Begun) -> Any:
    async def node(state: State) -> dict[str, Any]:
        assert desk is not None
        notes = [Note.model_validate(state["notes"][key]) for key in earlier if key in state["notes"]]
        (result,) = await (begun.get(turn.id) or take_turn(turn, [(desk, notes)]))
        if isinstance(result, Failure):
            # Unlike an exception, an interrupt lets the turns beside this one finish their paid calls.
            interrupt(result.model_dump())
        if result is None:
            return {"notes": {}}
        return {"notes" if isinstance(result, Note) else "gaps": {turn.id: result.model_dump(mode="json")}}

    return node
