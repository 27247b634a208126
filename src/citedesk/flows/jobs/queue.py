"""This module submits, runs, stops and resumes jobs."""

import json
from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.flows.jobs.pinning import PINNED_SETTINGS, pinned
from citedesk.flows.jobs.registry import JOB_KINDS, OWN_ENDINGS, require_kind
from citedesk.flows.jobs.trying import claimed, try_job
from citedesk.flows.registry import load_flow
from citedesk.records.jobs import Job, JobQuestion
from citedesk.records.runs import STOPPED_SHORT
from citedesk.runtime.approval import reviewer_name
from citedesk.runtime.context import Runtime
from citedesk.runtime.settings import override
from citedesk.settings.models import Caps

_NO_CAPS = Caps()


def submit(
    runtime: Runtime,
    kind: str,
    arguments: Mapping[str, Any],
    *,
    key: str | None = None,
    reuse_key: bool = False,
    title: str = "",
    caps: Caps = _NO_CAPS,
) -> Job:
    """Record a job, or return the one that has the key. The lower of `caps` and the workspace's holds."""
    require_kind(kind)
    try:
        stored = json.loads(json.dumps(arguments, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise CitedeskError("bad_option", f"A job's arguments have to be JSON ({error}).") from None
    redact = runtime.redactor()
    return runtime.journal.jobs.add(
        kind,
        json.loads(redact(json.dumps(stored, ensure_ascii=False))),
        title=redact(title.encode(errors="replace").decode()),
        key=key,
        reuse_key=reuse_key,
        caps=_checked(runtime, caps).lowered_to(runtime.settings.caps),
    )


def with_settings(runtime: Runtime, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return a job's arguments with the workspace's settings, which then hold in whichever process runs it."""
    return {**arguments, PINNED_SETTINGS: pinned(runtime.settings)}


def run_job(runtime: Runtime, job_id: str) -> Job | None:
    """Work on one job here and now, until it ends or waits. Return None if it is not due, or is being worked on."""
    with claimed(runtime.journal, job_id) as free:
        if free and try_job(runtime, job_id):
            return runtime.journal.jobs.get(job_id)
    return None


def drain(runtime: Runtime, kinds: Sequence[str] | None = None) -> list[Job]:
    """Work on the jobs that are due, oldest first, until none is left. Return those that were worked on."""
    for kind in kinds or ():
        require_kind(kind)
    worked: dict[str, Job] = {}
    while True:
        due = runtime.journal.jobs.due(kinds or list(JOB_KINDS))
        this_round = [job for job_id, _ in due if (job := run_job(runtime, job_id))]
        if not this_round:
            return list(worked.values())
        worked |= {job.job_id: job for job in this_round}


def stop(runtime: Runtime, reference: str) -> Job:
    """Ask a job to stop before its next model call. One that nobody is working on stops at once."""
    journal = runtime.journal
    with journal.together():
        job = journal.jobs.get(reference)
        if job.over:
            return job
        journal.questions.withdraw(job.job_id)
        journal.jobs.set_state(job.job_id, "stopping")
    return run_job(runtime, job.job_id) or journal.jobs.get(job.job_id)


def resume(runtime: Runtime, reference: str, caps: Caps = _NO_CAPS) -> Job:
    """Put a job that was stopped, failed or capped back in the queue. A new cap counts what was already spent."""
    journal = runtime.journal
    with journal.together():
        job = journal.jobs.get(reference)
        if not job.over:
            return job
        if not resumable(runtime, job):
            why = _why_not_resumable(runtime, job) or f"Job {job.job_id} has no work left to do."
            raise CitedeskError("not_resumable", why)
        journal.spending.replace_caps(journal.jobs.budget_of(job.job_id), _checked(runtime, caps))
        journal.jobs.report(job.job_id, job.progress.model_copy(update={"details": {}}))
        journal.jobs.set_state(job.job_id, "queued")
        return journal.jobs.get(job.job_id)


def resumable(runtime: Runtime, job: Job) -> bool:
    """Say whether a job has ended with some of its work not done, and can go on."""
    if job.over and _why_not_resumable(runtime, job):
        return False
    if job.state != "done":
        return job.over
    runs = runtime.journal.jobs.runs_of(job.job_id)
    if job.kind == "proposal" and runs and runs[-1]["outcome"] in STOPPED_SHORT:
        return True  # its decisions may have been finished one by one, and its trades are still to be made
    return any(run["outcome"] in STOPPED_SHORT and load_flow(run["kind"], runtime).resumable for run in runs)


def answer(runtime: Runtime, question_id: str, *, allowed: bool, by: str | None) -> JobQuestion:
    """Record a person's answer, and put the job that waits for it back in the queue."""
    journal = runtime.journal
    with journal.together():
        question = journal.questions.answer(question_id, allowed=allowed, by=reviewer_name(by))
        journal.jobs.wake(question.job_id)
    return question


def _why_not_resumable(runtime: Runtime, job: Job) -> str | None:
    if job.kind not in OWN_ENDINGS:
        return None
    why: str | None = resolve_name(OWN_ENDINGS[job.kind])(runtime.journal, job)
    return why


def _checked(runtime: Runtime, caps: Caps) -> Caps:
    """Refuse a cap that the settings would refuse."""
    override(runtime.settings, caps._asdict())
    return caps
