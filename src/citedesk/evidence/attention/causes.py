"""This module judges whether an event, or failing that a commentary, gives the cause of a move."""

import re
from datetime import datetime

import polars as pl

from citedesk.evidence.texts import headline_and_lead, names_of, publisher_of
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import NEWS
from citedesk.records.digest import ReasonSource
from citedesk.records.events import CompanyEvent
from citedesk.signals.company_names import CompanyNames
from citedesk.signals.headlines import read_story, without_tags
from citedesk.signals.phrases import COMPANY
from citedesk.signals.stated_moves import stated_move
from citedesk.text.language import sentences

_ONLY_ASKS = re.compile(
    r"^why\b|\bhere['’]?s (?:why|what)|what['’]?s (?:going on|happening|behind)|what (?:happened|you need to know)"
    r"|^por qué|^¿|\?",
    re.I,
)
_GIVES_A_REASON = re.compile(r"\b(?:on|as|after|amid|following|over|tras|por) (?!\w+day\b)", re.I)
_GOOD_NEWS = re.compile(
    r"\bupgrade|\b(?:raise|lift|boost|hike|increase)\w* .*(?:target|dividend)"
    r"|(?:target|dividend) (?:raise|increase|hike)|\b(?:wins|secures|awarded|launches|unveils)\b",
    re.I,
)
_BAD_NEWS = re.compile(
    r"\bdowngrade|\b(?:cut|lower|trim)\w* .*target|target (?:cut|lowered)|\brecalls?\b", re.I
)
_CAN_CUT_EITHER_WAY = ("results", "guidance", "deal", "management", "trial")
_BEAT = re.compile(
    r"\b(?:beats?|tops?|surpass(?:es)?|exceeds?)\b.*\b(?:estimates|expectations|forecasts)", re.I
)
_MISSED = re.compile(r"\b(?:miss(?:es)?|lags?)\b", re.I)
_QUALIFIED = re.compile(r"\b(?:but|yet|despite|cuts?|lowers?|raises?|weak\w*|declines?|decreases?)\b", re.I)
_A_GROUP = re.compile(
    r"^(?:[\w-]+ ){0,2}(?:[\w-]+ stocks|insurers|banks|lenders|retailers|airlines|miners|utilities|\w*makers)"
    r"(?= \w+ (?:on|as|after|amid) )",
    re.I,
)
_THE_WHOLE_MARKET = re.compile(
    r"\b(?:us|u\.s\.|global|world|asian|european|dow|street|these|\d+) stocks", re.I
)
_CLAUSE_END = re.compile(r"[:;.] ")
_SAYS_NOTHING = {"automated", "holdings", "solicitation", "preview"}


def can_explain(event: CompanyEvent, direction: float) -> bool:
    """Say whether an event's headline gives a cause, and not one for a move the other way."""
    headline = without_tags(event.headline)
    if stated := stated_move(headline):
        if stated.sign * direction < 0:
            return False
        return event.kind != "price_move" or _tells_why(headline)
    if event.kind in _CAN_CUT_EITHER_WAY:
        return True
    return event.kind != "price_move" and not (_GOOD_NEWS if direction < 0 else _BAD_NEWS).search(headline)


def stands_out_on_a_wild_day(event: CompanyEvent) -> bool:
    """Say whether an event could be told from the market's own move: it is grave, or says that the stock moved."""
    return (
        event.kind in (*_CAN_CUT_EITHER_WAY, "distress")
        or stated_move(without_tags(event.headline)) is not None
    )


def is_against(event: CompanyEvent, change: float) -> bool:
    """Say whether a headline tells only of a beat when the stock fell, or only of a miss when it rose."""
    headline = event.headline
    if event.kind != "results" or stated_move(headline) or _QUALIFIED.search(headline):
        return False
    beat, missed = bool(_BEAT.search(headline)), bool(_MISSED.search(headline))
    return beat != missed and beat == (change < 0)


def commentary_on(
    view: AsOf, company: Company, after: datetime, change: float
) -> tuple[str, ReasonSource] | None:
    """Return the words in which a story that is no report of an event says why the stock moved, and the story.

    Only stories known in (`after`, cutoff] are read. A headline that only promises the reason gives way to its lead.
    Failing those, a story filed under the stock may say why its industry moved.
    """
    rows = view.rows(NEWS, [company.id], after=after).filter(pl.col("copy_of").is_null())
    names, by_lead, by_industry = names_of(view, company, rows), None, None
    for row in rows.iter_rows(named=True):
        title, lead = headline_and_lead(row["headline"], row["body"])
        headline = without_tags(title)
        clause = _clause_on_move(headline, names, change)
        is_of_industry = clause is None and _tells_of_industry(headline, change)
        if clause is None and not is_of_industry:
            continue
        if not _SAYS_NOTHING.isdisjoint(read_story(title, lead, names).noise):
            continue
        source = ReasonSource(
            kind="story",
            title=title,
            publisher=publisher_of(row["publisher"]),
            url=row["url"],
            known_at=row["known_at"],
            id=row["id"],
        )
        if clause is None:
            by_industry = by_industry or (headline, source)
            continue
        if _tells_why(clause):
            return headline, source
        if lead and by_lead is None and _ONLY_ASKS.search(headline) and "," not in clause:
            start, end = next(iter(sentences(lead)), (0, len(lead)))
            by_lead = lead[start:end], source
    return by_lead or by_industry


def _tells_of_industry(headline: str, change: float) -> bool:
    """Say whether a headline gives the reason for a group's move this way, as in "Insurers jump after..."."""
    if not _A_GROUP.search(headline) or _THE_WHOLE_MARKET.search(headline):
        return False
    stated = stated_move(headline)
    return stated is not None and stated.agrees_with(change) and _tells_why(headline)


def _clause_on_move(headline: str, names: CompanyNames, change: float) -> str | None:
    """Return the part of a headline that says that this company's stock made such a move."""
    for clause in _CLAUSE_END.split(headline):
        stated = stated_move(clause)
        if stated and stated.agrees_with(change) and COMPANY in names.marked(clause)[:3]:
            return clause
    return None


def _tells_why(headline: str) -> bool:
    return bool(_GIVES_A_REASON.search(headline)) and not _ONLY_ASKS.search(headline)
