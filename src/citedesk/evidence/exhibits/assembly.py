"""This module adds the exhibits to a stock's evidence. It is the slow part, which a backtest leaves out."""

from dataclasses import replace

from citedesk.evidence.comparing import Profile, profile_of
from citedesk.evidence.conflicts import doubts_amounts, doubts_revenue
from citedesk.evidence.exhibits.periods import quarters_table, years_table
from citedesk.evidence.exhibits.relative import one_offs_table, peers_table, valuation_table
from citedesk.evidence.exhibits.segments import segments_table
from citedesk.evidence.exhibits.table import Table, exhibits_of
from citedesk.evidence.fundamental import Fundamentals
from citedesk.evidence.gaps import gap
from citedesk.evidence.gather import EvidenceGatherer
from citedesk.evidence.own_past import add_own_past
from citedesk.evidence.peers import MOST_PEERS, PeerGroup, choose_peers
from citedesk.evidence.statements import statements_of
from citedesk.i18n import Phrase
from citedesk.market.statement_items import AXES
from citedesk.records.evidence import Evidence
from citedesk.settings.signals import EvidenceOptions

YEARS_READ = 7
"""Five years are shown, and their growth and twelve-month totals reach further back."""
_SEARCHED_FOR_LENDERS = 24
_LIKE_SHAPE = 1.5
"""Lenders are alike if their equity and revenue, as shares of assets, are within this factor."""


def with_exhibits(evidence: Evidence, gatherer: EvidenceGatherer, options: EvidenceOptions) -> Evidence:
    """Return the evidence with its exhibits, and with the facts that place each multiple in its own past."""
    view = gatherer.view.forgiving()  # the evidence has a gap already for a table that cannot be read
    company = view.company(evidence.ticker)
    own = profile_of(
        view, company, gatherer.sound_values(company)
    )  # its own copy, since facts are added to it
    found = replace(own.found, statements=statements_of(view, company, YEARS_READ))
    sheet = found.sheet
    earlier = set(sheet.measures)
    past = add_own_past(found, view)
    candidates = choose_peers(view, company, options, most_by_size=_SEARCHED_FOR_LENDERS)
    group, peers = _real_peers(own, candidates, gatherer)

    tables: list[Table | None] = []
    if not found.absent and not doubts_amounts(sheet):
        tables += statement_tables(found)
        tables += [one_offs_table(found), valuation_table(found, past, group, peers)]
    tables.append(peers_table(own, group, peers))

    facts = {key: measure.as_fact() for key, measure in sheet.measures.items() if key not in earlier}
    gaps = [withheld for withheld in sheet.gaps_for_withheld() if withheld.code == "short_past"]
    if group.absent:
        gaps.append(gap("absent_peers", "fundamental", tickers=", ".join(group.absent)))
    changes = {
        "facts": evidence.facts | facts,
        "gaps": [*evidence.gaps, *gaps],
        "exhibits": exhibits_of(list(filter(None, tables))),
    }
    return evidence.model_copy(update=changes)


def statement_tables(found: Fundamentals) -> list[Table]:
    """Return the tables of quarters, years and parts of the company, less those whose amounts are in doubt."""
    if doubts_amounts(found.sheet):
        return []
    tables: list[Table | None] = [quarters_table(found), years_table(found)]
    if not doubts_revenue(found.sheet):
        tables += [segments_table(found.statements, axis) for axis in AXES]
    return list(filter(None, tables))


def _real_peers(
    own: Profile, group: PeerGroup, gatherer: EvidenceGatherer
) -> tuple[PeerGroup, list[Profile]]:
    """Return the peers. Of companies that are only near in size, a lender keeps those like it, and others none."""
    if group.basis != "universe":
        return group, [gatherer.profile(peer) for peer in group.companies]
    shape = _lenders_shape(own)
    if shape is None:
        return replace(group, companies=[]), []
    alike = [
        peer
        for peer in map(gatherer.profile, group.companies)
        if (theirs := _lenders_shape(peer))
        and all(
            1 / _LIKE_SHAPE <= one / other <= _LIKE_SHAPE for one, other in zip(theirs, shape, strict=True)
        )
    ][:MOST_PEERS]
    description = Phrase("Banks or insurers with a similar balance sheet")
    return PeerGroup("lenders", description, [peer.found.company for peer in alike]), alike


def _lenders_shape(profile: Profile) -> tuple[float, float] | None:
    """Return equity and a year's revenue as shares of assets, if the company is a bank or an insurer."""
    equity, assets = map(profile.sheet.measures.get, ("equity", "assets"))
    revenue = profile.found.statements.current("revenue") if profile.found.lender else None
    if (
        revenue is None
        or equity is None
        or assets is None
        or min(equity.value, assets.value, revenue.value) <= 0
    ):
        return None
    yearly_revenue = revenue.value * 365 / (revenue.end - revenue.start).days
    return equity.value / assets.value, yearly_revenue / assets.value
