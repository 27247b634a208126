"""This module writes the note's sections about the stock from evidence that a test makes by hand."""

from datetime import UTC, date, datetime, timedelta

from citedesk.catalog import make_fact
from citedesk.present.note.writing import NoteWriter
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Evidence, MarketLevels, RuleAnswer
from citedesk.records.note import plain
from citedesk.records.runs import Analysis, Decision

TODAY = date(2024, 6, 14)
CUTOFF = datetime(2024, 6, 14, 20, tzinfo=UTC)
RULE = RuleAnswer(action="hold", verdict=0, disagreement=0, seated=1, scores={}, basis="universe")


def daily(values):
    """Return the values by day, the last being today's."""
    return {TODAY - timedelta(len(values) - 1 - place): float(one) for place, one in enumerate(values)}


def facts_of(end=TODAY, start=None, **values):
    known_at = min(CUTOFF, CUTOFF - (TODAY - end) + timedelta(30))
    return {
        key: make_fact(key, value, end=end, start=start, source="a.csv", known_at=known_at, currency="USD")
        for key, value in values.items()
    }


def quarter(end=date(2024, 3, 31), **values):
    return facts_of(end, end - timedelta(90), **values)


def market(levels):
    return MarketLevels(name="^GSPC", stocks=1, levels=daily(levels))


def event(ref, headline, days_ago, move=None, kind="legal", lead="", importance=5):
    return CompanyEvent(
        ref=ref,
        id=ref,
        kind=kind,
        headline=headline,
        lead=lead,
        known_at=CUTOFF - timedelta(days_ago, hours=8),
        stories=1,
        importance=importance,
        session=None if move is None else TODAY - timedelta(days_ago),
        stock_return=move,
        market_return=None if move is None else 1.0,
        excess_return=None if move is None else move - 1,
    )


def evidence_of(closes=(100,), facts=None, **fields):
    return Evidence(
        ticker="ACME",
        name="Acme Industries",
        as_of=TODAY,
        cutoff=CUTOFF,
        exchange="XNYS",
        currency="USD",
        price_basis="traded",
        universe=[],
        facts=facts_of(close=closes[-1]) | (facts or {}),
        rule=RULE,
        closes=daily(closes),
        **{"news": [], "posts": [], "gaps": []} | fields,
    )


def writer(evidence, **fields):
    usual = {"model": "rules", "decision": Decision(action="hold", rating=0)}
    return NoteWriter(
        Analysis(
            run_id="run",
            ticker="ACME",
            as_of=TODAY,
            outcome="published",
            rule=RULE,
            evidence=evidence,
            **usual | fields,
        )
    )


def lines(section):
    """Return a section's words, with a line for each paragraph, item, row, quotation and gap."""
    found = []
    for block in section.blocks:
        if block.type == "paragraph":
            found.append(plain(block.text))
        elif block.type == "bullets":
            found += [f"- {plain(item)}" for item in block.items]
        elif block.type == "table":
            found += [" | ".join(block.columns), *(" | ".join(map(plain, row.cells)) for row in block.rows)]
        elif block.type == "gap":
            found.append(f"{block.text} `{block.command}`")
        else:
            found.append(f"> {block.text}" if block.type == "quotation" else f"# {block.text}")
    return found


def words(section):
    return "\n".join(lines(section))
