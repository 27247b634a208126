"""Checking any text, against files or against the store."""

from collections.abc import Mapping
from datetime import timedelta

from citedesk.errors import CitedeskError
from citedesk.evidence.checker import Checker, Item
from citedesk.evidence.gaps import describe
from citedesk.market.cutoff import When
from citedesk.market.schema import NEWS
from citedesk.present.report import rule_detail
from citedesk.records.claims import CheckResult
from citedesk.workspace.home import Home
from citedesk.workspace.settings import Settings

LONGEST = 5_000_000
"""In characters, for a text or a source."""
_STORIES_FOR = timedelta(days=30)


def check_against_texts(text: str, sources: Mapping[str, str]) -> CheckResult:
    _within_limit(text, *sources.values())
    return Checker((Item(name, source) for name, source in sources.items()), by_id=False).check(text)


def check_against_store(home: Home, text: str, ticker: str, as_of: When, settings: Settings) -> CheckResult:
    """The evidence, the rule's answer, and the last month's stories in full."""
    _within_limit(text)
    evidence = home.evidence(ticker, as_of, settings)
    view = home.present().at(evidence.cutoff)
    refs = {(story.id, story.known_at): story.ref for story in evidence.news}
    items = [*map(Item.of, evidence.facts.values()), *map(Item.of, evidence.posts)]
    for row in view.rows(NEWS, [view.company(ticker).id], after=evidence.cutoff - _STORIES_FOR).iter_rows(
        named=True
    ):
        story = "\n\n".join(filter(None, (row[name] for name in ("headline", "body", "publisher", "url"))))
        items.append(Item(row["id"], story, aliases=(refs.get((row["id"], row["known_at"]), row["id"]),)))
    for lang in ("en", "es"):
        about = [rule_detail(evidence.rule, lang), *(describe(gap, lang) for gap in evidence.gaps)]
        items.append(Item("rule", "\n\n".join([*about, f"{len(evidence.universe)} stocks"])))
    result = Checker(items, about=f"{evidence.ticker} {evidence.name or ''}").check(text)
    return result.model_copy(update={"ticker": evidence.ticker, "as_of": evidence.as_of})


def _within_limit(*texts: str) -> None:
    if any(len(text) > LONGEST for text in texts):
        raise CitedeskError(
            "too_large", f"A text or a source is over {LONGEST:,} characters. Check it in parts."
        )
