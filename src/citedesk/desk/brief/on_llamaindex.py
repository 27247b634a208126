"""This module runs the brief as a LlamaIndex workflow."""

from typing import get_args, get_type_hints

from citedesk.desk.brief.steps import BriefSteps, Engine
from citedesk.errors import missing_extra
from citedesk.records.runs import Brief

try:
    from workflows import Workflow, step
    from workflows.events import Event, StartEvent, StopEvent
except ImportError as missing:
    raise missing_extra("--engine llamaindex", "llamaindex") from missing


class Prices(Event): ...


class News(Event): ...


class Quiet(Event): ...


class Assigned(Event): ...


class Drafted(Event): ...


class Passed(Event): ...


class Failed(Event): ...


class BriefWorkflow(Workflow):
    """Each step is set going by the event that the one before returns."""

    def __init__(self, steps: BriefSteps) -> None:
        super().__init__(timeout=None)  # the default of 45 seconds is less than one slow call
        self._brief = steps

    @step
    async def gather_prices(self, event: StartEvent) -> Prices:
        await self._brief.gather_prices()
        return Prices()

    @step
    async def gather_news(self, event: StartEvent) -> News:
        await self._brief.gather_news()
        return News()

    @step
    async def join(self, prices: Prices, news: News) -> Assigned | Quiet:
        return Assigned() if self._brief.join() == "write" else Quiet()

    @step
    async def no_news(self, event: Quiet) -> Passed:
        await self._brief.no_news()
        return Passed()

    @step
    async def write(self, event: Assigned) -> Drafted:
        await self._brief.write()
        return Drafted()

    @step
    async def check(self, event: Drafted) -> Passed | Assigned | Failed:
        route = await self._brief.check()
        if route == "publish":
            return Passed()
        return Assigned() if route == "write" else Failed()

    @step
    async def publish(self, event: Passed) -> StopEvent:
        return StopEvent(result=self._brief.finish())

    @step
    async def abandon(self, event: Failed) -> StopEvent:
        return StopEvent(result=self._brief.finish())


async def _run(steps: BriefSteps) -> Brief:
    handler = BriefWorkflow(steps).run()
    try:
        brief: Brief = await handler
    finally:
        if not handler.is_done():  # it runs as a task of its own, and would go on spending
            await handler.cancel_run()
    return brief


def _mermaid() -> str:
    """Draw the workflow from its steps' signatures, which is how the library reads it too."""
    lines = ["flowchart TD"]
    for name, method in vars(BriefWorkflow).items():
        if callable(method) and not name.startswith("_"):
            taken = get_type_hints(method)
            given = taken.pop("return")
            lines += [f"    {event.__name__}([{event.__name__}]) --> {name}" for event in taken.values()]
            lines += [
                f"    {name} --> {event.__name__}([{event.__name__}])" for event in get_args(given) or [given]
            ]
    return "\n".join(lines) + "\n"


ENGINE = Engine(_run, _mermaid)
