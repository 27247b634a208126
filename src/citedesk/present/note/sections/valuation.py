"""This module writes the section on a stock's multiples, against its own past and its peers."""

import shlex

from citedesk.i18n import Phrase
from citedesk.present.note.sections.amount_scale import NOT_KNOWN, key_to_blanks
from citedesk.present.note.sections.company_gaps import why_no_multiples
from citedesk.present.note.sections.implied_growth import implied_growth
from citedesk.present.note.sections.multiples import NAMES, main_multiple, multiple_cell
from citedesk.present.note.sections.peers import has_true_peers, peers
from citedesk.present.note.sections.statement_periods import Accounts
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block, Level, LineChart, Table

_COLUMNS = {
    "": Phrase("Now"),
    "_low": Phrase("Own low"),
    "_median": Phrase("Own median"),
    "_high": Phrase("Own high"),
    "_peer_median": Phrase("Peers' median"),
}
"""A multiple's id and these endings give the ids of a row's figures."""
_NEAR_THE_MEDIAN = 0.1


def valuation(note: NoteWriter, accounts: Accounts) -> list[Block]:
    """Return the multiples, the peers, and the growth that the price implies."""
    main = main_multiple(note, accounts)
    if main is None:
        return [why_no_multiples(note), *peers(note, None, is_lender=accounts.is_lender)]
    blocks: list[Block] = [
        note.paragraph(_price(note, main), _why_not_earnings(note, main), _against_its_past(note, main)),
        *_table(note, main),
        _chart_or_gap(note, main),
    ]
    return [*blocks, *implied_growth(note, accounts, main), *peers(note, main, is_lender=accounts.is_lender)]


def _price(note: NoteWriter, main: str) -> str:
    values = {"value": note.show("market_cap"), "multiple": note.show(main)}
    if main == "pb_ratio":
        return Phrase("The market values the company at {value}, or {multiple} its book value.", **values)
    if main == "ps_ratio":
        return Phrase(
            "The market values the company at {value}, or {multiple} twelve months' sales.", **values
        )
    if note.has("pe_ratio_usual"):
        values["usual"] = note.show("pe_ratio_usual")
        return Phrase(
            "The market values the company at {value}, or {multiple} twelve months' earnings as reported "
            "and {usual} without the one-offs.",
            **values,
        )
    return Phrase(
        "The market values the company at {value}, or {multiple} twelve months' earnings.", **values
    )


def _why_not_earnings(note: NoteWriter, main: str) -> str:
    if main == "pe_ratio":
        return ""
    if not note.has("net_income_ttm"):
        return Phrase("There is no P/E, because the statements known do not cover twelve months in a row.")
    if note.value("net_income_ttm") <= 0:
        return Phrase("There is no P/E, because it made a loss over the twelve months.")
    if not note.has("pe_ratio"):
        return ""
    return Phrase("Its earnings are too thin for the P/E to be a guide.")


def _against_its_past(note: NoteWriter, main: str) -> str:
    if not note.has(f"{main}_median"):
        return ""
    now, median = note.value(main), note.value(f"{main}_median")
    values = {
        "name": NAMES[main],
        "median": note.show(f"{main}_median"),
        "since": note.day(min(note.ledger.series[f"{main}_past"].values)),
    }
    if now < note.value(f"{main}_low"):
        return Phrase(
            "The {name} is lower than at any month-end since {since}, when the record starts. Its median was {median}.",
            **values,
        )
    if now > note.value(f"{main}_high"):
        return Phrase(
            "The {name} is higher than at any month-end since {since}, when the record starts. Its median "
            "was {median}.",
            **values,
        )
    if abs(now / median - 1) <= _NEAR_THE_MEDIAN:
        return Phrase("The {name} is near its own median of {median} since {since}.", **values)
    values["share"] = note.show(f"{main}_percentile")
    if now > median:
        return Phrase(
            "The {name} is above its own median of {median} since {since}: it was lower at {share} of the month-ends.",
            **values,
        )
    return Phrase(
        "The {name} is below its own median of {median} since {since}: it was lower at only {share} of the month-ends.",
        **values,
    )


def _table(note: NoteWriter, main: str) -> list[Block]:
    """Return the multiples that add something. With only today's values, they stand side by side in one row."""
    left_out = {"ev_to_ebit"} if note.has("ev_to_ebitda") else set()
    if main == "pe_ratio":
        left_out.add("ev_to_sales")
    keys = [key for key in NAMES if note.has(key) and key not in left_out]
    endings = [ending for ending in _COLUMNS if any(note.has(key + ending) for key in keys)]
    if not has_true_peers(note) and "_peer_median" in endings:
        endings.remove("_peer_median")
    if len(keys) == 1 and len(endings) == 1:
        return []
    if len(endings) == 1:
        columns = ["", *(NAMES[key] for key in keys)]
        rows = [note.row(_COLUMNS[""], *(multiple_cell(note, key) for key in keys))]
    else:
        columns = ["", *(_COLUMNS[ending] for ending in endings)]
        rows = [
            note.row(
                NAMES[key],
                *(multiple_cell(note, key + end) if note.has(key + end) else NOT_KNOWN for end in endings),
                strong=key == main,
            )
            for key in keys
        ]
    notes = [Phrase("Multiples are on reported figures, and not on forecasts.")]
    if "_median" in endings:
        notes.append(
            Phrase(
                "Its own past is month-ends, each as it was known then, at which the multiple had a meaning."
            )
        )
    return [
        Table(
            id="multiples",
            title=note.words(Phrase("Multiples and yields")),
            columns=[note.words(column) for column in columns],
            rows=rows,
            notes=[*map(note.words, notes), *key_to_blanks(note, rows)],
        )
    ]


def _chart_or_gap(note: NoteWriter, main: str) -> Block:
    if f"{main}_past" not in note.ledger.series:
        sentence = Phrase(
            "Setting the {name} against its own past takes twelve month-ends of prices and statements.",
            name=NAMES[main],
        )
        return note.gap(
            sentence, f"citedesk fetch {shlex.quote(note.evidence.ticker)} --kinds prices,statements"
        )
    return LineChart(
        id="own_past",
        title=note.words(Phrase("{name} at each month-end, as it was known then", name=NAMES[main])),
        series=[f"{main}_past"],
        levels=[
            Level(label=note.words(_COLUMNS[""]), figure=main),
            Level(label=note.words(_COLUMNS["_median"]), figure=f"{main}_median"),
        ],
    )
