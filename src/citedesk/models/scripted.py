"""This module has the `simulated` model, which goes through the same caller as any other."""

from dataclasses import dataclass

from citedesk.models.interface import Reply, Request
from citedesk.records.runs import Usage
from citedesk.settings.models import SIMULATED


@dataclass
class Scripted:
    """This model says what it is told to, at no cost."""

    text: str = ""
    name: str = SIMULATED

    async def complete(self, request: Request) -> Reply:
        return Reply(self.text, Usage(calls=1))

    def cost(self, usage: Usage) -> float:
        return 0.0

    async def close(self) -> None:
        """Nothing is held."""
