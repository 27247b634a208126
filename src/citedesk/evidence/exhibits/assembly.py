"""This module adds the exhibits to a stock's evidence. It is the slow part, which a backtest leaves out."""

from citedesk.evidence.comparing import profile_of
from citedesk.evidence.conflicts import doubts_amounts, doubts_revenue
from citedesk.evidence.exhibits.periods import quarters_exhibit, years_exhibit
from citedesk.evidence.exhibits.relative import one_offs_exhibit, peers_exhibit, valuation_exhibit
from citedesk.evidence.exhibits.segments import segments_exhibit
from citedesk.evidence.gaps import gap
from citedesk.evidence.own_past import add_own_past
from citedesk.evidence.peers import choose_peers
from citedesk.market.asof import AsOf
from citedesk.market.statement_items import AXES
from citedesk.records.evidence import Evidence
from citedesk.records.exhibits import Exhibit
from citedesk.settings.signals import EvidenceOptions


def with_exhibits(evidence: Evidence, view: AsOf, options: EvidenceOptions) -> Evidence:
    """Return the evidence with its exhibits, and with the facts that place each multiple in its own past."""
    view = view.forgiving()  # the evidence has a gap already for a table that cannot be read
    company = view.company(evidence.ticker)
    own = profile_of(view, company)
    found, sheet = own.found, own.sheet
    earlier = set(sheet.measures)
    past = add_own_past(found, view)
    group = choose_peers(view, company, options)
    peers = [profile_of(view, peer) for peer in group.companies]

    exhibits: list[Exhibit | None] = []
    if not found.absent and not doubts_amounts(sheet):
        exhibits += [quarters_exhibit(found), years_exhibit(found)]
        if not doubts_revenue(sheet):
            exhibits += [segments_exhibit(found.statements, axis) for axis in AXES]
        exhibits += [one_offs_exhibit(found), valuation_exhibit(found, past, group, peers)]
    exhibits.append(peers_exhibit(own, group, peers))

    facts = {key: measure.as_fact() for key, measure in sheet.measures.items() if key not in earlier}
    gaps = [withheld for withheld in sheet.gaps_for_withheld() if withheld.code == "short_past"]
    if group.absent:
        gaps.append(gap("absent_peers", "fundamental", tickers=", ".join(group.absent)))
    changes = {
        "facts": evidence.facts | facts,
        "gaps": [*evidence.gaps, *gaps],
        "exhibits": list(filter(None, exhibits)),
    }
    return evidence.model_copy(update=changes)
