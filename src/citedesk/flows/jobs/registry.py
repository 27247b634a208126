"""The registry lists every kind of job, with its handler.

A handler is a function, plain or async, that takes a `RunningJob`. It is called again from the top after a
restart or a wait. Its module is imported only when it is needed.
"""

from collections.abc import Awaitable, Callable
from pkgutil import resolve_name

from citedesk.errors import CitedeskError
from citedesk.flows.jobs.running import RunningJob

Handler = Callable[[RunningJob], Awaitable[None] | None]

JOB_KINDS: dict[str, str] = {
    "schedule": "citedesk.flows.schedules.steps:run_schedule",
    "analyze": "citedesk.flows.jobs.research:analyze",
    "brief": "citedesk.flows.jobs.research:brief",
    "proposal": "citedesk.flows.jobs.research:propose",
    "backtest": "citedesk.flows.jobs.research:backtest",
    "resume": "citedesk.flows.jobs.research:resume_run",
    "chat": "citedesk.flows.jobs.chat:take_turn",
    "digest": "citedesk.flows.jobs.digests:keep_digest",
    "delivery": "citedesk.flows.jobs.digests:send_digest",
    "checkup": "citedesk.flows.jobs.checkup:check",
    "scoring": "citedesk.flows.jobs.scoring:score",
    "import": "citedesk.flows.jobs.loading:import_upload",
    "sample": "citedesk.flows.jobs.loading:import_sample",
    "fetch": "citedesk.flows.jobs.loading:fetch_stocks",
}
WIND_UP_WHEN_STOPPED = frozenset({"analyze", "brief", "proposal", "backtest", "resume", "chat", "digest"})
"""If one of these is stopped while nobody works on it, its handler is called once more, to end its open runs."""
OWN_ENDINGS = {"schedule": "citedesk.flows.schedules.ending:why_not_resumable"}
"""These kinds keep a record of their own, so the handler is called at every stop. Each is given with the function
that says why one of its jobs cannot be resumed."""


def require_kind(kind: str) -> None:
    """Refuse a kind of job that has no handler."""
    if kind not in JOB_KINDS:
        raise CitedeskError(
            "unknown_job_kind", f"There is no kind of job {kind[:40]!r}. They are: {', '.join(JOB_KINDS)}."
        )


def load_handler(kind: str) -> Handler:
    """Return the handler of a kind of job."""
    require_kind(kind)
    handler: Handler = resolve_name(JOB_KINDS[kind])
    return handler
