"""These are the roles as they sit for a research note: each has a job of its own, and room to reason."""

from dataclasses import dataclass, replace
from typing import Any

from citedesk.catalog import OUTCOME_IDS
from citedesk.desk.roles import DEBATERS, JUDGE, RISK_VOICES, ROLES, TRADER, Role
from citedesk.records.documents import PassageTopic
from citedesk.records.evidence import ANALYSTS

_PRICE = ("close", "return_5d", "return_20d", "market_return_20d", "volatility_20d", "high_52w", "low_52w")
_POSITION = ("position_weight", "position_gain", "horizon")
_BALANCE = ("market_cap", "cash", "debt", "equity", "free_cash_flow_ttm")
_COMPANY = (
    *_BALANCE,
    *"revenue_ttm revenue_growth net_income_ttm net_income_ttm_usual".split(),
    *"operating_margin operating_margin_year_ago".split(),
    *"pe_ratio pe_ratio_usual pe_ratio_median pe_ratio_low pe_ratio_high ps_ratio ps_ratio_median pb_ratio".split(),
    *"free_cash_flow_yield return_on_equity share_count_change".split(),
)


@dataclass(frozen=True)
class LongRole(Role):
    """A long role writes paragraphs. Its material is bounded in characters, so that a note's cost is too."""

    tables: tuple[str, ...] = ()
    """It is shown these exhibits whole."""
    trends: tuple[str, ...] = ()
    """It is shown the main rows of these exhibits."""
    passage_topics: tuple[PassageTopic, ...] = ()
    """It reads passages on these topics, and on all if it studies the fundamentals."""
    passage_room: int = 0
    event_room: int = 0
    story_room: int = 0
    recall_room: int = 0
    """It is reminded of the texts that the notes before it cite, in this many characters."""
    concludes: bool = False
    """It also writes the headline, the thesis, the scenarios and the conditions."""


def _long(name: str, instructions: str, points: int, characters: int, **changes: Any) -> LongRole:
    return replace(
        LongRole(**vars(ROLES[name])),
        instructions=instructions,
        points=points,
        characters=characters,
        **changes,
    )


def _debater(name: str, claim: str, **material: Any) -> LongRole:
    task = (
        f"You are the {name}. Make the strongest honest case that the stock will {claim} the market. Build an "
        "argument, and do not list the analysts' points again: say what the price gets wrong, which analyst's "
        "reading you dispute and why, and what will make others see it. Answer the best fact against you."
    )
    return _long(
        name,
        task,
        3,
        550,
        facts=(*_PRICE[:4], *_COMPANY),
        trends=("quarters",),
        recall_room=2_200,
        **material,
    )


def _risk_voice(name: str, job: str, facts: tuple[str, ...], **material: Any) -> LongRole:
    task = (
        f"You are the {name.removeprefix('risk_')} voice on the risk team. {job} Two other voices cover the rest, "
        "so keep to that. Write about the stock, for a reader who has not seen the trader's proposal. Only `advice` is "
        "about that: proceed with a normal position, reduce it, or reject it."
    )
    return _long(name, task, 1, 600, facts=(*facts, *_POSITION), **material)


