"""This module runs the brief as a LangGraph graph.

It needs no checkpoints: the journal holds its one writer's replies.
"""

from functools import cache
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langsmith import tracing_context

from citedesk.desk.brief.steps import BriefSteps, Engine
from citedesk.records.runs import Brief


class State(TypedDict, total=False):
    """The state holds the steps, the name of the next one, and at last the brief."""

    steps: BriefSteps
    route: str
    brief: Brief


async def _gather_prices(state: State) -> None:
    await state["steps"].gather_prices()


async def _gather_news(state: State) -> None:
    await state["steps"].gather_news()


async def _join(state: State) -> State:
    return {"route": state["steps"].join()}


async def _no_news(state: State) -> None:
    await state["steps"].no_news()


async def _write(state: State) -> None:
    await state["steps"].write()


async def _check(state: State) -> State:
    return {"route": await state["steps"].check()}


async def _finish(state: State) -> State:
    return {"brief": state["steps"].finish()}


async def _route(state: State) -> str:
    return state["route"]


@cache
def _graph() -> Any:
    graph: StateGraph[Any] = StateGraph(State)
    for node in (_gather_prices, _gather_news, _join, _no_news, _write, _check):
        graph.add_node(node.__name__.lstrip("_"), node)
    for ending in ("publish", "abandon"):
        graph.add_node(ending, _finish).add_edge(ending, END)
    graph.add_edge(START, "gather_prices").add_edge(START, "gather_news")
    graph.add_edge(["gather_prices", "gather_news"], "join")
    graph.add_conditional_edges("join", _route, ["write", "no_news"])
    graph.add_edge("no_news", "publish").add_edge("write", "check")
    graph.add_conditional_edges("check", _route, ["publish", "write", "abandon"])
    return graph.compile()


async def _run(steps: BriefSteps) -> Brief:
    with tracing_context(enabled=False):
        state: State = await _graph().ainvoke({"steps": steps}, {"recursion_limit": 100})
    return state["brief"]


ENGINE = Engine(_run, lambda: str(_graph().get_graph().draw_mermaid()))
