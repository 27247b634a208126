"""These jobs keep a digest, and send one."""

from citedesk.errors import CitedeskError
from citedesk.flows import delivering
from citedesk.flows.digest.flow import DigestFlow
from citedesk.flows.history import History
from citedesk.flows.jobs.running import RunningJob
from citedesk.records.watchlists import WatchlistName
from citedesk.runtime.blocking import wait_for
from citedesk.runtime.settings import given
from citedesk.settings.models import Caps


def keep_digest(job: RunningJob) -> None:
    """Make the digest of `watchlist` as of `as_of`, with notes on `analyze` stocks, and send it `to` some names."""
    arguments, runtime = job.arguments, job.runtime
    job.report("digest")
    if begun := runtime.earlier_run(DigestFlow.kind):
        caps = runtime.journal.jobs.get(job.id).spend.model_dump(include=set(Caps._fields))
        run_id = wait_for(History(runtime).resume(begun, given(caps), None)).run_id
    else:
        job.scope.before_work()
        name = arguments.get("watchlist")
        work = DigestFlow(runtime, arguments.get("settings", {})).execute(
            as_of=arguments.get("as_of"),
            watchlist=WatchlistName(name) if name else None,
            analyze=arguments.get("analyze", 0),
            afresh=True,
        )
        run_id = wait_for(work).run_id
    job.report_details(results=[run_id])
    job.scope.before_work()
    if arguments.get("to"):
        _send(job, run_id)


def send_digest(job: RunningJob) -> None:
    """Send the run `run` to the destinations that `to` names. An address that has it already is skipped."""
    job.report_details(results=[job.arguments["run"]])
    _send(job, job.arguments["run"])


def _send(job: RunningJob, run_id: str) -> None:
    job.report("delivery")
    delivery = delivering.deliver(job.runtime, run_id, job.arguments["to"])
    if not delivery.ok:
        raise CitedeskError(delivery.failures[0].code, " ".join(one.message for one in delivery.failures))
