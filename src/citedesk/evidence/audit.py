"""This module checks any text against what was known of a stock."""

from datetime import timedelta

from citedesk.checker import Checker, Item
from citedesk.market.asof import AsOf
from citedesk.market.schema import NEWS
from citedesk.records.claims import CheckResult
from citedesk.records.evidence import Evidence, RuleAnswer

_STORIES_FOR = timedelta(days=30)


def audit(text: str, view: AsOf, evidence: Evidence) -> CheckResult:
    """Check a text against the evidence, the rule's answer, and the last month's stories in full."""
    refs = {(story.id, story.known_at): story.ref for story in evidence.news}
    items = [
        *map(Item.of, evidence.facts.values()),
        *map(Item.of, evidence.posts),
        *map(Item.of, evidence.market_news),
    ]
    stories = view.rows(NEWS, [view.company(evidence.ticker).id], after=view.cutoff - _STORIES_FOR)
    for row in stories.iter_rows(named=True):
        story = "\n\n".join(filter(None, (row[name] for name in ("headline", "body", "publisher", "url"))))
        items.append(Item(row["id"], story, aliases=(refs.get((row["id"], row["known_at"]), row["id"]),)))
    about = [
        *_in_words(evidence.rule),
        f"It has {len(evidence.universe)} stocks.",
        *(gap.message for gap in evidence.gaps),
    ]
    checker = Checker(
        [*items, Item("rule", "\n\n".join(about))], about=f"{evidence.ticker} {evidence.name or ''}"
    )
    return checker.check(text).model_copy(update={"ticker": evidence.ticker, "as_of": evidence.as_of})


def _in_words(rule: RuleAnswer) -> list[str]:
    values = {"verdict": rule.verdict, "disagreement": rule.disagreement}
    return [f"The {name} is {value:.6f}." for name, value in values.items() if value is not None]
