"""The desk as a LangGraph graph. It only wires turns together; its state is plain JSON."""

import operator
from collections.abc import Awaitable, Callable, Sequence
from typing import Annotated, Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import interrupt

from citedesk.desk.agenda import Stage, Turn
from citedesk.desk.checkpoints import Checkpointer, run_graph
from citedesk.desk.steps import Desk, Halt, Minutes
from citedesk.records.evidence import Gap
from citedesk.records.runs import Failure, Note

Perform = Callable[[Turn, Sequence[Note]], Awaitable[Note | Gap | None]]


class State(TypedDict):
    """By turn id."""

    notes: Annotated[dict[str, Any], operator.or_]
    gaps: Annotated[dict[str, Any], operator.or_]


async def run_desk(checkpointer: Checkpointer, desk: Desk, stages: Sequence[Stage]) -> Minutes:
    graph = desk_graph(stages, desk.perform)
    state, stops = await run_graph(graph, checkpointer, desk.run_id + desk.suffix, {"notes": {}, "gaps": {}})
    order = [turn.id for stage in stages for turn in stage]
    return Minutes(
        [Note.model_validate(state["notes"][key]) for key in order if key in state["notes"]],
        [Gap.model_validate(state["gaps"][key]) for key in order if key in state["gaps"]],
        [Failure(**stop) for stop in stops],
    )


def draw(stages: Sequence[Stage]) -> str:
    """As Mermaid."""

    async def idle(turn: Turn, earlier: Sequence[Note]) -> None:
        """A drawing performs no turn."""

    return desk_graph(stages, idle).compile().get_graph().draw_mermaid()


def desk_graph(stages: Sequence[Stage], perform: Perform) -> StateGraph[Any]:
    graph: StateGraph[Any] = StateGraph(State)
    previous, earlier = [START], list[str]()
    for stage in stages:
        for turn in stage:
            graph.add_node(turn.id, _node(turn, tuple(earlier), perform))
            graph.add_edge(previous if len(previous) > 1 else previous[0], turn.id)
        previous = [turn.id for turn in stage]
        earlier += previous
    graph.add_edge(previous[0], END)
    return graph


def _node(turn: Turn, earlier: tuple[str, ...], perform: Perform) -> Any:
    async def node(state: State) -> dict[str, Any]:
        notes = [Note.model_validate(state["notes"][key]) for key in earlier if key in state["notes"]]
        try:
            result = await perform(turn, notes)
        except Halt as halt:
            # Unlike an exception, an interrupt lets the turns beside this one finish their paid calls.
            interrupt(halt.failure.model_dump())
            raise
        if result is None:
            return {"notes": {}}
        return {"notes" if isinstance(result, Note) else "gaps": {turn.id: result.model_dump(mode="json")}}

    return node
