"""This module writes the section on a stock's multiples, against its own past and its peers."""

import shlex

from citedesk.evidence.exhibits.relative import WITHOUT_ONE_OFFS
from citedesk.evidence.own_past import comparable_today
from citedesk.i18n import Phrase
from citedesk.present.note.exhibit_figures import exhibit_named
from citedesk.present.note.sections.amount_scale import NOT_KNOWN, key_to_blanks
from citedesk.present.note.sections.company_gaps import why_no_multiples
from citedesk.present.note.sections.flag_warnings import unadjusted_one_offs
from citedesk.present.note.sections.implied_growth import implied_growth
from citedesk.present.note.sections.multiples import NAMES, main_multiple, multiple_cell
from citedesk.present.note.sections.peers import peers
from citedesk.present.note.sections.reported_eps import on_reported_eps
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
        note.paragraph(
            _price(note, main),
            _on_reported_eps(note, main),
            _why_not_earnings(note, accounts, main),
            _against_its_past(note, main),
        ),
        *_table(note, main, accounts.is_lender),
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


def _on_reported_eps(note: NoteWriter, main: str) -> str:
    """Give the P/E on reported EPS where it differs, with the likely reason."""
    reported = on_reported_eps(note) if main == "pe_ratio" else None
    if reported is None:
        return ""
    on_eps = note.show(reported.multiple)
    if reported.others_have_a_share:
        return Phrase(
            "That is on net income, part of which seems to belong to minority or preferred holders: on reported EPS "
            "the P/E is {multiple}.",
            multiple=on_eps,
        )
    return Phrase(
        "That is on net income and today's share count: on reported EPS the P/E is {multiple}.",
        multiple=on_eps,
    )


def _why_not_earnings(note: NoteWriter, accounts: Accounts, main: str) -> str:
    if main == "pe_ratio" and unadjusted_one_offs(note):
        return Phrase(
            "Those earnings include an unusual period and are not adjusted for it, so the P/E is a poor guide."
        )
    if main == "pe_ratio":
        return ""
    if not note.has("net_income_ttm") and (missing := accounts.latest.missing(note.lang)):
        return Phrase("There is no P/E, because the figures for {period} are missing.", period=missing[-1])
    if not note.has("net_income_ttm"):
        return Phrase("There is no P/E, because the statements known do not cover twelve months in a row.")
    if note.value("net_income_ttm") <= 0:
        return Phrase("There is no P/E, because it made a loss over the twelve months.")
    if not note.has("pe_ratio"):
        return ""
    return Phrase("Its earnings are too thin for the P/E to be a guide.")


def _against_its_past(note: NoteWriter, main: str) -> str:
    if not note.has(f"{main}_median") or (main == "pe_ratio" and unadjusted_one_offs(note)):
        return ""
    today = comparable_today(main, note.ledger.figures)
    now, median = note.value(today), note.value(f"{main}_median")
    values = {
        "name": NAMES[today],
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


def _table(note: NoteWriter, main: str, is_lender: bool) -> list[Block]:
    """Return the multiples that add something. With only today's values, they stand side by side in one row."""
    left_out = {"ev_to_ebit"} if note.has("ev_to_ebitda") else set()
    if main == "pe_ratio":
        left_out.add("ev_to_sales")
    if main != "pb_ratio":  # book value says little of most companies, and sales little of a lender
        left_out.add("ps_ratio" if is_lender and main != "ps_ratio" else "pb_ratio")
    keys = [key for key in NAMES if note.has(key) and key not in left_out]
    endings = [ending for ending in _COLUMNS if any(note.has(key + ending) for key in keys)]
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
                *(_cell(note, key, ending) for ending in endings),
                strong=key == comparable_today(main, note.ledger.figures),
            )
            for key in keys
        ]
    notes = [Phrase("Multiples are on reported figures, and not on forecasts.")]
    if past := note.ledger.series.get(f"{main}_past"):
        days = sorted(past.values, key=past.values.__getitem__)
        dated = Phrase(
            "The {name} was lowest on {low} and highest on {high}, among month-ends.",
            name=NAMES[main],
            low=note.day(days[0]),
            high=note.day(days[-1]),
        )
        notes.insert(0, dated)
    exhibit = exhibit_named(note.evidence, "valuation")
    if exhibit and WITHOUT_ONE_OFFS in exhibit.notes:
        notes.append(WITHOUT_ONE_OFFS)
    has_yield = any(key.endswith("_yield") for key in keys)
    return [
        Table(
            id="multiples",
            title=note.words(Phrase("Multiples and yields") if has_yield else Phrase("Multiples")),
            columns=[note.words(column) for column in columns],
            rows=rows,
            notes=[*map(note.words, notes), *key_to_blanks(note, rows)],
        )
    ]


def _cell(note: NoteWriter, key: str, ending: str) -> str:
    """Return a cell. The P/E's past is without one-offs, so it stands in the row that is without them too."""
    if ending in ("_low", "_median", "_high") and note.has("pe_ratio_usual"):
        if key == "pe_ratio":
            return ""
        key = key.removesuffix("_usual")
    return multiple_cell(note, key + ending) if note.has(key + ending) else NOT_KNOWN


def _chart_or_gap(note: NoteWriter, main: str) -> Block:
    if f"{main}_past" not in note.ledger.series:
        sentence = Phrase(
            "Too little history was known to set the {name} against its own past.",
            name=NAMES[main],
        )
        return note.gap(
            sentence, f"citedesk fetch {shlex.quote(note.evidence.ticker)} --kinds prices,statements"
        )
    return LineChart(
        id="own_past",
        title=note.words(Phrase("{name} at each month-end, and today", name=NAMES[main])),
        series=[f"{main}_path"],
        levels=[
            Level(label=note.words(_COLUMNS[""]), figure=comparable_today(main, note.ledger.figures)),
            Level(label=note.words(_COLUMNS["_median"]), figure=f"{main}_median"),
        ],
    )
