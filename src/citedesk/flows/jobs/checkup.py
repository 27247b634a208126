"""This job runs one part of `doctor`, and keeps a result that is safe to show."""

from citedesk.flows.doctor import DoctorFlow
from citedesk.flows.jobs.running import RunningJob
from citedesk.flows.live_checks.checkup import privacy_of
from citedesk.flows.setup_status import settings_for, shown_name
from citedesk.records.proofs import Finding
from citedesk.records.runs import Failure
from citedesk.records.setup import CheckSubject, SetupCheck, check_key
from citedesk.runtime.context import Runtime
from citedesk.runtime.settings import provider_settings

_WORKSPACE_TOPICS = ("settings", "data", "journal")
"""The set-up says all that the other topics do, unless they have a problem."""
_STOPPED = Failure(code="stopped", message="A person stopped it.")


async def check(job: RunningJob) -> None:
    """Check the `subject`. A model is the workspace's own, or that of the `provider`."""
    runtime, subject, provider = job.runtime, job.arguments["subject"], job.arguments.get("provider")
    if subject == "model":
        job.save(model=shown_name(settings_for(runtime, provider).model))
    doctor = DoctorFlow(runtime, provider_settings(runtime.settings, provider) if provider else {})
    if subject == "workspace":
        private = privacy_of(runtime, runtime.settings)
        examined = await doctor.execute(call=False)
        findings = [
            Finding.of(found.topic, found.status, found.wording, private)
            for found in examined.findings
            if found.topic in _WORKSPACE_TOPICS or found.status == "problem"
        ]
        checkup = examined.model_copy(update={"findings": findings})
    else:
        checkup = await doctor.try_only(subject)
    job.save(**checkup.model_dump(mode="json", include={"findings", "usage"}))


def latest_checks(runtime: Runtime) -> list[SetupCheck]:
    """Return the latest check of each subject that has had one."""
    wanted: list[tuple[CheckSubject, str | None]] = [("workspace", None), ("sources", None)]
    wanted += [("model", provider) for provider in (None, *runtime.settings.providers)]
    return [
        SetupCheck(
            subject=subject,
            provider=provider,
            model=job.saved.get("model"),
            task_id=job.job_id,
            finished_at=job.finished_at if job.over else None,
            findings=job.saved.get("findings", []),
            usage=job.saved.get("usage"),
            error=_STOPPED if job.state == "stopped" else job.error,
        )
        for subject, provider in wanted
        if (job := runtime.journal.jobs.with_key(check_key(subject, provider)))
    ]
