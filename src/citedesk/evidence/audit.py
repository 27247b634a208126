"""This module checks any text against what was known of a stock."""

import re
from datetime import timedelta

from citedesk.checker import Checker, Item
from citedesk.documents.stored import PASSAGE_ID, find_passage
from citedesk.market.asof import AsOf
from citedesk.market.schema import NEWS
from citedesk.records.claims import CheckResult
from citedesk.records.documents import Passage
from citedesk.records.evidence import Evidence, RuleAnswer

_STORIES_FOR = timedelta(days=30)


def audit(text: str, view: AsOf, evidence: Evidence) -> CheckResult:
    """Check a text against the evidence, the rule's answer, the last month's stories in full, and any event or
    passage whose id it cites.
    """
    refs = {(story.id, story.known_at): story.ref for story in evidence.news}
    items = [
        *map(Item.of, evidence.facts.values()),
        *map(Item.of, evidence.posts),
        *map(Item.of, evidence.market_news),
        *(Item.of(event) for event in evidence.events if re.search(rf"\b{event.ref}\b", text)),
        *map(Item.of, _passages_cited(text, view)),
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


def _passages_cited(text: str, view: AsOf) -> list[Passage]:
    """Return the passages whose ids the text gives. The checker reports an id that is unknown."""
    ids = dict.fromkeys(found[0] for found in PASSAGE_ID.finditer(text.lower()))
    return [found.passage for cited in ids if (found := find_passage(view, cited))]


def _in_words(rule: RuleAnswer) -> list[str]:
    values = {"verdict": rule.verdict, "disagreement": rule.disagreement}
    return [f"The {name} is {value:.6f}." for name, value in values.items() if value is not None]
