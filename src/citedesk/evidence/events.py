"""This module turns 90 days of a company's stories and filings into the events that mattered."""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from citedesk.evidence.event_days import EventDays
from citedesk.evidence.event_stories import Candidate, CompanyStories
from citedesk.evidence.moves import EVENTS_FOR, Moves, daily_moves, largest_moves
from citedesk.evidence.reports import FiledReport, filed_reports
from citedesk.market.asof import AsOf
from citedesk.market.calendar import Calendar
from citedesk.market.identity import Company
from citedesk.records.events import CompanyEvent
from citedesk.signals.stated_moves import contradicts

MOST_EVENTS = 12
_ONE_REPORTING_SEASON = timedelta(days=40)
"""Stories and filings about results that are this close concern the same period."""
_RELEASE_FILED_WITHIN = timedelta(days=7)
_ONE_ANNOUNCEMENT = timedelta(days=2)
"""A story that comes longer than this before a release only foresaw it."""
_NEXT_RESULTS_AFTER = timedelta(days=98)
"""The next period's results cannot come sooner than this after a period's end."""
MAY_BE_OLD_NEWS = "The results may have been announced before this filing."
_RUN_UP = timedelta(days=21)
"""Stories from this long before the 90 days are read too, so that a late retelling is not taken for news."""
_FILED_RESULTS = 7.5
"""Results that are known only from a filing have this importance, which is that of a plain story about them."""
_ALWAYS_KEPT, _LARGE_MOVE = 4.5, 3.0
"""A lesser event, such as a product launch, and a story of the price alone are kept only after a large move."""
_PER_POINT, _MOST_POINTS = 0.4, 10.0
"""A session's main event gains this much for each point by which the stock left the market, up to a limit."""


def gather_events(
    view: AsOf, company: Company, market: Moves, *, if_any_within: timedelta = EVENTS_FOR
) -> list[CompanyEvent]:
    """Return the events that mattered most in the last 90 days, newest first. `market` has the market's returns.

    A caller that only wants recent events gets none, and sooner, unless one may be within `if_any_within`.
    """
    events = events_after(view, company, market, view.cutoff - EVENTS_FOR, if_any_within=if_any_within)
    ranked = sorted(_worth_keeping(events), key=lambda event: (event.kind != "results", -event.importance))
    kept = ranked[:MOST_EVENTS]
    kept.sort(key=lambda event: event.known_at, reverse=True)
    return [event.model_copy(update={"ref": f"e{number}"}) for number, event in enumerate(kept, 1)]


def events_after(
    view: AsOf, company: Company, market: Moves, since: datetime, *, if_any_within: timedelta
) -> list[CompanyEvent]:
    """Return every event since a moment, the minor ones too, with no ref and no credit for its session's move."""
    stories = CompanyStories(view, company, since - _RUN_UP)
    candidates = _one_for_each_period(stories.candidates())
    reports = filed_reports(view, company, since - EVENTS_FOR)
    # The newest release goes first, so that the stories join it and not an earlier one of preliminary figures.
    for report in sorted(reports, key=lambda report: report.known_at, reverse=True):
        if not report.is_periodic:
            _add_release(candidates, report)
    for report in reports:
        if report.is_periodic:
            _add_periodic_report(candidates, report)
    if not any(candidate.known_at > view.cutoff - if_any_within for candidate in candidates):
        return []
    calendar = view.calendar(company.exchange)
    stock = daily_moves(view, calendar, [company.id])
    days = EventDays(view, company, stock)
    dated = [(one, _session_of(one, days, calendar)) for one in candidates if one.known_at > since]
    explained = {session for _, session in dated}
    for session in largest_moves(stock):
        if session not in explained and (told := stories.of_move(session, stock[session], days)):
            dated.append((told, session))
    return [_with_move(one, session, view, calendar, stock, market) for one, session in dated]


def _one_for_each_period(candidates: list[Candidate]) -> list[Candidate]:
    """Of the results in one season keep the most told. Later ones retell them, and earlier ones only foresaw them."""
    results = [candidate for candidate in candidates if candidate.kind == "results"]
    periods: list[Candidate] = []
    for candidate in sorted(results, key=lambda candidate: (-candidate.stories, candidate.known_at)):
        same = _results_near(periods, candidate.known_at)
        if same is None:
            periods.append(candidate)
        elif candidate.known_at > same.known_at:
            same.stories += candidate.stories
    return periods + [candidate for candidate in candidates if candidate.kind != "results"]


def _results_near(candidates: list[Candidate], moment: datetime) -> Candidate | None:
    """Return the results that are nearest to a moment, if any are in its season."""
    results = (found for found in candidates if found.kind == "results")
    in_season = [found for found in results if abs(found.known_at - moment) <= _ONE_REPORTING_SEASON]
    return min(in_season, key=lambda found: abs(found.known_at - moment), default=None)