_ROLES = (
    _long(
        "fundamental",
        "You are the fundamental analyst. The reader has the tables, so explain them: what drives growth and margins, "
        "and whether that is a trend; the quality of earnings and cash; the balance sheet; and what the valuation "
        "asks you to believe. Compare like periods, look through one-offs, and use the measures that suit the "
        "industry, such as return on equity for a bank. Then give your view.",
        4,
        700,
        facts=("close",),
        tables=("quarters", "years", "by_segment", "by_product", "valuation", "peers"),
        passage_room=7_500,
    ),
    _long(
        "technical",
        "You are the technical analyst. In words that a generalist follows, say what the trend is, which levels "
        "matter, and how unusual the recent moves are. Use an indicator only if it adds something. "
        "Then give your view.",
        2,
        450,
        event_room=1_000,
    ),
    _long(
        "news",
        "You are the news analyst. The reader has the list of events, so explain them: what really changed for this "
        "company, what management now expects, how the stock took it, and what is still open. Many stories only "
        "mention the company, and opinion pieces are not news. Then give your view.",
        3,
        600,
        facts=_PRICE[:4],
        passage_topics=("focus", "outlook", "announcement", "call", "note"),
        passage_room=4_000,
        event_room=4_800,
        story_room=4_200,
    ),
    _long(
        "sentiment",
        "You are the sentiment analyst. Judge the crowd's mood, and how much of it is noise. Then give your view.",
        1,
        550,
        story_room=2_200,
    ),
    _debater("bull", "beat"),
    _debater("bear", "lag", passage_topics=("legal", "new_risk"), passage_room=2_800),
    _long(
        JUDGE,
        "You judge the debate. Do not sum it up. Name the question on which the bull and the bear really differ, say "
        "whose evidence is better and where either overreached, and say what would settle it. Then name the winner.",
        2,
        500,
        facts=("close", *_COMPANY[5:]),
        recall_room=900,
    ),
    _long(
        TRADER,
        "You are the trader. Propose buy (it will beat the market), sell (it will lag, so own less) or hold, "
        "and a horizon in sessions. Take the judge's finding as read, and add timing and levels. "
        "Levels are optional (null): a buy needs stop < entry < target, a sell the reverse, and a hold has none. "
        "In text they are {entry}, {stop}, {target}.",
        1,
        600,
        reads=("technical", "news", JUDGE),
        facts=(*_PRICE, "atr_14", "sma_50", "sma_200", *_POSITION),
    ),
    _risk_voice(
        "risk_aggressive",
        "You fear a missed gain most. Say which feared risk may be overdone, and why. Leave the valuation to others.",
        _PRICE,
        event_room=1_000,
    ),
    _risk_voice(
        "risk_neutral",
        "You weigh the gain against the risk. Say what a holder must be ready for, given how this stock moves.",
        (*_PRICE, "atr_14"),
        event_room=1_000,
    ),
    _risk_voice(
        "risk_conservative",
        "You fear a loss most. Find the danger in your material that the desk has passed over.",
        ("close", *_BALANCE),
        passage_topics=("new_risk", "legal", "liquidity"),
        passage_room=4_200,
        event_room=1_000,
    ),
    _long(
        "manager",
        "You are the fund manager, and you write page one, which must stand alone: never mention the desk or its "
        "roles. Decide for the investor's horizon, or else the next twelve months: "
        "buy if the stock should beat the market, sell if it should lag, "
        "hold if you have no view. Overrule the others where the evidence does.\n"
        "- `headline`: the conclusion and its cause, in one line.\n"
        "- `thesis`: what matters now, what the price assumes, and why you differ or agree. If the reader has "
        "a focus, one paragraph answers it.\n"
        "- `points`: the evidence for the call that the thesis did not use. Give each figure once on the page.\n"
        "- `against`: the best case against the call, put fairly, and why it does not win.\n"
        "- `conditions`: consistent with your base case, facts whose "
        "crossing a threshold would change the call. None may be met today. A threshold is "
        "a plain number in the fact's unit (28 for 28%), and is {condition_1}, {condition_2} and so on in text.",
        3,
        400,
        reads=(*ANALYSTS, *DEBATERS, JUDGE, TRADER, *RISK_VOICES),
        facts=(
            *_PRICE,
            "sma_50",
            "sma_200",
            "gross_margin",
            "net_margin",
            *_COMPANY,
            *_POSITION,
            *OUTCOME_IDS,
        ),
        trends=("quarters", "years"),
        recall_room=2_400,
        concludes=True,
    ),
)
LONG_ROLES: dict[str, Role] = {role.name: role for role in _ROLES}


def with_room(role: Role) -> LongRole:
    """Return a user's own role with the room, and the material on its topics, that an analyst has."""
    analysts = [LONG_ROLES[topic] for topic in role.studies]
    long = [analyst for analyst in analysts if isinstance(analyst, LongRole)]
    return replace(
        LongRole(**vars(role)),
        points=2,
        characters=600,
        tables=tuple(table for analyst in long for table in analyst.tables),
        passage_topics=tuple(topic for analyst in long for topic in analyst.passage_topics),
        passage_room=max(analyst.passage_room for analyst in long),
        event_room=max(analyst.event_room for analyst in long),
        story_room=max(analyst.story_room for analyst in long),
    )
