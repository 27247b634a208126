"""These records hold a digest: which stocks need attention, why, and what changed."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field

from citedesk.i18n import StoredPhrase
from citedesk.records.base import Record, is_empty
from citedesk.records.evidence import Action
from citedesk.records.runs import Failure, Usage
from citedesk.records.saved_rules import RuleTest

ReasonCode = Literal[
    "condition_met",
    "large_move",
    "results",
    "guidance",
    "filing",
    "risk_factor",
    "insider_cluster",
    "news_burst",
    "desk_changed",
    "rule_changed",
    "saved_rule_changed",
    "over_limit",
    "results_due",
    "stale_data",
]


class ReasonSource(Record):
    """A source is where a reason can be checked."""

    kind: Literal["prices", "story", "document", "statement", "insiders", "note", "rule", "holdings"]
    title: str
    """This is a headline, a file's name, or a few words. It may be other people's text."""
    publisher: str | None = None
    url: str | None = None
    known_at: datetime | None = None
    id: str | None = None
    """This is the id of the story, the passage or the note's run."""
    document_id: str | None = Field(None, exclude_if=is_empty)
    """This opens the filing or the story, if the store has its text. Only the first 60 stocks' sources have it."""


class Reason(Record):
    """A reason says in one line why a stock needs attention."""

    code: ReasonCode
    text: str
    wording: StoredPhrase
    """This gives `text` in another language."""
    urgency: float
    """A higher value is more pressing. One of 0 leaves a stock quiet. docs/digest.md has the scale."""
    day: date | None = None
    """This is when it happened, or is expected to."""
    figures: dict[str, float] = {}
    """These are the numbers in the text, by name and unrounded."""
    sources: list[ReasonSource] = []


class DigestStock(Record):
    """This is one stock's entry in a digest."""

    ticker: str
    name: str | None = None
    reasons: list[Reason] = []
    """The most pressing is first."""
    urgency: float = 0.0
    close: float | None = None
    currency: str | None = None
    period_return: float | None = None
    """This is the change of the close over the digest's period, in percent."""
    market_return: float | None = None
    """This is the change of the exchange's median stock, or of the benchmark, over the same sessions."""
    closes: list[float] = []
    """These are the last three months' closes, adjusted for splits, for a small chart. A quiet stock has none."""
    rule: Action | None = None
    saved_rule: Action | None = Field(None, exclude_if=is_empty)
    desk: Action | None = None
    """This is the call of the last published note before the cutoff."""
    note_run: str | None = None
    note_as_of: date | None = None
    weight: float | None = None
    """This is the position's share of the holdings, in percent."""


class DigestNote(Record):
    """This is a note that the desk was asked to write for one of the most pressing stocks."""

    ticker: str
    outcome: str
    run_id: str | None = None
    action: Action | None = None
    """The call and the headline are given only if the note was published."""
    headline: str | None = None
    report_path: str | None = None
    error: Failure | None = None


class DigestRule(Record):
    """This is the saved rule whose views a digest gives."""

    name: str
    trained_until: datetime
    backtest: RuleTest | None
    """This is None if the backtest ends after the cutoff."""
    outside_universe: list[str]
    """It was not trained on these of the digest's stocks."""


class Digest(Record):
    """A digest is one page on a watchlist, a portfolio or the universe."""

    run_id: str
    outcome: str
    subject: Literal["watchlist", "tickers", "holdings", "universe"]
    watchlist: str | None = None
    as_of: date
    cutoff: datetime
    since: datetime
    """What became known after this moment is new."""
    previous_digest: str | None = None
    """This is the run whose cutoff is `since`. Without one, the period is a week."""
    stocks: list[DigestStock] = []
    """These need attention, the most pressing first."""
    quiet: list[DigestStock] = []
    problems: list[Failure] = []
    """These say what the digest could not cover, such as an unknown ticker or a fetch that failed."""
    problem_wordings: list[StoredPhrase] = []
    """These give the problems in another language."""
    saved_rule: DigestRule | None = Field(None, exclude_if=is_empty)
    """This is there only if the rule's training ended before the cutoff."""
    made_up: bool = False
    """The prices are those of the sample market."""
    notes: list[DigestNote] = []
    usage: Usage = Usage()
    """This is what the notes cost."""
    report: str = ""
    report_path: str | None = None
    html_path: str | None = None


class DigestPreview(Record):
    """A preview is a digest that was not kept, so it has no run and does not move the next one's period."""

    digest: Digest
    last_notes: dict[str, str] = {}
    """This gives the run of each stock's last published note. One of the digest's own date counts here."""


class KeptDigest(Record):
    """This is what a list of digests shows of each."""

    run_id: str
    as_of: date | None
    started_at: datetime
    outcome: str | None
    watchlist: str | None = None
    pressing: int | None = None
    """This counts the stocks that needed attention. An older digest did not record it, nor the next."""
    covered: int | None = None
    subject: str | None = None
    """This is the digest's own `subject`, such as "universe", if it was recorded."""