def _add_release(candidates: list[Candidate], release: FiledReport) -> None:
    """Join an earnings release to the stories about its results, or make it an event of its own."""

    def may_tell_it(found: Candidate) -> bool:
        if found.released_at:
            return found.released_at - release.known_at <= _ONE_ANNOUNCEMENT
        return found.known_at >= release.known_at - _RELEASE_FILED_WITHIN

    same = _results_near(list(filter(may_tell_it, candidates)), release.known_at)
    if same and release.known_at - same.known_at > _ONE_ANNOUNCEMENT:
        same.origin, same.known_at = release.origin, release.known_at
    same = _join(candidates, same, release)
    same.released_at = release.known_at
    if release.untimed_day is None:
        same.has_timed_release = True
    if release.lead and not same.stories and not same.lead:
        same.headline, same.lead = release.headline, release.lead


def _add_periodic_report(candidates: list[Candidate], report: FiledReport) -> None:
    """Join a report to the announcement of its period's results, or make it an event of its own."""
    same: Candidate | None
    if end := report.period_end:
        latest = max(end + _NEXT_RESULTS_AFTER, report.known_at.date())
        of_period = [
            found for found in candidates if found.kind == "results" and end < found.known_at.date() <= latest
        ]
        same = min(of_period, key=lambda found: abs(found.known_at - report.known_at), default=None)
    else:
        same = _results_near(candidates, report.known_at)
    _join(candidates, same, report)


def _join(candidates: list[Candidate], same: Candidate | None, report: FiledReport) -> Candidate:
    """Add a filing to the candidate `same`, or with None to a new one, and return that candidate."""
    if same is None:
        lead = MAY_BE_OLD_NEWS if report.is_periodic else ""
        same = Candidate(report.origin, "results", report.known_at, _FILED_RESULTS, report.headline, lead)
        candidates.append(same)
    if report.file:
        same.documents.append(report.file)
    if report.untimed_day:
        same.untimed_days.add(report.untimed_day)
    if report.known_at < same.known_at:
        same.origin, same.known_at = report.origin, report.known_at
    return same


def _session_of(candidate: Candidate, days: EventDays, calendar: Calendar) -> int:
    """Return the session that traded on the news.

    A filing with no time may have come before that day's close or after it, so it goes to the busier session.
    """
    session = days.first_after(candidate.known_at)
    before = session - 1
    if candidate.has_timed_release:
        return session
    if calendar.day(before) in candidate.untimed_days:
        return before if days.was_busier(before, session) else session
    if not candidate.tellings:
        return session
    first = min(candidate.tellings, key=lambda story: story.known_at)
    if first.known_at != candidate.known_at:  # a filing came first
        return session
    return days.of_story(first.known_at, first.headline, first.lead, of_results=candidate.kind == "results")


def _with_move(
    candidate: Candidate, session: int, view: AsOf, calendar: Calendar, stock: Moves, market: Moves
) -> CompanyEvent:
    own, general = stock.get(session), market.get(session)
    excess = None if own is None or general is None else own - general
    if candidate.tellings and contradicts(candidate.headline, own):
        fitting = (story for story in candidate.tellings if not contradicts(story.headline, own))
        candidate.take_words_from(next(fitting, candidate.tellings[0]))
    return CompanyEvent(
        ref="",
        id=hashlib.sha256(candidate.origin.encode()).hexdigest()[:12],
        kind=candidate.kind,
        headline=candidate.headline,
        lead=candidate.lead,
        publisher=candidate.publisher,
        url=candidate.url,
        known_at=candidate.known_at,
        stories=candidate.stories,
        documents=candidate.documents,
        importance=round(candidate.importance, 3),
        session=calendar.day(session) if session <= calendar.session_at(view.cutoff) else None,
        stock_return=_rounded(own),
        market_return=_rounded(general),
        excess_return=_rounded(excess),
    )


def _worth_keeping(events: list[CompanyEvent]) -> Iterator[CompanyEvent]:
    """Credit each session's move to its main event, and drop the events that are then still minor."""
    credited = set()
    for event in sorted(events, key=lambda event: (event.kind == "price_move", -event.importance)):
        move = 0.0
        if event.session not in credited:
            credited.add(event.session)
            move = _size_of_move(event)
        importance = round(event.importance + _PER_POINT * min(move, _MOST_POINTS), 3)
        needs_move = event.kind == "price_move" or event.importance < _ALWAYS_KEPT
        if move >= _LARGE_MOVE or not needs_move or event.kind == "results":
            yield event.model_copy(update={"importance": importance})


def uncapped_importance(events: Sequence[CompanyEvent]) -> dict[str, float]:
    """Return each event's importance by its ref, with all of a session's move credited to its main event.

    Over 90 days the credit has a limit. Within one week, the larger of two great moves should still come first.
    """
    weights, credited = {}, set()
    for event in sorted(events, key=lambda event: -event.importance):
        beyond_limit = 0.0 if event.session in credited else max(_size_of_move(event) - _MOST_POINTS, 0)
        credited.add(event.session)
        weights[event.ref] = event.importance + _PER_POINT * beyond_limit
    return weights


def _size_of_move(event: CompanyEvent) -> float:
    return abs((event.stock_return if event.excess_return is None else event.excess_return) or 0)


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 6) + 0.0
