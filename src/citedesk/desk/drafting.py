"""In one turn on one stock, a role is assigned its material, drafts, is checked and redrafts.

No framework is involved.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from citedesk.checker.second_opinion import Verifier
from citedesk.desk.agenda import Turn
from citedesk.desk.assignment import Assignment
from citedesk.desk.draft_checks import DraftChecks
from citedesk.desk.long_assignment import long_assignment
from citedesk.desk.long_roles import LongRole
from citedesk.desk.past_verdicts import PastVerdicts
from citedesk.desk.point_checks import EvidenceReading
from citedesk.desk.submissions import Problem, Rejection, Submission
from citedesk.desk.version import DESK_VERSION
from citedesk.desk.writers import Writer
from citedesk.evidence.gaps import gap
from citedesk.journal import Journal
from citedesk.models.interface import Reply
from citedesk.records.earlier_note import EarlierNote
from citedesk.records.evidence import Evidence, Gap
from citedesk.records.runs import ChosenDepth, Note, OnProgress, Progress, StepState, Usage
from citedesk.records.saved_rules import SavedRuleView
from citedesk.settings.desk import DeskOptions
from citedesk.stops import RunStopped, is_final, model_stop

Check = Callable[[Submission], Awaitable[Note | Rejection]]
"""A check is async so that it may call a model."""
_CUT_OFF = Problem("cut_off", "The answer ran out of tokens before it ended. Think less, and write less.")


@dataclass(frozen=True)
class Desk:
    """A desk holds what all the turns on one stock share. It has its evidence, and no way to any other data."""

    run_id: str
    evidence: Evidence
    options: DeskOptions
    writer: Writer
    journal: Journal | None = None
    """A backtest gives none, because it keeps only the calls and the ratings."""
    on_progress: OnProgress | None = None
    check: Check | None = None
    """By default, it is `DraftChecks` with a reading of the evidence that all the turns share."""
    suffix: str = ""
    """The suffix, such as `#2`, tells the steps of a repeat apart."""
    past: PastVerdicts | None = None
    """A run that another version began has these, and they stand in place of the check."""
    formulas: bool = True
    """The roles are told that they may write formulas. A backtest's are not."""

    verifier: Verifier | None = None
    """The default check gets a second opinion from it."""
    depth: ChosenDepth = field(default_factory=ChosenDepth)
    earlier: EarlierNote | None = None
    """The research note compares itself with this one. No role sees it."""
    saved_rule: SavedRuleView | None = None
    """The report sets this view beside the decision. No role sees it."""

    def __post_init__(self) -> None:
        if self.check is None:
            object.__setattr__(self, "check", DraftChecks(EvidenceReading(self.evidence), self.verifier))

    def heading(self, model: str) -> dict[str, Any]:
        """Return the fields that every result about a stock has."""
        return {
            "run_id": self.run_id,
            "ticker": self.evidence.ticker,
            "as_of": self.evidence.as_of,
            "rule": self.evidence.rule,
            "model": model,
            "verifier": self.verifier.name if self.verifier else None,
            "desk_version": DESK_VERSION,
            "lang": self.options.lang,
            "usage": self.journal.spending.usage(self.run_id) if self.journal else Usage(),
            "evidence": self.evidence,
        }


def assignment_for(turn: Turn, evidence: Evidence, earlier: Sequence[Note], lang: str) -> Assignment:
    """Choose what a turn is shown. `earlier` is every note of the stages before, in order."""
    if isinstance(turn.role, LongRole):
        return long_assignment(turn.role, evidence, earlier, lang, turn.round)
    return Assignment.of(turn.role, evidence, earlier, lang, turn.round)


class DraftLoop:
    """A draft loop is a turn in progress. `write` and `check` alternate until there is a `result`.

    The result is the role's checked note, or a gap if the role was dropped.
    """

    def __init__(self, desk: Desk, turn: Turn, earlier: Sequence[Note] = ()) -> None:
        assignment = assignment_for(turn, desk.evidence, earlier, desk.options.lang)
        self.assignment = replace(assignment, formulas=desk.formulas)
        self.result: Note | Gap | None = None
        self.rejections: list[Rejection] = []
        self._desk, self._turn, self._step = desk, turn, turn.id + desk.suffix
        self._reply: Reply | None = None

    async def finish(self) -> Note | Gap:
        """Draft until a draft passes or the tries are spent."""
        while self.result is None:
            await self.write()
            await self.check()
        return self.result

    async def receive(self, reply: Reply) -> None:
        """Check a draft that was written elsewhere."""
        self._reply = reply
        await self.check()

    async def write(self) -> None:
        """Get the next draft, or raise `RunStopped` if the run cannot go on without this role."""
        if self.rejections:
            self.report("redrafting", self.rejections[-1].problems[0].kind)
        else:
            self.report("writing")
        self._reply = None
        try:
            reply = await self._desk.writer.draft(self.assignment, self._step, self.rejections)
            if reply.finish == "filtered":
                raise model_stop("rejected", "the provider's content filter stopped the reply")
            self._reply = reply
        except RunStopped as stop:
            if stop.model_failure is None or is_final(stop.failure) or self._turn.role.essential:
                raise
            self._settle(gap("role_failed", self._turn.id, cause=stop.model_failure))

    async def check(self) -> None:
        """Check the latest draft, if there is one. Raise `RunStopped` if the verifier cannot give its opinion."""
        if self._reply is None:
            return
        desk = self._desk
        submission = Submission(
            self._reply.text,
            self._turn,
            self.assignment,
            self._step,
            tuple(self.rejections),
            is_last=len(self.rejections) + 1 >= desk.options.max_drafts,
        )
        found = desk.past.verdict(submission) if desk.past else None
        journalled = found is not None
        if found is None:
            assert desk.check is not None
            found = (
                Rejection([_CUT_OFF], reply=self._reply.text)
                if self._reply.finish == "length"
                else await desk.check(submission)
            )
            problems = [] if isinstance(found, Note) else [asdict(problem) for problem in found.problems]
            verdict = {"problems": problems}
            if isinstance(found, Rejection) and found.salvaged:
                found, verdict = found.salvaged, {"problems": [], "withdrawn": problems}
            self._record("check", draft=submission.number, **verdict, desk=DESK_VERSION)
        if isinstance(found, Note):
            self._settle(found, journalled=journalled)
            return
        self.rejections.append(found)
        if submission.number >= desk.options.max_drafts:
            kinds = ", ".join(sorted({problem.kind for problem in found.problems}))
            self._settle(gap("role_rejected", self._turn.id, cause=kinds))

    def report(self, state: StepState, detail: str = "") -> None:
        """Tell whoever follows the run's progress."""
        desk = self._desk
        if desk.on_progress:
            about = {"run_id": desk.run_id, "ticker": desk.evidence.ticker, "step": self._turn.id}
            in_report = desk.depth.depth == "quick" or isinstance(self._turn.role, LongRole)
            desk.on_progress(Progress(**about, state=state, detail=detail, in_report=in_report))

    def _settle(self, result: Note | Gap, *, journalled: bool = False) -> None:
        self.result = result
        if self._desk.journal and not journalled:
            self._record("note" if isinstance(result, Note) else "gap", **result.model_dump(mode="json"))
        if isinstance(result, Note):
            self.report("done", result.stance or "")
        else:
            self.report("dropped", result.details["cause"])

    def _record(self, kind: str, **body: object) -> None:
        if self._desk.journal:
            self._desk.journal.audit.add_once(self._desk.run_id, kind, self._step, **body)
