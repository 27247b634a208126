"""Checking any text, against files or against the store."""

from collections.abc import Mapping

from citedesk.checker import Checker, Item
from citedesk.errors import CitedeskError
from citedesk.evidence.audit import audit
from citedesk.market.cutoff import When
from citedesk.records.claims import CheckResult
from citedesk.workspace.home import Home
from citedesk.workspace.settings import Settings

LONGEST = 5_000_000
"""In characters, for a text or a source."""


def check_against_texts(text: str, sources: Mapping[str, str]) -> CheckResult:
    _within_limit(text, *sources.values())
    return Checker((Item(name, source) for name, source in sources.items()), by_id=False).check(text)


def check_against_store(home: Home, text: str, ticker: str, as_of: When, settings: Settings) -> CheckResult:
    _within_limit(text)
    (gatherer,) = home.gatherers([ticker], as_of, settings)
    return audit(text, gatherer.view, gatherer.evidence(ticker))


def _within_limit(*texts: str) -> None:
    if any(len(text) > LONGEST for text in texts):
        raise CitedeskError(
            "too_large", f"A text or a source is over {LONGEST:,} characters. Check it in parts."
        )
