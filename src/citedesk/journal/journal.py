"""This module records runs, from their start to their outcome."""

import json
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from datetime import UTC, date, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.journal.audit import Audit, call_digests
from citedesk.journal.batches import Batches
from citedesk.journal.database import Database, Sqlite, digest, encode, now, timestamp
from citedesk.journal.decision_cache import DecisionCache
from citedesk.journal.integrity import tampering
from citedesk.journal.jobs import JobTable
from citedesk.journal.pins import Pins
from citedesk.journal.questions import Questions
from citedesk.journal.recall import Recall
from citedesk.journal.schedules import ScheduleBook
from citedesk.journal.spending import Spending
from citedesk.journal.trials import TrialBook
from citedesk.records.journal import AnyOutcome, DecisionSummary, RunRecord, RunSummary, RunWithoutCalls
from citedesk.text.formatting import one_line

_WAITING_OUTCOMES = ("awaiting_review", "handoff")
_DAY_OF_A_RUN = "COALESCE(as_of, SUBSTR(started_at, 1, 10))"


class ListedDecision(NamedTuple):
    """This is as much of a decision as ranking it takes."""

    run_id: str
    ticker: str
    summary: DecisionSummary


def new_run_id() -> str:
    """Return a new id for a run: today's date and a random suffix."""
    return f"{datetime.now(UTC):%Y%m%d}-{secrets.token_hex(5)}"


