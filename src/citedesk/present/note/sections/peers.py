"""This module sets a company beside its peers, on the few measures that suit it."""

import shlex

from citedesk.evidence.audit.exhibit_facts import PEERS_MEDIAN
from citedesk.evidence.comparing import COMPARED
from citedesk.evidence.exhibits.growth import is_meaningful
from citedesk.i18n import Phrase
from citedesk.present.note.exhibit_figures import exhibit_named, words_of
from citedesk.present.note.sections.amount_scale import NOT_KNOWN, NOT_MEANINGFUL, key_to_blanks
from citedesk.present.note.sections.multiples import NAMES, multiple_cell
from citedesk.present.note.writing import NoteWriter
from citedesk.records.exhibits import Exhibit, ExhibitRow
from citedesk.records.note import Block, Heading, Table

_HEADS = {
    **NAMES,
    "market_cap": Phrase("Market value"),
    "revenue_growth": Phrase("Revenue growth"),
    "operating_margin": Phrase("Operating margin"),
    "net_margin": Phrase("Net margin"),
    "return_on_equity": Phrase("ROE"),
}
_MEASURES = (
    "market_cap",
    "revenue_growth",
    "operating_margin",
    "pe_ratio",
    "ps_ratio",
    "free_cash_flow_yield",
)
_LENDERS_MEASURES = ("market_cap", "revenue_growth", "net_margin", "pe_ratio", "pb_ratio", "return_on_equity")
_NO_MEANING = ("loss_making", "negative_", "no_revenue", "thin_capital", "bank_")
"""A figure that is withheld with one of these codes has no meaning. Any other is only not known."""
_IN_LINE = 0.1


def peers(note: NoteWriter, main: str | None, *, is_lender: bool = False) -> list[Block]:
    """Return the comparison with peers. `main` is the multiple that the company is valued on, if it has one."""
    exhibit = exhibit_named(note.evidence, "peers")
    table = _table(note, exhibit, _LENDERS_MEASURES if is_lender else _MEASURES) if exhibit else None
    if table:
        findings = (
            [_on_multiple(note, main) or _against_the_one_peer(note, main), _on_performance(note, is_lender)]
            if main
            else []
        )
        heading = Heading(text=note.words(Phrase("Against peers")))
        return [heading, *([note.paragraph(*findings)] if any(findings) else []), table]
    if main is None:
        return []
    command = f"citedesk analyze {shlex.quote(note.evidence.ticker)} --peers TICKER,TICKER"
    return [
        note.gap(
            Phrase("No company in the same business was known, so there is no comparison with peers."),
            command,
        )
    ]


def _on_multiple(note: NoteWriter, main: str) -> str:
    median = f"peer_median_{main}"
    if not note.has(median):
        return ""
    values = {"name": NAMES[main], "median": note.show(median)}
    if abs(note.value(main) / note.value(median) - 1) <= _IN_LINE:
        return Phrase("Its {name} is in line with the peers' median of {median}.", **values)
    label = Phrase("{name} against the peers' median", name=NAMES[main])
    premium = note.ledger.calculate("premium_to_peers", label, f"100 * ({main} / {median} - 1)", "%")
    values["gap"] = note.show(premium, unsigned=True)
    if note.value(premium) > 0:
        return Phrase(
            "On {name}, it trades at a premium of {gap} to the peers' median of {median}.", **values
        )
    return Phrase("On {name}, it trades at a discount of {gap} to the peers' median of {median}.", **values)


def _against_the_one_peer(note: NoteWriter, main: str) -> str:
    """Give the multiple of the only peer that has one, since one figure makes no median."""
    exhibit = exhibit_named(note.evidence, "peers")
    others = [
        (row.label, cell.id)
        for row in (exhibit.rows[1:] if exhibit else [])
        for cell in row.cells
        if cell and cell.id.startswith(f"{main}_of_")
    ]
    if len(others) != 1:
        return ""
    ((ticker, key),) = others
    values = {
        "name": NAMES[main],
        "own": note.show(main),
        "theirs": note.show(key),
        "peer": note.verbatim(ticker),
    }
    return Phrase("Its {name} of {own} compares with {theirs} for {peer}.", **values)


def _on_performance(note: NoteWriter, is_lender: bool) -> str:
    """Say how its growth and margin compare, since those are what a premium or a discount would rest on."""
    margin = "net_margin" if is_lender else "operating_margin"
    keys = ("revenue_growth", "peer_median_revenue_growth", margin, f"peer_median_{margin}")
    if not note.has(*keys) or not is_meaningful(note.value("revenue_growth")):
        return ""
    growth, their_growth, own, theirs = map(note.show, keys)
    return Phrase(
        "Its revenue growth is {growth} against their {their_growth}, and its margin {own} against their {theirs}.",
        growth=growth,
        their_growth=their_growth,
        own=own,
        theirs=theirs,
    )


def _table(note: NoteWriter, exhibit: Exhibit, wanted: tuple[str, ...]) -> Table | None:
    """Return the measures that most of the companies have."""
    companies = [row for row in exhibit.rows if row.label != PEERS_MEDIAN]
    known = {}
    for key, name in COMPARED.items():
        if name in exhibit.columns:
            place = exhibit.columns.index(name)
            if 2 * sum(bool(row.cells[place]) for row in companies) > len(companies):
                known[key] = place
    places = {key: known[key] for key in wanted if key in known}
    if not places or len(companies) < 2:
        return None
    rows = [
        note.row(
            words_of(exhibit, row.label) if row.label == PEERS_MEDIAN else _company(note, row),
            *(_cell(note, row, key, place) for key, place in places.items()),
            strong=row.label in (note.evidence.ticker, PEERS_MEDIAN),
        )
        for row in exhibit.rows
    ]
    latest = Phrase("Growth and margins are for each company's latest period.")
    return Table(
        id="peers",
        title=note.words(words_of(exhibit, exhibit.title)),
        columns=["", *(note.words(_HEADS[key]) for key in places)],
        rows=rows,
        notes=[note.words(latest), *key_to_blanks(note, rows)],
    )


def _company(note: NoteWriter, row: ExhibitRow) -> str:
    ticker = note.verbatim(row.label)
    return f"{ticker} · {note.verbatim(row.name)}" if row.name else ticker


def _cell(note: NoteWriter, row: ExhibitRow, key: str, place: int) -> str:
    cell = row.cells[place]
    if cell is None:
        return NOT_MEANINGFUL if row.withheld.get(place, "").startswith(_NO_MEANING) else NOT_KNOWN
    if key == "revenue_growth" and not is_meaningful(cell.value):
        return NOT_MEANINGFUL
    return multiple_cell(note, cell.id)
