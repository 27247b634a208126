"""An MCP host offers these prompts to its user. Each is about one stock."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial


@dataclass(frozen=True)
class Prompt:
    """A prompt takes a ticker, and optionally a date and its own arguments."""

    name: str
    description: str
    write: Callable[[Mapping[str, str]], str]
    """It is given the arguments, with the ticker and the date checked, and can raise `CitedeskError`."""
    own_arguments: Mapping[str, str] = field(default_factory=dict)

    @property
    def arguments(self) -> dict[str, str]:
        """Return what each argument means, by its name."""
        common = {"ticker": "A symbol, such as AAPL.", "as_of": "A date. Default: the cutoff."}
        return {**common, **self.own_arguments}


def _filled_in(template: str, given: Mapping[str, str]) -> str:
    stock = f"{given['ticker']} as of {given['as_of']}" if given.get("as_of") else given["ticker"]
    return f"{template.format(stock=stock)} Check your text with check_claims."


_WEEKLY_BRIEF = (
    "Write a weekly brief on {stock}. Call price_summary, weekly_tone and news. Give the 20-session return against "
    "the market's, the volatility, the week's tone and up to five stories by id. Describe; do not advise."
)
_DESK = (
    "Act as a research desk on {stock}. Call statements, indicators, news and posts, and sum up each as its "
    "analyst would. Make the bull's case, then the bear's, weigh the risks, and decide: buy, hold or sell "
    "against the market. Only then call scores, and set the plain rule's answer beside yours. "
    "Name what data is missing."
)
PROMPTS = (
    Prompt("weekly_brief", "A weekly note on one stock.", partial(_filled_in, _WEEKLY_BRIEF)),
    Prompt("desk", "A research desk's view on one stock.", partial(_filled_in, _DESK)),
)
