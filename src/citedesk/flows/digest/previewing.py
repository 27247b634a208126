"""This module has what a preview of a digest needs beyond the digest itself."""

from datetime import UTC, date, datetime, timedelta

from citedesk.flows import watchlists
from citedesk.flows.earlier_note import NOT_MODELS
from citedesk.flows.saved_rules.folder import RuleFolder
from citedesk.journal import Journal
from citedesk.journal.database import digest as digest_of
from citedesk.records.digest import Digest
from citedesk.runtime.context import Runtime

_DAY = timedelta(days=1)
_SECONDS_THAT_NOW_LASTS = 15 * 60
"""Exchanges close on a quarter of an hour, so no session ends within one."""


def last_notes(journal: Journal, digest: Digest) -> dict[str, str]:
    """Return the run of each stock's last published note, as of the digest's date or earlier."""
    tickers = {stock.ticker for stock in (*digest.stocks, *digest.quiet)}
    day, recall = digest.as_of, journal.recall
    rows = recall.notes(tickers, day, day, recall.last_published_at(), NOT_MODELS, older_days=1)
    rows.sort(key=lambda row: (row.as_of, row.published_at))
    return {row.ticker: row.run_id for row in rows if row.ticker in tickers}


def preview_version(runtime: Runtime, as_of: date | None) -> str:
    """Sum up all that a preview is made from: the store, the lists, the rules, the published runs and the time."""
    rules = RuleFolder(runtime.path)
    now = datetime.now(UTC)
    is_over = as_of is not None and as_of < now.date() - _DAY
    return digest_of(
        {
            "store": runtime.store.snapshot().files,
            "watchlists": watchlists.version(runtime),
            "rules": [watchlists.version_of(rules.files()), rules.choice()],
            "published": runtime.journal.recall.count_published(),
            "as_of": str(as_of),
            "now": None if is_over else now.timestamp() // _SECONDS_THAT_NOW_LASTS,
        }
    )