class Journal:
    """The journal holds a workspace's runs, with their documents, model calls and audit entries."""

    def __init__(self, folder: Path, database: str | None = None) -> None:
        """Open the journal in the folder or, if `database` is given, at that PostgreSQL address."""
        self._db: Database
        if database:
            from citedesk.journal.postgres import Postgres

            self._db = Postgres(database)
        else:
            self._db = Sqlite(folder / "journal.sqlite")
        self._locks = folder / "locks"
        self._version = version("citedesk")
        self.audit = Audit(self._db)
        self.batches = Batches(self._db, self.audit)
        self.decision_cache = DecisionCache(self._db)
        self.pins = Pins(self._db)
        self.recall = Recall(self._db)
        self.schedules = ScheduleBook(self._db)
        self.spending = Spending(self._db)
        self.jobs = JobTable(self._db, self.spending)
        self.questions = Questions(self._db)
        self.trials = TrialBook(self._db, self.audit)

    def start(
        self,
        run_id: str,
        kind: str,
        *,
        model: str,
        settings: Mapping[str, Any],
        documents: Mapping[str, Any],
        budget_id: str | None = None,
        ticker: str | None = None,
        as_of: date | None = None,
        line: str | None = None,
    ) -> None:
        """Record a new run with its settings and first documents, and seal them."""
        heading: dict[str, Any] = {
            "ticker": ticker,
            "as_of": as_of and as_of.isoformat(),
            "model": model,
            "version": self._version,
        }
        columns: dict[str, Any] = {"started_at": now(), "line": line, "budget_id": budget_id}
        with self._db.transaction():
            self._db.insert("runs", id=run_id, kind=kind, settings=encode(settings), **heading, **columns)
            sealed = [*columns, "reason", "finished_at", "gist"]
            self._seal(
                run_id, "started", sealed, documents, {"settings": digest(settings)}, run=kind, **heading
            )

    def reopen(self, run_id: str, settings: Mapping[str, Any] | None = None) -> None:
        """Make a run unfinished again so that work on it can go on, under new settings if they are given."""
        with self._db.transaction():
            before = self.record(run_id, calls=False)
            self._note_tampering(before)
            if before.outcome is None and settings is None:
                return
            self._db.update("runs", run_id, outcome=None, reason=None, finished_at=None)
            digests = {}
            if settings is not None:
                self._db.update("runs", run_id, settings=encode(settings))
                digests["settings"] = digest(settings)
            self._seal(run_id, "resumed", ["reason", "finished_at"], {}, digests)

    def finish(
        self,
        run_id: str,
        outcome: AnyOutcome,
        reason: str | None,
        result: Mapping[str, Any],
        documents: Mapping[str, Any] | None = None,
        summary: DecisionSummary | None = None,
        **digests: str,
    ) -> None:
        """Record how a run ended, and seal that with its documents and its calls.

        `digests` are those of whatever else the run made, such as report files.
        """
        with self._db.transaction():
            columns = {"reason": reason, "finished_at": now()}
            if summary:
                columns["gist"] = summary.model_dump_json()
            self._db.update("runs", run_id, outcome=outcome, **columns)
            digests |= call_digests(self.spending.calls(run_id))
            stored = {"result": result, **(documents or {})}
            self._seal(run_id, "finished", list(columns), stored, digests, outcome=outcome)

    def together(self) -> AbstractContextManager[None]:
        """Return a context in which all that is written is kept or lost as one."""
        return self._db.transaction()

    @contextmanager
    def claim(self, run_id: str) -> Iterator[None]:
        """Hold a run while working on it. The system lets go if the process dies."""
        self._locks.mkdir(parents=True, exist_ok=True)
        busy = CitedeskError(
            "run_busy", f"Run {run_id} is still being worked on elsewhere. Wait for it, or stop it."
        )
        try:
            held = FileLock(self._locks / run_id, timeout=0, thread_local=False).acquire()
        except Timeout:
            raise busy from None
        with held, self._db.hold(run_id) as acquired:
            try:
                if not acquired:
                    raise busy
                yield
            finally:
                with suppress(OSError):  # Windows removes it on release instead
                    (self._locks / run_id).unlink()

    @contextmanager
    def try_claim(self, run_id: str) -> Iterator[bool]:
        """Hold a run unless another process does. The context gives whether it was free."""
        with ExitStack() as held:
            try:
                held.enter_context(self.claim(run_id))
            except CitedeskError as error:
                if error.code != "run_busy":
                    raise
                free = False
            else:
                free = True
            yield free

    def is_claimed(self, run_id: str) -> bool:
        """Say whether a living process is working on a run."""
        with self.try_claim(run_id) as free:
            return not free

    def runs(
        self,
        limit: int = 20,
        *,
        before: datetime | None = None,
        until: date | None = None,
        **equal: str | None,
    ) -> list[RunSummary]:
        """Return the runs that have the given `ticker`, `outcome` and `kind`, newest first."""
        # A stock has few runs, so its index is the one to use. No index serves `kind || ''`.
        unindexed = " || ''" if equal.get("ticker") else ""
        wanted = {f"{name}{unindexed} = ?": equal[name] for name in ("outcome", "kind") if equal.get(name)}
        if equal.get("ticker"):
            wanted["ticker = ?"] = equal["ticker"]
        if before:
            wanted["started_at < ?"] = timestamp(before)
        if until:
            wanted[f"{_DAY_OF_A_RUN} <= ?"] = until.isoformat()
        return self._summaries(" AND ".join(["1 = 1", *wanted]), *wanted.values(), limit=limit)

    def focuses(self, kind: str, ticker: str | None, among: int) -> dict[str, str]:
        """Return the focus of each run that had one, by id, looking only at so many of the newest runs."""
        column, value = ("ticker", ticker) if ticker else ("kind", kind)
        newest = f"SELECT id, kind, settings FROM runs WHERE {column} = ? ORDER BY started_at DESC LIMIT ?"
        focused = f"SELECT id, settings FROM ({newest}) AS newest WHERE kind = ? AND settings LIKE ?"
        rows = self._db.run(focused, value, among, kind, '%"focus":"%')
        return {row["id"]: json.loads(row["settings"]).get("focus") or "" for row in rows}

    def has_runs_after(self, day: date) -> bool:
        """Say whether `runs` leaves any run out when `until` is this day."""
        return bool(self._db.run(f"SELECT 1 FROM runs WHERE {_DAY_OF_A_RUN} > ? LIMIT 1", day.isoformat()))

    def waiting(self, limit: int, before: datetime | None = None) -> list[RunSummary]:
        """Return the reports, proposals and handoffs that a person has yet to answer."""
        unanswered = "outcome = ? AND reviewed = 0 AND started_at < ?"
        until = timestamp(before or datetime.max.replace(tzinfo=UTC))
        return [
            run
            for outcome in _WAITING_OUTCOMES
            for run in self._summaries(unanswered, outcome, until, limit=limit)
        ]

    def count_waiting(self, limit: int) -> int:
        """Return how many runs wait for a person, counting no further than the limit."""
        some = "SELECT 1 FROM runs WHERE outcome IN (?, ?) AND reviewed = 0 LIMIT ?"
        return int(
            self._db.run(f"SELECT COUNT(*) AS n FROM ({some}) AS found", *_WAITING_OUTCOMES, limit)[0]["n"]
        )

    def mark_reviewed(self, run_id: str) -> None:
        """Take a run out of the queue.

        Call this between adding its `approved` or `rejected` entry and finishing it, all within
        `together`.
        """
        with self._db.transaction():
            self._note_tampering(self.record(run_id, calls=False))
            self._db.update("runs", run_id, reviewed=1)

    def decision_day(
        self, kind: str, *, before: date | None = None, after: date | None = None
    ) -> date | None:
        """Return the nearest as-of date on that side that has a decision or, given neither, the latest."""
        pick, side = ("MIN", ">") if after else ("MAX", "<")
        nearest = f"SELECT {pick}(as_of) AS day FROM runs WHERE kind = ? AND as_of {side} ?"
        day = self._db.run(nearest, kind, str(after or before or date.max))[0]["day"]
        return date.fromisoformat(day) if day else None

    def latest_decisions(self, kind: str, first: date, last: date) -> list[ListedDecision]:
        """Return each stock's latest decision as of these days or, if it has none, its latest failure."""
        order = "CASE WHEN outcome IN ('published', 'awaiting_review') THEN 0 ELSE 1 END, as_of DESC, started_at DESC"
        placed = (
            f"SELECT id, ticker, gist, ROW_NUMBER() OVER (PARTITION BY ticker ORDER BY {order}) AS place "
            "FROM runs WHERE kind = ? AND as_of BETWEEN ? AND ? AND COALESCE(outcome, '') <> 'rejected'"
        )
        rows = self._db.run(
            f"SELECT * FROM ({placed}) AS placed WHERE place = 1", kind, str(first), str(last)
        )
        found = []
        for row in rows:
            with _readable(row["id"]):
                summary = DecisionSummary.model_validate_json(row["gist"])
            found.append(ListedDecision(row["id"], row["ticker"], summary))
        return found

    def first_decisions(self, kind: str, until: date) -> list[str]:
        """Return the id of the first published run for each stock, date, model and horizon.

        Later runs are left out, so that a retry cannot mend a track record.
        """
        rows = self._db.run(
            "SELECT id, ticker, as_of, model, settings FROM runs "
            "WHERE kind = ? AND outcome = 'published' AND as_of <= ? ORDER BY started_at DESC",
            kind,
            until.isoformat(),
        )
        earliest = {}
        for row in rows:  # they come newest first, so an earlier run replaces a later one
            horizon = json.loads(row["settings"])["horizon"]
            earliest[row["ticker"], row["as_of"], row["model"], horizon] = row["id"]
        return list(earliest.values())

    def published_ids(
        self, kind: str, ticker: str, until: date, limit: int, models: Sequence[str], *, among: bool
    ) -> list[tuple[str, date]]:
        """Return the ids and dates of a stock's published runs as of that day or before, the latest first.

        Their model is one of `models` or, if `among` is false, none of them.
        """
        marks = ", ".join("?" for _ in models)
        rows = self._db.run(
            "SELECT id, as_of FROM runs WHERE kind = ? AND ticker = ? AND as_of <= ? AND outcome = 'published' "
            f"AND model {'IN' if among else 'NOT IN'} ({marks}) ORDER BY as_of DESC, started_at DESC LIMIT ?",
            kind,
            ticker,
            until.isoformat(),
            *models,
            limit,
        )
        return [(str(row["id"]), date.fromisoformat(row["as_of"])) for row in rows]

    def resolve(self, reference: str) -> str:
        """Return a run's id, given the id, any unambiguous start of it, or `last`."""
        reference = one_line(reference)
        if reference == "last":
            rows = self._db.run("SELECT id FROM runs ORDER BY started_at DESC LIMIT 1")
        else:
            rows = self._db.run("SELECT id FROM runs WHERE id = ?", reference) or self._db.run(
                "SELECT id FROM runs WHERE substr(id, 1, length(?)) = ? LIMIT 2", reference, reference
            )
        if len(rows) != 1 or not reference:
            cause = "More than one run starts with" if rows else "There is no run"
            raise CitedeskError(
                "unknown_run",
                f"{cause} {reference[:40]!r}. See `citedesk runs list`.",
                in_app=Phrase("No run has the id “{run}”. Look for it under Runs.", run=reference[:40]),
            )
        return str(rows[0]["id"])

    def summary(self, reference: str) -> RunSummary:
        """Return what a list of runs shows of this one."""
        return self._summaries("id = ?", self.resolve(reference), limit=1)[0]

    def summaries(self, run_ids: Sequence[str]) -> list[RunSummary]:
        """Return what a list shows of the runs that have these whole ids, in the order given."""
        return [run for run_id in run_ids for run in self._summaries("id = ?", run_id, limit=1)]

    def record(self, reference: str, *, calls: bool = True) -> RunRecord:
        """Return a whole run. Its calls, which can be many, are left out if `calls` is false."""
        run_id = self.resolve(reference)
        (row,) = self._db.run("SELECT * FROM runs WHERE id = ?", run_id)
        documents = self._db.run("SELECT name, body FROM documents WHERE run_id = ?", run_id)
        with _readable(run_id):
            parts = {
                "settings": json.loads(row["settings"]),
                "documents": {document["name"]: json.loads(document["body"]) for document in documents},
                "calls": list(self.spending.calls(run_id)) if calls else [],
                "events": self.audit.events(run_id),
            }
            shape = RunRecord if calls else RunWithoutCalls
            return shape.model_validate(self._summary_fields(row) | parts)

    def document(self, run_id: str, name: str) -> dict[str, Any] | None:
        """Return the run's document of that name, if it has one."""
        rows = self._db.run("SELECT body FROM documents WHERE run_id = ? AND name = ?", run_id, name)
        return dict(json.loads(rows[0]["body"])) if rows else None

    def documents(self, kind: str, name: str) -> list[dict[str, Any]]:
        """Return the document of that name from every run of that kind."""
        joined = "SELECT body FROM runs JOIN documents ON run_id = id WHERE kind = ? AND name = ?"
        return [json.loads(row["body"]) for row in self._db.run(joined, kind, name)]

    def _summaries(self, where: str, *parameters: object, limit: int) -> list[RunSummary]:
        rows = self._db.run(
            f"SELECT * FROM runs WHERE {where} ORDER BY started_at DESC LIMIT ?", *parameters, limit
        )
        summaries = []
        for row in rows:
            with _readable(row["id"]):
                summaries.append(RunSummary.model_validate(self._summary_fields(row)))
        return summaries

    def _summary_fields(self, row: dict[str, Any]) -> dict[str, Any]:
        batches = self.batches.open(row["id"]) if row["kind"] == "backtest" else []
        return _unpacked(row) | {
            "run_id": row["id"],
            "usage": self.spending.usage(row["id"]),
            "calls_in_batches": sum(len(batch.call_ids) for batch in batches),
        }

    def _seal(
        self,
        run_id: str,
        kind: str,
        columns: Sequence[str],
        documents: Mapping[str, Any],
        digests: Mapping[str, str],
        **body: Any,
    ) -> None:
        """Store the documents, and add an entry that seals them and the columns that were just written."""
        for name, document in documents.items():
            self._db.run(
                "INSERT INTO documents VALUES (?, ?, ?) ON CONFLICT (run_id, name) DO UPDATE SET body = excluded.body",
                run_id,
                name,
                json.dumps(document, separators=(",", ":")),
            )
        # They are read back, because PostgreSQL does not store every character as it is given.
        (row,) = self._db.run(f"SELECT {', '.join(columns)} FROM runs WHERE id = ?", run_id)
        digests = {**digests, **{name: digest(document) for name, document in documents.items()}}
        self.audit.add(
            run_id, kind, columns=_unpacked(row), documents=list(documents), digests=digests, **body
        )

    def _note_tampering(self, record: RunRecord) -> None:
        """Put any edit on record before more is written to the run, or its next seal would hide the edit."""
        events = list(record.events)
        while record.outcome and events and events[-1].kind != "finished":
            events.pop()  # such as the `approved` of the review that is being recorded
        noted = {event.body["message"] for event in record.events if event.kind == "altered"}
        for problem in tampering(
            record.model_copy(update={"events": events}), self.spending.calls(record.run_id)
        ):
            message = f"The run was altered before it was taken up again. {problem}"
            if noted.isdisjoint({problem, message}):
                self.audit.add(record.run_id, "altered", message=message)


def _unpacked(row: dict[str, Any]) -> dict[str, Any]:
    """Return the row with the decision's summary, which is stored in the column `gist`, as separate fields."""
    fields = dict(row)
    if "gist" in fields:
        fields |= DecisionSummary.model_validate_json(fields.pop("gist")).model_dump()
    return fields


@contextmanager
def _readable(run_id: str) -> Iterator[None]:
    """Explain a stored value that is not of its type, which only an edit or damage can cause."""
    try:
        yield
    except (ValueError, TypeError) as error:
        message = f"Run {run_id} was altered in the journal, and cannot be read. Restore it from a backup."
        raise CitedeskError("altered", message) from error
