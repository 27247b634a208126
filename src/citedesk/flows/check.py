"""`check` holds any text's figures to other texts, or to the store."""

from collections.abc import Mapping
from typing import Any

from citedesk.checker import Checker, Item
from citedesk.errors import CitedeskError
from citedesk.evidence.audit import audit
from citedesk.market.cutoff import When
from citedesk.records.claims import LONGEST_TEXT, CheckResult
from citedesk.runtime.context import Runtime
from citedesk.runtime.evidence import evidence_from, gatherers_for
from citedesk.runtime.settings import override


def check_text(
    runtime: Runtime,
    text: str,
    source: str | Mapping[str, str] | None,
    ticker: str | None,
    as_of: When,
    overrides: Mapping[str, Any],
) -> CheckResult:
    """Check a text against either its sources or a stock's data."""
    if source is not None and ticker is None:
        sources = {"the source": source} if isinstance(source, str) else source
        _within_limit(text, *sources.values())
        return Checker((Item(name, content) for name, content in sources.items()), by_id=False).check(text)
    if ticker is not None and source is None:
        _within_limit(text)
        settings = override(runtime.settings, overrides)
        (gatherer,) = gatherers_for(runtime.present(), [ticker], as_of, settings)
        return audit(text, gatherer.view, evidence_from(gatherer, ticker, settings))
    raise CitedeskError(
        "bad_option", "Say what to check it against: either --source FILE or --ticker TICKER."
    )


def _within_limit(*texts: str) -> None:
    if any(len(text) > LONGEST_TEXT for text in texts):
        raise CitedeskError(
            "too_large", f"A text or a source is over {LONGEST_TEXT:,} characters. Check it in parts."
        )
