"""This module finds the stocks that had far more stories than they usually do."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from citedesk.evidence.attention.period import Period
from citedesk.evidence.attention.stock_news import StockNews
from citedesk.evidence.attention.urgency import URGENCY, make_reason
from citedesk.evidence.reports import EDGAR_PUBLISHER
from citedesk.evidence.texts import LONGEST_HEADLINE, WEEK, publisher_of
from citedesk.i18n import Phrase
from citedesk.market.feed_spans import cut_offs, spans_of
from citedesk.market.schema import NEWS
from citedesk.records.digest import Reason, ReasonSource
from citedesk.text.formatting import one_line

_WEEKS, _FEWEST_WEEKS = 8, 3
_FEWEST_STORIES, _TIMES_THE_USUAL = 6, 3.0
_SHORTEST_PERIOD = timedelta(days=3)
"""Stories bunch on weekdays, so a shorter period is held to the usual count of this long."""
_FEWEST_TO_COMPARE = 4
_MOST_SOURCES, _WITHOUT_AN_EVENT = 3, 0.5


class Burst(NamedTuple):
    """This is a stock's count of stories in the period, and its usual count for so long a time."""

    stories: int
    usual: float


def find_bursts(period: Period, companies: Sequence[str]) -> dict[str, Burst]:
    """Return the bursts by company.

    A week counts towards the usual only if the stock's feed had begun and the store has some story from it. If most
    stocks' counts rose together, a feed has grown, and each stock is held to that rise.
    """
    view, start = period.view, period.since - _WEEKS * WEEK
    rows = view.rows(NEWS, after=start, columns=["copy_of", "publisher"])
    rows = rows.filter(pl.col("copy_of").is_null(), pl.col("publisher").ne_missing(EDGAR_PUBLISHER))
    # Week 0 is the period, and week 1 is the one before it.
    age = (period.since - pl.col("known_at")).dt.total_microseconds() // (WEEK // timedelta(microseconds=1))
    counted = rows.group_by("company", week=(age + 1).clip(0)).len()
    counts: dict[str, list[int]] = {}
    for company, week, count in counted.iter_rows():
        counts.setdefault(company, [0] * (_WEEKS + 1))[week] = count
    covered, firsts = sorted(set(counted["week"]) - {0}), view.first_known(NEWS)
    length = max(view.cutoff - period.since, _SHORTEST_PERIOD) / WEEK
    measured = {}
    for company, weekly in counts.items():
        past = [weekly[week] for week in covered if firsts[company] <= period.since - (week - 1) * WEEK]
        if len(past) >= _FEWEST_WEEKS:
            measured[company] = Burst(weekly[0], length * sum(past) / len(past))
    rises = [stories / usual for stories, usual in measured.values() if usual >= 1]
    rise = max(float(np.median(rises)), 1) if len(rises) >= _FEWEST_TO_COMPARE else 1
    bursts = {
        company: burst
        for company in companies
        if (burst := measured.get(company))
        and burst.stories >= max(_FEWEST_STORIES, _TIMES_THE_USUAL * rise * burst.usual)
    }
    # The counts of weeks that a capped feed cut short are only floors.
    spans = spans_of(view, list(bursts), NEWS.name)
    return {
        company: burst
        for company, burst in bursts.items()
        if sum(start < moment <= period.since for moment in cut_offs(spans[company])) < _FEWEST_WEEKS
    }


def with_burst(
    reasons: list[Reason], period: Period, company: str, burst: Burst, news: StockNews
) -> list[Reason]:
    """Return the reasons with the burst. If one of them tells its main story already, that one gains the count."""
    figures = {"stories": float(burst.stories), "usual_stories": burst.usual}
    count = Phrase("{stories} stories, against a usual {usual:.0f}", stories=burst.stories, usual=burst.usual)
    if burst.usual < 1:
        count = Phrase("{stories} stories, where it usually has one or none", stories=burst.stories)
    main = next((event for event in news.new_events() if event.stories), None)
    tellers = [one for one in reasons if one.code in ("large_move", "results", "guidance") and one.urgency]
    if tellers and (main is None or main.id in news.told):
        teller = tellers[0]
        line = Phrase("{line} ({note})", line=Phrase.from_stored(teller.wording), note=count)
        update = {"text": str(line), "wording": line.stored, "figures": teller.figures | figures}
        return [one.model_copy(update=update) if one is teller else one for one in reasons]
    urgency = URGENCY["news_burst"]
    if main:
        line = Phrase("{what}: {headline}", what=count, headline=news.tell(main))
        day, sources = period.day_of(main.known_at), news.sources_of(main)
    else:
        line = Phrase("{count}. No one event stands out.", count=count)
        day, sources, urgency = None, _latest_stories(period, company), urgency * _WITHOUT_AN_EVENT
    return [
        *reasons,
        make_reason("news_burst", line, day=day, figures=figures, sources=sources, urgency=urgency),
    ]


def _latest_stories(period: Period, company: str) -> list[ReasonSource]:
    rows = period.view.rows(NEWS, [company], after=period.since).filter(pl.col("copy_of").is_null())
    return [
        ReasonSource(
            kind="story",
            title=one_line(row["headline"], LONGEST_HEADLINE),
            publisher=publisher_of(row["publisher"]),
            url=row["url"],
            known_at=row["known_at"],
            id=row["id"],
        )
        for row in rows.tail(_MOST_SOURCES).reverse().iter_rows(named=True)
    ]
