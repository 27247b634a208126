"""This module says who sits at the desk. A role is data, and `DraftLoop` runs any of them."""

from dataclasses import dataclass
from typing import Literal

from citedesk.catalog import OUTCOME_IDS
from citedesk.records.evidence import ANALYSTS, Analyst

VIEWS = ("very_bearish", "bearish", "neutral", "bullish", "very_bullish")
CALLS = ("strong_sell", "sell", "hold", "buy", "strong_buy")
"""Views and calls both run from a rating of −2 to one of 2."""

TEXT_LIMIT = 200
DEBATERS = ("bull", "bear")
RISK_VOICES = ("risk_aggressive", "risk_neutral", "risk_conservative")
CALLED_IN_PROSE = {"bull": r"the\sbull|el\salcista", "bear": r"the\sbear|el\sbajista"}
"""These patterns find a debater's name in another's text, in English or Spanish."""
_POSITION = ("position_weight", "position_gain", "horizon")
_MARKET = ("close", "return_20d", "market_return_20d", "volatility_20d")


@dataclass(frozen=True)
class Role:
    """A role says what to ask, what may be read, and the form of the answer.

    Every field is part of the key of a backtest's cached decisions.
    """

    name: str
    instructions: str
    tier: Literal["quick", "deep"] = "quick"
    topic: Analyst | None = None
    """An analyst reads all the evidence on its topic."""
    reads: tuple[str, ...] = ()
    """It reads the latest note of each of these roles, along with whatever that note cites."""
    facts: tuple[str, ...] = ()
    """It sees these facts even if nobody has cited them."""
    studies: tuple[Analyst, ...] = ()
    """It reads the evidence on these topics, without being their analyst."""
    points: int = 3
    characters: int = TEXT_LIMIT
    """A point has at most this many characters."""
    texts: int = 12
    """It reads at most this many stories, and as many posts."""
    stance: tuple[str, tuple[str, ...]] | None = None
    """Its typed verdict has this name and these choices."""
    rivals: tuple[str, ...] = ()
    """It argues with these roles."""
    proposes: bool = False
    """It gives a horizon and price levels."""
    weighs_against: bool = False
    """It also states the case against its own verdict."""
    essential: bool = False
    """Without it there is no report."""

    @property
    def topics(self) -> tuple[Analyst, ...]:
        """Return the topics whose evidence it reads."""
        return (self.topic,) if self.topic else self.studies


def _analyst(topic: Analyst, focus: str) -> Role:
    task = f"You are the {topic} analyst. {focus} Give the points that matter most, then your view."
    return Role(topic, task, topic=topic, stance=("view", VIEWS))


def _debater(name: str, rival: str, claim: str) -> Role:
    task = f"You are the {name}. Make the strongest honest case that the stock will {claim} the market."
    return Role(name, task, reads=(*ANALYSTS, rival), facts=_MARKET[:3], rivals=(rival,))


def _risk_voice(name: str, concern: str) -> Role:
    rivals = tuple(other for other in RISK_VOICES if other != name)
    return Role(
        name,
        f"You are the {name.removeprefix('risk_')} voice on the risk team. {concern} Advise on the trader's proposal.",
        reads=("facilitator", "trader", *rivals),
        facts=(*_MARKET, "atr_14", *_POSITION),
        points=2,
        stance=("advice", ("proceed", "reduce", "reject")),
        rivals=rivals,
    )


_ROLES = (
    _analyst("fundamental", "Weigh growth, margins, the balance sheet and valuation."),
    _analyst("technical", "Weigh trend, momentum and volatility."),
    _analyst("news", "Find what is new and material for this company; many stories only mention it."),
    _analyst("sentiment", "Judge the crowd's mood, and how much of it is noise."),
    _debater("bull", "bear", "beat"),
    _debater("bear", "bull", "lag"),
    Role(
        "facilitator",
        "You judge the debate. Say which arguments rest on the better evidence, then name the winner.",
        tier="deep",
        reads=DEBATERS,
        points=2,
        stance=("winner", ("bull", "bear", "even")),
    ),
    Role(
        "trader",
        "You are the trader. Propose buy (it will beat the market), sell (it will lag) or hold, and a horizon. "
        "Price levels are optional (null): a buy needs stop < entry < target, a sell the reverse. "
        "In text, write them as {entry}, {stop}, {target}.",
        tier="deep",
        reads=(*ANALYSTS, "facilitator"),
        facts=(*_MARKET, "atr_14", *_POSITION),
        points=2,
        stance=("action", ("buy", "hold", "sell")),
        proposes=True,
    ),
    _risk_voice("risk_aggressive", "You fear a missed gain most."),
    _risk_voice("risk_neutral", "You weigh the gain against the risk."),
    _risk_voice("risk_conservative", "You fear a loss most."),
    Role(
        "manager",
        "You are the fund manager. Decide: buy if the stock should beat the market, sell if it should lag, "
        "hold if you have no view. Give your reasons in points, and the best case against your decision.",
        tier="deep",
        reads=(*ANALYSTS, "facilitator", "trader", *RISK_VOICES),
        facts=(*_MARKET, *OUTCOME_IDS),
        stance=("decision", CALLS),
        weighs_against=True,
        essential=True,
    ),
)
WRITER = Role(
    "writer",
    "You write the weekly brief. Give the return against the market's, the volatility, and what the stories say. "
    "Describe; do not advise.",
    tier="deep",
    topic="news",
    facts=_MARKET,
    points=5,
    essential=True,
)
SOLO = Role(
    "solo",
    "You decide alone, from all the evidence: buy if the stock should beat the market, sell if it should lag, "
    "hold if you have no view. Give your reasons in points.",
    tier="deep",
    studies=ANALYSTS,
    stance=("decision", CALLS),
    essential=True,
)
"""This is one call in place of the whole desk, which the desk has to beat to be worth its cost."""

REFLECTOR = Role(
    "reflector",
    "The fund manager's note gave a decision, and {outcome_1} is how it turned out. In one point, say what its "
    "reasons got right or missed. One outcome proves little, so draw no rule from it.",
    reads=("manager",),
    facts=OUTCOME_IDS[:1],
    points=1,
)

ROLES = {role.name: role for role in _ROLES}
JUDGE, TRADER, MANAGER = "facilitator", "trader", "manager"
DECIDERS = (MANAGER, SOLO.name)
RESERVED_NAMES = frozenset({*ROLES, SOLO.name, WRITER.name, REFLECTOR.name, "notes", "gaps"})
"""A user's role cannot take one of these. The last two are the keys of the graph's state."""
