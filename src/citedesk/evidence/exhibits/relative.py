"""This module makes the exhibits that hold a company against its own past and against its peers."""

from collections.abc import Sequence

from citedesk.catalog import CATALOG, MOST_ONE_OFFS, MULTIPLES, ONE_OFF_MEASURES
from citedesk.evidence.comparing import COMPARED, Profile
from citedesk.evidence.exhibits.table import Table, Withheld, slugs_of
from citedesk.evidence.fundamental import Fundamentals
from citedesk.evidence.gaps import WITHHELD_BECAUSE
from citedesk.evidence.measures import Measure, median
from citedesk.evidence.own_past import OwnPast
from citedesk.evidence.peers import PeerGroup
from citedesk.evidence.worksheet import MISSING
from citedesk.i18n import Phrase
from citedesk.text.formatting import one_line

_VALUATION_ROWS = ("pe_ratio", "pe_ratio_usual", *MULTIPLES[1:], "free_cash_flow_yield", "dividend_yield")
WITHOUT_ONE_OFFS = Phrase(
    "Past earnings are without one-offs. A month is left out if the size of one is not known."
)
_FEW_PEERS = Withheld("few_peers", WITHHELD_BECAUSE["few_peers"])


def valuation_table(found: Fundamentals, past: OwnPast, group: PeerGroup, peers: Sequence[Profile]) -> Table:
    """Return each multiple beside its own past and its peers' median."""
    sheet = found.sheet
    columns = [
        Phrase("Now"),
        Phrase("Own median"),
        Phrase("Own low"),
        Phrase("Own high"),
        Phrase("Percentile"),
    ]
    table = Table("valuation", Phrase("Valuation"), [*columns, Phrase("Peers' median")])
    for key in _VALUATION_ROWS:
        if key not in sheet.measures:
            if (code := sheet.reason_for(key).code) != MISSING and key in COMPARED:
                table.notes.append(
                    Phrase("{name}: {reason}", name=CATALOG[key].name, reason=sheet.explain(code))
                )
            continue
        own: list[Measure | Withheld | None] = [
            sheet.measures.get(f"{key}_{part}") for part in ("median", "low", "high", "percentile")
        ]
        if key in MULTIPLES and key not in past.values:
            own[0] = Withheld("short_past", WITHHELD_BECAUSE["short_past"])
        among_peers = None if key == "pe_ratio_usual" else _peers_median(key, peers, f"{key}_peer_median")
        table.add_row(CATALOG[key].name, [sheet.measures[key], *own, among_peers])
    table.series = {
        f"{key}_past": {str(day): value for day, value in values.items()}
        for key, values in past.values.items()
    }
    if months := sheet.measures.get("own_past_months"):
        note = Phrase(
            "Its own past is up to {count} month-ends from {start} to {end}, each as it was known then. A month in "
            "which a multiple had no meaning, as with a loss, is left out.",
            count=int(months.value),
            start=months.start,
            end=months.end,
        )
        table.notes += [note, WITHOUT_ONE_OFFS] if past.has_one_offs else [note]
    else:
        table.notes.append(WITHHELD_BECAUSE["short_past"])
    if peers:
        table.notes.append(Phrase("{description}.", description=group.description))
    return table


def one_offs_table(found: Fundamentals) -> Table:
    """Return the figures of each one-off, with the calculation of its effect."""
    measures = found.sheet.measures
    table = Table(
        "one_offs", Phrase("One-offs"), [Phrase("Reported"), Phrase("Usual"), Phrase("Effect on net income")]
    )
    for number in range(1, MOST_ONE_OFFS + 1):
        for key, (name, _, _) in ONE_OFF_MEASURES.items():
            if actual := measures.get(f"one_off_{number}_{key}"):
                usual, effect = (
                    measures.get(f"one_off_{number}_{part}") for part in (f"usual_{key}", "effect")
                )
                table.add_row(
                    Phrase("{title}, {period}", title=name, period=actual.end), [actual, usual, effect]
                )
    return table


def peers_table(own: Profile, group: PeerGroup, peers: Sequence[Profile]) -> Table | None:
    """Return the company, its peers and their median, with a row for each."""
    if not peers:
        return None
    table = Table("peers", group.description, list(COMPARED.values()), basis=group.basis)
    slugs = slugs_of([profile.ticker for profile in (own, *peers)])
    for profile in (own, *peers):
        figures: list[Measure | Withheld] = []
        for key in COMPARED:
            if figure := profile.sheet.measures.get(key):
                figures.append(_of_company(figure, slugs[profile.ticker], shown=True))
            else:
                code = profile.reason_code(key)
                figures.append(Withheld(code, profile.sheet.explain(code)))
        table.add_row(profile.ticker, figures)
        if name := profile.found.company.name_on(profile.as_of):
            table.names[profile.ticker] = one_line(name, 80)
    table.add_row(
        Phrase("Peers' median"), [_peers_median(key, peers, f"peer_median_{key}") for key in COMPARED]
    )
    periods = [
        f"{profile.ticker} {latest.end}" for profile in (own, *peers) if (latest := profile.latest_period)
    ]
    if periods:
        table.notes.append(
            Phrase("Growth and margins are for the periods to: {periods}.", periods=", ".join(periods))
        )
    return table


def _peers_median(key: str, peers: Sequence[Profile], name: str) -> Measure | Withheld:
    slugs = slugs_of([profile.ticker for profile in peers])
    figures = [
        _of_company(figure, slugs[profile.ticker], shown=False)
        for profile in peers
        if (figure := profile.sheet.measures.get(key))
    ]
    middle = median(figures) if len(figures) >= 2 else None
    return middle._replace(id=name, source=f"the median of {len(figures)} peers") if middle else _FEW_PEERS


def _of_company(figure: Measure, slug: str, *, shown: bool) -> Measure:
    """Return a figure under an id that names its company. To keep the exhibit small, only one shown has a formula."""
    key = f"{figure.id}_of_{slug}"
    if not shown:
        return figure._replace(
            id=key, formula="", operands=(), derived=figure.derived or bool(figure.formula)
        )
    return figure._replace(
        id=key, operands=tuple(_of_company(one, slug, shown=False) for one in figure.operands)
    )
