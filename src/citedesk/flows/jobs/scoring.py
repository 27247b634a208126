"""This job scores the decisions whose horizon has passed."""

from collections import Counter

from citedesk.flows.jobs.running import RunningJob
from citedesk.flows.scoring import score_decisions

_MOST_NAMED = 8


def score(job: RunningJob) -> None:
    """Score what can be scored, and report how many decisions are left waiting, and for what."""

    def before_each(share: float) -> None:
        job.scope.before_work()
        job.report_share("", share)

    waiting = score_decisions(job.runtime, None, job.runtime.settings.benchmark, before_each=before_each)
    unpriced = [one for one in waiting if one.waits_for != "horizon"]
    missing = Counter(symbol for one in unpriced for symbol in one.symbols)
    job.report_details(
        early=len(waiting) - len(unpriced),
        unpriced=len(unpriced),
        missing=[symbol for symbol, _ in missing.most_common(_MOST_NAMED)],
    )
