"""This module says why a run stops early, and the outcome that follows from it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from citedesk.i18n import Phrase
from citedesk.records.journal import AnyOutcome
from citedesk.records.runs import Failure

CAPPED = "capped"
HANDOFF = "handoff"
STOPPED = "stopped"
_FINAL = (CAPPED, STOPPED, "model_unusable", "model_unreachable", "model_overflow")

# The journal keeps only the English of a reason. Whoever stops a run fills in one of these templates, and whoever
# reads the reason gives the same template to `recognize_phrase`. To reword one would lose it for stored runs.
CALLS_CAP_REACHED = Phrase("The cap of {calls} calls was reached.")
COST_CAP_REACHED = Phrase(
    "The cap of ${cap:g} would be passed: ${spent:.4f} is spent and the next call could cost ${next:.4f}."
)
ASKED_FOR_A_PERSON = Phrase("The model asked for a person: {reason}")
REPEATED_A_CALL = Phrase("The model asked for the same call to {tool} three times in a row.")
WENT_BACK_AND_FORTH = Phrase("The model was going back and forth between the same two calls.")
TASK_STOPPED = Phrase("A person stopped it.")
JOB_STOPPED = "A person stopped the job."
NO_ANSWER = "The model did not answer ({kind}): {message}"
NO_ANSWER_PASSED = "No answer passed the check in {tries} tries."
TOO_MANY_TOOL_CALLS = "The turn asked for more than maxToolCallsPerTurn, which is {most}."
TOO_MANY_TURNS = "The conversation has had its maxTurnsPerSession, which is {most}."


class RunStopped(Exception):
    """The run cannot go on for now. What it has finished stands, so it can be resumed."""

    def __init__(self, code: str, message: str, model_failure: str | None = None) -> None:
        super().__init__(message)
        self.failure = Failure(code=code, message=message)
        self.model_failure = model_failure
        """If a model is the cause, this says how it failed, such as `timeout`."""


class JobInterruption(BaseException):
    """A try at a job ends here, through no fault. Like a cancellation, this passes `except Exception`."""


class JobStopped(JobInterruption):
    """A person has stopped the job, so no new work begins."""


class JobTakenOver(JobInterruption):
    """Another process has the job now, so this one may write no more of it."""


class JobWaits(JobInterruption):
    """The job gives up its worker until that time or, with `for_answer`, until its question is answered."""

    def __init__(self, until: datetime, *, for_answer: bool = False) -> None:
        super().__init__(until)
        self.until, self.for_answer = until, for_answer


class Ending(NamedTuple):
    """An ending says how a run ended. The fields have the names that results give them."""

    outcome: AnyOutcome
    reason: str | None = None
    error: Failure | None = None

    def fields(self) -> dict[str, Any]:
        """Return the ending as keyword arguments for a result."""
        return self._asdict()


def model_stop(kind: str, message: str) -> RunStopped:
    """Return the stop for a model that did not answer, after any retries."""
    return RunStopped(f"model_{kind}", NO_ANSWER.format(kind=kind, message=message), kind)


def person_stop() -> RunStopped:
    """Return the stop for a run whose job a person has stopped."""
    return RunStopped(STOPPED, JOB_STOPPED)


def is_final(stop: Failure) -> bool:
    """Say whether every other call of the run would be stopped in the same way."""
    return stop.code in _FINAL


def ending_of(stops: Sequence[Failure], otherwise: AnyOutcome = "published") -> Ending:
    """Turn a run's stops into its outcome.

    An error comes before a cap, because raising the cap would not mend it.
    """
    if not stops:
        return Ending(otherwise)
    for stop in stops:
        if stop.code not in (CAPPED, HANDOFF, STOPPED):
            return Ending("error", stop.message, stop)
    if stops[0].code == STOPPED:
        return Ending("stopped", stops[0].message)
    return Ending("handoff" if stops[0].code == HANDOFF else "capped", stops[0].message)
